/* What was measured of one agent, each layer apart, with its blockers and next action. */
#pragma once

#include "check/dw-check.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

GtkWidget *dw_check_details_new (void);
void dw_check_details_set_result (GtkWidget *grid, JsonObject *result);

G_END_DECLS
