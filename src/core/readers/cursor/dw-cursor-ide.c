/* The IDE's state.vscdb. A session is a "composer" row that lists its "bubble" rows. The file also
 * holds the login and can be gigabytes large, so rows are only ever asked for by key. */
#include "readers/common/dw-decode.h"
#include "readers/common/dw-reader-util.h"
#include "readers/cursor/dw-cursor-private.h"

#include <string.h>

/* Which folder an IDE session belongs to. From 3.16 a table says, from 3.0 one row for all, and
 * before that each workspace's own database lists its sessions. */

#define SELECT_LIST "SELECT value FROM ItemTable WHERE key = 'composer.composerData'"

typedef struct
{
  DwStamp stamp;
  GHashTable *ids;
} Listing;

/* Which workspace lists each session, as of one state of the main database. */
typedef struct
{
  DwStamp stamp;
  GHashTable *paths; /* Of workspaces' databases, by id. */
} Owners;

/* Caches by absolute path, or else each old session would look at every workspace's database. */
static GHashTable *listings;
static GHashTable *owners_by_root;
G_LOCK_DEFINE_STATIC (listings);

static void
listing_free (gpointer data)
{
  g_hash_table_unref (((Listing *) data)->ids);
  g_free (data);
}

static void
owners_free (gpointer data)
{
  g_hash_table_unref (((Owners *) data)->paths);
  g_free (data);
}

/* Bypasses the pass, so that other workspaces do not become this session's sources. */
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

/* FALSE if its database was locked. */
static gboolean
add_workspace (Owners *owners, const DwUnit *unit, const char *path)
{
  g_autofree char *key = g_build_filename (unit->root, path, NULL);
  Listing *listing = g_hash_table_lookup (listings, key);
  DwStamp stamp = { 0 };
  GHashTableIter iter;
  gpointer id;

  dw_unit_stamp (unit, path, DW_FORMAT_SQLITE, &stamp);
  if (listing == NULL || !dw_stamp_equal (&listing->stamp, &stamp))
    {
      listing = load_listing (unit, path, &stamp);
      g_hash_table_insert (listings, g_steal_pointer (&key), listing);
    }

  g_hash_table_iter_init (&iter, listing->ids);
  while (g_hash_table_iter_next (&iter, &id, NULL))
    if (!g_hash_table_contains (owners->paths, id))
      g_hash_table_insert (owners->paths, g_strdup (id), g_strdup (path));
  return dw_stamp_equal (&listing->stamp, &stamp);
}

static Owners *
load_owners (DwPass *pass, const DwFile *file)
{
  g_auto (GStrv) paths = dw_pass_find (pass, "workspaceStorage/*/state.vscdb");
  Owners *owners = g_new0 (Owners, 1);

  owners->stamp = file->stamp;
  owners->paths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  for (char **path = paths; *path != NULL; path++)
    if (!add_workspace (owners, dw_pass_get_unit (pass), *path))
      owners->stamp = (DwStamp){ 0 };
  return owners;
}

/* The database of the workspace that lists the session, or NULL. */
static char *
dup_owner (DwPass *pass, const DwFile *file)
{
  const DwUnit *unit = dw_pass_get_unit (pass);

  /* Reading a kept copy, which has one workspace, must not displace the answer for the store. */
  g_autofree char *key = g_strconcat (unit->kept_version != 0 ? "kept:" : "", unit->root, NULL);
  Owners *owners;
  char *path;

  G_LOCK (listings);
  if (listings == NULL)
    {
      listings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, listing_free);
      owners_by_root = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, owners_free);
    }

  owners = g_hash_table_lookup (owners_by_root, key);
  if (owners == NULL || unit->kept_version != 0 || !dw_stamp_equal (&owners->stamp, &file->stamp))
    {
      owners = load_owners (pass, file);
      g_hash_table_insert (owners_by_root, g_steal_pointer (&key), owners);
    }
  path = g_strdup (g_hash_table_lookup (owners->paths, unit->member));
  G_UNLOCK (listings);
  return path;
}

