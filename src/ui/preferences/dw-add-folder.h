/* Asks for a folder, and adds it to the config. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Another machine's home folder, and a name for that machine. */
void dw_add_home_folder (GtkWidget *parent, DwJobRunner *runner);

void dw_add_agent_folder (GtkWidget *parent, DwJobRunner *runner, const char *agent);

/* One that holds an agent's usual store is taken for a home. Otherwise it asks whose it is. */
void dw_add_any_folder (GtkWidget *parent, DwJobRunner *runner);

/* A row for such a folder. Its button, which is to remove it, activates @action with @target. */
GtkWidget *dw_added_folder_row_new (const char *title, const char *subtitle, const char *action,
                                    GVariant *target);

G_END_DECLS
