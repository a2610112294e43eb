/* The compatibility sidebar, with a script in place of the one agent that is turned on. */
#include "compatibility/dw-check-model.h"
#include "support/dw-test-server.h"
#include "ui/support/dw-window-test.h"

#include <glib/gstdio.h>

#define WIDE 1320
#define ID "01a1f000-0000-7000-8000-000000000021"
#define SESSION                                                                                    \
  ".pi/agent/sessions/--home-dev-work-tidetable--/2026-12-22T14-00-00-000Z_" ID ".jsonl"
#define NEW_RECORD                                                                                 \
  "{\"type\":\"lantern_lit\",\"id\":\"l1\",\"parentId\":\"a9b4aed7\","                             \
  "\"timestamp\":\"2026-12-22T14:02:00.000Z\",\"wick\":\"trimmed\"}\n"

static void
install_agent (const char *shell_code)
{
  g_autofree char *script =
      g_strconcat ("if [ \"$1\" = --version ]; then echo 1.10.0; exit; fi\n", shell_code, NULL);

  dw_test_write_script ("pi", script);
  dw_test_set_age ("bin/pi", 100 * DW_TEST_DAY);
}

static void
set_up (void)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (GString) config = g_string_new ("{\"offline\": true, \"agents\": {");

  for (guint i = 0; i < context->agents->len; i++)
    {
      const DwAgent *agent = context->agents->pdata[i];

      if (!g_str_equal (agent->key, "pi"))
        g_string_append_printf (config, "\"%s\": {\"enabled\": false},", agent->key);
    }
  g_string_append (config, "\"pi\": {\"max_verified_version\": \"1.10.0\"}}}");
  dw_test_write (DW_TEST_CONFIG, config->str);
  dw_test_use_fixture ("pi/tools");
  dw_test_use_fixture ("pi/branches");
  install_agent ("exit 1");
}

static void
run_check (void)
{
  dw_ui_test_click (NULL, "Run Format Check");
  dw_window_test_settle ();
  dw_ui_test_wait_for_text (dw_window_test_get_sidebar (), "Checked ");
}

static DwJson *
export_report (const char *name)
{
  dw_ui_test_click (NULL, "Export Report…");
  dw_ui_test_choose_file (dw_test_path (name));
  dw_ui_test_wait_for_text (NULL, name);
  return dw_json_load (dw_test_path (name), NULL);
}

static void
test_find_read_check_export (void)
{
  g_autoptr (DwJson) before = NULL;
  g_autoptr (DwJson) after = NULL;

  set_up ();
  dw_window_test_open (WIDE);
  dw_window_test_search ("high_water_in_november");
  dw_window_test_expect_list (ID);
  dw_ui_test_click (dw_window_test_get_list (), "Fix the tide chart's lost hour");
  dw_window_test_expect_session (ID);
  dw_ui_test_wait_for_text (dw_window_test_get_view (), "1 failed, 11 passed");
  dw_ui_test_wait_for_text (dw_window_test_get_view (), "The chart is right again");

  run_check ();
  before = export_report ("before.json");
  dw_test_assert_json (dw_json_get (before, "results.pi"),
                       "{\"installed\": {\"parsed_version\": \"1.10.0\"},"
                       " \"evidence\": {\"schema_matches_baseline\": true}}");

  dw_test_append (SESSION, NEW_RECORD);
  run_check ();
  dw_ui_test_wait_for (NULL, "Pi: Format drift");
  after = export_report ("report.json");
  g_assert_nonnull (dw_json_string (after, "report_dir"));
  dw_test_assert_json (dw_json_get (after, "results.pi"),
                       "{\"compatibility\": {\"verdict\": \"format_drift_detected\"},"
                       " \"weekly\": {\"schema_diff\": {\"unknown_types\": [\"lantern_lit\"]}}}");
  dw_window_test_close ();
}

