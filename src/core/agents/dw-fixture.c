#include "agents/dw-fixture.h"

#include "base/dw-zstd.h"
#include "config/dw-home.h"
#include "os/dw-install.h"
#include "records/dw-store.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <string.h>

static gboolean
build_database (const char *path, const char *sql, GError **error)
{
  g_autoptr (sqlite3) db =
      dw_sqlite_open (path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, 0, error);

  return db != NULL && dw_sqlite_exec (db, "PRAGMA synchronous = OFF", error) &&
         dw_sqlite_exec (db, sql, error);
}

static gboolean
write_file (const char *path, const char *data, gsize size, GError **error)
{
  return g_file_set_contents_full (path, data, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600,
                                   error);
}

static gboolean
unpack_file (const char *from, const char *to, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (to);
  g_autoptr (GString) path = g_string_new (to);
  g_autofree char *data = NULL;
  gsize size;

  if (!g_file_get_contents (from, &data, &size, error) ||
      !dw_files_make_private_folder (folder, error))
    return FALSE;

  if (g_str_has_suffix (to, ".sql"))
    return build_database (g_string_truncate (path, path->len - strlen (".sql"))->str, data, error);

  if (g_str_has_suffix (to, ".to-zst"))
    {
      g_autoptr (GBytes) frame = dw_zstd_compress (data, size, 3);

      g_string_append (g_string_truncate (path, path->len - strlen (".to-zst")), ".zst");
      return write_file (path->str, g_bytes_get_data (frame, NULL), g_bytes_get_size (frame),
                         error);
    }
  return write_file (to, data, size, error);
}

gboolean
dw_fixture_unpack (const char *fixture, const char *home, GError **error)
{
  g_autofree char *source = g_build_filename (fixture, "home", NULL);
  g_autoptr (DwStore) store = dw_store_new_for_folder (source);
  g_auto (GStrv) paths = store->find (store, "**/*");

  if (paths[0] == NULL)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("%s: no files"), source);
      return FALSE;
    }

  for (GStrv path = paths; *path != NULL; path++)
    {
      g_autofree char *from = g_build_filename (source, *path, NULL);
      g_autofree char *to = g_build_filename (home, *path, NULL);

      if (!unpack_file (from, to, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
unpack_once (const char *fixture, const char *home, GError **error)
{
  g_autofree char *partial = g_strconcat (home, ".partial", NULL);

  if (g_file_test (home, G_FILE_TEST_IS_DIR))
    return TRUE;

  return dw_files_remove_tree (partial, error) && dw_fixture_unpack (fixture, partial, error) &&
         (g_rename (partial, home) == 0 || dw_files_fail (error, home));
}

static gboolean
add_demo_home (GPtrArray *homes, const DwConfig *config, const char *fixtures, const char *path,
               GError **error)
{
  g_autofree char *name = g_path_get_dirname (path);
  g_autofree char *fixture = g_build_filename (fixtures, name, NULL);
  g_autofree char *description = g_build_filename (fixtures, path, NULL);
  g_autofree char *home = g_build_filename (config->cache_folder, DW_VERSION, name, NULL);
  g_autoptr (DwJson) expected = dw_json_load (description, error);

  if (expected == NULL)
    return FALSE;
  if (!dw_json_bool (expected, "demo"))
    return TRUE;

  g_ptr_array_add (homes, dw_home_new (home, NULL, NULL));
  return unpack_once (fixture, home, error);
}

GPtrArray *
dw_fixture_unpack_demo (const DwConfig *config, GError **error)
{
  g_autoptr (GPtrArray) homes = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_home_free);
  g_autofree char *fixtures = dw_install_find_data ("driftwood/fixtures");
  g_autofree char *lock_path = g_build_filename (config->cache_folder, "unpack.lock", NULL);
  g_autoptr (DwFileLock) lock = NULL;

  if (fixtures == NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                           _ ("The demo history is not installed"));
      return NULL;
    }

  lock = dw_file_lock_take (lock_path, NULL, error);
  if (lock == NULL)
    return NULL;

  g_autoptr (DwStore) store = dw_store_new_for_folder (fixtures);
  g_auto (GStrv) paths = store->find (store, "*/*/expected.json");

  for (GStrv path = paths; *path != NULL; path++)
    if (!add_demo_home (homes, config, fixtures, *path, error))
      return NULL;
  return g_steal_pointer (&homes);
}
