/* The index mends itself after a kill, a full disk or damage, and bears being shared. */
#include "index/storage/dw-database-private.h"
#include "support/dw-test-history.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static const char *const index_files[] = { DW_TEST_INDEX, DW_TEST_INDEX "-wal" };

typedef struct
{
  GBytes *files[G_N_ELEMENTS (index_files)];
} Snapshot;

/* At this many writes from now the disk is full, or else the files are saved as a kill leaves them.
 */
static int countdown = -1;
static Snapshot *kill_into;

static void
take_snapshot (Snapshot *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (index_files); i++)
    {
      g_autoptr (GFile) file = g_file_new_for_path (dw_test_path (index_files[i]));

      self->files[i] = g_file_load_bytes (file, NULL, NULL, NULL);
    }
}

static void
put_back (const Snapshot *self)
{
  dw_files_remove_tree (dw_test_path (".cache"), NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (index_files); i++)
    if (self->files[i] != NULL && g_bytes_get_size (self->files[i]) > 0)
      {
        dw_test_write (index_files[i], "");
        g_file_set_contents_full (dw_test_path (index_files[i]),
                                  g_bytes_get_data (self->files[i], NULL),
                                  (gssize) g_bytes_get_size (self->files[i]), 0, 0600, NULL);
      }
}

static void
snapshot_clear (Snapshot *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (index_files); i++)
    g_clear_pointer (&self->files[i], g_bytes_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Snapshot, snapshot_clear)

static ssize_t
faulty_pwrite (int fd, const void *data, size_t size, off_t offset)
{
  if (countdown > 0)
    countdown--;
  if (countdown == 0 && kill_into == NULL)
    {
      errno = ENOSPC;
      return -1;
    }
  if (countdown == 0)
    take_snapshot (g_steal_pointer (&kill_into));
  if (countdown == 0)
    countdown = -1;
  return pwrite (fd, data, size, offset);
}

static ssize_t
faulty_write (int fd, const void *data, size_t size)
{
  return faulty_pwrite (fd, data, size, lseek (fd, 0, SEEK_CUR));
}

/* In place of GLib's, for the code under test. A refresh commits when enough time has passed, so
 * with a second passing at each look it commits after every step, and more commits are tried. */
gint64
g_get_monotonic_time (void)
{
  static int seconds;

  return (gint64) g_atomic_int_add (&seconds, 1) * G_USEC_PER_SEC;
}

static void
install_faults (void)
{
  sqlite3_vfs *vfs = sqlite3_vfs_find (NULL);

  vfs->xSetSystemCall (vfs, "pwrite", (sqlite3_syscall_ptr) faulty_pwrite);
  vfs->xSetSystemCall (vfs, "pwrite64", (sqlite3_syscall_ptr) faulty_pwrite);
  vfs->xSetSystemCall (vfs, "write", (sqlite3_syscall_ptr) faulty_write);
}

/* Leaves an index that is behind in every way: on an added, a grown, a rewritten and a lost file.
 */
static void
make_work (Snapshot *before)
{
  DwTestLog logs[] = { dw_test_log_init ("grown", 1), dw_test_log_init ("rewritten", 2),
                       dw_test_log_init ("lost", 3), dw_test_log_init ("added", 4) };

  for (int i = 0; i < 3; i++)
    {
      logs[i].response_prefix = "shared";
      dw_test_log_prompt (&logs[i], "before");
      dw_test_log_reply (&logs[i], "reply", 1, 10);
    }
  dw_test_log_inflate (&logs[0], 2);
  dw_index_free (dw_test_new_index ());
  take_snapshot (before);

  g_remove (dw_test_path (logs[1].path));
  g_remove (dw_test_path (logs[2].path));
  dw_test_log_prompt (&logs[0], "after");
  dw_test_log_prompt (&logs[1], "after");
  dw_test_log_prompt (&logs[3], "after");
  dw_test_log_inflate (&logs[3], 20);
}

static char *
dump_refreshed (DwContext *context)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwIndex) index = dw_index_open (context, &error);

  g_assert_no_error (error);
  dw_test_refresh (index);
  return dw_test_dump_index (index);
}

static void
open_and_refresh (DwContext *context, GError **error)
{
  g_autoptr (DwIndex) index = dw_index_open (context, error);
  g_autoptr (DwRefresh) refresh =
      index != NULL ? dw_index_refresh (index, NULL, NULL, error) : NULL;
}

/* A page takes two writes and a commit a dozen pages, so an odd stride meets every kind of moment
 * in every transaction. The slow suite tries every write. */
static void
test_interrupted (gconstpointer is_kill)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_auto (Snapshot) before = { 0 };
  g_autofree char *wanted = NULL;
  int n_faults = 0;

  dw_test_skip_on_windows ("It replaces SQLite's calls for Unix");
  make_work (&before);
  wanted = dump_refreshed (context);
  for (int step = 1;; step += g_test_slow () ? 1 : 13)
    {
      g_auto (Snapshot) killed = { 0 };
      g_autoptr (GError) error = NULL;
      g_autofree char *dump = NULL;
      gboolean was_hit;

      put_back (&before);
      countdown = step;
      kill_into = is_kill != NULL ? &killed : NULL;
      open_and_refresh (context, &error);
      was_hit = countdown <= 0;
      countdown = -1;
      if (!was_hit)
        break;

      if (error != NULL)
        g_assert_nonnull (strstr (error->message, "index.sqlite: "));
      if (is_kill != NULL)
        put_back (&killed);
      dump = dump_refreshed (context);
      g_assert_cmpstr (dump, ==, wanted);
      n_faults++;
    }
  g_assert_cmpint (n_faults, >, 10);
}

