/* The parts of the Session-Bench page. */
#pragma once

#include "session-bench/dw-session-bench-page.h"

G_BEGIN_DECLS

/* Its "board", which may be NULL: the leaderboard, the matrix of gates and the picks by need. */
#define DW_TYPE_BOARD_VIEW (dw_board_view_get_type ())
G_DECLARE_FINAL_TYPE (DwBoardView, dw_board_view, DW, BOARD_VIEW, GtkBox)

/* Runs the size probe on each agent in turn, once the user has agreed. It needs a "runner".
 * "finished" is emitted when it has ended or was stopped, and there may be new results. */
#define DW_TYPE_PROBE_ROW (dw_probe_row_get_type ())
G_DECLARE_FINAL_TYPE (DwProbeRow, dw_probe_row, DW, PROBE_ROW, AdwActionRow)

/* Each state has a shape of its own as well as a colour. */
GtkWidget *dw_cell_mark_new (DwCellState state);

/* A gate's rule and an agent's evidence for it, as a list row and as a popover. The button that
 * shows a session activates "win.open-session" on the window around @page. */
GtkWidget *dw_gate_row_new (const DwCard *card, DwGateId gate, GtkWidget *page);
GtkWidget *dw_gate_popover_new (const DwCard *card, DwGateId gate, GtkWidget *page);

/* One agent's gates, the failed ones first, in a dialog over the window around @page. */
void dw_report_card_show (GtkWidget *page, const DwBoard *board, const DwCard *card);

G_END_DECLS
