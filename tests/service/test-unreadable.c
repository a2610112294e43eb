/* What cannot be read is not taken for deleted, and every answer says that it is incomplete.
 *
 * Permissions do not stop root, so a path is put out of reach by a link that leads to itself. */
#include "base/dw-sqlite.h"
#include "support/dw-test-session.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#define OPENCODE ".local/share/opencode/opencode.db"
#define SHOP ".claude/projects/-shop"
#define AIDER_HISTORY                                                                              \
  "# aider chat started at 2026-03-01 10:00:00\n\n#### Mend the zeppelin\n\nDone.\n"

static void
write_claude (const char *folder, const char *id)
{
  g_autofree char *path = g_strdup_printf ("%s/%s.jsonl", folder, id);
  g_autofree char *line = g_strdup_printf (
      "{\"type\":\"user\",\"uuid\":\"u-%s\",\"sessionId\":\"%s\",\"cwd\":\"/shop\","
      "\"message\":{\"role\":\"user\",\"content\":\"Mend the zeppelin\"}}\n",
      id, id);

  dw_test_write (path, line);
}

static void
replace_with_link (const char *path, const char *target)
{
  dw_test_move (path, "aside");
  g_assert_no_errno (symlink (target, dw_test_path (path)));
}

static void
block (const char *path)
{
  replace_with_link (path, dw_test_path (path));
}

static void
unblock (const char *path)
{
  g_assert_no_errno (g_unlink (dw_test_path (path)));
  dw_test_move ("aside", path);
}

/* NULL @place expects nothing on standard error. */
static void
assert_warns (const DwTestRun *run, const char *place)
{
  if (place == NULL)
    g_assert_cmpstr (run->err, ==, "");
  else if (strstr (run->err, "This answer is incomplete.") == NULL || !strstr (run->err, place))
    g_error ("No warning about “%s” in: %s", place, run->err);
}

static void
assert_found (guint n_sessions, const char *place)
{
  g_autoptr (DwTestRun) run =
      dw_test_run_expect (dw_test_run ("search", "--json", "zeppelin", NULL), 0);

  g_assert_cmpuint (run->json->length, ==, n_sessions);
  assert_warns (run, place);
}

static void
assert_keep (const char *argument, int status)
{
  g_autoptr (DwTestRun) run = dw_test_run_expect (dw_test_run ("keep", argument, NULL), status);

  g_assert_true ((*run->err == '\0') == (status == 0));
}

static void
test_blocked (gconstpointer path)
{
  g_autofree char *place = g_strdup_printf ("~/%s cannot be read: ", (const char *) path);

  write_claude (SHOP, "one");
  assert_found (1, NULL);

  block (path);
  assert_found (1, place);
  assert_found (1, place);
  assert_keep ("--all", 1);
  assert_keep ("one", 1);

  unblock (path);
  assert_found (1, NULL);
  assert_keep ("--all", 0);
}

static void
test_check_fails (void)
{
  g_autoptr (DwJson) result = NULL;

  dw_test_session_plant ("claude", 1, 0, NULL, NULL);
  write_claude (SHOP, "one");
  block (SHOP);
  result = dw_test_check ("claude");
  dw_test_assert_quoted (
      result,
      "{'compatibility':{'verdict':'monitoring_broken'},'flags':{'format_drift':'none'},"
      "'weekly':{'discovery_path_contract':{'unreadable':[{'file':'%s'}]}}}",
      dw_test_path (SHOP));
}

static void
test_never_read (void)
{
  g_autoptr (DwTestRun) kept = NULL;

  write_claude (SHOP, "one");
  write_claude (".claude/projects/-yard", "two");
  block (SHOP);
  assert_found (1, "Claude Code’s history in ~/" SHOP);

  assert_keep ("--all", 1);
  kept = dw_test_run_expect (dw_test_run ("list", "--json", NULL), 0);
  dw_test_assert_json (kept->json, "[{\"id\": \"two\", \"kept\": true}]");
}

static void
test_commands (void)
{
  static const char *const commands[][3] = {
    { "list" },
    { "usage" },
    { "agents" },
    { "index" },
    { "kept" },
    { "show", "one" },
    { "export", "one" },
    { "tag", "one", "red" },
    { "list", "--no-refresh" },
  };
  g_autoptr (DwTestRun) other = NULL;

  write_claude (SHOP, "one");
  assert_found (1, NULL);
  block (SHOP);
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autoptr (DwTestRun) run = dw_test_run_expect (
          dw_test_run (commands[i][0], commands[i][1], commands[i][2], NULL), 0);

      assert_warns (run, SHOP);
    }

  other = dw_test_run_expect (dw_test_run ("list", "--json", "--agent", "pi", NULL), 0);
  assert_warns (other, NULL);
}

static void
test_shared_folder (void)
{
  g_autoptr (DwTestRun) run = NULL;

  dw_test_write ("Library/note", "");
  block ("Library");
  run = dw_test_run_expect (dw_test_run ("list", "--json", NULL), 0);

  assert_warns (run, "History in ~/Library cannot be read");
  g_assert_true (strchr (run->err, '\n') == strrchr (run->err, '\n'));
}

static void
test_broken_link (void)
{
  write_claude (SHOP, "one");
  assert_found (1, NULL);
  replace_with_link (".claude", dw_test_path ("disk/claude"));
  assert_found (1, "~/.claude cannot be read");

  g_assert_no_errno (g_unlink (dw_test_path (".claude")));
  assert_found (0, NULL);
}

