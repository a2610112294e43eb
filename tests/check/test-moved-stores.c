/* The check notices when an agent writes its sessions somewhere else, and is not misled by other
 * files that look like sessions. */
#include "base/dw-zstd.h"
#include "support/dw-test-session.h"

#include <string.h>

static void
assert_moved (const char *agent, const char *stray)
{
  g_autoptr (DwJson) result = dw_test_check (agent);

  dw_test_assert_quoted (result,
                         "{'present':true,'compatibility':{'verdict':'monitoring_broken'},"
                         "'weekly':{'discovery_path_contract':{'ok':false,'error':'store_moved',"
                         "'stray_files':['%s']}}}",
                         dw_test_path (stray));
}

typedef struct
{
  const char *agent;
  const char *name;
  const char *from; /* A part of the session's path. */
  const char *to;
} Move;

static const Move moves[] = {
  { "claude", "folder", "/projects/", "/threads/" },
  { "claude", "extension", ".jsonl", ".ndjson" },
  { "claude", "nested", ".jsonl", "/events.jsonl" },
  { "codex", "folder", "/sessions/", "/threads/" },
  { "codex", "extension", ".jsonl", ".log" },
  { "codex", "nested", ".jsonl", "/events.jsonl" },
  { "pi", "folder", "/sessions/", "/threads/" },
  { "pi", "extension", ".jsonl", "" },
  { "opencode", "folder", "/opencode.db", "/v2/opencode.db" },
  { "opencode", "extension", ".db", ".sqlite" },
  { "opencode", "name", "opencode.db", "threads.db" },
};

static char *
plant_moved (const Move *move, guint number, gint64 age)
{
  const char *path = dw_test_session_plant (move->agent, number, age, NULL, NULL);
  GString *moved = g_string_new (path);

  dw_test_session_edit (moved, move->from, move->to);
  dw_test_move (path, "parked");
  dw_test_move ("parked", moved->str);
  return g_string_free (moved, FALSE);
}

static void
test_move (gconstpointer data)
{
  const Move *move = data;
  g_autofree char *stray = plant_moved (move, 1, DW_TEST_HOUR);

  assert_moved (move->agent, stray);

  /* Only new sessions moved. */
  dw_test_session_plant (move->agent, 2, 2 * DW_TEST_HOUR, NULL, NULL);
  assert_moved (move->agent, stray);

  /* The agent still writes to its store, so the stray is a leftover. */
  dw_test_session_plant (move->agent, 3, 0, NULL, NULL);
  dw_test_assert_findings (move->agent, "");
}

/* Claude Code 2.1.358 logs a compaction's model call as a side chain, which is no session. */
static void
test_side_files (void)
{
  static const char *const paths[] = {
    ".claude/projects/-work-tides/1/subagents/model-calls/calls.jsonl.record",
    ".claude/projects/-work-tides/1/tool-results/cat.txt",
    ".claude/plugins/reader/examples/session.jsonl",
    ".claude/local/node_modules/reader/session.jsonl",
  };

  dw_test_session_plant ("claude", 1, DW_TEST_HOUR, NULL, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    dw_test_move (dw_test_session_plant ("claude", 2, 0, NULL, NULL), paths[i]);
  dw_test_assert_findings ("claude", "");
}

static void
test_moved_document (void)
{
  const char *session = "{'id':'ses_9','directory':'/work','title':'Tides','time':{'created':1}}";

  dw_test_session_plant ("opencode", 1, DW_TEST_HOUR, NULL, NULL);
  dw_test_write_quoted (".local/share/opencode/cache.json",
                        "{'id':1,'directory':'/','time':1,'a':1,'b':1,'c':1}");
  dw_test_assert_findings ("opencode", "");
  dw_test_write_quoted (".local/share/opencode/threads/9", "\xef\xbb\xbf\r\n%s", session);
  assert_moved ("opencode", ".local/share/opencode/threads/9");
}

/* The tree of files that OpenCode wrote before it had a database. */
static void
test_moved_tree (void)
{
  g_autoptr (DwJson) result = NULL;

  dw_test_write_quoted (".local/share/opencode/storage/session/p/ses_1.json",
                        "{'id':'ses_1','directory':'/work','time':{'created':1}}");
  dw_test_write (".local/share/opencode/storage/session_diff/ses_1.json", "[]");
  result = dw_test_check ("opencode");
  dw_test_assert_quoted (result, "{'weekly':{'discovery_path_contract':{'ok':true}}}");
  dw_test_move (".local/share/opencode/storage/session", ".local/share/opencode/storage/thread");
  assert_moved ("opencode", ".local/share/opencode/storage/thread/p/ses_1.json");
}

static void
test_moved_and_compressed (void)
{
  g_autofree char *text = NULL;
  g_autoptr (GBytes) frame = NULL;
  const char *path = dw_test_path (dw_test_session_plant ("claude", 1, DW_TEST_HOUR, NULL, NULL));

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  frame = dw_zstd_compress (text, strlen (text), 1);
  g_assert_true (g_file_set_contents (dw_test_path (".claude/projects/new.bin"),
                                      g_bytes_get_data (frame, NULL),
                                      (gssize) g_bytes_get_size (frame), NULL));
  assert_moved ("claude", ".claude/projects/new.bin");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);

  for (const Move *move = moves; move < moves + G_N_ELEMENTS (moves); move++)
    {
      g_autofree char *path = g_strdup_printf ("/moved/%s/%s", move->agent, move->name);

      dw_test_add_data (path, move, test_move);
    }
  dw_test_add ("/moved/claude/side-files", test_side_files);
  dw_test_add ("/moved/claude/compressed", test_moved_and_compressed);
  dw_test_add ("/moved/opencode/document", test_moved_document);
  dw_test_add ("/moved/opencode/tree", test_moved_tree);
  return g_test_run ();
}
