#include "check/sessions/dw-moved-sessions.h"

#include "base/dw-glob.h"
#include "base/dw-text.h"
#include "check/sessions/dw-sniff.h"

#include <string.h>

#define MAX_STRAYS 20

typedef struct
{
  const DwSampling *sampling;
  const DwAgent *agent;
  const DwJson *names;
  GStrv roots;
  GPtrArray *folders; /* Each is walked by itself. */
  GHashTable *known;  /* The paths of the inventory. */
  const char *folder;
  GPtrArray *strays;
} Search;

static gboolean
has_session_name (const Search *search, const char *path)
{
  DW_JSON_FOREACH (glob, search->names)
    if (glob->type == DW_JSON_STRING && dw_glob_match (glob->string, strrchr (path, '/') + 1, NULL))
      return TRUE;
  return FALSE;
}

static gboolean
is_expected (const Search *search, const char *path)
{
  gboolean is_in_store = FALSE;

  for (GStrv root = search->roots; *root != NULL; root++)
    {
      const char *relative = dw_path_get_below (path, *root);

      if (relative != NULL && dw_agent_match_layout (search->agent, relative, NULL) != NULL)
        return TRUE;
      is_in_store |= relative != NULL;
    }

  /* The config can add places to sample, but it cannot teach the reader a layout. */
  return !is_in_store && g_hash_table_contains (search->known, path);
}

/* Whether a layout has every file below @folder, which saves listing what may be a great many. */
static gboolean
is_all_expected (const Search *search, const char *folder)
{
  g_autofree char *any_file = g_strconcat (folder, "/_", NULL);

  for (GStrv root = search->roots; *root != NULL; root++)
    {
      const char *relative = dw_path_get_below (any_file, *root);
      const DwLayout *layout =
          relative != NULL ? dw_agent_match_layout (search->agent, relative, NULL) : NULL;

      if (layout != NULL && g_str_has_suffix (layout->glob, "/**/*"))
        return TRUE;
    }
  return FALSE;
}

static void
visit_cb (const char *relative, gpointer data)
{
  Search *search = data;
  g_autofree char *path = g_strconcat (search->folder, "/", relative, NULL);
  DwStamp stamp;

  if (search->strays->len >= MAX_STRAYS || is_expected (search, path) ||
      !dw_stamp_take (&stamp, path) || dw_stamp_get_time (&stamp) < search->sampling->time ||
      dw_inventory_excludes (search->sampling->inventory, search->folder, relative))
    return;

  if (has_session_name (search, path) ||
      dw_sniff_is_session (search->sampling, search->folder, relative))
    g_ptr_array_add (search->strays, g_steal_pointer (&path));
}

/* Links and checkouts lead to the user's own files, which may well hold sample sessions. */
static gboolean
enter_cb (const char *relative, gpointer data)
{
  Search *search = data;
  g_autofree char *path = g_strconcat (search->folder, "/", relative, NULL);
  g_autofree char *checkout = g_strconcat (path, "/.git", NULL);

  return search->strays->len < MAX_STRAYS &&
         !g_cancellable_is_cancelled (search->sampling->inventory->cancellable) &&
         !g_str_has_suffix (path, "/node_modules") && !g_str_has_suffix (path, "/.git") &&
         !dw_inventory_excludes (search->sampling->inventory, search->folder, relative) &&
         !g_ptr_array_find_with_equal_func (search->folders, path, g_str_equal, NULL) &&
         !is_all_expected (search, path) && !g_file_test (path, G_FILE_TEST_IS_SYMLINK) &&
         !g_file_test (checkout, G_FILE_TEST_EXISTS);
}

static gboolean
is_same_folder (gconstpointer a, gconstpointer b)
{
  return dw_files_are_same (a, b);
}

static void
add_folders (Search *search, GStrv folders)
{
  for (; folders != NULL && *folders != NULL; folders++)
    if (!g_ptr_array_find_with_equal_func (search->folders, *folders, is_same_folder, NULL))
      g_ptr_array_add (search->folders, *folders);
}

static void
walk_folders (Search *search)
{
  static const DwWalker walker = { enter_cb, visit_cb, NULL };
  const DwInventory *inventory = search->sampling->inventory;
  g_auto (GStrv) roots = dw_agent_dup_roots (search->agent, inventory->home, TRUE);
  g_auto (GStrv) own = dw_agent_dup_own_folders (search->agent, inventory->home);
  g_auto (GStrv) configured = dw_inventory_dup_own_roots (inventory);
  g_autoptr (GPtrArray) folders = g_ptr_array_new ();
  g_autoptr (GHashTable) known = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < inventory->entries->len; i++)
    g_hash_table_add (known, ((DwInventoryEntry *) inventory->entries->pdata[i])->path);

  search->roots = roots;
  search->known = known;
  search->folders = folders;
  add_folders (search, roots);
  add_folders (search, own);
  add_folders (search, configured);
  for (guint i = 0; i < folders->len; i++)
    {
      search->folder = folders->pdata[i];
      dw_files_walk (search->folder, &walker, search);
    }
}

GStrv
dw_moved_sessions_find (const DwSampling *sampling)
{
  const DwAgent *agent = sampling->inventory->agent;
  Search search = {
    .sampling = sampling,
    .agent = agent,
    .names = dw_json_get (agent->descriptor, "weekly.discovery_path_contract.stray_names"),
    .strays = g_ptr_array_new (),
  };

  if (dw_json_first (search.names) != NULL || dw_sniff_can_tell (agent))
    walk_folders (&search);

  g_ptr_array_sort (search.strays, dw_text_compare_pointers);
  g_ptr_array_add (search.strays, NULL);
  return (GStrv) g_ptr_array_free (search.strays, FALSE);
}
