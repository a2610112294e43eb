#include "check/dw-strays.h"

#include "agents/dw-discovery.h"
#include "base/dw-glob.h"
#include "base/dw-text.h"
#include "base/dw-zstd.h"
#include "records/dw-records.h"

#include <string.h>

#define MAX_STRAYS 20
#define MAX_LINES 400
#define HEAD_SIZE 4096
#define SQLITE_MAGIC "SQLite format 3"
#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"
#define GZIP_MAGIC "\x1f\x8b"

typedef struct
{
  const DwSampling *sampling;
  const DwAgent *agent;
  const DwJson *types;
  const DwJson *names;
  gboolean has_databases;
  GStrv roots;
  GPtrArray *folders; /* Each is walked by itself. */
  GHashTable *known;  /* The paths of the inventory. */
  const char *folder;
  GPtrArray *strays;
} Search;

static gboolean
is_database_layout (const DwLayout *layout)
{
  return layout->role == DW_ROLE_CONTAINER && layout->format == DW_FORMAT_SQLITE;
}

/* A backup is as new as the database that it was made from, and no newer. */
static gboolean
holds_newer_sessions (const Search *search, const char *relative)
{
  const DwEntry *newest = search->sampling->newest;

  for (guint i = 0; i < search->agent->n_layouts; i++)
    {
      g_autoptr (DwUnit) unit = dw_unit_new (search->agent, search->folder, NULL, relative, NULL);
      g_autoptr (GPtrArray) members = NULL;

      if (is_database_layout (&search->agent->layouts[i]) &&
          dw_unit_add_matched_file (unit, relative, &search->agent->layouts[i]))
        members = dw_discover_members (unit, NULL);

      for (guint j = 0; members != NULL && j < members->len; j++)
        if (newest == NULL || ((DwUnit *) members->pdata[j])->changed_at > newest->changed_at)
          return TRUE;
    }
  return FALSE;
}

static gboolean
has_required_type (const Search *search, GInputStream *stream)
{
  g_autoptr (DwRecords) records = dw_records_new_lines (stream, 0, 0);
  DwRecordsStatus status = DW_RECORDS_GOOD;

  for (guint n = 0; n < MAX_LINES && (status == DW_RECORDS_GOOD || status == DW_RECORDS_BAD); n++)
    {
      g_autoptr (GError) error = NULL;
      DwRecord record = { 0 };

      status = records->next (records, &record, &error);
      if (status == DW_RECORDS_GOOD &&
          dw_json_contains (search->types, NULL, dw_json_string (record.json, "type")))
        return TRUE;
    }
  return FALSE;
}

static gboolean
starts_with (const char *head, gsize size, const char *magic)
{
  return size >= strlen (magic) && memcmp (head, magic, strlen (magic)) == 0;
}

/* A file of any name may be a session, so its first bytes say how to read it. */
static gboolean
holds_session (const Search *search, const char *relative, const char *path)
{
  g_autoptr (GInputStream) file = dw_files_open (path, NULL);
  g_autoptr (GInputStream) stream = NULL;
  char head[HEAD_SIZE];
  gsize size = 0;

  if (file == NULL || !g_input_stream_read_all (file, head, sizeof head, &size, NULL, NULL))
    return FALSE;
  if (starts_with (head, size, SQLITE_MAGIC))
    return search->has_databases && holds_newer_sessions (search, relative);

  g_object_unref (file);
  file = dw_json_first (search->types) != NULL ? dw_files_open (path, NULL) : NULL;
  if (file == NULL)
    return FALSE;

  if (starts_with (head, size, ZSTD_MAGIC))
    stream = dw_zstd_stream_new (file);
  else if (starts_with (head, size, GZIP_MAGIC))
    {
      g_autoptr (GZlibDecompressor) gzip = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);

      stream = g_converter_input_stream_new (file, G_CONVERTER (gzip));
    }
  else if (memchr (head, '\0', size) == NULL && memchr (head, '{', size) != NULL)
    stream = g_object_ref (file);
  return stream != NULL && has_required_type (search, stream);
}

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
      gsize length = strlen (*root);

      if (strncmp (path, *root, length) != 0 || path[length] != '/')
        continue;
      if (dw_agent_match_layout (search->agent, path + length + 1, NULL) != NULL)
        return TRUE;
      is_in_store = TRUE;
    }

  /* The config can add places to sample, but it cannot teach the reader a layout. */
  return !is_in_store && g_hash_table_contains (search->known, path);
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

  if (has_session_name (search, path) || holds_session (search, relative, path))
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
         !g_file_test (path, G_FILE_TEST_IS_SYMLINK) && !g_file_test (checkout, G_FILE_TEST_EXISTS);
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
    g_hash_table_add (known, ((DwEntry *) inventory->entries->pdata[i])->path);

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
dw_strays_find (const DwSampling *sampling)
{
  const DwAgent *agent = sampling->inventory->agent;
  Search search = {
    .sampling = sampling,
    .agent = agent,
    .types = dw_json_get (agent->descriptor, "weekly.local_schema.required_types"),
    .names = dw_json_get (agent->descriptor, "weekly.discovery_path_contract.stray_names"),
    .strays = g_ptr_array_new (),
  };

  for (guint i = 0; i < agent->n_layouts; i++)
    search.has_databases |= is_database_layout (&agent->layouts[i]);
  if (search.has_databases || dw_json_first (search.types) != NULL ||
      dw_json_first (search.names) != NULL)
    walk_folders (&search);

  g_ptr_array_sort (search.strays, dw_text_compare_pointers);
  g_ptr_array_add (search.strays, NULL);
  return (GStrv) g_ptr_array_free (search.strays, FALSE);
}
