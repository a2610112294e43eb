/* Agents' databases as the index meets them: changing, locked, migrated, and holding logins. */
#include "agents/dw-discovery.h"
#include "base/dw-text.h"
#include "index/dw-catalog.h"
#include "pass/dw-pass.h"
#include "support/dw-test.h"
#include "json/dw-json-writer.h"

#include <string.h>

typedef struct
{
  const char *fixture;
  const char *path;
  const char *session;
  const char *append; /* Adds a prompt that says "zeppelin". */
  const char *table;  /* Of messages. */
} Database;

#define DEVIN_PATH ".local/share/devin/cli/sessions.db"
#define OPENCLAW_PATH ".openclaw/agents/main/agent/openclaw-agent.sqlite"
#define OPENCODE_PATH ".local/share/opencode/opencode.db"
#define OPENCODE_2_APPEND(session)                                                                 \
  "INSERT INTO session_message (id, session_id, type, seq, time_created, time_updated, data) "     \
  "VALUES ('msg_z', '" session "', 'user', 900, 1896119300000, 1, "                                \
  "'{\"text\":\"zeppelin\"}')"

static const Database databases[] = {
  { "devin/sessions", DEVIN_PATH, "deep-seal",
    "INSERT INTO message_nodes (session_id, node_id, parent_node_id, chat_message) VALUES "
    "('deep-seal', 7, 6, json_object ('role', 'user', 'content', 'zeppelin', 'metadata', "
    "json ('{\"is_user_input\":true}')))",
    "message_nodes" },
  { "goose/sessions", ".local/share/goose/sessions/sessions.db", "20261201_2",
    "INSERT INTO messages (session_id, role, content_json, created_timestamp) VALUES "
    "('20261201_2', 'user', '[{\"type\":\"text\",\"text\":\"zeppelin\"}]', 1796119300)",
    "messages" },
  { "hermes/database", ".hermes/state.db", "e-chat",
    "INSERT INTO messages (session_id, role, content, timestamp) VALUES "
    "('e-chat', 'user', 'zeppelin', 1796119300)",
    "messages" },
  { "openclaw/database", OPENCLAW_PATH, "d-fork",
    "INSERT INTO transcript_events (session_id, seq, event_json) VALUES ('d-fork', 5, "
    "'{\"type\":\"message\",\"message\":{\"role\":\"user\",\"content\":\"zeppelin\"}}')",
    "transcript_events" },
  { "opencode/database", OPENCODE_PATH, "ses_b",
    "INSERT INTO message (id, session_id, time_created, time_updated, data) VALUES "
    "('msg_z', 'ses_b', 1896119300000, 1, '{\"role\":\"user\"}');"
    "INSERT INTO part (id, message_id, session_id, time_created, time_updated, data) VALUES "
    "('prt_z', 'msg_z', 'ses_b', 1, 1, '{\"type\":\"text\",\"text\":\"zeppelin\"}')",
    "part" },
  { "opencode/version-2", OPENCODE_PATH, "ses_b", OPENCODE_2_APPEND ("ses_b"), "session_message" },
  { "opencode/upgraded", OPENCODE_PATH, "ses_a", OPENCODE_2_APPEND ("ses_a"), "session_message" },
};

static void
run_sql (sqlite3 *db, const char *sql)
{
  g_autoptr (GError) error = NULL;

  dw_sqlite_exec (db, sql, &error);
  g_assert_no_error (error);
}

/* As its agent holds it: open, with a write-ahead log. */
static sqlite3 *
open_store (const char *path)
{
  sqlite3 *db = dw_sqlite_open (dw_test_path (path), SQLITE_OPEN_READWRITE, 0, NULL);

  run_sql (db, "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL");
  return db;
}

static void
assert_finds (const char *word, const char *session)
{
  g_autoptr (DwTestRun) run = dw_test_run ("search", "--json", word, NULL);
  g_autofree char *expected =
      session != NULL ? g_strdup_printf ("[{\"id\": \"%s\"}]", session) : g_strdup ("[]");

  g_assert_cmpint (run->status, ==, 0);
  dw_test_assert_json (run->json, expected);
}