static void
test_drift_needs_no_click (void)
{
  g_autofree char *report = NULL;
  DwWindow *window;

  set_up ();
  dw_test_write_script ("pi", "touch \"$HOME/ran\"");
  dw_test_set_age ("bin/pi", 100 * DW_TEST_DAY);
  window = dw_window_test_open (WIDE);
  g_assert_null (dw_ui_test_find (window, "1 agent needs attention"));
  dw_test_append (SESSION, NEW_RECORD);
  dw_ui_test_wait_for (window, "1 agent needs attention");
  dw_ui_test_wait_for_text (window, "Nothing is lost");
  g_assert_false (g_file_test (dw_test_path ("ran"), G_FILE_TEST_EXISTS));

  dw_ui_test_click (window, "Pi: Format drift");
  dw_ui_test_click (window, "Copy Bug Report");
  report = dw_ui_test_dup_clipboard ();
  g_assert_nonnull (strstr (report, "lantern_lit"));
  g_assert_null (strstr (report, "trimmed"));
  dw_ui_test_screenshot (window, "drift");

  dw_ui_test_click (window, "Open This Record");
  dw_window_test_expect_session (ID);
  dw_ui_test_wait_for_text (NULL, "trimmed");
  dw_window_test_close ();
}

static void
test_model (void)
{
  g_autoptr (DwContext) context = NULL;
  g_autoptr (DwJobRunner) runner = NULL;
  g_autoptr (DwRefresher) refresher = NULL;
  g_autoptr (GtkWidget) label = g_object_ref_sink (gtk_label_new (NULL));
  DwCheckModel *model;
  DwAgentResultItem *item;
  GListModel *results;
  guint n_attention;

  set_up ();
  context = dw_test_new_context ();
  runner = dw_job_runner_new (context);
  refresher = dw_refresher_new (runner);
  model = dw_check_model_new (runner, refresher);
  results = dw_check_model_get_results (model);
  dw_ui_test_wait_until (g_list_model_get_n_items (results) == 1);
  item = g_list_model_get_item (results, 0);
  g_object_bind_property (item, "headline", label, "label", G_BINDING_SYNC_CREATE);
  g_assert_cmpstr (gtk_label_get_text (GTK_LABEL (label)), ==, "Readable");

  /* The same item has the next result. */
  dw_test_append (SESSION, NEW_RECORD);
  dw_ui_test_wait_until (g_str_equal (gtk_label_get_text (GTK_LABEL (label)), "Format drift"));
  g_object_get (model, "n-attention", &n_attention, NULL);
  g_assert_cmpuint (n_attention, ==, 1);
  g_assert_cmpuint (g_list_model_get_n_items (results), ==, 1);

  g_assert_finalize_object (model);
  g_assert_finalize_object (item);
  g_clear_object (&refresher);
  dw_job_runner_drain (runner);
}

static void
test_accept_and_undo (void)
{
  set_up ();
  dw_test_append (SESSION, NEW_RECORD);
  dw_window_test_open (WIDE);
  dw_ui_test_click (NULL, "Pi: Format drift");
  dw_ui_test_click (NULL, "Accept Changes");
  dw_ui_test_wait_for_text (NULL, "With changes that you accepted");
  g_assert_null (dw_ui_test_find (NULL, "1 agent needs attention"));
  dw_ui_test_click (NULL, "Undo Accepted Changes");
  dw_ui_test_wait_for (NULL, "Pi: Format drift");
  dw_window_test_close ();
}

static void
test_breaking_cannot_be_accepted (void)
{
  set_up ();
  dw_test_append (SESSION, "{\"type\":\"message\",\"id\":\"m\",\"parentId\":\"a9b4aed7\","
                           "\"timestamp\":\"2026-12-22T14:02:00.000Z\","
                           "\"message\":{\"role\":\"<oracle>\",\"content\":[]}}\n");
  dw_window_test_open (WIDE);
  dw_ui_test_click (NULL, "Pi: Format drift");
  dw_ui_test_wait_for_text (NULL, "<oracle>");
  dw_ui_test_wait_for_text (NULL, "May lose content");
  g_assert_null (dw_ui_test_find (NULL, "Accept Changes"));
  dw_window_test_close ();
}

static void
test_moved_store (void)
{
  set_up ();
  g_assert_no_errno (
      g_rename (dw_test_path (".pi/agent/sessions"), dw_test_path (".pi/agent/threads")));
  dw_window_test_open (WIDE);
  dw_ui_test_click (NULL, "Pi: Store moved");
  dw_ui_test_wait_for_text (NULL, "~/.pi/agent/threads/");
  dw_window_test_close ();
}

