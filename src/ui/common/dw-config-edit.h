#pragma once

#include "jobs/dw-job-runner.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Takes @edit, applies it to config.json, and gives @runner a context that obeys it. A failure is
 * shown over the window of @widget. */
void dw_ui_edit_config (GtkWidget *widget, DwJobRunner *runner, DwConfigEdit *edit);

/* The same with no edit, for a file that the user has changed. */
void dw_ui_reload_config (GtkWidget *widget, DwJobRunner *runner);

G_END_DECLS
