/* Kept copies and annotations, without the index. */
#include "agents/dw-discovery.h"
#include "agents/dw-loaded.h"
#include "library/dw-annotations.h"
#include "library/dw-copies.h"
#include "library/dw-frames.h"
#include "support/dw-test-faults.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define ID "11111111-2222-4333-8444-555555555555"
#define FOLDER ".claude/projects/-work/"
#define TRANSCRIPT FOLDER ID ".jsonl"
#define OUTPUT FOLDER ID "/tool-results/long.txt"
#define ROWS ".local/share/goose/sessions/sessions.db"
#define COPIES ".local/share/driftwood/copies.db"

static DwContext *context;

static void
add_prompts (GString *text, guint first, guint count, guint padding)
{
  for (guint i = first; i < first + count; i++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (i);

      g_string_append_printf (
          text,
          "{\"type\":\"user\",\"uuid\":\"u%u\",\"parentUuid\":\"u%u\",\"sessionId\":\"" ID "\","
          "\"message\":{\"role\":\"user\",\"content\":\"prompt %u\"},\"padding\":\"",
          i, i - 1, i);
      for (guint j = 0; j < padding; j += 64)
        g_string_append_printf (text, "%064x", g_rand_int (random));
      g_string_append (text, "\"}\n");
    }
}

static char *
dup_prompts (guint first, guint count, guint padding)
{
  GString *text = g_string_new (NULL);

  add_prompts (text, first, count, padding);
  return g_string_free (text, FALSE);
}

static void
append_prompts (guint first, guint count, guint padding)
{
  g_autofree char *text = dup_prompts (first, count, padding);

  dw_test_append (TRANSCRIPT, text);
}

static gint64
get_size (const char *relative)
{
  DwStamp stamp;

  dw_stamp_take (&stamp, dw_test_path (relative));
  return stamp.size;
}

static GPtrArray *
load (const char *agent)
{
  GPtrArray *loaded = dw_load_home (dw_context_find_agent (context, agent),
                                    context->homes->pdata[0], NULL, 0, NULL);

  g_assert_nonnull (loaded);
  return loaded;
}

static gboolean
keep_loaded (const DwLoaded *loaded, gboolean is_thorough, GError **error)
{
  g_autoptr (DwCopies) copies = dw_copies_open_to_write (context, NULL, error);
  DwKeepRequest request = { loaded->reading->session, loaded->unit, loaded->reading->sources, 0,
                            is_thorough };

  return copies != NULL && dw_copies_keep (copies, &request, NULL, error) &&
         dw_copies_commit (copies, error);
}

static void
keep (const char *agent)
{
  g_autoptr (GPtrArray) loaded = load (agent);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < loaded->len; i++)
    {
      keep_loaded (loaded->pdata[i], FALSE, &error);
      g_assert_no_error (error);
    }
}

static DwSession *
new_session (void)
{
  DwSession *session = dw_session_new ("claude");

  session->id = g_strdup (ID);
  return session;
}

static GPtrArray *
list_versions (const DwSession *session)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwCopies) copies = dw_copies_open (context, &error);
  GPtrArray *versions;

  g_assert_no_error (error);
  versions = dw_copies_list_versions (copies, session, &error);
  g_assert_no_error (error);
  return versions;
}

static guint
count_versions (void)
{
  g_autoptr (DwSession) session = new_session ();
  g_autoptr (GPtrArray) versions = list_versions (session);

  return versions->len;
}

/* The fullest version. Gives the number of files written, or -1. */
static int
restore (const DwSession *session, const char *folder, GError **error)
{
  g_autoptr (DwSession) usual = new_session ();
  g_autoptr (GPtrArray) versions = list_versions (session != NULL ? session : usual);
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();
  g_autoptr (DwCopies) copies = dw_copies_open (context, NULL);
  g_auto (GStrv) written = NULL;

  g_assert_cmpuint (versions->len, >, 0);
  g_ptr_array_add (chosen, (gpointer) dw_versions_get_fullest (versions));
  written =
      dw_copies_restore (copies, chosen, folder != NULL ? dw_test_path (folder) : NULL, error);
  return written != NULL ? (int) g_strv_length (written) : -1;
}

/* What a restore gives for a file below ".claude". */
static char *
dup_kept (const char *relative)
{
  g_autofree char *path = g_strconcat ("out", strchr (relative, '/'), NULL);
  g_autoptr (GError) error = NULL;

  dw_files_remove_tree (dw_test_path ("out"), NULL);
  restore (NULL, "out", &error);
  g_assert_no_error (error);
  return dw_test_read (path);
}

