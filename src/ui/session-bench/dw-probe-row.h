/* Runs the size probe on each agent in turn, once the user has agreed.
 *
 * Signals:
 *   "finished"  it has ended or was stopped, and there may be new results.
 */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_PROBE_ROW (dw_probe_row_get_type ())
G_DECLARE_FINAL_TYPE (DwProbeRow, dw_probe_row, DW, PROBE_ROW, AdwActionRow)

GtkWidget *dw_probe_row_new (DwJobRunner *runner);

G_END_DECLS
