/* One board: its leaderboard, its matrix of gates, and the picks by need. */
#pragma once

#include "session-bench/dw-board.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_BOARD_VIEW (dw_board_view_get_type ())
G_DECLARE_FINAL_TYPE (DwBoardView, dw_board_view, DW, BOARD_VIEW, GtkBox)

GtkWidget *dw_board_view_new (DwBoard *board);

G_END_DECLS
