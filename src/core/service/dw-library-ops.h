/* What a user does with the library: stars, names, tags and kept copies of listed sessions.
 *
 * All of these block. Each change raises the index's revision, and shows in the next listing.
 * To keep every session from now on, save {"keep_all": true} in the config and refresh.
 */
#pragma once

#include "index/refresh/dw-refresh.h"
#include "library/dw-archive.h"

G_BEGIN_DECLS

/* A star also keeps the session. Taking it away leaves the copy. */
gboolean dw_index_star (DwIndex *self, const DwSession *session, gboolean starred,
                        GCancellable *cancellable, GError **error);

/* A blank @name brings back the agent's own title. */
gboolean dw_index_rename (DwIndex *self, const DwSession *session, const char *name,
                          GError **error);

/* Adds or removes one tag. Tags are compared in any case. A blank one is
 * G_IO_ERROR_INVALID_ARGUMENT. */
gboolean dw_index_tag (DwIndex *self, const DwSession *session, const char *tag, gboolean on,
                       GError **error);

/* Copies @session with its subagents, or every session if that is NULL. From then on each refresh
 * brings the copies up to date. One failure does not stop the rest. @progress may be NULL. */
gboolean dw_index_keep (DwIndex *self, const DwSession *session, DwProgressFunc progress,
                        gpointer data, GCancellable *cancellable, GError **error);

/* The DwArchiveVersion of the session's copy, oldest first; empty if it has none. */
GPtrArray *dw_index_list_versions (DwIndex *self, const DwSession *session, GError **error);

typedef struct
{
  const char *folder; /* Takes the place of the agent's own, if not NULL. */
  guint version;      /* From 1, oldest first; 0 is the fullest. */
} DwRestoreOptions;

/* Puts back the files of @session and its subagents, and gives the paths that it wrote. It never
 * overwrites: a file in the way is G_IO_ERROR_EXISTS. Rows of a database are
 * G_IO_ERROR_NOT_SUPPORTED. @options may be NULL. Refresh afterwards. */
GStrv dw_index_restore (DwIndex *self, const DwSession *session, const DwRestoreOptions *options,
                        GError **error);

/* Erases the star, name, tags and copies of @session and its subagents. Where the agent's own file
 * is gone, their indexed text goes too. This cannot be undone, so ask first. */
gboolean dw_index_forget (DwIndex *self, const DwSession *session, GError **error);

typedef struct
{
  guint n_sessions;
  gint64 original_size; /* Bytes, as the agents wrote them. */
  gint64 stored_size;   /* Bytes that the copies take on disk. */
} DwKeptSpace;

gboolean dw_index_measure_kept (DwIndex *self, DwKeptSpace *space, GError **error);

G_END_DECLS