static void
assert_kept (const char *relative, const char *expected)
{
  g_autofree char *text = dup_kept (relative);

  g_assert_true (g_strcmp0 (text, expected) == 0);
}

static char *
describe (const DwLoaded *loaded)
{
  g_autoptr (JsonObject) object = dw_test_loaded_to_json (loaded);

  return dw_object_to_text (object);
}

static void
assert_same_file_cb (const char *path, gpointer moved_root)
{
  g_autofree char *ours = g_build_filename (dw_test_path ("out"), path, NULL);
  g_autofree char *theirs = g_build_filename (moved_root, path, NULL);
  g_autofree char *restored = NULL;
  g_autofree char *original = NULL;
  gsize restored_size, original_size;

  g_assert_true (g_file_get_contents (ours, &restored, &restored_size, NULL));
  g_assert_true (g_file_get_contents (theirs, &original, &original_size, NULL));
  g_assert_cmpmem (restored, restored_size, original, original_size);
}

static gboolean
has_database (const DwUnit *unit)
{
  for (guint i = 0; i < unit->files->len; i++)
    if (((DwFile *) unit->files->pdata[i])->layout->format == DW_FORMAT_SQLITE)
      return TRUE;
  return FALSE;
}

static void
assert_round_trip (const DwLoaded *loaded)
{
  const DwSession *session = loaded->reading->session;
  gboolean is_rows = has_database (loaded->unit);
  g_autofree char *moved = g_strconcat (loaded->unit->root, ".moved", NULL);
  g_autoptr (DwLoaded) original = dw_loaded_new (loaded->unit, NULL, 0, NULL, NULL);
  g_autofree char *expected = describe (original);
  g_autoptr (GPtrArray) versions = list_versions (session);
  g_autoptr (DwCopies) copies = dw_copies_open (context, NULL);
  g_autoptr (DwUnit) unit = dw_copies_get_unit (copies, versions->pdata[0], NULL);
  g_autoptr (DwLoaded) kept = NULL;
  g_autofree char *actual = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_cmpuint (versions->len, ==, 1);
  g_assert_cmpint (g_rename (loaded->unit->root, moved), ==, 0);
  kept = dw_loaded_new (unit, NULL, 0, NULL, NULL);
  actual = describe (kept);
  g_assert_cmpstr (actual, ==, expected);

  dw_files_remove_tree (dw_test_path ("out"), NULL);
  g_assert_cmpint (restore (session, "out", &error) > 0, ==, !is_rows);
  g_assert_cmpint (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED), ==, is_rows);
  dw_files_walk (dw_test_path ("out"), &(DwWalker){ NULL, assert_same_file_cb }, moved);
  g_assert_cmpint (g_rename (moved, loaded->unit->root), ==, 0);
}

static void
test_fixture (gconstpointer name)
{
  g_autofree char *agent = g_path_get_dirname (name);
  g_autoptr (DwContext) own = dw_test_new_context ();
  g_autoptr (GPtrArray) loaded = NULL;

  context = own;
  dw_test_use_fixture (name);
  loaded = load (agent);
  for (guint i = 0; i < loaded->len; i++)
    {
      g_autoptr (GError) error = NULL;

      keep_loaded (loaded->pdata[i], FALSE, &error);
      g_assert_no_error (error);
      keep_loaded (loaded->pdata[i], TRUE, &error);
      g_assert_no_error (error);
    }
  for (guint i = 0; i < loaded->len; i++)
    assert_round_trip (loaded->pdata[i]);
}

static void
test_bytes_are_exact (void)
{
  g_autofree char *first = dup_prompts (1, 2, 0);
  g_autofree char *text = g_strconcat ("\xef\xbb\xbf", first, "\r\n\n\xff not JSON\n{\"torn", NULL);
  g_autofree char *output = NULL;

  dw_test_write (TRANSCRIPT, text);
  dw_test_write (OUTPUT, "all of it");
  dw_test_write (FOLDER ID "/tool-results/empty.txt", "");
  dw_test_write (FOLDER ID ".notes", "beside it");
  dw_test_write (FOLDER ID ".lock", "");
  dw_test_write (FOLDER "unrelated.notes", "");
  dw_test_write ("secret", "not history");
  g_assert_cmpint (symlink (dw_test_path ("secret"), dw_test_path (FOLDER ID "/link")), ==, 0);
  keep ("claude");
  dw_files_remove_tree (dw_test_path (".claude"), NULL);

  g_assert_cmpint (restore (NULL, NULL, NULL), ==, 4);
  output = dw_test_read (OUTPUT);
  g_assert_cmpstr (output, ==, "all of it");
  assert_kept (TRANSCRIPT, text);
}

