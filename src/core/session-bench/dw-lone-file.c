#include "session-bench/dw-lone-file.h"

#include "base/dw-glob.h"

#include <errno.h>

typedef struct
{
  DwStore store;
  DwStore *whole;
  const char *path;
} LoneStore;

static gboolean
has (DwStore *store, const char *path, GError **error)
{
  if (g_str_equal (path, ((LoneStore *) store)->path))
    return TRUE;

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, path);
  return FALSE;
}

static GInputStream *
lone_open (DwStore *store, const char *path, GError **error)
{
  DwStore *whole = ((LoneStore *) store)->whole;

  return has (store, path, error) ? whole->open (whole, path, error) : NULL;
}

static sqlite3 *
lone_open_database (DwStore *store, const char *path, GError **error)
{
  DwStore *whole = ((LoneStore *) store)->whole;

  return has (store, path, error) ? whole->open_database (whole, path, error) : NULL;
}

static gboolean
lone_stamp (DwStore *store, const char *path, DwStamp *stamp)
{
  DwStore *whole = ((LoneStore *) store)->whole;

  *stamp = (DwStamp){ 0 };
  return has (store, path, NULL) && whole->stamp (whole, path, stamp);
}

static GStrv
lone_find (DwStore *store, const char *glob)
{
  const char *path = ((LoneStore *) store)->path;
  GStrv found = g_new0 (char *, 2);

  if (dw_glob_match (glob, path, NULL))
    found[0] = g_strdup (path);
  return found;
}

static void
lone_free (DwStore *store)
{
  g_free (store);
}

DwReading *
dw_read_lone_file (const DwUnit *unit, GCancellable *cancellable, GError **error)
{
  const DwFile *main = dw_unit_get_main (unit);
  LoneStore *store = g_new0 (LoneStore, 1);
  g_autoptr (DwUnit) lone = NULL;

  *store = (LoneStore){ { lone_open, lone_open_database, lone_stamp, lone_find, lone_free },
                        unit->store,
                        main->path };
  lone = dw_unit_new (unit->agent, unit->root, unit->machine, unit->key, &store->store);
  lone->member = g_strdup (unit->member);
  if (dw_unit_add_matched_file (lone, main->path, main->layout))
    return dw_pass_run (lone, NULL, cancellable, error);

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "%s: %s", main->path, g_strerror (ENOENT));
  return NULL;
}
