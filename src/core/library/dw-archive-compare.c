/* Compares the versions of a copy, so that each older one has only what the source dropped, and no
 * text that the source has changed. */
#include "library/dw-alignment-private.h"
#include "library/dw-archive-frames-private.h"
#include "library/dw-archive-private.h"
#include "pass/dw-memory-session.h"

typedef struct
{
  const DwArchiveVersion *version;
  DwMemorySession *session; /* NULL if it cannot be read, or has been dropped. */
} Loaded;

typedef struct
{
  guint n_dropped;
  guint n_changed;
} Difference;

static void
loaded_clear (gpointer data)
{
  g_clear_pointer (&((Loaded *) data)->session, dw_memory_session_free);
}

/* A version that no longer reads as it did is left alone: a later Driftwood, or a later attempt,
 * may read it in full. */
static Loaded
load (DwArchive *self, const DwArchiveVersion *version, GCancellable *cancellable)
{
  g_autoptr (DwUnit) unit = dw_archive_get_unit (self, version, NULL);
  Loaded loaded = { version, unit != NULL ? dw_memory_session_new (unit, NULL, 0, cancellable, NULL)
                                          : NULL };

  if (loaded.session != NULL &&
      loaded.session->reading->session->n_unreadable > version->n_unreadable)
    loaded_clear (&loaded);
  return loaded;
}

/* Gives @before the texts of @after. A result that was cut off with the file's end stays. */
static void
update_event (DwEvent *before, const DwEvent *after, Difference *difference)
{
  gboolean has_lost_result = (before->flags & ~after->flags & DW_EVENT_ANSWERED) != 0;

  difference->n_dropped += has_lost_result;
  difference->n_changed += before->image_value != after->image_value;
  before->image_value = after->image_value;
  for (DwField field = 0; field < DW_N_FIELDS; field++)
    {
      const char *text = after->fields[field];

      if (has_lost_result && (field == DW_FIELD_OUTPUT || field == DW_FIELD_DIFF || text == NULL))
        continue;
      if (before->fields[field] == NULL ||
          (text != NULL && g_str_has_prefix (text, before->fields[field])))
        continue;

      difference->n_changed++;
      g_free (before->fields[field]);
      before->fields[field] = g_strdup (text);
    }
}

static Difference
update_events (DwMemorySession *older, const DwMemorySession *newer)
{
  g_autoptr (GPtrArray) counterparts = dw_align_events (older->events, newer->events);
  Difference difference = { 0 };

  for (guint i = 0; i < older->events->len; i++)
    {
      DwEvent *event = older->events->pdata[i];

      if (counterparts->pdata[i] != NULL)
        update_event (event, counterparts->pdata[i], &difference);
      else if (event->kind != DW_EVENT_RETRACTED)
        difference.n_dropped++;
    }
  return difference;
}

static gboolean
add_pieces (DwArchive *self, gint64 file, GBytes *content, GError **error)
{
  g_autoptr (sqlite3_stmt) insert =
      dw_sqlite_prepare (self->db, "INSERT INTO pieces VALUES (?, ?, ?)", error);
  gsize size = g_bytes_get_size (content);

  for (gsize start = 0; insert != NULL && start < size; start += DW_FRAME_SIZE)
    {
      g_autoptr (GBytes) block =
          g_bytes_new_from_bytes (content, start, MIN (size - start, DW_FRAME_SIZE));
      gint64 frame = dw_archive_frames_add (self->db, block, error);

      dw_sqlite_bind (insert, "lll", file, (gint64) (start / DW_FRAME_SIZE), frame);
      if (frame == 0 || !dw_sqlite_run (insert, error))
        return FALSE;
    }
  return insert != NULL;
}

/* No format can be edited safely, so the version's files give way to its events. The one file that
 * holds these has the transcript's name, which tells its layout. */
