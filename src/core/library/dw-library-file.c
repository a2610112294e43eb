#include "library/dw-library-file-private.h"

#include "os/dw-files.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define BUSY_MS 30000

/* The journal is the default one, not a write-ahead log: that leaves one file to back up, which can
 * still be read on a full disk. The cache holds a whole batch, so readers wait only for commits. */
static const char settings[] = "PRAGMA foreign_keys = ON;"
                               "PRAGMA secure_delete = ON;"
                               "PRAGMA synchronous = EXTRA;"
                               "PRAGMA cache_size = -32768;";

sqlite3 *
dw_library_file_reopen (const char *path, GError **error)
{
  /* Even a reader must be able to roll back what a killed writer left. */
  g_autoptr (sqlite3) db = dw_sqlite_open (path, SQLITE_OPEN_READWRITE, BUSY_MS, error);

  return db != NULL && dw_sqlite_exec (db, settings, error) ? g_steal_pointer (&db) : NULL;
}

gboolean
dw_library_file_finish (sqlite3 *db, gboolean succeeded, GError **error)
{
  if (succeeded && dw_sqlite_exec (db, "COMMIT", error))
    return TRUE;

  dw_sqlite_exec (db, "ROLLBACK", NULL);
  return FALSE;
}

/* Negative on failure. */
static int
get_version (sqlite3 *db, int latest, GError **error)
{
  g_autoptr (sqlite3_stmt) query = dw_sqlite_prepare (db, "PRAGMA user_version", error);
  int version;

  if (query == NULL || !dw_sqlite_next (query, error))
    return -1;
  version = sqlite3_column_int (query, 0);
  if (version >= 0 && version <= latest)
    return version;

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
               _ ("%s: written by a later version of Driftwood"), sqlite3_db_filename (db, "main"));
  return -1;
}

/* Another process may have got there first, so the version is read again under the lock. */
static gboolean
migrate (sqlite3 *db, const char *const *migrations, int latest, GError **error)
{
  g_autofree char *stamp = g_strdup_printf ("PRAGMA user_version = %d", latest);
  int version;

  if (!dw_sqlite_exec (db, "PRAGMA auto_vacuum = FULL; BEGIN IMMEDIATE", error))
    return FALSE;

  version = get_version (db, latest, error);
  while (version >= 0 && version < latest && dw_sqlite_exec (db, migrations[version], error))
    version++;
  return dw_library_file_finish (db, version == latest && dw_sqlite_exec (db, stamp, error), error);
}

static sqlite3 *
open_or_make (const char *path, gboolean create, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (sqlite3) made = NULL;
  DwStamp stamp;
  gboolean exists = dw_stamp_take (&stamp, path);

  if (!exists && errno != ENOENT)
    {
      dw_files_fail (error, path);
      return NULL;
    }
  if (!create && stamp.size == 0)
    return dw_library_file_reopen (":memory:", error);
  if (exists)
    return dw_library_file_reopen (path, error);

  if (dw_files_make_private_folder (folder, error))
    made = dw_sqlite_open (path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, BUSY_MS, error);
  if (made == NULL || (g_chmod (path, 0600) != 0 && !dw_files_fail (error, path)))
    return NULL;
  return dw_library_file_reopen (path, error);
}

sqlite3 *
dw_library_file_open (const char *path, const char *const *migrations, gboolean create,
                      GError **error)
{
  g_autoptr (sqlite3) db = open_or_make (path, create, error);
  int latest = (int) g_strv_length ((GStrv) migrations);
  int version = db != NULL ? get_version (db, latest, error) : -1;

  if (version < 0 || (version < latest && !migrate (db, migrations, latest, error)))
    return NULL;
  return g_steal_pointer (&db);
}
