/* agent_watch's "roots", "glob" and "db_roots" point the check at files of the user's choice. Those
 * that the index has are taken from it, those that fit a layout go through the reader, and the rest
 * are read as plain lines. */
#include "check/sessions/dw-inventory-private.h"

#include "base/dw-glob.h"

#include <string.h>

typedef struct
{
  DwInventory *inventory;
  const char *root;
  const char *glob;
  GHashTable *chosen; /* Absolute paths. */
  GHashTable *inodes; /* So that two names of one file count once. */
} Search;

static GStrv
expand_all (const DwInventory *self, const char *const *patterns)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  if (patterns == NULL)
    return NULL;

  for (; *patterns != NULL; patterns++)
    {
      g_autofree char *expanded = dw_home_expand (self->home, *patterns);
      g_autofree char *path = expanded != NULL ? g_canonicalize_filename (expanded, NULL) : NULL;

      if (path != NULL)
        g_strv_builder_add (paths, path);
    }
  return g_strv_builder_end (paths);
}

GStrv
dw_inventory_dup_own_roots (const DwInventory *self)
{
  return expand_all (self, self->agent->spec->sampling.roots);
}

/* The nearest folder above @path that, as a root, gives the file a layout. */
static char *
find_root (const DwAgent *agent, const char *path, const DwLayout **layout)
{
  for (const char *slash = path + strlen (path); slash > path; slash--)
    if (*slash == '/' && (*layout = dw_agent_match_layout (agent, slash + 1, NULL)) != NULL)
      return g_strndup (path, (gsize) (slash - path));
  return NULL;
}

static void
choose (Search *search, const char *path)
{
  DwStamp stamp;

  if (dw_stamp_take (&stamp, path) &&
      g_hash_table_add (search->inodes, g_strdup_printf ("%" G_GUINT64_FORMAT " %" G_GINT64_FORMAT,
                                                         stamp.inode, stamp.ctime_ns)))
    g_hash_table_add (search->chosen, g_strdup (path));
}

static gboolean
enter_cb (const char *folder, gpointer data)
{
  Search *search = data;

  return search->glob == NULL || dw_glob_enters (search->glob, folder);
}

static void
visit_cb (const char *relative, gpointer data)
{
  Search *search = data;
  g_autofree char *path = g_build_filename (search->root, relative, NULL);
  g_autofree char *root = NULL;
  const DwLayout *layout = NULL;

  if (dw_inventory_excludes (search->inventory, search->root, relative))
    return;

  if (search->glob == NULL)
    root = find_root (search->inventory->agent, path, &layout);
  if (search->glob != NULL ? dw_glob_match (search->glob, relative, NULL)
                           : root != NULL || g_str_has_suffix (path, ".jsonl"))
    choose (search, path);
}

static void
search_roots (Search *search, GStrv roots, const char *glob)
{
  static const DwWalker walker = { enter_cb, visit_cb, NULL };

  search->glob = glob;
  for (; roots != NULL && *roots != NULL; roots++)
    {
      search->root = *roots;
      if (g_file_test (*roots, G_FILE_TEST_IS_DIR))
        dw_files_walk (*roots, &walker, search);
      else
        choose (search, *roots);
    }
}

/* With no roots of its own, a config only narrows what the index has. */
static void
search_index (Search *search, const char *glob, gboolean has_databases)
{
  g_autofree char *anywhere = g_strconcat ("**/", glob != NULL ? glob : "*", NULL);
  GPtrArray *entries = search->inventory->entries;

  for (guint i = 0; i < entries->len; i++)
    {
      const DwInventoryEntry *entry = entries->pdata[i];

      if (entry->format == DW_FORMAT_SQLITE ? !has_databases
                                            : dw_glob_match (anywhere, entry->path, NULL))
        choose (search, entry->path);
    }
}

/* Drops the entries from @first on that were not chosen, and takes the rest off the list. */
static void
keep_chosen (Search *search, guint first)
{
  GPtrArray *entries = search->inventory->entries;

  for (guint i = entries->len; i > first; i--)
    if (!g_hash_table_contains (search->chosen, ((DwInventoryEntry *) entries->pdata[i - 1])->path))
      g_ptr_array_remove_index_fast (entries, i - 1);
  for (guint i = first; i < entries->len; i++)
    g_hash_table_remove (search->chosen, ((DwInventoryEntry *) entries->pdata[i])->path);
}

static void
add_unindexed (Search *search)
{
  DwInventory *self = search->inventory;
  g_autoptr (GHashTable) listed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree gpointer *keys = g_hash_table_get_keys_as_array (search->chosen, NULL);
  g_auto (GStrv) paths = g_strdupv ((GStrv) keys);

  for (GStrv path = paths; *path != NULL; path++)
    {
      const DwLayout *layout = NULL;
      g_autofree char *root = find_root (self->agent, *path, &layout);
      guint first = self->entries->len;

      if (!g_hash_table_contains (search->chosen, *path))
        continue;

      if (root == NULL)
        dw_inventory_add_lines (self, *path, NULL, NULL);
      else if (g_hash_table_add (listed, g_strdup (root)))
        {
          dw_inventory_add_root (self, root);
          keep_chosen (search, first);
        }
    }
}

void
dw_inventory_apply_overrides (DwInventory *self)
{
  const char *glob = self->agent->spec->sampling.glob;
  g_auto (GStrv) roots = expand_all (self, self->agent->spec->sampling.roots);
  g_auto (GStrv) databases = expand_all (self, self->agent->spec->sampling.db_roots);
  g_autoptr (GHashTable) chosen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) inodes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Search search = { .inventory = self, .chosen = chosen, .inodes = inodes };

  if (glob == NULL && roots == NULL && databases == NULL)
    return;

  if (roots == NULL)
    search_index (&search, glob, databases != NULL);
  search_roots (&search, roots, glob);
  search_roots (&search, databases, "*.db");
  keep_chosen (&search, 0);
  add_unindexed (&search);
}
