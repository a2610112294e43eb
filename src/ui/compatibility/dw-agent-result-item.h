/* One agent's result, as an item of a list model. The same item stands for the agent in every
 * report, so widgets can stay bound to it.
 *
 * Read-only properties, notified when the result is replaced:
 *   "name", "headline"     plain text.
 *   "drift", "versions"    plain text, or NULL.
 *
 * "expanded" is whether its row in the sidebar is unfolded. "changed" is emitted for a new result.
 */
#pragma once

#include "compatibility/dw-agent-task.h"

G_BEGIN_DECLS

/* The sections of the sidebar, in order. All but the first fold away. */
typedef enum
{
  DW_SECTION_FLAGGED,
  DW_SECTION_READABLE,
  DW_SECTION_UNPROVEN,
  DW_SECTION_UNUSED,
  DW_SECTION_ABSENT,
  DW_N_SECTIONS,
} DwSection;

#define DW_TYPE_AGENT_RESULT_ITEM (dw_agent_result_item_get_type ())
G_DECLARE_FINAL_TYPE (DwAgentResultItem, dw_agent_result_item, DW, AGENT_RESULT_ITEM, GObject)

DwAgentResultItem *dw_agent_result_item_new (DwJobRunner *runner, DwAgentResult *result);

/* Neither is ever NULL. */
DwAgentResult *dw_agent_result_item_get_result (DwAgentResultItem *self);
DwAgentTask *dw_agent_result_item_get_task (DwAgentResultItem *self);

void dw_agent_result_item_set_result (DwAgentResultItem *self, DwAgentResult *result);

/* Whether its program may be here, and can be run against the stub model, or with @is_live with the
 * user's account. */
gboolean dw_agent_result_item_can_validate (DwAgentResultItem *self, gboolean is_live);

/* The latest release, if that is newer than the installed build; else NULL. */
const char *dw_agent_result_item_get_upgrade (DwAgentResultItem *self);

/* An item keeps its place in lists until this is called, and even then while its task is busy or
 * shows an outcome. So a row stays where it is when the user acts on it. TRUE if it moved. */
gboolean dw_agent_result_item_update_place (DwAgentResultItem *self);

/* These go by its place. It matches a flag that it had there, or has now. */
DwSection dw_agent_result_item_get_section (DwAgentResultItem *self);
gboolean dw_agent_result_item_matches (DwAgentResultItem *self, DwFlag flag);
int dw_agent_result_item_compare (DwAgentResultItem *self, DwAgentResultItem *other);

G_END_DECLS
