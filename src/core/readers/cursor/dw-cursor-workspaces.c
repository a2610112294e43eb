/* Which folder an IDE session belongs to. From 3.16 a table says, from 3.0 one row for all, and
 * before that each workspace's own database lists its sessions. */
#include "readers/common/dw-decode.h"
#include "readers/common/dw-reader-util.h"
#include "readers/cursor/dw-cursor.h"

#define SELECT_LIST "SELECT value FROM ItemTable WHERE key = 'composer.composerData'"

typedef struct
{
  DwStamp stamp;
  GHashTable *ids;
} Listing;

/* By absolute path. Without it, every old session would open every workspace's database. */
static GHashTable *listings;
G_LOCK_DEFINE_STATIC (listings);

static void
listing_free (gpointer data)
{
  g_hash_table_unref (((Listing *) data)->ids);
  g_free (data);
}

/* Looks past the pass, so that other workspaces do not become this session's sources. */
static Listing *
load_listing (const DwUnit *unit, const char *path, const DwStamp *stamp)
{
  const DwLayout *layout = dw_agent_match_layout (unit->agent, path, NULL);
  g_autoptr (sqlite3) db = NULL;
  g_autoptr (sqlite3_stmt) query = NULL;
  g_autoptr (DwJson) list = NULL;
  g_autoptr (GError) error = NULL;
  Listing *listing = g_new0 (Listing, 1);

  if (layout != NULL)
    db = dw_store_open_tables (unit->store, path, layout->tables, &error);
  if (db != NULL)
    query = dw_sqlite_prepare (db, SELECT_LIST, &error);
  if (query != NULL && dw_sqlite_next (query, &error) && dw_sqlite_text (query, 0) != NULL)
    list = dw_json_parse (dw_sqlite_text (query, 0), -1, NULL);

  if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_BUSY))
    listing->stamp = *stamp;
  listing->ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  DW_JSON_FOREACH (entry, dw_json_get (list, "allComposers"))
    if (dw_json_string (entry, "composerId") != NULL)
      g_hash_table_add (listing->ids, g_strdup (dw_json_string (entry, "composerId")));
  return listing;
}

static gboolean
lists_session (const DwUnit *unit, const char *path)
{
  g_autofree char *key = g_build_filename (unit->root, path, NULL);
  DwStamp stamp = { 0 };
  Listing *listing;
  gboolean is_listed;

  unit->store->stamp (unit->store, path, &stamp);
  G_LOCK (listings);
  if (listings == NULL)
    listings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, listing_free);

  listing = g_hash_table_lookup (listings, key);
  if (listing == NULL || !dw_stamp_equal (&listing->stamp, &stamp))
    {
      listing = load_listing (unit, path, &stamp);
      g_hash_table_insert (listings, g_steal_pointer (&key), listing);
    }
  is_listed = g_hash_table_contains (listing->ids, unit->member);
  G_UNLOCK (listings);
  return is_listed;
}

static char *
load_folder (DwPass *pass, const char *workspace_id)
{
  g_autofree char *path = g_strconcat ("workspaceStorage/", workspace_id, "/workspace.json", NULL);
  g_autoptr (DwJson) workspace = NULL;

  if (workspace_id != NULL)
    workspace = dw_record_iter_take_first (dw_pass_open_path (
        pass, path, "workspace", DW_FORMAT_DOCUMENT, DW_OPEN_QUIET | DW_OPEN_UNWATCHED));
  return dw_extract_path (dw_json_get (workspace, "folder"));
}

static char *
find_in_header (DwPass *pass, const DwJson *header)
{
  char *folder = dw_extract_path (dw_json_get (header, "workspaceIdentifier.uri"));

  return folder != NULL ? folder
                        : load_folder (pass, dw_json_string (header, "workspaceIdentifier.id"));
}

static char *
find_in_table (DwPass *pass, const DwFile *file)
{
  g_autoptr (DwJson) row =
      dw_record_iter_take_first (dw_pass_open_table (pass, file, "composerHeaders", DW_OPEN_QUIET));
  char *folder = find_in_header (pass, dw_json_get (row, "value"));

  return folder != NULL ? folder : load_folder (pass, dw_json_string (row, "workspaceId"));
}

static char *
find_in_row (DwPass *pass, const DwFile *file)
{
  g_autoptr (DwRecordIter) rows = dw_pass_open_table (pass, file, "ItemTable", DW_OPEN_QUIET);

  DW_JSON_FOREACH (header, dw_json_get (dw_record_iter_next (rows), "value.allComposers"))
    if (dw_json_equals (header, "composerId", dw_pass_get_unit (pass)->member))
      return find_in_header (pass, header);
  return NULL;
}

static char *
find_in_workspaces (DwPass *pass)
{
  g_auto (GStrv) paths = dw_pass_find (pass, "workspaceStorage/*/state.vscdb");

  for (char **path = paths; *path != NULL; path++)
    if (lists_session (dw_pass_get_unit (pass), *path))
      {
        g_autofree char *id = dw_extract_name (*path, -2);

        /* So that a kept copy has it. */
        dw_record_iter_free (dw_decode_open_shared (pass, *path, "ItemTable", SELECT_LIST, NULL));
        return load_folder (pass, id);
      }
  return NULL;
}

char *
dw_cursor_find_workspace (DwPass *pass, const DwFile *file, const DwJson *composer)
{
  char *folder = find_in_header (pass, composer);

  if (folder == NULL)
    folder = find_in_table (pass, file);
  if (folder == NULL)
    folder = find_in_row (pass, file);
  return folder != NULL ? folder : find_in_workspaces (pass);
}
