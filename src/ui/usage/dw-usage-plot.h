/* Stacked bars with their axes. The pointer or the arrow keys pick a bar, and a click or Enter
 * searches for its sessions.
 *
 * "picked" is emitted when another bar, or none, is picked.
 */
#pragma once

#include "usage/dw-usage-summary.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define DW_TYPE_USAGE_PLOT (dw_usage_plot_get_type ())
G_DECLARE_FINAL_TYPE (DwUsagePlot, dw_usage_plot, DW, USAGE_PLOT, GtkWidget)

void dw_usage_plot_show (DwUsagePlot *self, DwUsageSummary *summary);

/* The sum of all bars while none is picked. */
const DwBar *dw_usage_plot_get_picked (DwUsagePlot *self);

G_END_DECLS
