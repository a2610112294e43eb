#include "base/dw-sqlite.h"
#include "index/refresh/dw-watcher.h"
#include "support/dw-test.h"

#include <glib/gstdio.h>

static void
count_cb (guint *count)
{
  (*count)++;
}

/* Events are queued by the time a write returns, so one drain has seen them all. */
static gboolean
has_noticed (DwWatcher *watcher)
{
  guint count = 0;
  gulong handler = g_signal_connect_swapped (watcher, "changed", G_CALLBACK (count_cb), &count);

  while (g_main_context_iteration (NULL, FALSE))
    continue;
  while (dw_watcher_is_pending (watcher))
    g_main_context_iteration (NULL, TRUE);
  g_signal_handler_disconnect (watcher, handler);
  return count > 0;
}

static void
watch (DwWatcher *watcher, const char *first, const char *second)
{
  g_autoptr (GPtrArray) folders = g_ptr_array_new ();

  g_ptr_array_add (folders, (gpointer) dw_test_path (first));
  if (second != NULL)
    g_ptr_array_add (folders, (gpointer) dw_test_path (second));
  dw_watcher_set_folders (watcher, folders, TRUE);
}

static void
test_changes (void)
{
  g_autoptr (DwWatcher) watcher = dw_watcher_new (10);

  dw_test_write ("store/a.jsonl", "{}\n");
  dw_test_write ("other/a.jsonl", "{}\n");
  watch (watcher, "store", NULL);
  g_assert_true (has_noticed (watcher));
  watch (watcher, "store", NULL);
  g_assert_false (has_noticed (watcher));

  dw_test_append ("store/a.jsonl", "{}\n");
  g_assert_true (has_noticed (watcher));
  g_assert_no_errno (g_remove (dw_test_path ("store/a.jsonl")));
  g_assert_true (has_noticed (watcher));

  watch (watcher, "other", NULL);
  g_assert_true (has_noticed (watcher));
  dw_test_write ("store/b.jsonl", "{}\n");
  g_assert_false (has_noticed (watcher));
}

static void
test_missing_folder (void)
{
  g_autoptr (DwWatcher) watcher = dw_watcher_new (10);

  watch (watcher, ".agent/sessions", ".profile-work/sessions");
  g_assert_true (has_noticed (watcher));
  dw_test_write (".shell_history", "ls\n");
  g_assert_false (has_noticed (watcher));

  dw_test_write (".profile-work/settings", "");
  g_assert_true (has_noticed (watcher));
  dw_test_write (".agent/settings", "");
  g_assert_true (has_noticed (watcher));

  watch (watcher, ".agent/sessions", NULL);
  g_assert_true (has_noticed (watcher));
  dw_test_write (".agent/sessions/a.jsonl", "{}\n");
  g_assert_true (has_noticed (watcher));
}

static void
run_sql (int flags, const char *sql)
{
  g_autoptr (sqlite3) db = dw_sqlite_open (dw_test_path ("store/a.db"), flags, 0, NULL);

  g_assert_true (dw_sqlite_exec (db, sql, NULL));
}

static void
test_database (void)
{
  g_autoptr (DwWatcher) watcher = dw_watcher_new (10);
  g_autoptr (sqlite3) writer = NULL;

  dw_test_write ("store/a.db", "");
  run_sql (SQLITE_OPEN_READWRITE, "PRAGMA journal_mode = WAL; CREATE TABLE t (x)");
  watch (watcher, "store", NULL);
  g_assert_true (has_noticed (watcher));

  run_sql (SQLITE_OPEN_READONLY, "SELECT * FROM t");
  g_assert_false (has_noticed (watcher));

  writer = dw_sqlite_open (dw_test_path ("store/a.db"), SQLITE_OPEN_READWRITE, 0, NULL);
  g_assert_true (dw_sqlite_exec (writer, "INSERT INTO t VALUES (1)", NULL));
  g_assert_true (has_noticed (watcher));
  run_sql (SQLITE_OPEN_READONLY, "SELECT * FROM t");
  g_assert_false (has_noticed (watcher));
}

static void
test_out_of_watches (void)
{
  g_autoptr (DwWatcher) watcher = dw_watcher_new (1);

  dw_test_write ("a/a.jsonl", "{}\n");
  dw_test_write ("b/b.jsonl", "{}\n");
  watch (watcher, "a", "b");
  g_assert_false (dw_watcher_is_complete (watcher));
  g_assert_true (has_noticed (watcher));

  watch (watcher, "a", "b");
  g_assert_true (has_noticed (watcher));
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add_on_linux ("/watcher/changes", test_changes);
  dw_test_add_on_linux ("/watcher/missing-folder", test_missing_folder);
  dw_test_add_on_linux ("/watcher/database", test_database);
  dw_test_add ("/watcher/out-of-watches", test_out_of_watches);
  return g_test_run ();
}
