/* Turns a draft (a version that is still being written) into a version, and decides which older
 * one it replaces. */
#include "library/dw-archive-private.h"

/* Hashes of the texts of a session: enough to tell whether a rewritten source lost anything. */
typedef struct
{
  guint n_events; /* 0 if the unit holds no session. */
  guint n_unreadable;
  GArray *texts;
  gboolean covers; /* It has every text of the earlier digest, in its place and no shorter. */
} TextDigest;

/* One for each field of each event. */
typedef struct
{
  guint64 hash;
  gsize length;
  gboolean covers;
} Text;

typedef struct
{
  GArray *texts;
  const TextDigest *earlier;
} Reading;

static void
append_cb (gpointer data, DwEventId event, gint64 time, DwPlace place, guint32 image_value)
{
  g_array_set_size (((Reading *) data)->texts, (event + 1) * DW_N_FIELDS);
}

/* A reply or an output that is still streaming only gets longer, so a start that is equal counts.
 */
static void
update_cb (gpointer data, DwEventId event, DwEventKind kind, DwField field, const char *text,
           gsize length)
{
  Reading *self = data;
  guint position = event * DW_N_FIELDS + field;
  Text *now = &g_array_index (self->texts, Text, position);

  *now = (Text){ dw_hash (text, length, kind), length };
  if (self->earlier != NULL && position < self->earlier->texts->len)
    {
      const Text *before = &g_array_index (self->earlier->texts, Text, position);

      now->covers =
          length >= before->length && dw_hash (text, before->length, kind) == before->hash;
    }
}

static gboolean
covers (const TextDigest *self, const TextDigest *earlier)
{
  if (self->n_events < earlier->n_events || self->texts->len < earlier->texts->len)
    return FALSE;
  if (earlier->n_events > 0 && self->n_unreadable > earlier->n_unreadable)
    return FALSE;

  for (guint i = 0; i < earlier->texts->len; i++)
    if (g_array_index (earlier->texts, Text, i).length > 0 &&
        !g_array_index (self->texts, Text, i).covers)
      return FALSE;
  return TRUE;
}

/* Reads all of @unit. @earlier may be NULL. */
static TextDigest *
text_digest_new (DwUnit *unit, const TextDigest *earlier, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) texts = g_array_new (FALSE, TRUE, sizeof (Text));
  Reading state = { texts, earlier };
  DwSink sink = { append_cb, update_cb, &state };
  g_autoptr (DwReading) reading = dw_pass_run (unit, &(DwPassOptions){ &sink }, cancellable, error);
  TextDigest *self;

  if (reading == NULL)
    return NULL;

  self = g_new0 (TextDigest, 1);
  self->n_events = reading->is_listed ? reading->session->n_events : 0;
  self->n_unreadable = reading->session->n_unreadable;
  self->texts = g_steal_pointer (&texts);
  self->covers = earlier != NULL && covers (self, earlier);
  return self;
}

static void
text_digest_free (TextDigest *self)
{
  g_array_unref (self->texts);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TextDigest, text_digest_free)

static gboolean
drop (DwArchive *self, gint64 version, GError **error)
{
  return dw_archive_run (self, "DELETE FROM versions WHERE row = ?1", version, 0, error);
}

static gboolean
finish (const DwArchiveWriter *writer, guint n_events, guint n_unreadable, GError **error)
{
  return dw_archive_run (writer->archive,
                         "UPDATE versions SET unreadable = ?2,"
                         " (size, is_checked) = (SELECT sum (size), min (is_checked) FROM files"
                         " WHERE version = ?1) WHERE row = ?1",
                         writer->version_id, n_unreadable, error) &&
         dw_archive_run (writer->archive, "UPDATE versions SET events = ?2 WHERE row = ?1",
                         writer->version_id, n_events, error);
}

static TextDigest *
digest_version (const DwArchiveWriter *writer, const DwArchiveVersion *version,
                const TextDigest *earlier, GError **error)
{
  g_autoptr (DwUnit) unit = dw_archive_get_unit (writer->archive, version, error);

  return unit != NULL ? text_digest_new (unit, earlier, writer->cancellable, error) : NULL;
}

static TextDigest *
digest_draft (const DwArchiveWriter *writer, const TextDigest *earlier, GError **error)
{
  const DwUnit *unit = writer->request->unit;
  DwArchiveVersion version = { writer->version_id, unit->agent->key, writer->request->session->id,
                               .root = unit->root, .key = unit->key, .member = unit->member };

  return digest_version (writer, &version, earlier, error);
}

