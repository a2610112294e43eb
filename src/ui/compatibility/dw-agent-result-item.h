/* One agent's result, as an item of a list model. The same item stands for the agent in every
 * report, so widgets can stay bound to it.
 *
 * Read-only properties, all notified when the result is replaced:
 *   "name", "headline", "explanation"   plain text; the last may be NULL.
 *   "icon-name", "style-class"          for the result's health.
 *   "is-stale", "needs-prebump", "needs-attention"
 */
#pragma once

#include "driftwood.h"

G_BEGIN_DECLS

#define DW_TYPE_AGENT_RESULT_ITEM (dw_agent_result_item_get_type ())
G_DECLARE_FINAL_TYPE (DwAgentResultItem, dw_agent_result_item, DW, AGENT_RESULT_ITEM, GObject)

DwAgentResultItem *dw_agent_result_item_new (DwAgentResult *result);

/* Never NULL. */
DwAgentResult *dw_agent_result_item_get_result (DwAgentResultItem *self);
void dw_agent_result_item_set_result (DwAgentResultItem *self, DwAgentResult *result);

G_END_DECLS