static void
test_turned_off (void)
{
  write_claude (SHOP, "one");
  assert_found (1, NULL);
  block (SHOP);
  dw_test_write (DW_TEST_CONFIG, "{\"agents\": {\"claude\": {\"enabled\": false}}}");
  assert_found (0, NULL);
}

static void
test_projects (void)
{
  dw_test_write ("src/shop/.aider.chat.history.md", AIDER_HISTORY);
  g_assert_no_errno (symlink (dw_test_path ("src/other"), dw_test_path ("src/other")));
  assert_found (1, NULL);

  block ("src");
  assert_found (1, "Aider’s history in ~/src cannot be read");
}

static char *
list_sessions (const char *place)
{
  g_autoptr (DwTestRun) run = dw_test_run_expect (dw_test_run ("list", "--json", NULL), 0);

  assert_warns (run, place);
  g_assert_cmpuint (run->json->length, >, 0);
  return g_steal_pointer (&run->out);
}

static void
assert_lists (const char *expected, const char *place)
{
  g_autofree char *actual = list_sessions (place);

  g_assert_cmpstr (actual, ==, expected);
}

static void
test_locked (void)
{
  g_autofree char *before = NULL;
  g_autoptr (sqlite3) db = NULL;

  dw_test_use_fixture ("opencode/database");
  before = list_sessions (NULL);

  db = dw_sqlite_open (dw_test_path (OPENCODE), SQLITE_OPEN_READWRITE, 0, NULL);
  g_assert_true (dw_sqlite_exec (
      db, "PRAGMA journal_mode = DELETE; PRAGMA user_version = 7; BEGIN EXCLUSIVE", NULL));
  assert_lists (before, NULL);

  /* With no room to hold them back, a transaction's changes are in the file before it commits. */
  g_assert_true (dw_sqlite_exec (
      db, "PRAGMA cache_size = 1; CREATE TABLE bulk AS SELECT zeroblob (1000000) AS bytes", NULL));
  assert_lists (before, OPENCODE " cannot be read: database is locked");

  g_assert_true (dw_sqlite_exec (db, "COMMIT", NULL));
  assert_lists (before, NULL);
}

static void
find_database_cb (const char *path, gpointer data)
{
  if (g_str_has_suffix (path, ".db") && strstr (path, "driftwood") == NULL)
    *(const char **) data = dw_test_path (path);
}

/* One fixture has a database of many sessions, and the other one database for each. */
static void
test_corrupt (gconstpointer fixture)
{
  const char *path = NULL;
  g_autofree char *before = NULL;
  g_autofree char *content = NULL;
  g_autoptr (DwTestRun) again = NULL;
  gsize size;

  dw_test_use_fixture (fixture);
  dw_files_walk (dw_test_path (""), &(DwWalker){ NULL, find_database_cb }, (gpointer) &path);
  before = list_sessions (NULL);

  g_assert_true (g_file_get_contents (path, &content, &size, NULL));
  g_assert_true (g_file_set_contents (path, "This is not a database, nor is it short.", -1, NULL));
  assert_lists (before, "cannot be read: file is not a database");
  again = dw_test_run_expect (dw_test_run ("index", "--json", NULL), 0);
  assert_warns (again, "file is not a database");
  dw_test_assert_json (again->json, "{\"read\": 0, \"removed\": 0}");
  assert_keep ("--all", 1);

  g_assert_true (g_file_set_contents (path, content, (gssize) size, NULL));
  assert_lists (before, NULL);
}

/* The reader lists this folder itself. */
static void
test_folder_of_parts (void)
{
  static const char parts[] = ".local/share/opencode/storage/part";
  g_autofree char *before = NULL;

  dw_test_use_fixture ("opencode/generations");
  before = list_sessions (NULL);
  block (parts);
  assert_lists (before, "storage/part");

  g_assert_true (dw_files_remove_tree (dw_test_path (".cache"), NULL));
  g_free (list_sessions ("storage/part"));
  unblock (parts);
  assert_lists (before, NULL);
}

/* Every read at the start of this file fails with EIO. */
static void
test_input_error (void)
{
  write_claude (SHOP, "one");
  assert_found (1, NULL);
  replace_with_link (SHOP "/one.jsonl", "/proc/self/mem");
  assert_found (1, "one.jsonl cannot be read: ");

  unblock (SHOP "/one.jsonl");
  assert_found (1, NULL);
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add_data ("/unreadable/file", SHOP "/one.jsonl", test_blocked);
  dw_test_add_data ("/unreadable/folder", SHOP, test_blocked);
  dw_test_add_data ("/unreadable/projects-folder", ".claude/projects", test_blocked);
  dw_test_add_data ("/unreadable/store", ".claude", test_blocked);
  dw_test_add ("/unreadable/never-read", test_never_read);
  dw_test_add ("/unreadable/check-fails", test_check_fails);
  dw_test_add ("/unreadable/commands", test_commands);
  dw_test_add ("/unreadable/shared-folder", test_shared_folder);
  dw_test_add ("/unreadable/broken-link", test_broken_link);
  dw_test_add ("/unreadable/turned-off", test_turned_off);
  dw_test_add ("/unreadable/projects", test_projects);
  dw_test_add ("/unreadable/folder-of-parts", test_folder_of_parts);
  dw_test_add ("/unreadable/locked", test_locked);
  dw_test_add_data ("/unreadable/corrupt/container", "opencode/database", test_corrupt);
  dw_test_add_data ("/unreadable/corrupt/session", "cursor/store", test_corrupt);
  dw_test_add_on_linux ("/unreadable/input-error", test_input_error);
  return g_test_run ();
}