static void
test_live (gconstpointer data)
{
  const Database *database = data;
  g_autofree char *migration =
      g_strdup_printf ("ALTER TABLE %s ADD COLUMN added_later INTEGER DEFAULT 1", database->table);
  g_autoptr (sqlite3) db = NULL;

  dw_test_use_fixture (database->fixture);
  db = open_store (database->path);
  run_sql (db, migration);

  run_sql (db, "BEGIN IMMEDIATE");
  run_sql (db, database->append);
  assert_finds ("zeppelin", NULL);

  run_sql (db, "COMMIT");
  assert_finds ("zeppelin", database->session);
}

static GHashTable *
list_revisions (const Database *database)
{
  g_autofree char *key = g_path_get_dirname (database->fixture);
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (DwDiscovery) discovery = dw_discovery_new ();
  GHashTable *revisions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  dw_discover_home (discovery, dw_context_find_agent (context, key), context->homes->pdata[0]);
  for (guint i = 0; i < discovery->units->len; i++)
    {
      DwUnit *unit = discovery->units->pdata[i];
      g_autoptr (GPtrArray) members = dw_unit_get_main (unit)->layout->role == DW_ROLE_CONTAINER
                                          ? dw_discover_members (unit, NULL)
                                          : NULL;

      for (guint j = 0; members != NULL && j < members->len; j++)
        {
          const DwUnit *member = members->pdata[j];

          g_hash_table_insert (revisions, g_strdup (member->member), g_strdup (member->revision));
        }
    }
  return revisions;
}

static void
test_one_session_changes (gconstpointer data)
{
  const Database *database = data;
  g_autoptr (sqlite3) db = NULL;
  g_autoptr (GHashTable) before = NULL;
  g_autoptr (GHashTable) after = NULL;
  g_auto (GStrv) members = NULL;

  dw_test_use_fixture (database->fixture);
  db = open_store (database->path);
  before = list_revisions (database);
  run_sql (db, database->append);
  after = list_revisions (database);

  members = dw_text_dup_sorted_keys (after);
  g_assert_cmpuint (g_strv_length (members), >, 1);
  for (GStrv member = members; *member != NULL; member++)
    g_assert_cmpint (g_strcmp0 (g_hash_table_lookup (before, *member),
                                g_hash_table_lookup (after, *member)) != 0,
                     ==, g_str_equal (*member, database->session));
}

/* The link is spoilt behind the session's back, so only a listing that left its nodes alone still
 * has the subagent. */
static void
test_devin_spares_nodes (void)
{
  g_autoptr (sqlite3) db = NULL;
  g_autoptr (DwTestRun) first = NULL;
  g_autoptr (DwTestRun) spared = NULL;
  g_autoptr (DwTestRun) walked = NULL;

  dw_test_use_fixture ("devin/sessions");
  db = open_store (DEVIN_PATH);
  first = dw_test_run ("show", "fore01", NULL);
  g_assert_cmpint (first->status, ==, 0);

  run_sql (db, "UPDATE message_nodes SET chat_message = replace (chat_message, 'subagent/', '')");
  spared = dw_test_run ("show", "fore01", NULL);
  g_assert_cmpint (spared->status, ==, 0);

  run_sql (db, "UPDATE sessions SET last_activity_at = last_activity_at + 1");
  walked = dw_test_run ("show", "fore01", NULL);
  g_assert_cmpint (walked->status, ==, 1);
}

#define DEVIN_NODE(node, parent, id, role, more)                                                   \
  "INSERT INTO message_nodes (session_id, node_id, parent_node_id, chat_message) VALUES "          \
  "('calm-tern', " #node ", " #parent ", '{\"message_id\":\"" id "\",\"role\":\"" role "\"," more  \
  "}');"

static void
test_devin_abandoned (void)
{
  static const char *const nodes[] = {
    /* A retry below an older copy of the chain. */
    DEVIN_NODE (20, NULL, "calm-tern-1", "user", "\"content\":\"Why is this flat?\""),
    DEVIN_NODE (21, 20, "retry", "assistant", "\"content\":\"zeppelin\""),
    /* An edit of the first prompt, and its answer. */
    DEVIN_NODE (22, 0, "edit", "user", "\"content\":\"Hm\",\"metadata\":{\"is_user_input\":true}"),
    DEVIN_NODE (23, 22, "answer", "assistant", "\"content\":\"gondola\""),
    /* A subagent that is still running, below the same system prompt. */
    DEVIN_NODE (24, 0, "brief", "user", "\"content\":\"Look\""),
    DEVIN_NODE (25, 24, "finding", "assistant", "\"content\":\"ballast\""),
    /* One that was given its parent's turns. */
    DEVIN_NODE (26, 4, "forked", "assistant", "\"content\":\"mooring\""),
    "INSERT INTO subagent_heads VALUES ('calm-tern', 'fork03', 26)",
  };
  g_autoptr (DwTestRun) shown = NULL;

  dw_test_use_fixture ("devin/sessions");
  for (gsize i = 0; i < G_N_ELEMENTS (nodes); i++)
    dw_test_run_sql (DEVIN_PATH, nodes[i]);

  assert_finds ("zeppelin", "calm-tern");
  assert_finds ("gondola", "calm-tern");
  assert_finds ("ballast", NULL);
  assert_finds ("mooring", "fork03");
  shown = dw_test_run_expect (dw_test_run ("show", "calm-tern", NULL), 0);
  g_assert_null (strstr (shown->out, "zeppelin"));
}