static char *
load_folder (DwPass *pass, const char *workspace_id)
{
  g_autofree char *path = g_strconcat ("workspaceStorage/", workspace_id, "/workspace.json", NULL);
  g_autoptr (DwJson) workspace = NULL;

  if (workspace_id != NULL)
    workspace = dw_record_iter_take_first (dw_pass_open_path (
        pass, path, "workspace", DW_FORMAT_DOCUMENT, DW_OPEN_QUIET | DW_OPEN_UNWATCHED));
  return dw_reader_dup_path (dw_json_get (workspace, "folder"));
}

static char *
find_in_header (DwPass *pass, const DwJson *header)
{
  char *folder = dw_reader_dup_path (dw_json_get (header, "workspaceIdentifier.uri"));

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
find_in_workspaces (DwPass *pass, const DwFile *file)
{
  g_autofree char *path = dup_owner (pass, file);
  g_autofree char *id = NULL;

  if (path == NULL)
    return NULL;

  /* So that a kept copy has it. */
  dw_record_iter_free (dw_decode_open_shared (pass, path, "ItemTable", SELECT_LIST, NULL));
  id = dw_reader_dup_name (path, -2);
  return load_folder (pass, id);
}

/* The folder of the IDE's session, from whichever index its generation keeps. May return NULL. */
static char *
find_workspace (DwPass *pass, const DwFile *file, const DwJson *composer)
{
  char *folder = find_in_header (pass, composer);

  if (folder == NULL)
    folder = find_in_table (pass, file);
  if (folder == NULL)
    folder = find_in_row (pass, file);
  return folder != NULL ? folder : find_in_workspaces (pass, file);
}

/* Composers and bubbles */

#define TABLE "cursorDiskKV"
#define SELECT_ROW "SELECT key, value FROM " TABLE " WHERE key = ?1"
#define SELECT_BUBBLE_KEYS                                                                         \
  "SELECT key FROM " TABLE " WHERE key >= 'bubbleId:' || ?1 || ':'"                                \
  " AND key < 'bubbleId:' || ?1 || ';' ORDER BY rowid"

enum
{
  BUBBLE_USER = 1,
  BUBBLE_ASSISTANT = 2,
};

static const DwJson *
load_row (DwPass *pass, const DwFile *file, const char *key, const char *stream)
{
  g_autoptr (DwRecordIter) rows =
      dw_pass_open_query (pass, file, TABLE, SELECT_ROW, key, DW_OPEN_QUIET);
  gsize size = 0;
  const guint8 *value =
      dw_record_iter_next (rows) != NULL ? dw_record_iter_get_column (rows, "value", &size) : NULL;
  g_autoptr (DwJson) json = value != NULL ? dw_decode_json (pass, stream, value, size) : NULL;

  return dw_cursor_submit_metadata (pass, stream, json);
}

/* Arguments, results and errors are objects, or JSON in a string. */
static DwJson *
unwrap (const DwJson *value)
{
  DwJson *inner = dw_reader_parse_embedded (dw_json_string (value, NULL));

  if (inner != NULL || dw_json_equals (value, NULL, "") || dw_json_is (value, DW_JSON_NULL))
    return inner;
  return dw_json_copy (value);
}

static const char *
name_tool (const DwJson *tool)
{
  gint64 number = dw_json_int (tool, "tool");

  if (!dw_text_is_blank (dw_json_string (tool, "name")))
    return dw_json_string (tool, "name");
  if (number == 7 || number == 38)
    return "edit";
  if (number == 32 || number == 48)
    return "task";
  if (number == 11 || number == 15)
    return number == 11 ? "delete" : "terminal";
  return NULL;
}

static void
read_tool (DwPass *pass, const DwJson *tool)
{
  g_autoptr (DwJson) raw = unwrap (dw_json_get (tool, "rawArgs"));
  g_autoptr (DwJson) params = unwrap (dw_json_get (tool, "params"));
  g_autoptr (DwJson) result = unwrap (dw_json_get (tool, "result"));
  g_autoptr (DwJson) error = unwrap (dw_json_get (tool, "error"));
  const DwJson *message =
      dw_reader_pick (error, "modelVisibleErrorMessage", "clientVisibleErrorMessage", NULL);
  g_autofree char *output = dw_reader_dup_output (message != NULL ? message
                                                  : error != NULL ? error
                                                                  : result);
  gboolean has_failed = error != NULL || dw_json_equals (tool, "status", "error") ||
                        dw_json_equals (tool, "status", "cancelled") ||
                        dw_json_equals (tool, "userDecision", "rejected") ||
                        dw_reader_has_failed (result);
  DwEventId call = dw_pass_add_call (pass, dw_json_string (tool, "toolCallId"), name_tool (tool),
                                     raw != NULL && raw->length > 0 ? raw : params);

  if (has_failed || result != NULL || dw_json_equals (tool, "status", "completed"))
    dw_pass_answer_event (pass, call, output, has_failed);
  dw_pass_update (pass, call, DW_FIELD_SUBAGENT,
                  dw_json_string (tool, "additionalData.subagentComposerId"));
}

static const DwTokenPaths token_paths = {
  .usage = "tokenCount",
  .input = "inputTokens",
  .output = "outputTokens",
};

static void
read_bubble (DwPass *pass, const DwJson *bubble, const DwJson *header)
{
  const DwJson *tool = dw_json_get (bubble, "toolFormerData");
  const DwJson *time = dw_reader_pick (bubble, "createdAt", "timingInfo.clientStartTime", NULL);
  gboolean is_tool = dw_reader_pick (tool, "tool", "name", NULL) != NULL;
  gint64 type = dw_json_int (dw_json_get (bubble, "type") != NULL ? bubble : header, "type");
  DwEventKind kind = DW_EVENT_CONTEXT;

  if (type == BUBBLE_USER && !dw_json_bool (bubble, "isSimulatedMsg"))
    kind = DW_EVENT_USER;
  else if (type == BUBBLE_ASSISTANT && !is_tool)
    kind = DW_EVENT_ASSISTANT;

  /* A prompt names the model of its answers. Some builds time from the start of the process. */
  if (dw_json_string (bubble, "modelInfo.modelName") != NULL)
    dw_pass_set_model (pass, dw_cursor_get_model (bubble, "modelInfo.modelName"));
  if (time == NULL || (dw_json_is_number (time) && dw_json_double (time, NULL) < 1e12))
    time = dw_json_get (header, "createdAt");
  dw_pass_set_time (pass, dw_json_time (time, NULL));

  dw_pass_add (pass, DW_EVENT_REASONING, dw_json_string (bubble, "thinking.text"));
  dw_pass_add (pass, kind, dw_json_string (bubble, "text"));
  DW_JSON_FOREACH (image, dw_json_get (bubble, "images"))
    {
      g_autofree char *path = dw_reader_dup_path (dw_reader_pick (image, "uri", "path", NULL));

      dw_pass_add_image (pass, NULL, NULL, path);
    }
  if (is_tool)
    read_tool (pass, tool);
  dw_pass_add_usage_from (pass, NULL, bubble, &token_paths);
}

static void
read_summary (DwPass *pass, const DwJson *composer, const char *bubble_id)
{
  const DwJson *summary = dw_json_get (composer, "latestConversationSummary.summary");

  if (!dw_json_equals (summary, "truncationLastBubbleIdInclusive", bubble_id))
    return;

  dw_pass_set_time (pass, DW_TIME_UNKNOWN);
  dw_pass_add (pass, DW_EVENT_COMPACTION, dw_json_string (summary, "summary"));
}

/* Returns the number of bubbles that were there. Before format 3 they are in the composer's row. */
static guint
read_bubbles (DwPass *pass, const DwFile *file, const DwJson *composer, GHashTable *listed)
{
  DwSession *session = dw_pass_get_session (pass);
  const DwJson *headers = dw_json_get (composer, "fullConversationHeadersOnly");
  gboolean is_inline = dw_json_first (headers) == NULL;
  guint n_found = 0;

  DW_JSON_FOREACH (header, is_inline ? dw_json_get (composer, "conversation") : headers)
    {
      const char *id = dw_json_string (header, "bubbleId");
      char *key = g_strconcat ("bubbleId:", session->id, ":", id, NULL);
      const DwJson *bubble = is_inline ? header : load_row (pass, file, key, "bubble");

      g_hash_table_add (listed, key);
      if (bubble == NULL)
        bubble = dw_json_member (dw_json_get (composer, "conversationMap"), id);
      read_bubble (pass, bubble, header);
      dw_text_update (&session->model, dw_cursor_get_model (bubble, "modelInfo.modelName"));
      read_summary (pass, composer, id);
      n_found += bubble != NULL;
    }
  return n_found;
}

static void
read_abandoned (DwPass *pass, const DwFile *file, GHashTable *listed)
{
  g_autoptr (DwRecordIter) keys = dw_pass_open_query (
      pass, file, TABLE, SELECT_BUBBLE_KEYS, dw_pass_get_session (pass)->id, DW_OPEN_QUIET);
  DwEventId first = dw_pass_get_next_event (pass);
  const DwJson *row;

  dw_pass_set_model (pass, NULL);
  while ((row = dw_record_iter_next (keys)) != NULL)
    {
      const char *key = dw_json_string (row, "key");

      if (key != NULL && !g_hash_table_contains (listed, key))
        read_bubble (pass, load_row (pass, file, key, "bubble"), NULL);
    }
  dw_pass_mark (pass, first, dw_pass_get_next_event (pass), DW_EVENT_ABANDONED, TRUE);
}

/* These rows have scores of keys for the interface, which change with every release. So what is
 * watched is their format version, and whether bubbles are still where the composer says. */
static void
submit_format (DwPass *pass, const DwJson *composer, guint n_found)
{
  const DwJson *list =
      dw_reader_pick (composer, "fullConversationHeadersOnly", "conversation", NULL);
  gboolean has_bubbles = n_found > 0 || (list != NULL && list->length == 0);
  g_autofree char *record =
      g_strdup_printf ("{\"_v\":%" G_GINT64_FORMAT "%s}", dw_json_int (composer, "_v"),
                       has_bubbles ? ",\"bubbleId\":true" : "");

  dw_pass_submit (pass, "composerData", record, -1);
}

void
dw_cursor_read_composer (DwPass *pass, const DwFile *file)
{
  DwSession *session = dw_pass_get_session (pass);
  g_autofree char *key = g_strconcat ("composerData:", dw_pass_get_unit (pass)->member, NULL);
  g_autoptr (DwJson) composer = dw_json_copy (load_row (pass, file, key, "composer"));
  g_autoptr (GHashTable) listed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  const DwJson *repository = dw_json_first (dw_json_get (composer, "trackedGitRepos"));

  if (composer == NULL)
    return;

  dw_text_update (&session->id, dw_pass_get_unit (pass)->member);
  dw_text_update (&session->title, dw_json_string (composer, "name"));
  dw_text_update (&session->model, dw_cursor_get_model (composer, "modelConfig.modelName"));
  dw_text_update (&session->branch, dw_json_string (repository, "branchName"));
  dw_cursor_read_parent (session, composer);
  session->started_at = dw_json_time (composer, "createdAt");
  session->updated_at = dw_json_time (composer, "lastUpdatedAt");

  submit_format (pass, composer, read_bubbles (pass, file, composer, listed));
  read_abandoned (pass, file, listed);
  if (dw_pass_get_next_event (pass) == 0)
    return;

  dw_pass_set_time (pass, DW_TIME_UNKNOWN);
  dw_pass_add (pass, DW_EVENT_CONTEXT, dw_json_string (composer, "latestConversationSummary"));
  session->cwd = find_workspace (pass, file, composer);
  dw_text_fill (&session->cwd, dw_reader_pick_string (repository, "repoPath", "path", NULL));
}
