/* One cell of a board: its mark, and the evidence behind it. */
#pragma once

#include "session-bench/dw-card.h"

#include <adwaita.h>

G_BEGIN_DECLS

/* Each state has a shape of its own as well as a colour. */
GtkWidget *dw_cell_mark_new (DwCellState state);

/* Its button to a session calls "win.open-session" on the window around @page. */
GtkWidget *dw_cell_evidence_new (const DwCell *cell, GtkWidget *page);

G_END_DECLS
