/* Changes config.json, and then gives the service a context that obeys it. A failure is shown over
 * the window of @widget. @agent is a key, or NULL for a setting that belongs to no agent. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

void dw_config_edit_switch (GtkWidget *widget, DwJobRunner *runner, const char *agent,
                            const char *key, gboolean is_on);
void dw_config_edit_text (GtkWidget *widget, DwJobRunner *runner, const char *key,
                          const char *text);

/* These edit the list that the file has by then, so that no edit undoes another. */
void dw_config_edit_add_root (GtkWidget *widget, DwJobRunner *runner, const char *agent,
                              const char *path);
void dw_config_edit_remove_root (GtkWidget *widget, DwJobRunner *runner, const char *agent,
                                 const char *path);
void dw_config_edit_add_home (GtkWidget *widget, DwJobRunner *runner, const char *path,
                              const char *machine);
void dw_config_edit_remove_home (GtkWidget *widget, DwJobRunner *runner, const char *path);

G_END_DECLS