static gint64
query_copies (const char *sql)
{
  g_autoptr (sqlite3) db = dw_sqlite_open (dw_test_path (COPIES), SQLITE_OPEN_READWRITE, 0, NULL);
  g_autoptr (sqlite3_stmt) query = dw_sqlite_prepare (db, sql, NULL);

  g_assert_true (dw_sqlite_next (query, NULL));
  return sqlite3_column_int64 (query, 0);
}

static void
test_growth (void)
{
  g_autofree char *text = NULL;

  append_prompts (1, 5, DW_FRAME_SIZE / 2);
  keep ("claude");
  g_assert_cmpint (query_copies ("SELECT max (id) FROM frames"), ==, 3);
  append_prompts (6, 2, DW_FRAME_SIZE / 2);
  keep ("claude");

  /* The two full frames stay, and the short one gives way to two new ones. */
  g_assert_cmpint (query_copies ("SELECT group_concat (id) = '1,2,4,5' FROM frames"), ==, 1);
  g_assert_cmpuint (count_versions (), ==, 1);
  g_assert_cmpint (get_size (COPIES), <, get_size (TRANSCRIPT) / 3);
  text = dw_test_read (TRANSCRIPT);
  assert_kept (TRANSCRIPT, text);
}

static void
overwrite (gint64 offset, char byte)
{
  FILE *file = g_fopen (dw_test_path (TRANSCRIPT), "r+");

  g_assert_nonnull (file);
  g_assert_cmpint (fseek (file, (long) offset, SEEK_SET), ==, 0);
  g_assert_cmpint (fputc (byte, file), ==, byte);
  g_assert_cmpint (fclose (file), ==, 0);
}

static void
test_large_growth (void)
{
  g_autoptr (GPtrArray) loaded = NULL;
  g_autofree char *text = NULL;

  append_prompts (1, 34, DW_FRAME_SIZE);
  keep ("claude");
  overwrite (5 * DW_FRAME_SIZE / 2, 'z');
  append_prompts (35, 1, 0);
  keep ("claude");
  g_assert_cmpint (query_copies ("SELECT is_checked FROM versions"), ==, 0);

  loaded = load ("claude");
  g_assert_true (keep_loaded (loaded->pdata[0], TRUE, NULL));
  g_assert_cmpint (query_copies ("SELECT min (is_checked) FROM versions"), ==, 1);
  text = dw_test_read (TRANSCRIPT);
  assert_kept (TRANSCRIPT, text);
}

static void
test_shrinking_and_damage (void)
{
  g_autofree char *good = dup_prompts (1, 5, 0);
  g_autofree char *shorter = dup_prompts (1, 2, 0);
  g_autofree char *damaged = g_strdup (good);
  g_autofree char *longer = NULL;

  dw_test_write (TRANSCRIPT, good);
  dw_test_write (OUTPUT, "all of it");
  keep ("claude");

  dw_test_write (OUTPUT, "all");
  keep ("claude");
  assert_kept (OUTPUT, "all of it");

  damaged[strlen (shorter)] = '!';
  dw_test_write (TRANSCRIPT, damaged);
  keep ("claude");
  assert_kept (TRANSCRIPT, good);

  dw_test_write (TRANSCRIPT, shorter);
  keep ("claude");
  append_prompts (10, 1, 0);
  keep ("claude");
  assert_kept (TRANSCRIPT, good);

  /* It overtakes the first version, which has prompts that it lacks and so stays. */
  append_prompts (11, 5, 0);
  keep ("claude");
  longer = dw_test_read (TRANSCRIPT);
  assert_kept (TRANSCRIPT, longer);
  g_assert_cmpuint (count_versions (), ==, 4);
}

