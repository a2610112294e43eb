/* Grades the stores on this computer. Nothing here starts an agent or fetches anything. */
#pragma once

#include "index/dw-index.h"
#include "session-bench/dw-board.h"

G_BEGIN_DECLS

/* Called on the working thread before an agent's store is read. */
typedef void (*DwBenchProgressFunc) (const DwAgent *agent, gpointer data);

/* Blocks. There is a card for each agent that has a session, or that the size probe has run. @func
 * may be NULL. */
DwBoard *dw_local_board_new (DwIndex *index, DwBenchProgressFunc func, gpointer data,
                             GCancellable *cancellable, GError **error);

G_END_DECLS
