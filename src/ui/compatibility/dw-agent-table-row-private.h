/* One agent on the Compatibility page: its versions and flags, and unfolded, its timeline and all
 * that was measured. Properties: "item"; "narrow", which puts the cells on wrapping lines. */
#pragma once

#include "compatibility/dw-agent-result-item.h"

G_BEGIN_DECLS

#define DW_TYPE_AGENT_TABLE_ROW (dw_agent_table_row_get_type ())
G_DECLARE_FINAL_TYPE (DwAgentTableRow, dw_agent_table_row, DW, AGENT_TABLE_ROW, GtkListBoxRow)

GtkWidget *dw_agent_table_row_new (DwAgentResultItem *item);
void dw_agent_table_row_unfold (DwAgentTableRow *self);

/* The titles of the columns, laid out like a row. */
GtkWidget *dw_agent_table_heading_new (void);

G_END_DECLS
