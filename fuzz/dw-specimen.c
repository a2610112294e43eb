#include "dw-specimen.h"

#include "agents/dw-context.h"
#include "records/dw-store.h"

#include <glib/gstdio.h>
#include <string.h>
#include <utime.h>

#define FILE_TIME 1700000000

/* Shorter cells are mostly ids and names. */
#define MIN_CELL_SIZE 12

static void
piece_free (gpointer data)
{
  DwSpecimenPiece *piece = data;

  g_free (piece->name);
  g_free (piece->path);
  g_free (piece->update);
  g_bytes_unref (piece->original);
  g_free (piece);
}

static void
add_cells (DwSpecimen *self, const DwSpecimenPiece *file, sqlite3 *db, const char *table,
           const char *column)
{
  g_autofree char *sql =
      g_strdup_printf ("SELECT rowid, \"%s\" FROM \"%s\" WHERE length (\"%s\") >= %d", column,
                       table, column, MIN_CELL_SIZE);
  g_autoptr (sqlite3_stmt) rows = dw_sqlite_prepare (db, sql, NULL);

  while (rows != NULL && dw_sqlite_next (rows, NULL))
    {
      DwSpecimenPiece *cell = g_new0 (DwSpecimenPiece, 1);
      const char *row = dw_sqlite_text (rows, 0);

      cell->name = g_strjoin (":", file->name, table, column, row, NULL);
      cell->path = g_strdup (file->path);
      cell->update =
          g_strdup_printf ("UPDATE \"%s\" SET \"%s\" = ?1 WHERE rowid = %s", table, column, row);
      cell->is_text_cell = sqlite3_column_type (rows, 1) != SQLITE_BLOB;
      cell->original = dw_sqlite_bytes (rows, 1);
      g_ptr_array_add (self->pieces, cell);
    }
}

static void
add_database (DwSpecimen *self, const DwSpecimenPiece *file)
{
  g_autoptr (sqlite3) db = dw_sqlite_open (file->path, SQLITE_OPEN_READWRITE, 0, NULL);
  g_autoptr (sqlite3_stmt) columns = dw_sqlite_prepare (
      db,
      "SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info (t.name) AS c"
      " WHERE t.type = 'table'",
      NULL);

  while (columns != NULL && dw_sqlite_next (columns, NULL))
    add_cells (self, file, db, dw_sqlite_text (columns, 0), dw_sqlite_text (columns, 1));
}

static void
add_file (DwSpecimen *self, const char *name)
{
  DwSpecimenPiece *file = g_new0 (DwSpecimenPiece, 1);
  char *content = NULL;
  gsize size = 0;

  file->name = g_strdup (name);
  file->path = g_build_filename (self->home->path, name, NULL);
  if (!g_file_get_contents (file->path, &content, &size, NULL))
    g_error ("%s cannot be read", file->path);

  file->original = g_bytes_new_take (content, size);
  g_ptr_array_add (self->pieces, file);
  if (g_str_has_prefix (content, "SQLite format 3"))
    add_database (self, file);
  dw_piece_restore (file);
}

DwSpecimen *
dw_specimen_new (DwContext *context, const char *fixtures, const char *name, const char *home)
{
  DwSpecimen *self = g_new0 (DwSpecimen, 1);
  g_autofree char *key = g_path_get_dirname (name);
  g_autofree char *fixture = g_build_filename (fixtures, name, NULL);
  g_autoptr (DwStore) store = dw_store_new_for_folder (home);
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) paths = NULL;

  dw_fixture_unpack (fixture, home, &error);
  g_assert_no_error (error);

  self->agent = dw_context_find_agent (context, key);
  self->home = dw_home_new (home, NULL, NULL);
  self->pieces = g_ptr_array_new_with_free_func (piece_free);
  paths = store->find (store, "**/*", NULL);
  for (GStrv path = paths; *path != NULL; path++)
    add_file (self, *path);
  return self;
}

void
dw_specimen_free (DwSpecimen *self)
{
  dw_home_free (self->home);
  g_ptr_array_unref (self->pieces);
  g_free (self);
}

/* A constraint may refuse the value, and the cell then stays as it was. */
static void
replace_cell (const DwSpecimenPiece *self, const char *data, int size)
{
  g_autoptr (sqlite3) db = dw_sqlite_open (self->path, SQLITE_OPEN_READWRITE, 0, NULL);
  g_autoptr (sqlite3_stmt) update = NULL;

  dw_sqlite_exec (db, "PRAGMA synchronous = OFF", NULL);
  update = dw_sqlite_prepare (db, self->update, NULL);
  if (update == NULL)
    return;

  if (self->is_text_cell)
    sqlite3_bind_text (update, 1, data, size, SQLITE_STATIC);
  else
    sqlite3_bind_blob (update, 1, data, size, SQLITE_STATIC);
  dw_sqlite_run (update, NULL);
}

void
dw_piece_replace (const DwSpecimenPiece *self, const guint8 *data, gsize size)
{
  const char *content = size > 0 ? (const char *) data : "";
  g_autoptr (GError) error = NULL;

  if (self->update != NULL)
    replace_cell (self, content, (int) size);
  else
    {
      /* Some file systems flush a file that is cut and written again. */
      g_unlink (self->path);
      g_file_set_contents_full (self->path, content, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600,
                                &error);
    }
  g_assert_no_error (error);
  g_utime (self->path, &(struct utimbuf){ FILE_TIME, FILE_TIME });
}

void
dw_piece_restore (const DwSpecimenPiece *self)
{
  dw_piece_replace (self, g_bytes_get_data (self->original, NULL),
                    g_bytes_get_size (self->original));
}
