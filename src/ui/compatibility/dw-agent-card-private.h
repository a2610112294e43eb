/* One agent in the sidebar: its headline and flags, and unfolded, its findings and details. */
#pragma once

#include "compatibility/dw-check-model.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define DW_TYPE_AGENT_CARD (dw_agent_card_get_type ())
G_DECLARE_FINAL_TYPE (DwAgentCard, dw_agent_card, DW, AGENT_CARD, GtkBox)

DwAgentCard *dw_agent_card_new (DwJobRunner *runner, DwCheckModel *check_model,
                                DwAgentResultItem *item);

/* Shows the item's current result. */
void dw_agent_card_update (DwAgentCard *self);

/* Unfolds it, and gives it the focus. */
void dw_agent_card_reveal (DwAgentCard *self);

G_END_DECLS