static void
assert_commands_work (void)
{
  g_autoptr (DwTestRun) search = dw_test_run ("search", "--json", "--no-refresh", "after", NULL);
  g_autoptr (DwTestRun) show = dw_test_run ("show", "--json", "rewritten", NULL);

  g_assert_cmpstr (search->err, ==, "");
  g_assert_cmpstr (show->err, ==, "");
  g_assert_cmpuint (search->json->length, ==, 3);
  dw_test_assert_json (show->json, "{\"events\": [{\"text\": \"after\"}]}");
}

static void
test_damaged_pages (void)
{
  const gsize page = 4096;
  g_auto (Snapshot) good = { 0 };
  gsize size;

  make_work (&good);
  snapshot_clear (&good);
  dw_index_free (dw_test_new_index ());
  take_snapshot (&good);

  size = g_bytes_get_size (good.files[0]);
  for (gsize at = 0; at < size; at += g_test_slow () ? page : 3 * page)
    {
      char *data = g_memdup2 (g_bytes_get_data (good.files[0], NULL), size);
      g_auto (Snapshot) bad = { { g_bytes_new_take (data, size) } };

      memset (data + at, 0x5a, page);
      put_back (&bad);
      assert_commands_work ();
    }
}

static void
test_spoiled (gconstpointer sql)
{
  g_auto (Snapshot) unused = { 0 };
  g_autoptr (sqlite3) db = NULL;

  make_work (&unused);
  dw_index_free (dw_test_new_index ());
  db = dw_sqlite_open (dw_test_path (DW_TEST_INDEX), SQLITE_OPEN_READWRITE, 0, NULL);
  g_assert_true (dw_sqlite_exec (db, sql, NULL));
  assert_commands_work ();
}

static void
test_truncated (void)
{
  g_auto (Snapshot) unused = { 0 };

  make_work (&unused);
  g_assert_cmpint (truncate (dw_test_path (DW_TEST_INDEX), 40000), ==, 0);
  assert_commands_work ();
}

static void
test_deleted_while_open (void)
{
  g_auto (Snapshot) unused = { 0 };
  g_autoptr (DwIndex) index = NULL;

  dw_test_skip_on_windows ("Windows does not delete a database that SQLite has open");
  make_work (&unused);
  index = dw_test_new_index ();
  dw_files_remove_tree (dw_test_path (".cache"), NULL);
  g_assert_cmpuint (dw_test_refresh (index), ==, 3);
  assert_commands_work ();
}

static gpointer
use_index_cb (gpointer context)
{
  g_autoptr (DwIndex) index = dw_index_open (context, NULL);

  for (int i = 0; i < 4; i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (DwRefresh) refresh =
          dw_index_refresh (index, &(DwRefreshOptions){ .rebuild = i == 2 }, NULL, &error);
      g_autoptr (GPtrArray) sessions = refresh != NULL ? dw_index_list (index, NULL, &error) : NULL;

      g_assert_no_error (error);
    }
  return NULL;
}

static void
test_shared (void)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_auto (Snapshot) unused = { 0 };
  g_autoptr (DwIndex) index = NULL;
  GThread *threads[4];

  make_work (&unused);
  dw_files_remove_tree (dw_test_path (".cache"), NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new (NULL, use_index_cb, context);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);

  index = dw_index_open (context, NULL);
  dw_test_assert_equals_rebuilt (index);
}

static void
cancel_cb (guint done, guint total, gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
}

static void
test_cancelled (void)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  DwRefreshOptions options = { .progress = cancel_cb, .data = cancellable };
  g_auto (Snapshot) unused = { 0 };
  g_autoptr (DwIndex) index = NULL;
  g_autoptr (GError) error = NULL;

  make_work (&unused);
  index = dw_index_open (context, NULL);
  g_assert_null (dw_index_refresh (index, &options, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  dw_test_refresh (index);
  dw_test_assert_equals_rebuilt (index);
}

static gpointer
open_thread (gpointer context)
{
  return dw_index_open (context, NULL);
}

static void
test_opens_during_first_refresh (void)
{
  g_autoptr (DwIndex) writer = dw_test_new_index ();
  g_autoptr (DwFileLock) lock = dw_index_lock (writer, NULL, NULL);
  g_autoptr (DwIndex) reader = NULL;
  GThread *thread;

  dw_test_write (".cache/driftwood/index.damaged", "");
  thread = g_thread_new ("reader", open_thread, dw_index_get_context (writer));
  g_usleep (50 * G_TIME_SPAN_MILLISECOND);
  g_assert_true (dw_index_prepare (writer, NULL, NULL));
  reader = g_thread_join (thread);
  g_assert_true (reader != NULL && dw_index_get_revision (reader) > 0);
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  install_faults ();
  dw_test_add_data ("/index-faults/killed", "kill", test_interrupted);
  dw_test_add_data ("/index-faults/disk-full", NULL, test_interrupted);
  dw_test_add ("/index-faults/damaged-pages", test_damaged_pages);
  dw_test_add_data ("/index-faults/no-version", "PRAGMA user_version = 0", test_spoiled);
  dw_test_add_data ("/index-faults/too-old", "PRAGMA user_version = 1", test_spoiled);
  dw_test_add_data ("/index-faults/lost-table", "DROP TABLE pages", test_spoiled);
  dw_test_add_data ("/index-faults/bad-text", "UPDATE texts SET text = substr (text, 2)",
                    test_spoiled);
  dw_test_add ("/index-faults/truncated", test_truncated);
  dw_test_add ("/index-faults/deleted-while-open", test_deleted_while_open);
  dw_test_add ("/index-faults/shared", test_shared);
  dw_test_add ("/index-faults/opens-during-first-refresh", test_opens_during_first_refresh);
  dw_test_add ("/index-faults/cancelled", test_cancelled);
  return g_test_run ();
}