static gboolean
keep_only_events (DwArchive *self, const Loaded *older, const Loaded *newer, GError **error)
{
  gint64 version = older->version->version_id;
  DwSession *session = older->session->reading->session;
  g_autoptr (sqlite3_stmt) insert = dw_sqlite_prepare (
      self->db, "INSERT INTO files (version, path, part, size) VALUES (?, ?, 0, ?)", error);
  g_autoptr (GBytes) content = NULL;
  gint64 size;

  g_free (session->title);
  session->title = g_strdup (newer->session->reading->session->title);
  content = dw_memory_session_pack (older->session);
  size = (gint64) g_bytes_get_size (content);
  if (insert == NULL ||
      !dw_archive_run (self, "DELETE FROM files WHERE version = ?1", version, 0, error))
    return FALSE;

  dw_sqlite_bind (insert, "lsl", version, dw_unit_get_main (older->session->unit)->path, size);
  return dw_sqlite_run (insert, error) &&
         add_pieces (self, sqlite3_last_insert_rowid (self->db), content, error) &&
         dw_archive_run (self,
                         "UPDATE versions SET has_only_events = 1, size = ?2, unreadable = 0,"
                         " label = NULL, kept_at = kept_at + 1 WHERE row = ?1",
                         version, size, error);
}

/* No reader can judge an extra file, so the newer one takes its place. */
static gboolean
update_extras (DwArchive *self, gint64 older, gint64 newer, GError **error)
{
#define TWINS                                                                                      \
  " FROM files AS old JOIN files AS new USING (path, part)"                                        \
  " WHERE old.version = ?1 AND new.version = ?2 AND part = 3"
  static const char *const statements[] = {
    "DELETE FROM pieces WHERE file IN (SELECT old.row" TWINS ")",
    "INSERT INTO pieces SELECT target, position, frame FROM pieces"
    " JOIN (SELECT old.row AS target, new.row AS file" TWINS ") USING (file)",
    "UPDATE files SET size = twin.size FROM (SELECT old.row AS target, new.size AS size" TWINS
    ") AS twin WHERE row = target",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (statements); i++)
    if (!dw_archive_run (self, statements[i], older, newer, error))
      return FALSE;
  return TRUE;
}

static gboolean
compare_pair (DwArchive *self, Loaded *older, const Loaded *newer, GError **error)
{
  Difference difference = update_events (older->session, newer->session);
  gboolean is_damaged = newer->version->n_unreadable > older->version->n_unreadable;

  if (difference.n_dropped == 0 && (difference.n_changed > 0 || !is_damaged))
    {
      loaded_clear (older);
      return dw_archive_drop_version (self, older->version->version_id, error);
    }
  if (difference.n_changed > 0)
    return keep_only_events (self, older, newer, error);
  return update_extras (self, older->version->version_id, newer->version->version_id, error);
}

static gboolean
compare_lineage (DwArchive *self, GPtrArray *versions, gint64 lineage, GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (Loaded));

  /* Readers have connections of their own. */
  if (!dw_archive_end_batch (self, TRUE, error))
    return FALSE;

  g_array_set_clear_func (all, loaded_clear);
  for (guint i = 0; i < versions->len; i++)
    if (((const DwArchiveVersion *) versions->pdata[i])->lineage == lineage)
      g_array_append_vals (all, (Loaded[]){ load (self, versions->pdata[i], cancellable) }, 1);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;

  for (guint i = all->len; i-- > 0;)
    for (guint j = i + 1; j < all->len; j++)
      {
        Loaded *older = &g_array_index (all, Loaded, i);
        const Loaded *newer = &g_array_index (all, Loaded, j);

        if (older->session != NULL && newer->session != NULL &&
            !compare_pair (self, older, newer, error))
          return FALSE;
      }
  return TRUE;
}

gboolean
dw_archive_compare_versions (DwArchive *self, const DwSession *session, GCancellable *cancellable,
                             GError **error)
{
  g_autoptr (GPtrArray) versions = dw_archive_list_versions (self, session, error);
  g_autoptr (GHashTable) done = g_hash_table_new (g_int64_hash, g_int64_equal);
  gboolean succeeded = versions != NULL;

  for (guint i = 0; succeeded && i < versions->len; i++)
    {
      DwArchiveVersion *version = versions->pdata[i];

      if (version->needs_comparing)
        succeeded = (!g_hash_table_add (done, &version->lineage) ||
                     compare_lineage (self, versions, version->lineage, cancellable, error)) &&
                    dw_archive_run (self, "UPDATE versions SET needs_comparing = 0 WHERE row = ?1",
                                    version->version_id, 0, error);
    }

  if (!succeeded)
    dw_sqlite_exec (self->db, "ROLLBACK", NULL);
  return succeeded;
}
