/* Turns a draft (a version that is still being written) into a version, and decides what becomes of
 * the one before. */
#include "library/dw-archive-private.h"

static gboolean
finish (const DwArchiveWriter *writer, guint n_events, guint n_unreadable, GError **error)
{
  return dw_archive_run (writer->archive,
                         "UPDATE versions SET unreadable = ?2, lineage = coalesce (lineage, row),"
                         " size = (SELECT sum (size) FROM files WHERE version = ?1) WHERE row = ?1",
                         writer->version_id, n_unreadable, error) &&
         dw_archive_run (writer->archive, "UPDATE versions SET events = ?2 WHERE row = ?1",
                         writer->version_id, n_events, error);
}

/* The source may have changed again since the caller read it. */
static DwReading *
read_draft (const DwArchiveWriter *writer, GError **error)
{
  const DwUnit *source = writer->request->unit;
  DwArchiveVersion version = { writer->version_id,           source->agent->key,
                               writer->request->session->id, .root = source->root,
                               .key = source->key,           .member = source->member };
  g_autoptr (DwUnit) unit = dw_archive_get_unit (writer->archive, &version, error);

  return unit != NULL ? dw_pass_run (unit, &(DwPassOptions){ .needs_no_checkpoint = TRUE },
                                     writer->cancellable, error)
                      : NULL;
}

static gboolean
publish_rewrite (DwArchiveWriter *writer, GError **error)
{
  DwArchive *archive = writer->archive;
  gint64 latest = writer->latest->version_id;
  g_autoptr (DwReading) reading = NULL;

  /* The reader has connections of its own. */
  if (!dw_archive_end_batch (archive, TRUE, error))
    return FALSE;

  reading = read_draft (writer, error);
  writer->source_failed = reading == NULL;
  if (reading == NULL)
    return FALSE;

  if (!reading->is_listed || reading->session->n_events == 0)
    return dw_archive_drop_version (archive, writer->version_id, error) &&
           dw_archive_run (archive, "UPDATE versions SET signature = ?2 WHERE row = ?1", latest,
                           writer->request->signature, error);
  if (!finish (writer, reading->session->n_events, reading->session->n_unreadable, error))
    return FALSE;

  /* Damage is nobody's wish, so not even a mirror follows it. */
  if (writer->is_mirroring && reading->session->n_unreadable <= writer->latest->n_unreadable)
    return dw_archive_drop_version (archive, latest, error) &&
           dw_archive_run (archive, "UPDATE versions SET needs_comparing = ?2 WHERE row = ?1",
                           writer->version_id, writer->has_older, error);

  /* A mirror that was due may have been deleted by its agent, and its file begun anew. */
  if (!writer->is_mirroring &&
      !dw_archive_run (archive, "UPDATE versions SET due_at = 0, is_held = 0 WHERE row = ?1",
                       latest, 0, error))
    return FALSE;
  return dw_archive_run (archive, "UPDATE versions SET needs_comparing = 1 WHERE row = ?1",
                         writer->version_id, 0, error);
}

static gboolean
publish (DwArchiveWriter *writer, GError **error)
{
  const DwSession *session = writer->request->session;
  const DwArchiveVersion *latest = writer->latest;

  if (latest == NULL)
    return finish (writer, session->n_events, session->n_unreadable, error);
  if (writer->is_rewritten)
    return publish_rewrite (writer, error);

  /* It has every byte of the version before, so it must rank no lower. */
  return finish (writer, MAX (session->n_events, latest->n_events), session->n_unreadable, error) &&
         dw_archive_run (writer->archive, "UPDATE versions SET needs_comparing = ?2 WHERE row = ?1",
                         writer->version_id,
                         latest->needs_comparing || (writer->has_new_extras && writer->has_older),
                         error) &&
         dw_archive_drop_version (writer->archive, latest->version_id, error);
}

static gboolean
write_version (DwArchiveWriter *writer, GError **error)
{
  const DwKeepRequest *request = writer->request;
  g_autoptr (GPtrArray) versions =
      dw_archive_list_versions (writer->archive, request->session, error);
  g_autoptr (GHashTable) earlier = NULL;
  const DwArchiveAddress address = { request->unit->root, request->unit->key,
                                     request->unit->member };
  const DwArchiveVersion *latest;

  if (versions == NULL)
    return FALSE;

  latest = dw_archive_versions_get_previous (versions, &address, request->is_fragment);
  earlier = dw_archive_list_files (writer->archive, latest != NULL ? latest->version_id : 0, error);
  writer->latest = latest;
  writer->earlier = earlier;
  writer->has_older = versions->len > 1;
  writer->due_at = latest == NULL || latest->due_at != 0 ? request->due_at : 0;
  writer->is_mirroring =
      writer->due_at != 0 && latest != NULL && !latest->is_held && latest->due_at > dw_time_now ();
  return earlier != NULL && dw_archive_writer_write (writer, error) && publish (writer, error) &&
         (request->due_at != 0 ||
          dw_archive_end_mirrors (writer->archive, request->session, error));
}

gboolean
dw_archive_keep (DwArchive *self, const DwKeepRequest *request, GCancellable *cancellable,
                 GError **error)
{
  DwArchiveWriter writer = { self, request, cancellable };

  g_return_val_if_fail (self->lock != NULL && !dw_archive_has_failed (self), FALSE);

  if (write_version (&writer, error))
    return dw_archive_compare_versions (self, request->session, cancellable, error) &&
           dw_archive_end_batch (self, FALSE, error);

  if (!writer.source_failed || !dw_archive_drop_version (self, writer.version_id, NULL))
    dw_sqlite_exec (self->db, "ROLLBACK", NULL);
  return FALSE;
}
