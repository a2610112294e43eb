/* Kept copies of sessions, in copies.db. They go by agent and id.
 *
 * A copy has one or more versions. A new one takes the place of an old one only if it has all that
 * the old one had, so a source that shrinks or is damaged adds a version and destroys nothing.
 *
 * Everything here blocks, and one thread at a time may use a DwArchive.
 */
#pragma once

#include "agents/dw-context.h"
#include "pass/dw-pass.h"

G_BEGIN_DECLS

typedef struct DwArchive DwArchive;

typedef struct
{
  gint64 version_id; /* Never used twice. */
  const char *agent; /* Interned. */
  char *id;
  char *label;
  char *root; /* These four are the unit's. */
  char *machine;
  char *key;
  char *member;
  gint64 changed_at;
  gint64 kept_at;
  gint64 signature; /* As given to the latest dw_archive_keep() that ended in this version. */
  guint n_events;
  guint n_unreadable;
  gint64 size;
  gboolean is_checked; /* See DwKeepRequest.is_thorough. */
} DwArchiveVersion;

char *dw_archive_dup_path (const DwConfig *config);

/* Creates no file. */
DwArchive *dw_archive_open (DwContext *context, GError **error);

/* Waits for any writer and holds others off, but changes nothing. */
DwArchive *dw_archive_open_to_restore (DwContext *context, GError **error);

/* Waits for any other writer. Changes are stored in batches, and last by dw_archive_commit(). */
DwArchive *dw_archive_open_to_write (DwContext *context, GCancellable *cancellable, GError **error);
gboolean dw_archive_commit (DwArchive *self, GError **error);

/* Whether a write has failed, as on a full disk. Its batch is undone, and no more can be done. */
gboolean dw_archive_has_failed (DwArchive *self);

void dw_archive_free (DwArchive *self);

/* DwArchiveVersion, oldest first. */
GPtrArray *dw_archive_list_versions (DwArchive *self, const DwSession *session, GError **error);

/* The one with the most events, which is read and restored. NULL if @versions is empty. */
const DwArchiveVersion *dw_archive_versions_get_fullest (GPtrArray *versions);

/* Which unit a version was copied from. Each fragment of a joined session has its own versions. */
typedef struct
{
  const char *root;
  const char *key;
  const char *member;
} DwArchiveAddress;

/* The same among those from @address, or among all if that is NULL. */
const DwArchiveVersion *dw_archive_versions_get_fullest_from (GPtrArray *versions,
                                                              const DwArchiveAddress *address);

/* The version that a new one from @address is compared with and may replace, or NULL: the latest
 * from there. If there is none the session has moved, unless the unit is one of its fragments. */
const DwArchiveVersion *dw_archive_versions_get_previous (GPtrArray *versions,
                                                          const DwArchiveAddress *address,
                                                          gboolean is_fragment);

/* The versions of every copy, as above, by "agent:id". */
GHashTable *dw_archive_list (DwArchive *self, GError **error);

/* A unit that reads like the one that was copied, and outlives @self. G_IO_ERROR_NOT_SUPPORTED if
 * this Driftwood does not know its agent or layout. */
DwUnit *dw_archive_get_unit (DwArchive *self, const DwArchiveVersion *version, GError **error);

typedef struct
{
  const DwSession *session;
  const DwUnit *unit;
  GPtrArray *sources; /* The DwSource of its last reading. */
  gint64 signature;   /* The caller's token for the state of the sources. */

  /* Of a large file that has grown, only the ends are compared with the copy. This compares all. */
  gboolean is_thorough;

  const char *label;    /* A title that the agent holds outside the session's own files, or NULL. */
  gboolean is_fragment; /* Other units have other turns of the session. */
} DwKeepRequest;

/* Makes the copy, or brings it up to date. */
gboolean dw_archive_keep (DwArchive *self, const DwKeepRequest *request, GCancellable *cancellable,
                          GError **error);

/* Writes the files of @versions (DwArchiveVersion: a session's, then its subagents') below their
 * root, or below @folder if that is not NULL, and gives their paths. A file that is there is left
 * alone; if it is the session's transcript and differs, that is G_IO_ERROR_EXISTS and nothing is
 * written. */
GStrv dw_archive_restore (DwArchive *self, GPtrArray *versions, const char *folder, GError **error);

/* Erases every version, and gives the space back. */
gboolean dw_archive_forget (DwArchive *self, const DwSession *session, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwArchive, dw_archive_free)

G_END_DECLS
