#include "agents/dw-shared-files.h"

#include "base/dw-glob.h"

#include <string.h>

typedef struct
{
  DwStore store;
  DwStore *own;
  const DwAgent *agent;
  char *root;
  gboolean is_local;
} SharedStore;

/* A unit does not know its home, so that is worked out from the pattern that names its root. A
 * root that none names came from a variable or the config. */
static DwHome *
find_home (const SharedStore *self)
{
  for (const char *const *pattern = self->agent->spec->roots; *pattern != NULL; pattern++)
    for (const char *slash = self->root; slash != NULL && g_str_has_prefix (*pattern, "~/");
         slash = strchr (slash + 1, '/'))
      if (*slash == '/' && dw_glob_match (*pattern + strlen ("~/"), slash + 1, NULL))
        {
          static const char *const no_variables[] = { NULL };
          g_autofree char *path = g_strndup (self->root, (gsize) (slash - self->root));
          g_autoptr (DwHome) local = dw_home_new_local ();

          return g_str_equal (path, local->path) ? g_steal_pointer (&local)
                                                 : dw_home_new (path, NULL, no_variables);
        }
  return self->is_local ? dw_home_new_local () : NULL;
}

static gboolean
is_shared (const SharedStore *self, const char *path)
{
  for (const char *const *glob = self->agent->spec->shared_files; *glob != NULL; glob++)
    if (dw_glob_match (*glob, path, NULL))
      return TRUE;
  return FALSE;
}

static gboolean
has_file (const char *root, const char *path)
{
  g_autofree char *full = g_build_filename (root, path, NULL);

  return g_file_test (full, G_FILE_TEST_EXISTS);
}

static char *
shared_dup_root (DwStore *store, const char *path)
{
  SharedStore *self = (SharedStore *) store;
  g_autoptr (DwHome) home =
      is_shared (self, path) && !has_file (self->root, path) ? find_home (self) : NULL;
  g_auto (GStrv) roots = home != NULL ? dw_agent_dup_roots (self->agent, home, TRUE) : NULL;

  for (char **root = roots; root != NULL && *root != NULL; root++)
    if (has_file (*root, path))
      return g_strdup (*root);
  return g_strdup (self->root);
}

static DwStore *
open_holder (DwStore *store, const char *path)
{
  g_autofree char *root = shared_dup_root (store, path);

  return dw_store_new_for_folder (root);
}

static GInputStream *
shared_open (DwStore *store, const char *path, GError **error)
{
  g_autoptr (DwStore) holder = open_holder (store, path);

  return holder->open (holder, path, error);
}

static sqlite3 *
shared_open_database (DwStore *store, const char *path, GError **error)
{
  g_autoptr (DwStore) holder = open_holder (store, path);

  return holder->open_database (holder, path, error);
}

static gboolean
shared_stamp (DwStore *store, const char *path, DwStamp *stamp)
{
  g_autoptr (DwStore) holder = open_holder (store, path);

  return holder->stamp (holder, path, stamp);
}

static GStrv
shared_find (DwStore *store, const char *glob, DwProblem **unlisted)
{
  DwStore *own = ((SharedStore *) store)->own;

  return own->find (own, glob, unlisted);
}

static void
shared_free (DwStore *store)
{
  dw_store_free (((SharedStore *) store)->own);
  g_free (((SharedStore *) store)->root);
  g_free (store);
}

DwStore *
dw_shared_files_new_store (const DwAgent *agent, const char *root, const char *machine)
{
  SharedStore *self;

  if (agent->spec->shared_files[0] == NULL)
    return dw_store_new_for_folder (root);

  self = g_new0 (SharedStore, 1);
  self->store = (DwStore){ shared_open, shared_open_database, shared_stamp,
                           shared_find, shared_free,          shared_dup_root };
  self->own = dw_store_new_for_folder (root);
  self->agent = agent;
  self->root = g_strdup (root);
  self->is_local = machine == NULL;
  return &self->store;
}
