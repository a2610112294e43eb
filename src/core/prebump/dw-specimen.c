#include "prebump/dw-specimen.h"

#include "base/dw-sqlite.h"
#include "pass/dw-pass.h"

#include <glib/gstdio.h>

#define BUSY_MS 5000

/* This takes in the write-ahead log, whose checksums would not survive masking. */
static gboolean
copy_database (const char *from, const char *to)
{
  g_autoptr (sqlite3) db = dw_sqlite_open (from, SQLITE_OPEN_READONLY, BUSY_MS, NULL);
  g_autoptr (sqlite3_stmt) vacuum =
      db != NULL ? dw_sqlite_prepare (db, "VACUUM INTO ?1", NULL) : NULL;

  if (vacuum == NULL || !dw_files_write_private (to, "", 0, NULL))
    return FALSE;

  dw_sqlite_bind (vacuum, "s", to);
  return dw_sqlite_run (vacuum, NULL);
}

/* Some agents keep their logins beside their sessions. */
static gboolean
empty_other_tables (const char *path, const DwTableSpec *kept, GError **error)
{
  static const char list[] = "SELECT name, printf ('DELETE FROM \"%w\";', name) FROM sqlite_schema"
                             " WHERE type = 'table' AND rootpage > 0";
  g_autoptr (sqlite3) db = dw_sqlite_open (path, SQLITE_OPEN_READWRITE, BUSY_MS, error);
  g_autoptr (sqlite3_stmt) tables = db != NULL ? dw_sqlite_prepare (db, list, error) : NULL;
  g_autoptr (GString) script = g_string_new ("PRAGMA synchronous = OFF; BEGIN;");

  if (tables == NULL)
    return FALSE;

  while (dw_sqlite_next (tables, NULL))
    if (dw_table_spec_find (kept, dw_sqlite_text (tables, 0)) == NULL)
      g_string_append (script, dw_sqlite_text (tables, 1));

  sqlite3_db_config (db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  return dw_sqlite_exec (db, g_string_append (script, "COMMIT; VACUUM")->str, error);
}

static gboolean
copy_source (const DwUnit *unit, const char *path, const char *root, GError **error)
{
  const DwLayout *layout = dw_agent_match_layout (unit->agent, path, NULL);
  g_autofree char *from = g_build_filename (unit->root, path, NULL);
  g_autofree char *to = g_build_filename (root, path, NULL);
  g_autofree char *data = NULL;
  gsize size;

  if (!g_file_test (from, G_FILE_TEST_IS_REGULAR) || g_file_test (to, G_FILE_TEST_EXISTS))
    return TRUE;

  if (layout == NULL || layout->format != DW_FORMAT_SQLITE || !copy_database (from, to))
    return g_file_get_contents (from, &data, &size, error) &&
           dw_files_write_private (to, data, (gssize) size, error);

  if (empty_other_tables (to, layout->tables, error))
    return TRUE;

  g_unlink (to);
  return FALSE;
}

gboolean
dw_specimen_write (const DwUnit *unit, const GPtrArray *sources, const char *root, GError **error)
{
  for (guint i = 0; i < unit->files->len; i++)
    if (!copy_source (unit, ((const DwFile *) unit->files->pdata[i])->path, root, error))
      return FALSE;

  for (guint i = 0; sources != NULL && i < sources->len; i++)
    if (!copy_source (unit, ((const DwSource *) sources->pdata[i])->path, root, error))
      return FALSE;
  return TRUE;
}
