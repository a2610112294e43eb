/* The parts of the sidebar. */
#pragma once

#include "compatibility/dw-sidebar.h"

G_BEGIN_DECLS

/* How many agents have each flag, as toggles, or one line if none needs attention.
 * Property: "filter", the DwFlag whose toggle is down, else DW_N_FLAGS. */
#define DW_TYPE_FLAG_SUMMARY (dw_flag_summary_get_type ())
G_DECLARE_FINAL_TYPE (DwFlagSummary, dw_flag_summary, DW, FLAG_SUMMARY, AdwBin)

void dw_flag_summary_set_report (DwFlagSummary *self, const DwCheckReport *report);
DwFlag dw_flag_summary_get_filter (DwFlagSummary *self);
void dw_flag_summary_clear_filter (DwFlagSummary *self);

/* The rows of @items, a list of DwAgentResultItem. With a @title they fold away under it. */
#define DW_TYPE_AGENT_SECTION (dw_agent_section_get_type ())
G_DECLARE_FINAL_TYPE (DwAgentSection, dw_agent_section, DW, AGENT_SECTION, GtkBox)

DwAgentSection *dw_agent_section_new (const char *title, GListModel *items);

/* Unfolds the item's row and gives it the focus. */
void dw_agent_section_reveal (DwAgentSection *self, DwAgentResultItem *item);

/* One agent: its flags and versions, its task, and unfolded, its panel. Property: "item". */
#define DW_TYPE_SIDEBAR_ROW (dw_sidebar_row_get_type ())
G_DECLARE_FINAL_TYPE (DwSidebarRow, dw_sidebar_row, DW, SIDEBAR_ROW, GtkListBoxRow)

GtkWidget *dw_sidebar_row_new (DwAgentResultItem *item);

/* What a result means, what can be done about it, and its findings. */
#define DW_TYPE_AGENT_PANEL (dw_agent_panel_get_type ())
G_DECLARE_FINAL_TYPE (DwAgentPanel, dw_agent_panel, DW, AGENT_PANEL, GtkBox)

GtkWidget *dw_agent_panel_new (DwAgentResultItem *item);

/* A task's progress or outcome, and its log. It hides while the task is idle. */
#define DW_TYPE_TASK_STATUS (dw_task_status_get_type ())
G_DECLARE_FINAL_TYPE (DwTaskStatus, dw_task_status, DW, TASK_STATUS, GtkBox)

GtkWidget *dw_task_status_new (DwAgentTask *task);

/* Offers to watch in the background, until the user answers. Property: "runner". */
#define DW_TYPE_WATCH_OFFER (dw_watch_offer_get_type ())
G_DECLARE_FINAL_TYPE (DwWatchOffer, dw_watch_offer, DW, WATCH_OFFER, AdwBin)

/* Shows it, if it is due. */
void dw_watch_offer_consider (DwWatchOffer *self);

G_END_DECLS