static void
test_rewriting (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  append_prompts (1, 3, 0);
  dw_test_write (OUTPUT, "all of it");
  keep ("claude");

  /* Other bytes that say the same, and more. */
  add_prompts (text, 1, 4, 64);
  dw_test_write (TRANSCRIPT, text->str);
  g_remove (dw_test_path (OUTPUT));
  keep ("claude");
  g_assert_cmpuint (count_versions (), ==, 1);
  assert_kept (TRANSCRIPT, text->str);
  assert_kept (OUTPUT, "all of it");

  g_string_replace (text, "prompt 2", "PROMPT 2", 0);
  add_prompts (text, 5, 1, 0);
  dw_test_write (TRANSCRIPT, text->str);
  keep ("claude");
  g_assert_cmpuint (count_versions (), ==, 2);
}

static void
test_moving (void)
{
  g_autofree char *text = dup_prompts (1, 3, 0);

  dw_test_write (TRANSCRIPT, text);
  keep ("claude");
  g_assert_cmpint (g_rename (dw_test_path (FOLDER), dw_test_path (".claude/projects/-new")), ==, 0);
  keep ("claude");
  g_assert_cmpuint (count_versions (), ==, 1);
  assert_kept (TRANSCRIPT, NULL);
  assert_kept (".claude/projects/-new/" ID ".jsonl", text);
}

static gboolean
copies_hold (const char *text)
{
  g_autoptr (sqlite3) db = dw_sqlite_open (dw_test_path (COPIES), SQLITE_OPEN_READWRITE, 0, NULL);
  g_autoptr (sqlite3_stmt) frames = dw_sqlite_prepare (db, "SELECT id FROM frames", NULL);

  while (dw_sqlite_next (frames, NULL))
    {
      g_autoptr (GBytes) block = dw_frames_load (db, sqlite3_column_int64 (frames, 0), NULL);

      if (memmem (g_bytes_get_data (block, NULL), g_bytes_get_size (block), text, strlen (text)))
        return TRUE;
    }
  return FALSE;
}

static guint
keep_first_row_session (void)
{
  g_autoptr (GPtrArray) loaded = load ("goose");
  const DwLoaded *first = loaded->pdata[0];
  g_autoptr (GPtrArray) versions = NULL;

  g_assert_true (keep_loaded (first, FALSE, NULL));
  versions = list_versions (first->reading->session);
  return versions->len;
}

#define SAYS(text) "'user', '[{\"type\": \"text\", \"text\": \"" text "\"}]', 1"

static void
test_rows (void)
{
  dw_test_run_sql (ROWS,
                   "CREATE TABLE logins (token); INSERT INTO logins VALUES ('a login');"
                   "CREATE TABLE sessions (id TEXT PRIMARY KEY, name, working_dir, updated_at);"
                   "CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content_json, "
                   "created_timestamp);"
                   "INSERT INTO sessions (id) VALUES ('a'), ('b');"
                   "INSERT INTO messages VALUES (1, 'a', " SAYS (
                       "first of mine") "), (2, 'b', " SAYS ("another session") ")");
  g_assert_cmpuint (keep_first_row_session (), ==, 1);
  g_assert_true (copies_hold ("first of mine"));
  g_assert_false (copies_hold ("another session"));
  g_assert_false (copies_hold ("a login"));

  dw_test_run_sql (ROWS, "INSERT INTO messages VALUES (3, 'a', " SAYS ("second of mine") ")");
  g_assert_cmpuint (keep_first_row_session (), ==, 1);
  dw_test_run_sql (ROWS, "DELETE FROM messages WHERE id = 1");
  g_assert_cmpuint (keep_first_row_session (), ==, 2);
  g_assert_true (copies_hold ("first of mine"));
}

static void
test_restore_never_overwrites (void)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;

  append_prompts (1, 3, 0);
  dw_test_write (OUTPUT, "all of it");
  keep ("claude");
  g_assert_cmpint (restore (NULL, NULL, NULL), ==, 0);

  g_remove (dw_test_path (OUTPUT));
  dw_test_write (TRANSCRIPT, "other");
  restore (NULL, NULL, &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS);
  text = dw_test_read (TRANSCRIPT);
  g_assert_cmpstr (text, ==, "other");
  g_assert_false (g_file_test (dw_test_path (OUTPUT), G_FILE_TEST_EXISTS));
}

static void
test_damaged_frame (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) loaded = NULL;
  g_autofree char *text = dup_prompts (1, 3, 0);

  dw_test_write (TRANSCRIPT, text);
  keep ("claude");
  query_copies ("UPDATE frames SET zstd = substr (zstd, 1, 40) RETURNING id");
  restore (NULL, "out", &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
  g_assert_cmpint (get_size ("out/projects/-work/" ID ".jsonl"), ==, 0);

  loaded = load ("claude");
  g_assert_true (keep_loaded (loaded->pdata[0], TRUE, NULL));
  assert_kept (TRANSCRIPT, text);
}

