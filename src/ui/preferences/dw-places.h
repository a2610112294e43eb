/* Where Driftwood looks for each agent's sessions on this computer. */
#pragma once

#include "jobs/dw-job-runner.h"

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
gpointer dw_places_run (DwIndex *index, gpointer data, GCancellable *cancellable, GError **error);
void dw_places_free (DwPlaces *self);

G_END_DECLS