#define CURSOR_PATH "Library/Application Support/Cursor/User/globalStorage/state.vscdb"
#define CURSOR_ID "c0000000-0000-4000-8000-000000000003"

static void
assert_cursor_folder (const char *folder)
{
  g_autoptr (DwIndex) index = dw_test_new_index ();
  g_autoptr (DwSession) session = dw_index_get_session (index, "cursor", CURSOR_ID, NULL);

  g_assert_cmpstr (session->cwd, ==, folder);
}

/* One process reads the row in two states, and then from a copy that has no other entry. */
static void
test_cursor_list_row (void)
{
  g_autoptr (sqlite3) db = NULL;
  g_autoptr (sqlite3_stmt) row = NULL;
  g_autoptr (DwIndex) index = NULL;
  g_autoptr (DwSession) session = NULL;
  g_autoptr (DwUnit) unit = NULL;

  dw_test_use_fixture ("cursor/ide");
  assert_cursor_folder ("/home/dev/work/row");
  dw_test_run_sql (CURSOR_PATH,
                   "UPDATE ItemTable SET value = json_insert (replace (value, '/row', '/moved'),"
                   " '$.allComposers[#]', json_object ('composerId', 'other', 'name', 'Private'))"
                   " WHERE key = 'composer.composerHeaders'");
  assert_cursor_folder ("/home/dev/work/moved");

  dw_test_run_free (dw_test_run_expect (dw_test_run ("keep", CURSOR_ID, NULL), 0));
  dw_test_move ("Library", "gone");
  assert_cursor_folder ("/home/dev/work/moved");

  index = dw_test_new_index ();
  session = dw_index_get_session (index, "cursor", CURSOR_ID, NULL);
  unit = dw_index_get_unit (index, session, NULL);
  db = unit->store->open_database (unit->store, dw_unit_get_main (unit)->path, NULL);
  row = dw_sqlite_prepare (db, "SELECT json_array_length (value, '$.allComposers') FROM ItemTable",
                           NULL);
  g_assert_true (dw_sqlite_next (row, NULL));
  g_assert_cmpint (sqlite3_column_int (row, 0), ==, 1);
}

static void
test_goose_machines (void)
{
  g_autofree char *config = g_strdup_printf (
      "{\"homes\": [{\"path\": \"%s\", \"machine\": \"laptop\"}]}", dw_test_path ("laptop"));
  g_autoptr (DwTestRun) own = NULL;
  g_autoptr (DwTestRun) other = NULL;

  dw_test_use_fixture ("goose/sessions");
  dw_test_write (DW_TEST_CONFIG, config);
  dw_test_write ("laptop/.local/share/goose/sessions/20261201_1.jsonl",
                 "{\"role\":\"user\",\"content\":[{\"type\":\"text\",\"text\":\"Elsewhere\"}]}\n");

  own = dw_test_run ("show", "--json", "goose:20261201_1", NULL);
  dw_test_assert_json (own->json, "{\"title\": \"Fix the tide chart\"}");
  other = dw_test_run ("show", "--json", "goose:20261201_1@laptop", NULL);
  dw_test_assert_json (other->json, "{\"title\": \"Elsewhere\", \"machine\": \"laptop\"}");
}

static void
test_openclaw_logins (void)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  const DwLayout *layout = dw_agent_match_layout (dw_context_find_agent (context, "openclaw"),
                                                  strchr (OPENCLAW_PATH, '/') + 1, NULL);
  g_autoptr (DwStore) store = dw_store_new_for_folder (dw_test_path ("."));
  g_autoptr (sqlite3) db = NULL;

  dw_test_use_fixture ("openclaw/database");
  db = dw_store_open_tables (store, OPENCLAW_PATH, layout->tables, NULL);
  g_assert_cmpint (sqlite3_exec (db, "SELECT * FROM transcript_events", NULL, NULL, NULL), ==,
                   SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (db, "SELECT * FROM auth_profile_store", NULL, NULL, NULL), ==,
                   SQLITE_AUTH);
}

