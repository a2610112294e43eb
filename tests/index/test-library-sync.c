/* A star, name or tag never waits for a refresh, and every listing shows it at once. A test that
 * holds a lock here would hang if anything waited for it. */
#include "index/refresh/dw-auto-keep.h"
#include "index/storage/dw-database-private.h"
#include "library/dw-annotations.h"
#include "support/dw-test-history.h"

static DwIndex *
index_history (void)
{
  DwTestLog one = dw_test_log_init ("one", 1);
  DwTestLog two = dw_test_log_init ("two", 2);

  dw_test_log_prompt (&one, "quokka");
  dw_test_log_prompt (&two, "numbat");
  return dw_test_new_index ();
}

static void
annotate (DwIndex *index, const char *id, gboolean on)
{
  const DwConfig *config = dw_index_get_context (index)->config;
  g_autoptr (DwSession) session = dw_index_resolve (index, id, NULL);

  g_assert_true (dw_annotations_star (config, session, on, NULL));
  g_assert_true (dw_annotations_rename (config, session, on ? "Bilby" : "", NULL));
  g_assert_true (dw_annotations_tag (config, session, "urgent", on, NULL));
  g_assert_true (dw_library_sync_apply (index, FALSE, NULL));
}

static void
assert_annotated (DwIndex *index, gboolean on)
{
  g_autoptr (DwSession) session = dw_index_resolve (index, "one", NULL);
  g_autoptr (DwTestRun) starred = dw_test_run ("list", "--starred", "--no-refresh", "--json", NULL);

  g_assert_cmpint (session->starred, ==, on);
  g_assert_cmpstr (session->title, ==, on ? "Bilby" : "quokka");
  g_assert_cmpstr (session->tags[0], ==, on ? "urgent" : NULL);
  g_assert_cmpstr (dw_test_search (index, "bilby"), ==, on ? "one" : "");
  g_assert_cmpstr (dw_test_search (index, "quokka in:title"), ==, on ? "" : "one");
  g_assert_cmpstr (dw_test_search (index, "tag:urgent is:starred"), ==, on ? "one" : "");
  dw_test_assert_json (starred->json, on ? "[{\"id\": \"one\", \"title\": \"Bilby\"}]" : "[]");
}

static void
test_while_locked (void)
{
  g_autoptr (DwIndex) refresher = index_history ();
  g_autoptr (DwIndex) index = dw_test_new_index ();

  for (gboolean on = TRUE; on >= 0; on--)
    {
      g_autoptr (DwFileLock) lock = dw_index_lock (refresher, NULL, NULL);
      g_autoptr (GError) error = NULL;

      g_assert_null (
          dw_index_refresh (index, &(DwRefreshOptions){ .never_wait = TRUE }, NULL, &error));
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BUSY);
      dw_database_begin (refresher);
      dw_database_run (refresher, "UPDATE state SET is_tidy = 1", "");
      annotate (index, "one", on);
      assert_annotated (index, on);
      annotate (index, "one", !on);
      assert_annotated (index, !on);
      annotate (index, "one", on);
      g_assert_true (dw_database_end (refresher, NULL));
      g_clear_pointer (&lock, dw_file_lock_free);
      assert_annotated (refresher, on);

      dw_test_refresh (refresher);
      assert_annotated (index, on);
      g_assert_null (index->pending);
      dw_test_assert_equals_rebuilt (index);
    }
}

static void
star_cb (guint done, guint total, gpointer data)
{
  DwIndex *index = data;
  g_autoptr (DwSession) session = dw_index_resolve (index, "one", NULL);

  if (session->starred)
    return;

  annotate (index, "one", TRUE);
  g_assert_true (dw_auto_keep_run (
      index, &(DwKeepOptions){ DW_KEEP_FAMILY, session, .never_wait = TRUE }, NULL, NULL));
  g_assert_cmpstr (dw_test_search (index, "is:kept"), ==, "");
}

static void
test_while_copying (void)
{
  g_autoptr (DwIndex) copier = index_history ();
  g_autoptr (DwIndex) index = dw_test_new_index ();
  g_autoptr (DwSession) two = dw_index_resolve (copier, "two", NULL);

  g_assert_true (dw_auto_keep_run (copier, &(DwKeepOptions){ DW_KEEP_FAMILY, two, star_cb, index },
                                   NULL, NULL));
  g_assert_cmpstr (dw_test_search (index, "is:kept"), ==, "two one");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/library-sync/while-locked", test_while_locked);
  dw_test_add ("/library-sync/while-copying", test_while_copying);
  return g_test_run ();
}
