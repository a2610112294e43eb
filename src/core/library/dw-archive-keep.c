/* Turns a draft into a version, and decides which older ones it replaces. */
#include "library/dw-archive-compare.h"
#include "library/dw-archive-writer.h"

static gboolean
drop (DwCopies *self, gint64 version, GError **error)
{
  return dw_copies_run (self, "DELETE FROM versions WHERE row = ?1", version, 0, error);
}

static gboolean
finish (const DwKeptDraft *draft, guint n_events, guint n_unreadable, GError **error)
{
  return dw_copies_run (draft->copies,
                        "UPDATE versions SET unreadable = ?2,"
                        " (size, is_checked) = (SELECT sum (size), min (is_checked) FROM files"
                        " WHERE version = ?1) WHERE row = ?1",
                        draft->row, n_unreadable, error) &&
         dw_copies_run (draft->copies, "UPDATE versions SET events = ?2 WHERE row = ?1", draft->row,
                        n_events, error);
}

static DwGist *
take_gist (const DwKeptDraft *draft, const DwVersion *version, const DwGist *earlier,
           GError **error)
{
  g_autoptr (DwUnit) unit = dw_copies_get_unit (draft->copies, version, error);

  return unit != NULL ? dw_gist_take (unit, earlier, draft->cancellable, error) : NULL;
}

static DwGist *
take_own_gist (const DwKeptDraft *draft, const DwGist *earlier, GError **error)
{
  const DwUnit *unit = draft->request->unit;
  DwVersion version = { draft->row,         unit->agent->key, draft->request->session->id,
                        .root = unit->root, .key = unit->key, .member = unit->member };

  return take_gist (draft, &version, earlier, error);
}

/* Readers pass over much of a file, so equal events do not prove that a smaller one lost nothing.
 */
static gboolean
has_shrunk (const DwKeptDraft *draft, const DwVersion *version)
{
  static const char sql[] =
      "SELECT EXISTS (SELECT 1 FROM files AS old JOIN files AS new USING (path)"
      " WHERE old.version = ?1 AND new.version = ?2 AND new.size < old.size AND NOT "
      "old.is_database)";
  g_autoptr (sqlite3_stmt) query = dw_sqlite_prepare (draft->copies->db, sql, NULL);

  if (query == NULL)
    return TRUE;
  dw_sqlite_bind (query, "ll", version->row, draft->row);
  return !dw_sqlite_next (query, NULL) || sqlite3_column_int (query, 0);
}

/* Whatever cannot be compared is not replaced. That includes a version which no longer reads as it
 * did: a later Driftwood, or a quieter moment, may read it again. */
static DwGist *
compare (const DwKeptDraft *draft, const DwVersion *version, GError **error)
{
  g_autoptr (DwGist) earlier = NULL;

  if (!draft->has_lost_extras && !has_shrunk (draft, version))
    earlier = take_gist (draft, version, NULL, NULL);
  if (earlier != NULL && earlier->n_unreadable > version->n_unreadable)
    g_clear_pointer (&earlier, dw_gist_free);
  return take_own_gist (draft, earlier, error);
}

static gboolean
settle_rewrite (DwKeptDraft *draft, const DwVersion *latest, GError **error)
{
  g_autoptr (DwGist) gist = NULL;

  /* The reader has connections of its own. */
  if (!dw_copies_end_batch (draft->copies, TRUE, error))
    return FALSE;

  gist = compare (draft, latest, error);
  draft->source_failed = gist == NULL;
  if (gist == NULL)
    return FALSE;

  if (gist->n_events == 0)
    return drop (draft->copies, draft->row, error) &&
           dw_copies_run (draft->copies, "UPDATE versions SET signature = ?2 WHERE row = ?1",
                          latest->row, draft->request->signature, error);
  return finish (draft, gist->n_events, gist->n_unreadable, error) &&
         (!gist->covers || drop (draft->copies, latest->row, error));
}

static gboolean
settle (DwKeptDraft *draft, const DwVersion *latest, GError **error)
{
  const DwSession *session = draft->request->session;

  if (latest != NULL && draft->is_rewritten)
    return settle_rewrite (draft, latest, error);
  if (latest == NULL)
    return finish (draft, session->n_events, session->n_unreadable, error);

  /* It has every byte of the version before, so it must rank no lower. */
  return finish (draft, MAX (session->n_events, latest->n_events), session->n_unreadable, error) &&
         (draft->has_lost_extras || drop (draft->copies, latest->row, error));
}

static gboolean
write_version (DwKeptDraft *draft, GError **error)
{
  g_autoptr (GPtrArray) versions =
      dw_copies_list_versions (draft->copies, draft->request->session, error);
  g_autoptr (GHashTable) earlier = NULL;
  const DwVersion *latest;

  if (versions == NULL)
    return FALSE;

  latest = versions->len > 0 ? versions->pdata[versions->len - 1] : NULL;
  earlier = dw_copies_list_files (draft->copies, latest != NULL ? latest->row : 0, error);
  draft->earlier = earlier;
  return earlier != NULL && dw_kept_draft_write (draft, error) && settle (draft, latest, error);
}

gboolean
dw_copies_keep (DwCopies *self, const DwKeepRequest *request, GCancellable *cancellable,
                GError **error)
{
  DwKeptDraft draft = { self, request, cancellable };

  g_return_val_if_fail (self->lock != NULL && !dw_copies_has_failed (self), FALSE);

  if (write_version (&draft, error))
    return dw_copies_end_batch (self, FALSE, error);

  if (!draft.source_failed || !drop (self, draft.row, NULL))
    dw_sqlite_exec (self->db, "ROLLBACK", NULL);
  return FALSE;
}
