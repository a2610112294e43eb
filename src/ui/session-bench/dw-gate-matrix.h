/* Agents by gates. A cell opens its evidence, and the names stay put while the gates scroll. */
#pragma once

#include "session-bench/dw-board.h"

#include <adwaita.h>

G_BEGIN_DECLS

/* @board must outlive the widget. */
GtkWidget *dw_gate_matrix_new (const DwBoard *board);

G_END_DECLS