/* Readers skip much of a file, so equal events do not prove that a smaller one lost nothing.
 */
static gboolean
has_shrunk (const DwArchiveWriter *writer, const DwArchiveVersion *version)
{
  static const char sql[] =
      "SELECT EXISTS (SELECT 1 FROM files AS old JOIN files AS new USING (path)"
      " WHERE old.version = ?1 AND new.version = ?2 AND new.size < old.size AND NOT "
      "old.is_database)";
  g_autoptr (sqlite3_stmt) query = dw_sqlite_prepare (writer->archive->db, sql, NULL);

  if (query == NULL)
    return TRUE;
  dw_sqlite_bind (query, "ll", version->version_id, writer->version_id);
  return !dw_sqlite_next (query, NULL) || sqlite3_column_int (query, 0);
}

/* Whatever cannot be compared is not replaced. That includes a version which no longer reads as it
 * did: a later Driftwood, or a later attempt, may read it in full. */
static TextDigest *
compare (const DwArchiveWriter *writer, const DwArchiveVersion *version, GError **error)
{
  g_autoptr (TextDigest) earlier = NULL;

  if (!writer->has_lost_extras && !has_shrunk (writer, version))
    earlier = digest_version (writer, version, NULL, NULL);
  if (earlier != NULL && earlier->n_unreadable > version->n_unreadable)
    g_clear_pointer (&earlier, text_digest_free);
  return digest_draft (writer, earlier, error);
}

static gboolean
publish_rewrite (DwArchiveWriter *writer, const DwArchiveVersion *latest, GError **error)
{
  g_autoptr (TextDigest) digest = NULL;

  /* The reader has connections of its own. */
  if (!dw_archive_end_batch (writer->archive, TRUE, error))
    return FALSE;

  digest = compare (writer, latest, error);
  writer->source_failed = digest == NULL;
  if (digest == NULL)
    return FALSE;

  if (digest->n_events == 0)
    return drop (writer->archive, writer->version_id, error) &&
           dw_archive_run (writer->archive, "UPDATE versions SET signature = ?2 WHERE row = ?1",
                           latest->version_id, writer->request->signature, error);
  return finish (writer, digest->n_events, digest->n_unreadable, error) &&
         (!digest->covers || drop (writer->archive, latest->version_id, error));
}

static gboolean
publish (DwArchiveWriter *writer, const DwArchiveVersion *latest, GError **error)
{
  const DwSession *session = writer->request->session;

  if (latest != NULL && writer->is_rewritten)
    return publish_rewrite (writer, latest, error);
  if (latest == NULL)
    return finish (writer, session->n_events, session->n_unreadable, error);

  /* It has every byte of the version before, so it must rank no lower. */
  return finish (writer, MAX (session->n_events, latest->n_events), session->n_unreadable, error) &&
         (writer->has_lost_extras || drop (writer->archive, latest->version_id, error));
}

static gboolean
write_version (DwArchiveWriter *writer, GError **error)
{
  g_autoptr (GPtrArray) versions =
      dw_archive_list_versions (writer->archive, writer->request->session, error);
  g_autoptr (GHashTable) earlier = NULL;
  const DwUnit *unit = writer->request->unit;
  const DwArchiveAddress address = { unit->root, unit->key, unit->member };
  const DwArchiveVersion *latest;

  if (versions == NULL)
    return FALSE;

  latest = dw_archive_versions_get_previous (versions, &address, writer->request->is_fragment);
  earlier = dw_archive_list_files (writer->archive, latest != NULL ? latest->version_id : 0, error);
  writer->earlier = earlier;
  return earlier != NULL && dw_archive_writer_write (writer, error) &&
         publish (writer, latest, error);
}

gboolean
dw_archive_keep (DwArchive *self, const DwKeepRequest *request, GCancellable *cancellable,
                 GError **error)
{
  DwArchiveWriter writer = { self, request, cancellable };

  g_return_val_if_fail (self->lock != NULL && !dw_archive_has_failed (self), FALSE);

  if (write_version (&writer, error))
    return dw_archive_end_batch (self, FALSE, error);

  if (!writer.source_failed || !drop (self, writer.version_id, NULL))
    dw_sqlite_exec (self->db, "ROLLBACK", NULL);
  return FALSE;
}
