/* The board that follows from Session-Bench's inputs; see data/bench/published.json. */
#pragma once

#include "session-bench/dw-board.h"

G_BEGIN_DECLS

DwBoard *dw_published_board_new (void);

/* From a file of the same form. An error names the file, the agent and the gate. */
DwBoard *dw_published_board_load (const char *path, GError **error);

G_END_DECLS
