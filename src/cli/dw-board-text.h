/* A Session-Bench board for people. */
#pragma once

#include "session-bench/dw-board.h"

G_BEGIN_DECLS

/* The leaderboard, the matrix of gates and the picks. */
void dw_board_print (const DwBoard *board);

/* Every cell of one card, with its evidence. */
void dw_board_print_card (const DwBoard *board, const DwCard *card);

G_END_DECLS
