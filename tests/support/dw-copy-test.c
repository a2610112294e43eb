#include "support/dw-copy-test.h"

#include "agents/dw-discovery.h"

#include <string.h>

DwContext *dw_copy_test_context;

static void
run_with_context (gconstpointer func)
{
  g_autoptr (DwContext) own = dw_test_new_context ();

  dw_copy_test_context = own;
  ((GTestFunc) func) ();
}

void
dw_copy_test_add (const char *path, GTestFunc func)
{
  dw_test_add_data (path, (gconstpointer) func, run_with_context);
}

void
dw_copy_test_add_prompts (GString *text, guint first, guint count, guint padding)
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

char *
dw_copy_test_dup_prompts (guint first, guint count, guint padding)
{
  GString *text = g_string_new (NULL);

  dw_copy_test_add_prompts (text, first, count, padding);
  return g_string_free (text, FALSE);
}

gint64
dw_copy_test_get_size (const char *relative)
{
  DwStamp stamp;

  dw_stamp_take (&stamp, dw_test_path (relative));
  return stamp.size;
}

GPtrArray *
dw_copy_test_load (const char *agent)
{
  GPtrArray *loaded =
      dw_memory_sessions_load (dw_context_find_agent (dw_copy_test_context, agent),
                               dw_copy_test_context->homes->pdata[0], NULL, 0, NULL);

  g_assert_nonnull (loaded);
  return loaded;
}

gboolean
dw_copy_test_keep_loaded (const DwMemorySession *loaded, gboolean is_thorough, GError **error)
{
  g_autoptr (DwArchive) copies = dw_archive_open_to_write (dw_copy_test_context, NULL, error);
  DwKeepRequest request = { loaded->reading->session, loaded->unit, loaded->reading->sources, 0,
                            is_thorough };

  return copies != NULL && dw_archive_keep (copies, &request, NULL, error) &&
         dw_archive_commit (copies, error);
}

void
dw_copy_test_keep (const char *agent)
{
  g_autoptr (GPtrArray) loaded = dw_copy_test_load (agent);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < loaded->len; i++)
    {
      dw_copy_test_keep_loaded (loaded->pdata[i], FALSE, &error);
      g_assert_no_error (error);
    }
}

DwSession *
dw_copy_test_new_session (void)
{
  DwSession *session = dw_session_new ("claude");

  session->id = g_strdup (ID);
  return session;
}

GPtrArray *
dw_copy_test_list_versions (const DwSession *session)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwArchive) copies = dw_archive_open (dw_copy_test_context, &error);
  GPtrArray *versions;

  g_assert_no_error (error);
  versions = dw_archive_list_versions (copies, session, &error);
  g_assert_no_error (error);
  return versions;
}

guint
dw_copy_test_count_versions (void)
{
  g_autoptr (DwSession) session = dw_copy_test_new_session ();
  g_autoptr (GPtrArray) versions = dw_copy_test_list_versions (session);

  return versions->len;
}

int
dw_copy_test_restore (const DwSession *session, const char *folder, GError **error)
{
  g_autoptr (DwSession) usual = dw_copy_test_new_session ();
  g_autoptr (GPtrArray) versions = dw_copy_test_list_versions (session != NULL ? session : usual);
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();
  g_autoptr (DwArchive) copies = dw_archive_open (dw_copy_test_context, NULL);
  g_auto (GStrv) written = NULL;

  g_assert_cmpuint (versions->len, >, 0);
  g_ptr_array_add (chosen, (gpointer) dw_archive_versions_get_fullest (versions));
  written =
      dw_archive_restore (copies, chosen, folder != NULL ? dw_test_path (folder) : NULL, error);
  return written != NULL ? (int) g_strv_length (written) : -1;
}

char *
dw_copy_test_dup_kept (const char *relative)
{
  g_autofree char *path = g_strconcat ("out", strchr (relative, '/'), NULL);
  g_autoptr (GError) error = NULL;

  dw_files_remove_tree (dw_test_path ("out"), NULL);
  dw_copy_test_restore (NULL, "out", &error);
  g_assert_no_error (error);
  return dw_test_read (path);
}

void
dw_copy_test_assert_kept (const char *relative, const char *expected)
{
  g_autofree char *text = dw_copy_test_dup_kept (relative);

  g_assert_true (g_strcmp0 (text, expected) == 0);
}

gint64
dw_copy_test_query (const char *sql)
{
  g_autoptr (sqlite3) db = dw_sqlite_open (dw_test_path (COPIES), SQLITE_OPEN_READWRITE, 0, NULL);
  g_autoptr (sqlite3_stmt) query = dw_sqlite_prepare (db, sql, NULL);

  g_assert_true (dw_sqlite_next (query, NULL));
  return sqlite3_column_int64 (query, 0);
}

gboolean
dw_copy_test_forget (GError **error)
{
  g_autoptr (DwSession) session = dw_copy_test_new_session ();
  g_autoptr (DwArchive) copies = dw_archive_open_to_write (dw_copy_test_context, NULL, error);

  return copies != NULL && dw_archive_forget (copies, session, error) &&
         dw_archive_commit (copies, error);
}