static void
test_stale_is_unknown (void)
{
  set_up ();
  dw_window_test_open (WIDE);
  run_check ();
  dw_ui_test_wait_for (NULL, "Pi: Readable");
  g_assert_null (dw_ui_test_find (NULL, "Stale sample"));
  dw_window_test_close ();

  dw_window_test_open (WIDE);
  dw_ui_test_wait_for_text (NULL, "Checked ");
  dw_test_write_script ("pi", "echo 99.0.0");
  dw_test_set_age ("bin/pi", -DW_TEST_DAY);
  run_check ();
  dw_ui_test_wait_for (NULL, "Stale sample");
  dw_ui_test_wait_for (NULL, "Needs prebump");
  dw_ui_test_wait_for (NULL, "Validate");
  dw_ui_test_screenshot (dw_window_test_get_sidebar (), "stale");
  dw_ui_test_click (NULL, "Pi: Unknown");
  dw_ui_test_wait_for (NULL, "99.0.0");
  dw_ui_test_click (NULL, "Codes");
  dw_ui_test_wait_for_text (NULL, "verdict: blocked_stale_sample");
  dw_window_test_close ();
}

static void
test_encrypted_history (void)
{
  g_autoptr (DwJson) report = NULL;

  dw_test_write (".codeium/windsurf/cascade/one.pb", "sealed");
  dw_window_test_open (WIDE);
  dw_ui_test_wait_for (NULL, "Windsurf: Encrypted");
  dw_ui_test_wait_for_text (dw_window_test_get_sidebar (), "Windsurf encrypts its own history.");
  report = export_report ("report.json");
  g_assert_cmpint (dw_json_int (report, "results.windsurf.encrypted_files"), ==, 1);
  dw_window_test_close ();

  dw_test_write (".windsurf/transcripts/two.jsonl",
                 "{\"type\": \"user_input\", \"user_input\": {\"user_response\": \"Hello\"}}\n");
  dw_window_test_open (WIDE);
  dw_ui_test_wait_for_text (dw_window_test_get_sidebar (), "1 encrypted file cannot be read.");
  dw_ui_test_click (NULL, "Windsurf: Unknown");
  dw_ui_test_wait_for_text (dw_window_test_get_sidebar (), "Windsurf encrypts its own history.");
  dw_ui_test_screenshot (dw_window_test_get_sidebar (), "limits");
  dw_window_test_close ();
}

static void
test_cancel_check (void)
{
  set_up ();
  dw_test_write_script ("pi", "exec sleep 600");
  dw_window_test_open (WIDE);
  dw_ui_test_click (NULL, "Run Format Check");
  dw_ui_test_wait_for_text (NULL, "Finding the versions of Pi");
  dw_ui_test_click (NULL, "Cancel the Check");
  dw_window_test_settle ();
  dw_ui_test_wait_for (NULL, "Run Format Check");
  g_assert_null (dw_ui_test_find_text (NULL, "Checked "));
  dw_window_test_close ();
}

static void
test_export_failure (void)
{
  set_up ();

  dw_window_test_open (WIDE);
  dw_ui_test_click (NULL, "Export Report…");
  dw_ui_test_choose_file ("/proc/report.json");
  dw_ui_test_wait_for (NULL, "Cannot Save the Report");
  dw_ui_test_wait_for_text (NULL, "/proc/report.json");
  dw_ui_test_click (NULL, "Close");
  dw_window_test_close ();
}

static void
test_validation_passes (void)
{
  g_autoptr (DwTestServer) server = dw_test_server_new ();
  g_autoptr (DwContext) context = NULL;
  g_autofree char *code =
      g_strdup_printf ("'%s' \"$@\"", dw_test_source_path ("tests/support/fake-pi.py"));
  g_autofree char *patch =
      g_strdup_printf ("{\"offline\": false, \"agents\": {\"pi\": {\"upstream\": [{\"url\": \"%s\","
                       " \"kind\": \"url_regex_semver_max\", \"pattern\": \"[0-9.]+\"}]}}}",
                       dw_test_server_url (server, "/latest"));

  set_up ();
  install_agent (code);
  dw_test_server_answer (server, "/latest", 200, "", "1.10.0");
  context = dw_test_new_context ();
  g_assert_true (dw_config_save_patch (context->config, patch, NULL));

  dw_window_test_open (WIDE);
  run_check ();
  dw_ui_test_wait_for (NULL, "Needs prebump");
  dw_ui_test_click (NULL, "Validate");
  dw_ui_test_wait_for_text (NULL, "Pi passed the validation");
  dw_ui_test_click (NULL, "Pi: Up to date");
  dw_ui_test_wait_for (NULL, "Passed with the stub model");
  g_assert_null (dw_ui_test_find (NULL, "Needs prebump"));
  dw_window_test_close ();
}

