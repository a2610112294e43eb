/* A table of what was measured of one agent, with its blockers and next step. */
#pragma once

#include "driftwood.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

GtkWidget *dw_check_details_new (void);
void dw_check_details_set_result (GtkWidget *grid, const DwAgentResult *result);

G_END_DECLS
