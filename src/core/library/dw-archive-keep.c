/* Turns a draft into a version, and decides which older ones it replaces. */
#include "library/dw-archive-compare.h"
#include "library/dw-archive-writer.h"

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
                         writer->row, n_unreadable, error) &&
         dw_archive_run (writer->archive, "UPDATE versions SET events = ?2 WHERE row = ?1",
                         writer->row, n_events, error);
}

static DwTextDigest *
take_gist (const DwArchiveWriter *writer, const DwArchiveVersion *version,
           const DwTextDigest *earlier, GError **error)
{
  g_autoptr (DwUnit) unit = dw_archive_get_unit (writer->archive, version, error);

  return unit != NULL ? dw_text_digest_new (unit, earlier, writer->cancellable, error) : NULL;
}

static DwTextDigest *
take_own_gist (const DwArchiveWriter *writer, const DwTextDigest *earlier, GError **error)
{
  const DwUnit *unit = writer->request->unit;
  DwArchiveVersion version = { writer->row,        unit->agent->key, writer->request->session->id,
                               .root = unit->root, .key = unit->key, .member = unit->member };

  return take_gist (writer, &version, earlier, error);
}

/* Readers pass over much of a file, so equal events do not prove that a smaller one lost nothing.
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
  dw_sqlite_bind (query, "ll", version->row, writer->row);
  return !dw_sqlite_next (query, NULL) || sqlite3_column_int (query, 0);
}

/* Whatever cannot be compared is not replaced. That includes a version which no longer reads as it
 * did: a later Driftwood, or a quieter moment, may read it again. */
static DwTextDigest *
compare (const DwArchiveWriter *writer, const DwArchiveVersion *version, GError **error)
{
  g_autoptr (DwTextDigest) earlier = NULL;

  if (!writer->has_lost_extras && !has_shrunk (writer, version))
    earlier = take_gist (writer, version, NULL, NULL);
  if (earlier != NULL && earlier->n_unreadable > version->n_unreadable)
    g_clear_pointer (&earlier, dw_text_digest_free);
  return take_own_gist (writer, earlier, error);
}

static gboolean
settle_rewrite (DwArchiveWriter *writer, const DwArchiveVersion *latest, GError **error)
{
  g_autoptr (DwTextDigest) digest = NULL;

  /* The reader has connections of its own. */
  if (!dw_archive_end_batch (writer->archive, TRUE, error))
    return FALSE;

  digest = compare (writer, latest, error);
  writer->source_failed = digest == NULL;
  if (digest == NULL)
    return FALSE;

  if (digest->n_events == 0)
    return drop (writer->archive, writer->row, error) &&
           dw_archive_run (writer->archive, "UPDATE versions SET signature = ?2 WHERE row = ?1",
                           latest->row, writer->request->signature, error);
  return finish (writer, digest->n_events, digest->n_unreadable, error) &&
         (!digest->covers || drop (writer->archive, latest->row, error));
}

static gboolean
settle (DwArchiveWriter *writer, const DwArchiveVersion *latest, GError **error)
{
  const DwSession *session = writer->request->session;

  if (latest != NULL && writer->is_rewritten)
    return settle_rewrite (writer, latest, error);
  if (latest == NULL)
    return finish (writer, session->n_events, session->n_unreadable, error);

  /* It has every byte of the version before, so it must rank no lower. */
  return finish (writer, MAX (session->n_events, latest->n_events), session->n_unreadable, error) &&
         (writer->has_lost_extras || drop (writer->archive, latest->row, error));
}

static gboolean
write_version (DwArchiveWriter *writer, GError **error)
{
  g_autoptr (GPtrArray) versions =
      dw_archive_list_versions (writer->archive, writer->request->session, error);
  g_autoptr (GHashTable) earlier = NULL;
  const DwArchiveVersion *latest;

  if (versions == NULL)
    return FALSE;

  latest = versions->len > 0 ? versions->pdata[versions->len - 1] : NULL;
  earlier = dw_archive_list_files (writer->archive, latest != NULL ? latest->row : 0, error);
  writer->earlier = earlier;
  return earlier != NULL && dw_archive_writer_write (writer, error) &&
         settle (writer, latest, error);
}

gboolean
dw_archive_keep (DwArchive *self, const DwKeepRequest *request, GCancellable *cancellable,
                 GError **error)
{
  DwArchiveWriter writer = { self, request, cancellable };

  g_return_val_if_fail (self->lock != NULL && !dw_archive_has_failed (self), FALSE);

  if (write_version (&writer, error))
    return dw_archive_end_batch (self, FALSE, error);

  if (!writer.source_failed || !drop (self, writer.row, NULL))
    dw_sqlite_exec (self->db, "ROLLBACK", NULL);
  return FALSE;
}
