/* The folders where Driftwood looks for sessions: listing them, and asking the user for more. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

typedef struct
{
  char *label;
  char *setting; /* As the config has it, if the user added the folder. */
  gboolean exists;
} DwFolder;

/* The result has a GArray of DwFolder for each agent, in the context's order. It cannot fail.
 * @owner is as for dw_job_runner_run_async(). */
void dw_folders_list_async (DwJobRunner *runner, GAsyncReadyCallback callback, gpointer owner);
GPtrArray *dw_folders_list_finish (GAsyncResult *result);

/* Asks for another machine's home folder, and a name for that machine. */
void dw_add_home_folder (GtkWidget *parent, DwJobRunner *runner);

void dw_add_agent_folder (GtkWidget *parent, DwJobRunner *runner, const char *agent);

/* A folder that holds an agent's usual store is added as a home; for another, it asks which agent.
 */
void dw_add_any_folder (GtkWidget *parent, DwJobRunner *runner);

/* A row for a folder that the user added. Its remove button activates @action with @target. */
GtkWidget *dw_added_folder_row_new (const char *title, const char *subtitle, const char *action,
                                    GVariant *target);

G_END_DECLS
