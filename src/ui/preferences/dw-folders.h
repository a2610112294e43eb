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

typedef struct
{
  DwContext *context;
  GPtrArray *folders; /* For each of the context's agents, a GArray of DwFolder. */
} DwPlaces;

/* A DwJobFunc that gives DwPlaces. */
gpointer dw_places_run (DwService *service, gpointer data, GCancellable *cancellable,
                        GError **error);
void dw_places_free (DwPlaces *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwPlaces, dw_places_free)

/* Another machine's home folder, and a name for that machine. */
void dw_add_home_folder (GtkWidget *parent, DwJobRunner *runner);

void dw_add_agent_folder (GtkWidget *parent, DwJobRunner *runner, const char *agent);

/* One that holds an agent's usual store is taken for a home. Otherwise it asks whose it is. */
void dw_add_any_folder (GtkWidget *parent, DwJobRunner *runner);

/* A row for such a folder. Its button, which is to remove it, activates @action with @target. */
GtkWidget *dw_added_folder_row_new (const char *title, const char *subtitle, const char *action,
                                    GVariant *target);

G_END_DECLS
