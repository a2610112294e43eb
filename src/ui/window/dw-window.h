#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_WINDOW (dw_window_get_type ())
G_DECLARE_FINAL_TYPE (DwWindow, dw_window, DW, WINDOW, AdwApplicationWindow)

/* Other pages lead to sessions with the actions "win.open-session" (a name, as below) and
 * "win.search" (a query). @application may be NULL. */
DwWindow *dw_window_new (GtkApplication *application, DwJobRunner *runner);

/* By "agent:id", an id or the start of one. One that is not indexed yet is waited for. */
void dw_window_open_session (DwWindow *self, const char *name);

/* Whether no job, reload or layout is running or due. */
gboolean dw_window_is_settled (DwWindow *self);

G_END_DECLS
