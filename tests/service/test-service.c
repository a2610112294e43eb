/* The service's operations, called directly. */
#include "driftwood.h"
#include "os/dw-files.h"
#include "support/dw-test-history.h"
#include "support/dw-test-quoted.h"

#include <glib/gstdio.h>
#include <string.h>

#define TAGS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static guint n_refreshes;

static void
refreshed_cb (const DwRefresh *refresh, gpointer data)
{
  n_refreshes++;
}

/* From here on, n_refreshes counts the refreshes that the service starts by itself. */
static DwService *
open_service (DwRefreshPolicy policy)
{
  g_autoptr (DwContext) context = dw_test_new_context ();

  n_refreshes = 0;
  return dw_service_open (context,
                          &(DwServiceOptions){ .policy = policy, .refreshed = refreshed_cb });
}

static DwTestLog
write_session (const char *id, int day, const char *prompt)
{
  DwTestLog log = dw_test_log_init (id, day);

  dw_test_log_prompt (&log, prompt);
  dw_test_log_reply (&log, "Done", 0, 10 * day);
  return log;
}

static void
refresh (DwService *service)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwRefresh) result = dw_service_refresh (service, NULL, NULL, &error);

  g_assert_no_error (error);
  g_assert_no_error (result->library_error);
}

/* As the window has it, with the sessions "ebb" and "flood" indexed. */
static DwService *
open_with_history (void)
{
  DwService *service = open_service (DW_REFRESH_BY_CALLER);

  write_session ("ebb", 1, "Chart the reef");
  write_session ("flood", 2, "Sound the channel");
  refresh (service);
  return service;
}

static DwSession *
resolve (DwService *service, const char *name)
{
  g_autoptr (GError) error = NULL;
  DwSession *session = dw_service_resolve (service, name, NULL, &error);

  g_assert_no_error (error);
  return session;
}

static guint
count_sessions (DwService *service)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) sessions = dw_service_list (service, NULL, NULL, &error);

  g_assert_no_error (error);
  return sessions->len;
}

/* Takes @object. */
static void
assert_json (JsonObject *object, const char *expected)
{
  dw_test_assert_object (object, "%s", expected);
}

static void
assert_session (DwService *service, const char *name, const char *expected)
{
  g_autoptr (DwSession) session = resolve (service, name);

  assert_json (dw_session_to_json (session), expected);
}

static void
assert_one_result (DwService *service, const char *text, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwQuery) query = dw_query_parse (text);
  g_autoptr (GPtrArray) results = dw_service_search (service, query, NULL, NULL, &error);

  g_assert_no_error (error);
  g_assert_cmpuint (results->len, ==, 1);
  assert_json (dw_search_result_to_json (results->pdata[0]), expected);
}

static void
test_policies (void)
{
  g_autoptr (DwService) by_caller = open_service (DW_REFRESH_BY_CALLER);
  g_autoptr (DwService) never = open_service (DW_REFRESH_NEVER);
  g_autoptr (DwService) first = open_service (DW_REFRESH_FIRST);

  write_session ("ebb", 1, "Chart the reef");
  g_assert_false (g_file_test (dw_test_path (DW_TEST_INDEX), G_FILE_TEST_EXISTS));
  g_assert_cmpuint (count_sessions (by_caller), ==, 0);
  g_assert_cmpuint (count_sessions (never), ==, 0);
  g_assert_cmpuint (count_sessions (first), ==, 1);

  write_session ("flood", 2, "Sound the channel");
  g_assert_cmpuint (count_sessions (first), ==, 1);
  g_assert_cmpuint (n_refreshes, ==, 1);

  refresh (by_caller);
  g_assert_cmpuint (count_sessions (never), ==, 2);
}

/* Using an index "as it is" must not mean showing an empty one in its place. */
static void
test_replaced_index (void)
{
  g_autoptr (DwService) service = NULL;

  dw_service_unref (open_with_history ());
  dw_test_write (DW_TEST_INDEX, "This is not a database.");
  service = open_service (DW_REFRESH_NEVER);
  g_assert_cmpuint (count_sessions (service), ==, 2);
}