static gboolean
forget (GError **error)
{
  g_autoptr (DwSession) session = new_session ();
  g_autoptr (DwCopies) copies = dw_copies_open_to_write (context, NULL, error);

  return copies != NULL && dw_copies_forget (copies, session, error) &&
         dw_copies_commit (copies, error);
}

static void
test_forget_frees_space (void)
{
  gint64 size;

  append_prompts (1, 8, DW_FRAME_SIZE / 2);
  keep ("claude");
  size = get_size (COPIES);
  g_assert_true (forget (NULL));
  g_assert_cmpint (query_copies ("SELECT count (*) FROM frames"), ==, 0);
  g_assert_cmpint (get_size (COPIES), <, size / 2);
}

static void
test_later_or_damaged_library (void)
{
  g_autoptr (DwSession) session = new_session ();
  g_autoptr (GError) error = NULL;
  g_autofree char *path = dw_annotations_dup_path (context->config);
  g_autofree char *text = NULL;
  g_autoptr (sqlite3) db = NULL;

  g_assert_true (dw_annotations_star (context->config, session, TRUE, NULL));
  db = dw_sqlite_open (path, SQLITE_OPEN_READWRITE, 0, NULL);
  g_assert_true (dw_sqlite_exec (db, "PRAGMA user_version = 99", NULL));
  g_assert_false (dw_annotations_star (context->config, session, FALSE, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED);
  g_assert_true (g_str_has_prefix (error->message, path));
  g_clear_error (&error);

  dw_test_write (COPIES, "something that was a database once, and may be mended");
  g_assert_false (forget (&error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
  text = dw_test_read (COPIES);
  g_assert_cmpstr (text, ==, "something that was a database once, and may be mended");
}

/* These take the place of the system's. Only a loss of power needs them, and they take the time. */
int
fsync (int fd)
{
  return 0;
}

#ifdef __linux__
int
fdatasync (int fildes)
{
  return 0;
}
#endif

static const DwLoaded *to_keep;
static const char *old_text;
static const char *new_text;

static gboolean
keep_work (GError **error)
{
  return keep_loaded (to_keep, FALSE, error);
}

static void
check_keep (gboolean done)
{
  g_autofree char *text = old_text != NULL || done ? dup_kept (TRANSCRIPT) : NULL;

  g_assert_true (g_strcmp0 (text, new_text) == 0 || (!done && g_strcmp0 (text, old_text) == 0));
  g_assert_true (keep_work (NULL));
  g_assert_cmpint (
      query_copies ("SELECT integrity_check = 'ok' AND NOT EXISTS (SELECT 1 FROM frames"
                    " WHERE id NOT IN (SELECT frame FROM pieces)) FROM pragma_integrity_check"),
      ==, 1);
  assert_kept (TRANSCRIPT, new_text);
}

static void
try_keep (const char *old, const char *source, const char *expected)
{
  g_autoptr (GPtrArray) loaded = NULL;

  dw_test_write (TRANSCRIPT, source);
  loaded = load ("claude");
  to_keep = loaded->pdata[0];
  old_text = old;
  new_text = expected;
  dw_test_try_every_step (COPIES, keep_work, check_keep);
}

static void
test_faults_in_keep (void)
{
  g_autofree char *first = dup_prompts (1, 3, 0);
  g_autofree char *grown = dup_prompts (1, 4, 0);
  g_autofree char *rewritten = dup_prompts (1, 5, 64);

  try_keep (NULL, first, first);
  try_keep (first, grown, grown);
  try_keep (grown, rewritten, rewritten);
}

static void
check_forget (gboolean done)
{
  g_autoptr (DwSession) other = dw_session_new ("claude");

  other->id = g_strdup ("other");
  if (count_versions () > 0)
    {
      g_assert_false (done);
      assert_kept (TRANSCRIPT, old_text);
    }
  dw_files_remove_tree (dw_test_path ("out"), NULL);
  g_assert_cmpint (restore (other, "out", NULL), ==, 1);
  g_assert_cmpint (get_size ("out/projects/-work/other.jsonl"), ==,
                   get_size (FOLDER "other.jsonl"));
}

static void
test_faults_in_forget (void)
{
  g_autofree char *text = dup_prompts (1, 3, 16384);
  g_autoptr (GString) other = g_string_new (text);

  g_string_replace (other, ID, "other", 0);
  dw_test_write (TRANSCRIPT, text);
  dw_test_write (FOLDER "other.jsonl", other->str);
  keep ("claude");
  old_text = text;
  dw_test_try_every_step (COPIES, forget, check_forget);
}

static gboolean
rename_work (GError **error)
{
  g_autoptr (DwSession) session = new_session ();

  return dw_annotations_rename (context->config, session, "new", error);
}

static void
check_rename (gboolean done)
{
  g_autoptr (GPtrArray) all = dw_annotations_list (context->config, NULL);
  const DwAnnotation *annotation = all->pdata[0];

  g_assert_true (annotation->starred);
  g_assert_true (g_str_equal (annotation->name, "new") ||
                 (!done && g_str_equal (annotation->name, "old")));
}

static void
test_faults_in_rename (void)
{
  g_autoptr (DwSession) session = new_session ();

  g_assert_true (dw_annotations_star (context->config, session, TRUE, NULL));
  g_assert_true (dw_annotations_rename (context->config, session, "old", NULL));
  dw_test_try_every_step (".local/share/driftwood/library.db", rename_work, check_rename);
}

/* A limit on the size of files kills a process that passes it, or else fails its write. */
static void
restore_with_limit (rlim_t limit, gboolean kills)
{
  pid_t child = fork ();
  int status;

  if (child == 0)
    {
      setrlimit (RLIMIT_CORE, &(struct rlimit){ 0, 0 });
      setrlimit (RLIMIT_FSIZE, &(struct rlimit){ limit, limit });
      (void) signal (SIGXFSZ, kills ? SIG_DFL : SIG_IGN);
      _exit (restore (NULL, NULL, NULL) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
    }
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_true (kills ? WIFSIGNALED (status) : WEXITSTATUS (status) == EXIT_FAILURE);
}

static void
test_faults_in_restore (void)
{
  g_autofree char *text = dup_prompts (1, 3, 0);

  dw_test_write (TRANSCRIPT, text);
  dw_test_write (OUTPUT, "all of it");
  keep ("claude");
  for (int kills = FALSE; kills <= TRUE; kills++)
    for (rlim_t limit = 0; limit < strlen (text); limit = 2 * limit + 1)
      {
        g_autofree char *restored = NULL;

        dw_files_remove_tree (dw_test_path (".claude"), NULL);
        restore_with_limit (limit, kills);
        g_assert_false (g_file_test (dw_test_path (TRANSCRIPT), G_FILE_TEST_EXISTS));
        g_assert_cmpint (restore (NULL, NULL, NULL), ==, limit < strlen ("all of it") ? 2 : 1);
        restored = dw_test_read (TRANSCRIPT);
        g_assert_cmpstr (restored, ==, text);
        g_assert_false (
            g_file_test (dw_test_path (FOLDER ".driftwood-restoring"), G_FILE_TEST_EXISTS));
      }
}

static const struct
{
  const char *path;
  GTestFunc func;
} cases[] = {
  /* These go first, because forking is slow once a sanitizer holds much memory. */
  { "/faults/keep", test_faults_in_keep },
  { "/faults/forget", test_faults_in_forget },
  { "/faults/rename", test_faults_in_rename },
  { "/faults/restore", test_faults_in_restore },
  { "/copies/bytes-are-exact", test_bytes_are_exact },
  { "/copies/growth", test_growth },
  { "/copies/large-growth", test_large_growth },
  { "/copies/shrinking-and-damage", test_shrinking_and_damage },
  { "/copies/rewriting", test_rewriting },
  { "/copies/moving", test_moving },
  { "/copies/rows", test_rows },
  { "/copies/restore-never-overwrites", test_restore_never_overwrites },
  { "/copies/damaged-frame", test_damaged_frame },
  { "/copies/forget-frees-space", test_forget_frees_space },
  { "/copies/later-or-damaged-library", test_later_or_damaged_library },
};

static void
run_with_context (gconstpointer func)
{
  g_autoptr (DwContext) own = dw_test_new_context ();

  context = own;
  (*(const GTestFunc *) func) ();
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    dw_test_add_data (cases[i].path, &cases[i].func, run_with_context);
  dw_test_add_for_each_fixture ("/copies/fixture", test_fixture);
  return g_test_run ();
}