static void
test_validation_proves_nothing (void)
{
  g_autofree char *code = g_strdup_printf ("'%s' \"$@\"; echo '# updated' >>\"$0\"; exit",
                                           dw_test_source_path ("tests/support/fake-pi.py"));

  set_up ();
  install_agent (code);
  dw_window_test_open (WIDE);
  dw_ui_test_click (NULL, "Pi: Readable");
  dw_ui_test_click (NULL, "Validate");
  dw_ui_test_wait_for_text (NULL, "The program changed during the run");
  dw_ui_test_screenshot (dw_window_test_get_sidebar (), "proves-nothing");
  g_assert_null (dw_ui_test_find (NULL, "Pi passed the validation"));
  dw_window_test_close ();
}

static void
test_validation_fails (void)
{
  set_up ();
  install_agent ("echo 'The <gears> are stuck' >&2; exit 1");
  dw_window_test_open (WIDE);
  dw_ui_test_click (NULL, "Pi: Readable");
  dw_ui_test_click (NULL, "Validate");
  dw_ui_test_wait_for_text (NULL, "The last validation failed.");
  dw_ui_test_click (NULL, "Steps and Log");
  dw_ui_test_wait_for_text (NULL, "Making a sandbox");
  dw_ui_test_wait_for_text (NULL, "The <gears> are stuck");
  dw_ui_test_screenshot (dw_window_test_get_sidebar (), "validation");
  dw_window_test_close ();
}

static void
test_validation_is_cancelled (void)
{
  set_up ();
  install_agent ("exec sleep 600");
  dw_window_test_open (WIDE);
  dw_ui_test_click (NULL, "Pi: Readable");
  dw_ui_test_click (NULL, "Validate With My Account…");
  dw_ui_test_wait_for_text (NULL, "spends some of your quota");
  dw_ui_test_click (NULL, "Cancel");
  g_assert_null (dw_ui_test_find (NULL, "Steps and Log"));

  dw_ui_test_click (NULL, "Validate");
  dw_ui_test_wait_for (NULL, "Running the agent");
  dw_ui_test_click (NULL, "Cancel the Validation");
  dw_window_test_settle ();
  dw_ui_test_wait_for (NULL, "None for this build");
  dw_window_test_close ();
}

int
main (int argc, char **argv)
{
  dw_ui_test_init (&argc, &argv);
  dw_test_add ("/sidebar/find-read-check-export", test_find_read_check_export);
  dw_test_add ("/sidebar/drift-needs-no-click", test_drift_needs_no_click);
  dw_test_add ("/sidebar/model", test_model);
  dw_test_add ("/sidebar/accept-and-undo", test_accept_and_undo);
  dw_test_add ("/sidebar/breaking-cannot-be-accepted", test_breaking_cannot_be_accepted);
  dw_test_add ("/sidebar/moved-store", test_moved_store);
  dw_test_add ("/sidebar/stale-is-unknown", test_stale_is_unknown);
  dw_test_add ("/sidebar/encrypted-history", test_encrypted_history);
  dw_test_add ("/sidebar/cancel-check", test_cancel_check);
  dw_test_add ("/sidebar/export-failure", test_export_failure);
  dw_test_add ("/sidebar/validation-passes", test_validation_passes);
  dw_test_add ("/sidebar/validation-proves-nothing", test_validation_proves_nothing);
  dw_test_add ("/sidebar/validation-fails", test_validation_fails);
  dw_test_add ("/sidebar/validation-is-cancelled", test_validation_is_cancelled);
  return g_test_run ();
}