static void
use_list (DwService *service, const DwSession *session)
{
  g_assert_cmpuint (count_sessions (service), ==, 2);
}

static void
use_search (DwService *service, const DwSession *session)
{
  assert_one_result (service, "reef",
                     "{'id':'ebb','hits':["
                     "{'event':0,'kind':'user','snippet':'Chart the reef'}]}");
}

static void
append_text_cb (DwEvent *event, gpointer text)
{
  g_string_append_printf (text, "%s;", event->fields[DW_FIELD_TEXT]);
}

static void
use_read (DwService *service, const DwSession *session)
{
  g_autoptr (DwSessionContent) content = dw_service_read (service, session, NULL, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  g_assert_nonnull (content);
  assert_json (dw_session_content_to_json (content), "{'id':'ebb','problems':[]}");
  g_assert_true (dw_session_content_foreach (content, FALSE, append_text_cb, text, NULL));
  g_assert_cmpstr (text->str, ==, "Chart the reef;Done;");
}

/* The second attempt must not follow output from the first. */
static void
use_export (DwService *service, const DwSession *session)
{
  g_autoptr (GOutputStream) out = g_memory_output_stream_new_resizable ();
  GMemoryOutputStream *memory = G_MEMORY_OUTPUT_STREAM (out);
  g_autoptr (DwJson) json = NULL;

  g_assert_true (dw_service_export (service, session, &(DwExportOptions){ DW_EXPORT_JSON }, out,
                                    NULL, NULL, NULL));
  json = dw_json_parse (g_memory_output_stream_get_data (memory),
                        (gssize) g_memory_output_stream_get_data_size (memory), NULL);
  dw_test_assert_quoted (json, "{'id':'ebb','events':[{'text':'Chart the reef'},{'text':'Done'}]}");
}

static void
use_usage (DwService *service, const DwSession *session)
{
  g_autoptr (DwUsageReport) report = dw_service_usage (service, NULL, NULL, NULL, NULL);

  g_assert_nonnull (report);
  g_assert_cmpint (report->total.tokens.output, ==, 30);
}

static void
use_star (DwService *service, const DwSession *session)
{
  g_assert_true (dw_service_star (service, session, TRUE, NULL, NULL));
  assert_session (service, "ebb", "{'starred':true,'kept':true}");
}

/* The window loads events from an open transcript, and opens it again if that fails. */
static void
use_transcript (DwService *service, const DwSession *session)
{
  g_autoptr (DwTranscript) first =
      dw_service_open_transcript (service, "claude", "ebb", NULL, NULL);
  g_autoptr (DwTranscript) second = NULL;
  g_autoptr (DwEvent) event = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_null (dw_transcript_load_event (first, 0, DW_FIELDS_ALL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
  second = dw_service_open_transcript (service, "claude", "ebb", NULL, NULL);
  event = dw_transcript_load_event (second, 0, DW_FIELDS_ALL, NULL);
  g_assert_cmpstr (event->fields[DW_FIELD_TEXT], ==, "Chart the reef");
}

typedef struct
{
  const char *path;
  const char *damage;
  void (*use) (DwService *service, const DwSession *session);
} Repair;

#define CUT_TEXTS "UPDATE texts SET text = substr (text, 2)"

static const Repair repairs[] = {
  { "/service/repair/list", "DROP TABLE sessions", use_list },
  { "/service/repair/search", CUT_TEXTS, use_search },
  { "/service/repair/read", CUT_TEXTS, use_read },
  { "/service/repair/export", CUT_TEXTS, use_export },
  { "/service/repair/usage", "DROP TABLE usage", use_usage },
  { "/service/repair/star", "DROP TABLE library_state", use_star },
  { "/service/repair/transcript", CUT_TEXTS, use_transcript },
};

static void
test_repair (gconstpointer data)
{
  const Repair *repair = data;
  g_autoptr (DwService) service = open_with_history ();
  g_autoptr (DwSession) session = resolve (service, "ebb");

  dw_test_run_sql (DW_TEST_INDEX, repair->damage);
  repair->use (service, session);
  g_assert_cmpuint (n_refreshes, ==, 1);
}

static void
test_other_errors_are_not_retried (void)
{
  g_autoptr (DwService) service = open_with_history ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_assert_null (dw_service_resolve (service, "neap", NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
  g_clear_error (&error);

  g_assert_null (dw_service_usage (service, NULL, dw_test_path ("absent.json"), NULL, &error));
  g_assert_nonnull (strstr (error->message, "absent.json"));
  g_clear_error (&error);

  g_cancellable_cancel (cancellable);
  g_assert_null (dw_service_list (service, NULL, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpuint (n_refreshes, ==, 0);
}

/* Takes @edit. */
static void
edit_config (DwService *service, DwConfigEdit *edit)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwContext) context = dw_service_edit_config (service, edit, &error);

  g_assert_no_error (error);
  g_assert_nonnull (context);
  dw_config_edit_free (edit);
}

static void
assert_config (const char *expected)
{
  g_autoptr (DwJson) saved = dw_json_load (dw_test_path (DW_TEST_CONFIG), NULL);

  dw_test_assert_quoted (saved, "%s", expected);
}

static void
test_unopenable_cache (void)
{
  g_autoptr (DwService) service = open_service (DW_REFRESH_FIRST);
  g_autoptr (GError) error = NULL;
  DwKeptSpace space;

  write_session ("ebb", 1, "Chart the reef");
  dw_test_write (".cache", "A file is in the folder's place.");
  g_assert_null (dw_service_list (service, NULL, NULL, &error));
  g_assert_nonnull (strstr (error->message, dw_test_path (".cache")));
  g_assert_cmpint (dw_service_get_revision (service), ==, 0);

  edit_config (service, dw_config_edit_new_switch (NULL, "offline", TRUE));
  assert_config ("{'offline':true}");
  g_assert_true (dw_service_measure_kept (service, &space, NULL));
  g_assert_cmpuint (space.n_sessions, ==, 0);

  g_assert_cmpint (g_remove (dw_test_path (".cache")), ==, 0);
  g_assert_cmpuint (count_sessions (service), ==, 1);
}

/* The service's context is older than all but the first edit, so each must read the file. */
static void
test_edit_config (void)
{
  g_autoptr (DwService) service = open_service (DW_REFRESH_BY_CALLER);
  g_autoptr (DwConfigEdit) edit = dw_config_edit_new_switch ("pi", "enabled", FALSE);
  g_autoptr (DwContext) context = dw_service_edit_config (service, edit, NULL);

  g_assert_false (dw_context_find_agent (context, "pi")->enabled);
  g_assert_true (dw_context_find_agent (dw_service_get_context (service), "pi")->enabled);

  edit_config (service, dw_config_edit_new_add_root ("pi", "/a"));
  edit_config (service, dw_config_edit_new_add_root ("pi", "/b"));
  edit_config (service, dw_config_edit_new_add_root ("pi", "/c"));
  edit_config (service, dw_config_edit_new_add_root ("pi", "/c"));
  edit_config (service, dw_config_edit_new_remove_root ("pi", "/a"));
  edit_config (service, dw_config_edit_new_add_home ("/mnt/one", "one"));
  edit_config (service, dw_config_edit_new_add_home ("/mnt/two", "two"));
  edit_config (service, dw_config_edit_new_remove_home ("/mnt/one"));
  edit_config (service, dw_config_edit_new_text ("terminal", "foot"));
  assert_config ("{'agents':{'pi':{'enabled':false,'extra_roots':['/b','/c']}},'terminal':'foot',"
                 "'homes':[{'path':'/mnt/two','machine':'two'}]}");
}

static void
test_edit_leaves_broken_config (void)
{
  g_autoptr (DwService) service = open_service (DW_REFRESH_BY_CALLER);
  g_autoptr (DwConfigEdit) edit = dw_config_edit_new_text ("terminal", "foot");
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;

  dw_test_write (DW_TEST_CONFIG, "{\"offline\": tr");
  g_assert_null (dw_service_edit_config (service, edit, &error));
  g_assert_nonnull (strstr (error->message, "config.json"));
  text = dw_test_read (DW_TEST_CONFIG);
  g_assert_cmpstr (text, ==, "{\"offline\": tr");
}

static void
set_tags (DwService *service, const char *name, const char *const *tags)
{
  g_autoptr (DwSession) session = resolve (service, name);

  g_assert_true (dw_service_set_tags (service, session, tags, NULL, NULL));
}

static void
test_tags (void)
{
  g_autoptr (DwService) service = open_with_history ();
  g_autoptr (DwSession) session = NULL;
  g_autoptr (GError) error = NULL;

  set_tags (service, "flood", TAGS ("a", "b"));
  set_tags (service, "ebb", TAGS ("a,b", "tide"));
  set_tags (service, "ebb", TAGS ("a,b", "Tide", "x"));
  assert_one_result (service, "tag:a,b", "{'id':'ebb','tags':['a,b','Tide','x']}");

  /* A blank tag changes nothing, not even the removals. */
  session = resolve (service, "ebb");
  g_assert_false (dw_service_set_tags (service, session, TAGS ("y", " \033[0m"), NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
  assert_session (service, "ebb", "{'tags':['a,b','Tide','x']}");

  /* One that is added while a dialog shows the old ones stays. */
  g_assert_true (dw_service_tag (service, session, TAGS ("late"), TRUE, NULL, NULL));
  g_assert_true (dw_service_set_tags (service, session, TAGS ("x"), NULL, NULL));
  assert_session (service, "ebb", "{'tags':['late','x']}");
}

static void
test_released_comma_tag (void)
{
  g_autoptr (DwService) service = NULL;
  g_autoptr (DwQuery) query = dw_query_parse ("tag:a,b");
  g_autoptr (GPtrArray) results = NULL;
  const DwSession *session;

  g_assert_true (dw_fixture_unpack (dw_test_source_path ("tests/data/released/0.1.0"),
                                    dw_test_path (""), NULL));
  service = open_service (DW_REFRESH_FIRST);
  results = dw_service_search (service, query, NULL, NULL, NULL);
  g_assert_cmpuint (results->len, ==, 1);
  session = ((DwSearchResult *) results->pdata[0])->session;

  set_tags (service, session->id, (const char *const *) session->tags);
  g_assert_true (dw_service_tag (service, session, TAGS ("a", "b"), FALSE, NULL, NULL));
  assert_session (service, session->id, "{'tags':['a,b','release','Two Words']}");
  g_assert_true (dw_service_tag (service, session, TAGS ("A,B"), FALSE, NULL, NULL));
  assert_session (service, session->id, "{'tags':['release','Two Words']}");
}

static void
test_keep_restore_forget (void)
{
  g_autoptr (DwService) service = open_with_history ();
  g_autoptr (DwSession) session = resolve (service, "ebb");
  g_autoptr (GArray) versions = NULL;
  g_auto (GStrv) written = NULL;
  DwForgetResult forgotten;

  g_assert_true (dw_service_rename (service, session, "Low water", NULL, NULL));
  g_assert_true (dw_service_keep (service, session, NULL, NULL, NULL, NULL));
  versions = dw_service_list_versions (service, session, NULL);
  g_assert_cmpuint (versions->len, ==, 1);

  g_assert_cmpint (g_remove (session->path), ==, 0);
  refresh (service);
  assert_session (service, "ebb", "{'title':'Low water','kept':true,'missing':true}");

  g_assert_true (dw_service_restore (service, session, NULL, &written, NULL, NULL));
  g_assert_cmpstrv (written, TAGS (session->path));
  assert_session (service, "ebb", "{'missing':false}");

  g_assert_true (dw_service_forget (service, session, &forgotten, NULL, NULL));
  g_assert_false (forgotten.will_be_kept_again);
  assert_json (dw_forget_result_to_json (&forgotten), "{'id':'ebb','listed':true}");
  assert_session (service, "ebb", "{'title':'Chart the reef','kept':false}");
}

/* The test holds the lock as another process's refresh would, so a wait would never end. */
static void
test_star_during_refresh (void)
{
  g_autoptr (DwFileLock) lock = NULL;

  dw_service_unref (open_with_history ());
  lock = dw_file_lock_take (dw_test_path (".cache/driftwood/index.lock"), NULL, NULL);
  dw_test_run_free (dw_test_run_expect (dw_test_run ("star", "ebb", NULL), 0));
  dw_test_run_free (dw_test_run_expect (dw_test_run ("rename", "ebb", "Low water", NULL), 0));
  {
    g_autoptr (DwTestRun) run = dw_test_run ("tag", "--json", "ebb", "a,b", NULL);

    dw_test_assert_quoted (dw_test_run_expect (run, 0)->json,
                           "{'starred':true,'kept':true,'title':'Low water','tags':['a,b']}");
  }
}

static void
test_busy_refresh_is_made_up (void)
{
  g_autoptr (DwService) service = NULL;
  DwFileLock *lock;

  dw_service_unref (open_with_history ());
  write_session ("neap", 3, "Wait for the tide");
  service = open_service (DW_REFRESH_UNLESS_BUSY);
  lock = dw_file_lock_take (dw_test_path (".cache/driftwood/index.lock"), NULL, NULL);
  g_assert_cmpuint (count_sessions (service), ==, 2);
  dw_file_lock_free (lock);
  assert_session (service, "neap", "{'title':'Wait for the tide'}");
}

static void
test_agents_and_folders (void)
{
  g_autoptr (DwService) service = open_with_history ();
  g_autoptr (GPtrArray) agents = dw_service_list_agents (service, NULL, NULL);
  g_autoptr (DwRefresh) result = dw_service_refresh (service, NULL, NULL, NULL);
  g_autoptr (DwIndexSummary) summary = dw_service_summarize (service, NULL, NULL);
  g_autoptr (GPtrArray) folders = dw_service_list_watch_folders (service, result);

  g_assert_cmpuint (agents->len, ==, dw_service_get_context (service)->agents->len);
  for (guint i = 0; i < agents->len; i++)
    {
      const DwAgentInfo *info = agents->pdata[i];
      gboolean is_used = g_str_equal (info->agent->key, "claude");

      g_assert_cmpuint (info->n_sessions, ==, is_used ? 2 : 0);
      g_assert_cmpuint (g_strv_length (info->existing_roots), ==, is_used ? 1 : 0);

      /* An agent that was never used is watched for too. */
      for (char **root = info->roots; info->agent->enabled && *root != NULL; root++)
        g_assert_true (g_ptr_array_find_with_equal_func (folders, *root, g_str_equal, NULL));
    }
  assert_json (dw_index_summary_to_json (summary, result), "{'sessions':2,'read':0,'problems':[]}");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/service/policies", test_policies);
  dw_test_add ("/service/replaced-index", test_replaced_index);
  for (gsize i = 0; i < G_N_ELEMENTS (repairs); i++)
    dw_test_add_data (repairs[i].path, &repairs[i], test_repair);
  dw_test_add ("/service/other-errors-are-not-retried", test_other_errors_are_not_retried);
  dw_test_add ("/service/unopenable-cache", test_unopenable_cache);
  dw_test_add ("/service/edit-config", test_edit_config);
  dw_test_add ("/service/edit-leaves-broken-config", test_edit_leaves_broken_config);
  dw_test_add ("/service/tags", test_tags);
  dw_test_add ("/service/released-comma-tag", test_released_comma_tag);
  dw_test_add ("/service/keep-restore-forget", test_keep_restore_forget);
  dw_test_add ("/service/star-during-refresh", test_star_during_refresh);
  dw_test_add ("/service/busy-refresh-is-made-up", test_busy_refresh_is_made_up);
  dw_test_add ("/service/agents-and-folders", test_agents_and_folders);
  return g_test_run ();
}
