/* The index rereads an agent's sessions only when its reader's version, or the pass's, changes. So
 * a fixture's output may change only together with one of the two.
 *
 * digests/AGENT.txt has the reader's version, and for each fixture a digest of its files and one of
 * its output. digests/pass-version.txt has the pass's. To renew them:
 *
 *   DW_TEST_RENEW=1 build-aux/test reader-versions
 */
#include "support/dw-test.h"
#include "json/dw-json-writer.h"

#include <string.h>

#define DIGESTS DW_SOURCE_ROOT "/tests/readers/digests/"
#define PASS_FILE DIGESTS "pass-version.txt"
#define PASS_LINE G_STRINGIFY (DW_PASS_VERSION) "\n"
#define RENEW "DW_TEST_RENEW=1 build-aux/test reader-versions"
#define DIGEST_LENGTH 12
#define FILE_TIME 1700000000

static char *
load (const char *path)
{
  char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? text : g_strdup ("");
}

static GStrv
find_files (const char *folder, const char *glob)
{
  g_autoptr (DwStore) store = dw_store_new_for_folder (folder);

  return store->find (store, glob, NULL);
}

static void
append_digest (GString *line, const GString *text)
{
  g_autofree char *digest =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, (gssize) text->len);

  g_string_append_printf (line, " %.*s", DIGEST_LENGTH, digest);
}

static void
append_input_digest (GString *line, const char *home)
{
  g_auto (GStrv) files = find_files (home, "**/*");
  g_autoptr (GString) all = g_string_new (NULL);

  g_assert_nonnull (files[0]);
  for (GStrv file = files; *file != NULL; file++)
    {
      g_autofree char *path = g_build_filename (home, *file, NULL);
      g_autofree char *content = NULL;
      gsize size = 0;

      g_assert_true (g_file_get_contents (path, &content, &size, NULL));
      g_string_append_len (g_string_append (all, *file), content, (gssize) size);
    }
  append_digest (line, all);
}

/* Some formats have no time but their file's. */
static void
fix_file_times (void)
{
  g_auto (GStrv) files = find_files (g_getenv ("HOME"), "**/*");

  for (GStrv name = files; *name != NULL; name++)
    {
      g_autoptr (GFile) file = g_file_new_for_path (dw_test_path (*name));
      g_autoptr (GFileInfo) info = g_file_info_new ();
      g_autoptr (GDateTime) time = g_date_time_new_from_unix_utc (FILE_TIME);

      g_file_info_set_modification_date_time (info, time);
      g_assert_true (
          g_file_set_attributes_from_info (file, info, G_FILE_QUERY_INFO_NONE, NULL, NULL));
    }
}

/* What the index stores of a session, less what depends on where the test's home lies. */
static void
append_session (GString *all, const DwMemorySession *loaded)
{
  const char *path = loaded->reading->session->path;
  g_autofree char *path_hash = g_strdup_printf ("%08x", (guint32) dw_hash (path, strlen (path), 0));
  g_autoptr (JsonArray) json = json_array_new ();
  g_autofree char *text = NULL;

  json_array_add_object_element (json, dw_test_session_to_json (loaded));
  text = dw_array_to_text (json);
  g_string_append (all, text);
  g_string_replace (all, g_getenv ("HOME"), "~", 0);
  g_string_replace (all, path_hash, "", 0);

  for (guint i = 0; i < loaded->events->len; i++)
    g_string_append_printf (all, " %d", (int) ((DwEvent *) loaded->events->pdata[i])->flags);
  for (guint i = 0; i < loaded->reading->usage->len; i++)
    {
      const DwUsage *usage = &g_array_index (loaded->reading->usage, DwUsage, i);

      g_string_append_printf (
          all, " %d %" G_GINT64_FORMAT " %s %" G_GINT64_FORMAT, usage->is_global, usage->time,
          usage->model != NULL ? usage->model : "", dw_tokens_get_total (&usage->tokens));
    }
}

static void
append_output_digest (GString *line, const char *key)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (GString) all = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) sessions = dw_memory_sessions_load (
      dw_context_find_agent (context, key), context->homes->pdata[0], NULL, 0, &error);

  g_assert_no_error (error);
  for (guint i = 0; i < sessions->len; i++)
    append_session (all, sessions->pdata[i]);
  append_digest (line, all);
}

/* Appends "CASE INPUT OUTPUT". FALSE if @recorded has another output for the same input. */
static gboolean
append_fixture (GString *digests, const char *key, const char *name, const char *recorded)
{
  g_autofree char *fixture = g_build_filename (key, name, NULL);
  g_autofree char *files = g_build_filename (DW_SOURCE_ROOT, "fixtures", fixture, "home", NULL);
  g_autoptr (GString) line = g_string_append (g_string_new ("\n"), name);
  gboolean has_same_input;

  g_assert_true (dw_files_remove_tree (g_getenv ("HOME"), NULL));
  dw_test_use_fixture (fixture);
  fix_file_times ();

  append_input_digest (line, files);
  has_same_input = strstr (recorded, line->str) != NULL;
  append_output_digest (line, key);
  g_string_append (digests, line->str);
  return !has_same_input || strstr (recorded, line->str) != NULL;
}

static void
compare_or_renew (const char *path, const char *current)
{
  g_autofree char *recorded = load (path);

  if (g_str_equal (recorded, current))
    return;
  if (g_getenv ("DW_TEST_RENEW") != NULL)
    g_assert_true (g_file_set_contents (path, current, -1, NULL));
  else
    g_test_fail_printf ("%s is out of date. Run: " RENEW, path);
}

static void
check_agent (const DwAgent *agent, gboolean is_same_pass)
{
  g_autofree char *path = g_strconcat (DIGESTS, agent->key, ".txt", NULL);
  g_autofree char *recorded = load (path);
  g_autofree char *version = g_strdup_printf ("version %u\n", agent->reader->version);
  g_autofree char *folder = g_build_filename (DW_SOURCE_ROOT, "fixtures", agent->key, NULL);
  g_auto (GStrv) fixtures = find_files (folder, "*/expected.json");
  g_autoptr (GString) digests = g_string_new (version);
  gboolean is_same_version = is_same_pass && g_str_has_prefix (recorded, version);

  g_assert_nonnull (fixtures[0]);
  for (GStrv expected = fixtures; *expected != NULL; expected++)
    {
      g_autofree char *name = g_path_get_dirname (*expected);

      if (!append_fixture (digests, agent->key, name, recorded) && is_same_version)
        {
          g_test_fail_printf (
              "The output of fixtures/%s/%s changed. Increase dw_%s_reader.version, or "
              "DW_PASS_VERSION if shared code changed it. Then run: " RENEW,
              agent->key, name, agent->key);
          return;
        }
    }
  compare_or_renew (path, g_string_append_c (digests, '\n')->str);
}

static void
test_digests (void)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autofree char *pass_version = load (PASS_FILE);

  for (guint i = 0; i < context->agents->len && !g_test_failed (); i++)
    check_agent (context->agents->pdata[i], g_str_equal (pass_version, PASS_LINE));
  if (!g_test_failed ())
    compare_or_renew (PASS_FILE, PASS_LINE);
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/reader-versions/digests", test_digests);
  return g_test_run ();
}