static void
test_openclaw_resume (void)
{
  g_autoptr (DwTestRun) latest = NULL;
  g_autoptr (DwTestRun) earlier = NULL;

  dw_test_use_fixture ("openclaw/database");
  latest = dw_test_run ("resume", "--print", "c-after-reset", NULL);
  g_assert_nonnull (strstr (latest->out, "openclaw tui --session agent:main:main\n"));

  earlier = dw_test_run ("resume", "--print", "a-main", NULL);
  g_assert_nonnull (strstr (earlier->err, "no known command"));
}

static void
assert_input_tokens (const char *session, gint64 expected)
{
  g_autoptr (DwTestRun) run = dw_test_run_expect (dw_test_run ("show", "--json", session, NULL), 0);

  g_assert_cmpint (dw_json_int (run->json, "tokens.input"), ==, expected);
}

/* What a fork copied counts in its source, or in the fork once that is gone. */
static void
test_opencode_forks (void)
{
  dw_test_use_fixture ("opencode/version-2");
  assert_input_tokens ("ses_a", 507);
  assert_input_tokens ("ses_c", 97);

  dw_test_run_sql (OPENCODE_PATH, "DELETE FROM session_v2 WHERE id = 'ses_a'");
  assert_input_tokens ("ses_c", 197);
}

static void
test_opencode_1_forks (void)
{
  dw_test_use_fixture ("opencode/database");
  assert_input_tokens ("ses_c", 9);

  dw_test_run_sql (OPENCODE_PATH, "DELETE FROM session WHERE id = 'ses_a'");
  assert_input_tokens ("ses_c", 109);
}

/* A kept copy reads the same once the database and its side files are gone. */
static void
test_opencode_kept (gconstpointer fixture)
{
  g_autoptr (DwTestRun) before = NULL;
  g_autoptr (DwTestRun) after = NULL;
  g_autofree char *events = NULL;
  g_autofree char *tokens = NULL;

  dw_test_use_fixture (fixture);
  dw_test_run_free (dw_test_run_expect (dw_test_run ("star", "ses_a", NULL), 0));
  before = dw_test_run_expect (dw_test_run ("show", "--json", "--all", "ses_a", NULL), 0);
  dw_test_move (".local/share/opencode", "gone");
  after = dw_test_run_expect (dw_test_run ("show", "--json", "--all", "ses_a", NULL), 0);

  events = dw_json_to_text (dw_json_get (before->json, "events"));
  tokens = dw_json_to_text (dw_json_get (before->json, "tokens"));
  g_assert_true (dw_json_bool (after->json, "missing"));
  dw_test_assert_json (dw_json_get (after->json, "events"), events);
  dw_test_assert_json (dw_json_get (after->json, "tokens"), tokens);
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (databases); i++)
    {
      const char *name = databases[i].fixture;
      g_autofree char *live = g_strconcat ("/databases/", name, "/live", NULL);
      g_autofree char *changes = g_strconcat ("/databases/", name, "/one-session-changes", NULL);

      dw_test_add_data (live, &databases[i], test_live);
      dw_test_add_data (changes, &databases[i], test_one_session_changes);
    }
  dw_test_add ("/databases/devin/spares-nodes", test_devin_spares_nodes);
  dw_test_add ("/databases/goose/machines", test_goose_machines);
  dw_test_add ("/databases/openclaw/logins", test_openclaw_logins);
  dw_test_add ("/databases/openclaw/resume", test_openclaw_resume);
  dw_test_add ("/databases/opencode/database/forks", test_opencode_1_forks);
  dw_test_add ("/databases/opencode/version-2/forks", test_opencode_forks);
  dw_test_add_data ("/databases/opencode/version-2/kept", "opencode/version-2", test_opencode_kept);
  dw_test_add_data ("/databases/opencode/upgraded/kept", "opencode/upgraded", test_opencode_kept);
  dw_test_add ("/databases/devin/abandoned", test_devin_abandoned);
  dw_test_add ("/databases/cursor/list-row", test_cursor_list_row);
  return g_test_run ();
}
