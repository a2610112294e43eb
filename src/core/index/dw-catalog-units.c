/* What the index holds on units, as opposed to sessions. */
#include "index/dw-catalog.h"
#include "index/refresh/dw-library-sync.h"

#include <glib/gi18n.h>

static DwUnit *
unit_from_row (DwIndex *self, sqlite3_stmt *row)
{
  const DwAgent *agent = dw_context_find_agent (self->context, dw_sqlite_text (row, 0));
  g_autoptr (DwUnit) unit = NULL;

  if (agent == NULL)
    return NULL;

  unit = dw_unit_new (agent, dw_sqlite_text (row, 1), dw_sqlite_text (row, 2),
                      dw_sqlite_text (row, 3), NULL);
  for (DwUnpacker files = dw_database_unpack (row, 4); dw_unpacker_has_more (&files);)
    dw_unit_add_file (unit, dw_unpack_string (&files));

  if (unit->files->len == 0 || dw_unit_get_main (unit)->layout->role == DW_ROLE_SIDECAR)
    return NULL;
  if (dw_sqlite_text (row, 5) == NULL)
    return g_steal_pointer (&unit);
  return dw_unit_new_member (unit, dw_sqlite_text (row, 5), dw_sqlite_text (row, 6),
                             sqlite3_column_int64 (row, 7));
}

DwUnit *
dw_index_get_unit (DwIndex *self, const DwSession *session, GError **error)
{
  g_autoptr (DwUnit) unit = NULL;
  sqlite3_stmt *found;

  dw_database_begin (self);
  found = dw_database_query (
      self,
      "SELECT agent, root, machine, key, files, member, revision, changed_at FROM units"
      " WHERE kept_version = 0 AND row ="
      " (SELECT row FROM sessions WHERE id = ? AND agent = ? ORDER BY row != ?, NOT is_listed)",
      "ssl", session->id, session->agent, session->reading_id);
  if (dw_database_next (self, found))
    unit = unit_from_row (self, found);
  if (!dw_database_end (self, error))
    return NULL;

  if (unit == NULL)
    unit = dw_library_sync_find_unit (self, session);
  if (unit == NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("%s: the session’s file is gone"),
                 session->path);
  return g_steal_pointer (&unit);
}

gboolean
dw_index_foreach_unit (DwIndex *self, const DwAgent *agent,
                       gboolean (*func) (const DwIndexedUnit *unit, gpointer data), gpointer data,
                       GError **error)
{
  gboolean goes_on = TRUE;
  sqlite3_stmt *rows;

  dw_database_begin (self);
  rows = dw_database_query (
      self,
      "SELECT row, root, machine, files, session_id, writer_version, changed_at, has_tokens"
      " FROM units WHERE agent = ? AND was_read AND kept_version = 0"
      " ORDER BY changed_at DESC, root, key, member",
      "s", agent->key);
  while (goes_on && dw_database_next (self, rows))
    {
      DwUnpacker files = dw_database_unpack (rows, 3);
      const char *main = dw_unpack_string (&files);
      g_autofree char *path = g_build_filename (dw_sqlite_text (rows, 1), main, NULL);
      DwIndexedUnit unit = {
        .reading_id = sqlite3_column_int64 (rows, 0),
        .root = dw_sqlite_text (rows, 1),
        .machine = dw_sqlite_text (rows, 2),
        .path = path,
        .layout = dw_agent_match_layout (agent, main, NULL),
        .session_id = dw_sqlite_text (rows, 4),
        .writer_version = dw_sqlite_text (rows, 5),
        .changed_at = sqlite3_column_int64 (rows, 6),
        .has_tokens = sqlite3_column_int (rows, 7),
      };

      goes_on = unit.layout == NULL || func (&unit, data);
    }
  return dw_database_end (self, error);
}

GBytes *
dw_index_load_fingerprint (DwIndex *self, gint64 reading_id, GError **error)
{
  g_autoptr (GBytes) saved = NULL;
  sqlite3_stmt *found;

  dw_database_begin (self);
  found =
      dw_database_query (self, "SELECT fingerprint FROM readings WHERE row = ?", "l", reading_id);
  if (dw_database_next (self, found))
    saved = dw_database_decompress (self, found, 0);
  if (!dw_database_end (self, error))
    return NULL;

  if (saved == NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("The session has changed"));
  return g_steal_pointer (&saved);
}
