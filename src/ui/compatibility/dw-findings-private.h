/* A list of findings, a few at first. One that is clicked activates "win.open-record". */
#pragma once

#include "driftwood.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define DW_TYPE_FINDINGS (dw_findings_get_type ())
G_DECLARE_FINAL_TYPE (DwFindings, dw_findings, DW, FINDINGS, GtkBox)

/* @findings has the DwFinding of @agent. It hides itself if there are none. */
void dw_findings_set (DwFindings *self, const char *agent, GPtrArray *findings);

G_END_DECLS
