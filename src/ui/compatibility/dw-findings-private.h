/* One agent's findings, with Accept Changes, its undoing, and Copy Bug Report. A finding that is
 * clicked activates "win.open-record". */
#pragma once

#include "compatibility/dw-check-model.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define DW_TYPE_FINDINGS (dw_findings_get_type ())
G_DECLARE_FINAL_TYPE (DwFindings, dw_findings, DW, FINDINGS, GtkBox)

DwFindings *dw_findings_new (DwJobRunner *runner, DwCheckModel *check_model, const char *agent);

/* It hides itself if there is nothing to show or to undo. */
void dw_findings_set_result (DwFindings *self, const DwAgentResult *result);

G_END_DECLS
