/* The folder of markers: $DRIFTWOOD_MARKER_DIR, else /tmp/driftwood-UID/sessions. The place is
 * fixed because a hook, an agent's shell and the window often have different environments. */
#pragma once

#include "live/dw-marker.h"
#include "os/dw-files.h"

G_BEGIN_DECLS

typedef struct
{
  char *path;
  DwFileLock *lock; /* NULL until dw_marker_folder_lock(). */
} DwMarkerFolder;

/* Refuses a folder that is a link, is someone else's, or is open to others. Without @create, one
 * that is absent is G_IO_ERROR_NOT_FOUND. */
DwMarkerFolder *dw_marker_folder_open (gboolean create, GError **error);

/* Also releases the lock. */
void dw_marker_folder_free (DwMarkerFolder *self);

/* Waits 100 ms at most. */
gboolean dw_marker_folder_lock (DwMarkerFolder *self);

/* NULL if there is none, or it cannot be read. */
DwMarker *dw_marker_folder_load (DwMarkerFolder *self, const char *agent, const char *id);

/* Every DwMarker that can be read. */
GPtrArray *dw_marker_folder_list (DwMarkerFolder *self);

gboolean dw_marker_folder_save (DwMarkerFolder *self, const DwMarker *marker, GError **error);

/* Deletes those of @markers that have long been over, unless they have changed meanwhile. */
void dw_marker_folder_prune (DwMarkerFolder *self, GPtrArray *markers, const char *scope);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwMarkerFolder, dw_marker_folder_free)

G_END_DECLS
