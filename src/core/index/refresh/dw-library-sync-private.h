/* The library as the index sees it: stars, names and tags laid over the sessions, and kept copies
 * read in place of sources that are gone. The library is the truth, and the index follows. */
#pragma once

#include "index/refresh/dw-index-writer-private.h"
#include "index/refresh/dw-scan-private.h"
#include "index/storage/dw-database-private.h"

G_BEGIN_DECLS

typedef struct DwLibrarySync DwLibrarySync;

/* Reads the library. Do so under the index's lock, or a later change could be undone. */
DwLibrarySync *dw_library_sync_load (DwContext *context, GError **error);
void dw_library_sync_free (DwLibrarySync *self);

/* Brings the sessions' stars, names, tags and "kept" up to date. */
void dw_library_sync_update_sessions (DwLibrarySync *self, DwIndex *index);

/* Removes the readings of copies that are no longer needed, and adds to @scan, if that is not NULL,
 * a job for each copy whose session is in no store. Returns the number removed. */
guint dw_library_sync_plan (DwLibrarySync *self, DwIndex *index, DwIndexWriter *writer,
                            DwScan *scan);

/* All of the above but the jobs, with the lock taken. With @erase, no removed text is left in the
 * index's files. */
gboolean dw_library_sync_apply (DwIndex *index, gboolean erase, GError **error);

/* The unit of the session's copy, or NULL. */
DwUnit *dw_library_sync_find_unit (DwIndex *index, const DwSession *session);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwLibrarySync, dw_library_sync_free)

G_END_DECLS
