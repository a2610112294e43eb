/* The compatibility sidebar and page, with a script in place of the one agent that is turned on. */
#include "compatibility/dw-check-model.h"
#include "support/dw-test-chat.h"
#include "transcript/dw-record-mark-private.h"
#include "ui/support/dw-sidebar-test.h"

#include <glib/gstdio.h>

#define WIDE 1320
#define NARROW 360
#define ID "01a1f000-0000-7000-8000-000000000021"
#define SESSION                                                                                    \
  ".pi/agent/sessions/--home-dev-work-tidetable--/2026-12-22T14-00-00-000Z_" ID ".jsonl"
#define NEW_RECORD                                                                                 \
  "{\"type\":\"lantern_lit\",\"id\":\"l1\",\"parentId\":\"a9b4aed7\","                             \
  "\"timestamp\":\"2026-12-22T14:02:00.000Z\",\"wick\":\"trimmed\"}\n"

/* A session whose four messages have their text under a key that the reader does not know. */
static void
write_lossy_session (void)
{
  g_autoptr (DwTestChat) chat = dw_test_chat_new ("lossy", "/work");
  g_autofree char *text = NULL;
  g_autoptr (GString) changed = NULL;

  dw_test_chat_ask (chat, "When is high water?");
  dw_test_chat_reply (chat, "High water is at **noon** today, says the table.");
  dw_test_chat_ask (chat, "And tomorrow?");
  dw_test_chat_reply (chat, "Tomorrow it comes fifty minutes later than today.");
  g_assert_true (g_file_get_contents (dw_test_path (chat->path), &text, NULL, NULL));
  changed = g_string_new (text);
  g_assert_cmpuint (g_string_replace (changed, "\"content\":", "\"parts\":", 0), ==, 4);
  g_string_replace (changed, "\"role\":\"assistant\"",
                    "\"role\":\"assistant\",\"model\":\"m\",\"usage\":{\"input\":9,\"output\":5,"
                    "\"cacheRead\":2,\"cacheWrite\":1,\"cost\":{\"total\":0.1}}",
                    0);
  dw_test_write (chat->path, changed->str);
}

/* The line of the raw record that is marked. */
static char *
dup_marked_line (GtkWidget *view)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (GTK_TEXT_VIEW (view));
  GtkTextTag *tag = gtk_text_tag_table_lookup (gtk_text_buffer_get_tag_table (buffer), "mark");
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_start_iter (buffer, &start);
  g_assert_true (tag != NULL && gtk_text_iter_forward_to_tag_toggle (&start, tag));
  end = start;
  gtk_text_iter_forward_to_tag_toggle (&end, tag);
  return g_strstrip (gtk_text_iter_get_text (&start, &end));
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

  dw_sidebar_test_set_up ();
  dw_window_test_open (WIDE);
  dw_window_test_search ("high_water_in_november");
  dw_window_test_expect_list (ID);
  dw_ui_test_click (dw_window_test_get_list (), "Fix the tide chart's lost hour");
  dw_window_test_expect_session (ID);
  dw_ui_test_wait_for_text (dw_window_test_get_view (), "1 failed, 11 passed");
  dw_ui_test_wait_for_text (dw_window_test_get_view (), "The chart is right again");

  dw_sidebar_test_run_check ();
  before = export_report ("before.json");
  dw_test_assert_json (dw_json_get (before, "results.pi"),
                       "{\"installed\": {\"parsed_version\": \"1.10.0\"},"
                       " \"evidence\": {\"schema_matches_baseline\": true}}");

  dw_test_append (SESSION, NEW_RECORD);
  dw_sidebar_test_run_check ();
  dw_ui_test_wait_for (NULL, "Pi: Harmless drift");
  after = export_report ("report.json");
  g_assert_nonnull (dw_json_string (after, "report_dir"));
  dw_test_assert_json (dw_json_get (after, "results.pi"),
                       "{\"compatibility\": {\"verdict\": \"format_drift_detected\"},"
                       " \"flags\": {\"format_drift\": \"harmless\"},"
                       " \"weekly\": {\"schema_diff\": {\"unknown_types\": [\"lantern_lit\"]}}}");
  dw_window_test_close ();
}

static void
test_drift_needs_no_click (void)
{
  g_autofree char *report = NULL;
  g_autofree char *marked = NULL;
  DwWindow *window;

  dw_sidebar_test_set_up ();
  dw_test_write_script ("pi", "touch \"$HOME/ran\"");
  dw_test_set_age ("bin/pi", 100 * DW_TEST_DAY);
  window = dw_window_test_open (WIDE);
  g_assert_null (dw_ui_test_find (window, "Pi: Readable"));
  dw_test_append (SESSION, NEW_RECORD);
  dw_ui_test_wait_for (window, "1 change, nothing lost");
  dw_ui_test_wait_for (window, "Nothing needs attention");
  g_assert_null (dw_ui_test_find (window, "1 agent needs attention"));
  g_assert_false (g_file_test (dw_test_path ("ran"), G_FILE_TEST_EXISTS));

  dw_ui_test_click (window, "Pi: Harmless drift");
  dw_sidebar_test_choose_from_menu ("Copy Bug Report");
  report = dw_ui_test_dup_clipboard ();
  g_assert_nonnull (strstr (report, "lantern_lit"));
  g_assert_null (strstr (report, "trimmed"));
  dw_ui_test_screenshot (window, "drift");

  dw_ui_test_click (window, "Open This Record");
  dw_window_test_expect_session (ID);
  marked = dup_marked_line (dw_ui_test_wait_for_text (NULL, "\"wick\": \"trimmed\""));
  g_assert_cmpstr (marked, ==, "\"type\": \"lantern_lit\",");
  dw_ui_test_wait_for (NULL, "~/" SESSION);
  dw_ui_test_wait_for_text (NULL, "Line ");
  dw_ui_test_type (NULL, "Find in This Record", "WICK");
  dw_ui_test_wait_for (NULL, "1 match");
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

  dw_sidebar_test_set_up ();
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
  dw_ui_test_wait_until (g_str_equal (gtk_label_get_text (GTK_LABEL (label)), "Harmless drift"));
  g_object_get (model, "n-attention", &n_attention, NULL);
  g_assert_cmpuint (n_attention, ==, 0);
  g_assert_cmpuint (g_list_model_get_n_items (results), ==, 1);

  g_assert_finalize_object (model);
  g_assert_finalize_object (item);
  g_clear_object (&refresher);
  dw_job_runner_drain (runner);
}

static void
test_accept_and_undo (void)
{
  dw_sidebar_test_set_up ();
  dw_test_append (SESSION, NEW_RECORD);
  dw_window_test_open (WIDE);
  dw_ui_test_click (NULL, "Pi: Harmless drift");
  dw_ui_test_click (NULL, "Accept");

  /* It stays out of its fold until the outcome is dismissed. */
  dw_ui_test_wait_for (NULL, "The harmless changes are accepted.");
  dw_ui_test_wait_for (NULL, "Pi: Readable");
  dw_ui_test_click (NULL, "Undo Accept");
  dw_ui_test_wait_for (NULL, "Pi: Harmless drift");
  dw_ui_test_click (NULL, "Accept");
  dw_ui_test_wait_for (NULL, "Pi: Readable");
  dw_ui_test_click (NULL, "Dismiss the Result");
  dw_ui_test_wait_for (NULL, "Nothing to Do");
  g_assert_null (dw_ui_test_find (NULL, "Pi: Readable"));
  dw_window_test_close ();
}

static void
test_loss_is_shown_and_repaired (void)
{
  g_autofree char *marked = NULL;
  GtkWidget *record;
  GtkWidget *window;

  dw_sidebar_test_set_up ();
  write_lossy_session ();
  window = GTK_WIDGET (dw_window_test_open (WIDE));
  dw_ui_test_wait_for (NULL, "1 losing content");
  dw_ui_test_wait_for (NULL, "1 agent needs attention");
  dw_ui_test_wait_for (NULL, "4 events in 1 session");

  gtk_widget_activate_action (window, "win.open-session", "s", "pi:lossy");
  dw_ui_test_wait_for (NULL, "High water is at **noon** today, says the table.");
  dw_ui_test_wait_for (NULL, "Text in an unknown format");
  dw_ui_test_wait_for (NULL, "4 texts are in a format that Driftwood does not understand");
  dw_ui_test_click (NULL, "Show Why");
  dw_ui_test_wait_for (NULL, "Loses 4 events in 1 session");
  g_assert_null (dw_ui_test_find (NULL, "Accept"));
  dw_window_test_settle ();
  dw_ui_test_screenshot (window, "loss");

  dw_ui_test_click (NULL, "Open This Record");
  record = dw_ui_test_wait_for_text (NULL, "\"parts\": [");
  marked = dup_marked_line (record);
  g_assert_cmpstr (marked, ==, "\"parts\": [");
  gtk_window_destroy (GTK_WINDOW (gtk_widget_get_root (record)));

  dw_ui_test_click (NULL, "Repair…");
  dw_ui_test_wait_for (NULL, "Read the field “parts” as “content”");
  dw_ui_test_screenshot (dw_ui_test_wait_for (NULL, "Brings back 4 events in 1 session"), "repair");
  dw_ui_test_click (NULL, "Cancel");
  dw_window_test_settle ();
  g_assert_null (dw_ui_test_find (NULL, "Undo Repairs"));

  dw_ui_test_click (NULL, "Repair…");
  dw_ui_test_click (NULL, "Apply Repair");
  dw_ui_test_wait_for (NULL, "The repair is applied.");
  dw_ui_test_wait_for (NULL, "High water is at noon today, says the table.");
  dw_ui_test_wait_for (NULL, "Pi: Readable");
  g_assert_null (dw_ui_test_find (NULL, "Show Why"));

  dw_ui_test_click (NULL, "Undo Repairs");
  dw_ui_test_wait_for (NULL, "Pi: Losing content");
  dw_ui_test_wait_for (NULL, "Show Why");
  dw_window_test_close ();
}

static void
test_record_marks (void)
{
  const char *record = "{\n  \"type\": \"message\",\n  \"extra\": {\n    \"role\": 1\n  },\n"
                       "  \"message\": {\n    \"role\": \"a\\\"b\",\n    \"type\": \"a.b\"\n  }\n}";

  g_assert_cmpint (dw_record_find_mark (record, "message.message", "role"), ==, 6);
  g_assert_cmpint (dw_record_find_mark (record, "message.extra", "role"), ==, 3);
  g_assert_cmpint (dw_record_find_mark (record, "message.extra", ""), ==, 2);
  g_assert_cmpint (dw_record_find_mark (record, "message.message:a.b", ""), ==, 7);
  g_assert_cmpint (dw_record_find_mark (record, "message.extra", "gone"), ==, 2);
  g_assert_cmpint (dw_record_find_mark (record, "other", "gone"), ==, -1);
}

static void
test_moved_store (void)
{
  dw_sidebar_test_set_up ();
  g_assert_no_errno (
      g_rename (dw_test_path (".pi/agent/sessions"), dw_test_path (".pi/agent/threads")));
  dw_window_test_open (WIDE);
  dw_ui_test_wait_for (NULL, "store moved");
  dw_ui_test_click (NULL, "Pi: Losing content");
  dw_ui_test_click (NULL, "Repair…");
  dw_ui_test_wait_for_text (NULL, "~/.pi/agent/threads");
  dw_ui_test_click (NULL, "Apply Repair");
  dw_ui_test_wait_for (NULL, "Fix the tide chart's lost hour");
  dw_window_test_close ();
}

static void
test_flags_and_filters (void)
{
  dw_sidebar_test_set_up ();
  dw_window_test_open (WIDE);
  dw_sidebar_test_run_check ();
  dw_ui_test_wait_for (NULL, "All is well");
  g_assert_null (dw_ui_test_find (NULL, "Validate All"));
  dw_window_test_close ();

  /* Codex is stale too, but is no newer than its verified build. */
  dw_sidebar_test_patch_config ("{\"agents\": {\"codex\": {\"enabled\": true}}}");
  dw_test_use_fixture ("codex/branches");
  dw_test_write_script ("codex", "echo 0.1.0");
  dw_test_set_age ("bin/codex", -DW_TEST_DAY);
  dw_test_write_script ("pi", "echo 99.0.0");
  dw_test_set_age ("bin/pi", -DW_TEST_DAY);
  dw_window_test_open (WIDE);
  dw_sidebar_test_run_check ();
  dw_ui_test_wait_for (NULL, "Pi: Stale sample · Needs prebump");
  dw_ui_test_wait_for (NULL, "1.10.0 → 99.0.0");
  dw_ui_test_wait_for (NULL, "2 stale");
  dw_ui_test_wait_for (NULL, "Codex");

  dw_ui_test_click (NULL, "1 needs prebump");
  g_assert_null (dw_ui_test_find (dw_window_test_get_sidebar (), "Codex"));
  dw_ui_test_wait_for (dw_window_test_get_sidebar (), "Pi");
  dw_ui_test_click (NULL, "1 needs prebump");
  dw_ui_test_wait_for (dw_window_test_get_sidebar (), "Codex");

  /* One failure does not stop the rest. */
  dw_ui_test_click (NULL, "Validate All");
  dw_ui_test_wait_for (NULL, "Waiting for its turn");
  dw_ui_test_wait_until (dw_ui_test_find (NULL, "Stop") == NULL);
  dw_window_test_settle ();
  dw_ui_test_screenshot (dw_window_test_get_sidebar (), "validate-all");
  for (int i = 0; i < 2; i++)
    {
      dw_ui_test_wait_for_text (NULL, "The validation failed.");
      dw_ui_test_click (NULL, "Dismiss the Result");
    }
  dw_window_test_close ();
}

static void
test_flags_stay_whole (void)
{
  GtkSettings *settings = gtk_settings_get_default ();
  GtkWidget *flag;

  dw_sidebar_test_set_up ();
  write_lossy_session ();
  dw_test_write_script ("pi", "echo 99.0.0");
  dw_test_set_age ("bin/pi", -DW_TEST_DAY);
  g_object_set (settings, "gtk-xft-dpi", 144 * 1024, NULL);
  dw_window_test_open (WIDE);
  dw_sidebar_test_run_check ();
  dw_ui_test_screenshot (dw_window_test_get_sidebar (), "large-text");
  for (DwFlag id = DW_FLAG_LOSS; id <= DW_FLAG_PREBUMP; id += id == DW_FLAG_LOSS ? 2 : 1)
    {
      graphene_rect_t bounds;

      flag = dw_ui_test_wait_for (dw_window_test_get_sidebar (), dw_flag_get_label (id));
      g_assert_false (pango_layout_is_ellipsized (gtk_label_get_layout (GTK_LABEL (flag))));
      g_assert_true (
          gtk_widget_compute_bounds (flag, GTK_WIDGET (gtk_widget_get_root (flag)), &bounds));
      g_assert_cmpfloat (bounds.origin.x + bounds.size.width, <=, WIDE);
    }
  dw_window_test_close ();
  gtk_settings_reset_property (settings, "gtk-xft-dpi");
}

static void
test_page (void)
{
  g_autofree char *text = NULL;
  GtkWidget *window;

  dw_sidebar_test_set_up ();
  dw_test_write_script ("pi", "echo 99.0.0");
  dw_test_set_age ("bin/pi", -DW_TEST_DAY);
  dw_test_append (SESSION, NEW_RECORD);
  window = GTK_WIDGET (dw_window_test_open (WIDE));
  dw_sidebar_test_run_check ();
  dw_ui_test_click (NULL, "Pi: Stale sample · Needs prebump · Harmless drift");
  dw_sidebar_test_choose_from_menu ("Timeline and Details");
  dw_ui_test_wait_for (NULL, "Timeline");
  dw_ui_test_click (NULL, "Codes");
  dw_ui_test_wait_for_text (NULL, "verdict: format_drift_detected");
  dw_ui_test_screenshot (window, "page");

  /* The newest build is first. Pi's sessions name none. */
  text = dw_ui_test_dup_text (window);
  g_assert_nonnull (
      strstr (text, "Pi\n1.10.0\n99.0.0\n–\nHarmless drift\nStale sample\nNeeds prebump\n"));
  g_assert_true (g_pattern_match_simple (
      "*99.0.0\nInstalled\n*1.10.0\nVerified\nThe baseline has recorded sessions.*"
      "Build not named\n*lantern_lit*",
      text));

  dw_window_test_resize (NARROW);
  dw_ui_test_wait_for_text (NULL, "Installed\u00a099.0.0");
  dw_ui_test_screenshot (window, "page-narrow");
  dw_ui_test_click (NULL, "Show in Sidebar");
  dw_ui_test_wait_for (NULL, "Accept");
  dw_window_test_close ();
}

static void
test_encrypted_history (void)
{
  g_autoptr (DwJson) report = NULL;

  dw_test_write (".codeium/windsurf/cascade/one.pb", "sealed");
  dw_window_test_open (WIDE);
  dw_ui_test_wait_for (NULL, "No sessions to check");
  dw_ui_test_click (NULL, "Not Verified");
  dw_ui_test_click (NULL, "Windsurf: Encrypted");
  dw_ui_test_wait_for_text (dw_window_test_get_sidebar (), "Windsurf encrypts its own history.");
  report = export_report ("report.json");
  g_assert_cmpint (dw_json_int (report, "results.windsurf.encrypted_files"), ==, 1);
  dw_window_test_close ();

  dw_test_write (".windsurf/transcripts/two.jsonl",
                 "{\"type\": \"user_input\", \"user_input\": {\"user_response\": \"Hello\"}}\n");
  gtk_widget_activate_action (GTK_WIDGET (dw_window_test_open (WIDE)), "win.show-agent", "s",
                              "windsurf");
  dw_ui_test_wait_for_text (dw_window_test_get_sidebar (), "1 encrypted file cannot be read.");
  dw_sidebar_test_choose_from_menu ("Timeline and Details");
  dw_ui_test_wait_for_text (NULL, "Windsurf encrypts its own history.");
  dw_window_test_close ();
}

static void
test_cancel_check (void)
{
  dw_sidebar_test_set_up ();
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
  dw_sidebar_test_set_up ();

  dw_window_test_open (WIDE);
  dw_ui_test_click (NULL, "Export Report…");
  dw_ui_test_choose_file ("/proc/report.json");
  dw_ui_test_wait_for (NULL, "Cannot Save the Report");
  dw_ui_test_wait_for_text (NULL, "/proc/report.json");
  dw_ui_test_click (NULL, "Close");
  dw_window_test_close ();
}

static void
answer_offer (const char *answer, DwScheduleState expected)
{
  g_autoptr (DwContext) context = NULL;
  g_autoptr (DwService) service = NULL;

  dw_sidebar_test_set_up ();
  dw_test_write_script ("systemctl", "exit 0");
  dw_window_test_open (WIDE);
  g_assert_null (dw_ui_test_find (NULL, answer));
  dw_sidebar_test_run_check ();
  dw_ui_test_screenshot (dw_ui_test_wait_for (NULL, answer), "watch-offer");
  dw_ui_test_click (NULL, answer);
  dw_ui_test_wait_until (dw_ui_test_find (NULL, answer) == NULL);
  dw_window_test_close ();

  context = dw_test_new_context ();
  service = dw_service_open (context, NULL);
  g_assert_cmpint (dw_service_get_background (service), ==, expected);
  dw_window_test_open (WIDE);
  g_assert_null (dw_ui_test_find (NULL, answer));
  dw_window_test_close ();
}

static void
test_watch_is_chosen (void)
{
  answer_offer ("Watch", DW_SCHEDULE_ON);
}

static void
test_watch_is_declined (void)
{
  answer_offer ("Do Not Watch", DW_SCHEDULE_OFF);
}

static void
test_demo (void)
{
  g_autoptr (DwContext) context = dw_context_new (NULL, TRUE, NULL);

  g_assert_nonnull (context);
  dw_window_test_open_context (context, WIDE);
  dw_ui_test_wait_for (NULL, "1 losing content");
  dw_ui_test_wait_for (NULL, "Codex: Stale sample · Needs prebump");
  dw_ui_test_wait_for (NULL, "Pi: Harmless drift");
  dw_ui_test_click (NULL, "Validate All");
  dw_ui_test_wait_for_text (NULL, "The demo starts no agents");

  dw_ui_test_click (NULL, "Claude Code: Losing content · Needs prebump");
  dw_ui_test_click (NULL, "Repair…");
  dw_ui_test_click (NULL, "Apply Repair");
  dw_ui_test_wait_until (dw_ui_test_find (NULL, "1 losing content") == NULL);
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
  dw_test_add ("/sidebar/loss-is-shown-and-repaired", test_loss_is_shown_and_repaired);
  dw_test_add ("/sidebar/record-marks", test_record_marks);
  dw_test_add ("/sidebar/moved-store", test_moved_store);
  dw_test_add ("/sidebar/flags-and-filters", test_flags_and_filters);
  dw_test_add ("/sidebar/flags-stay-whole", test_flags_stay_whole);
  dw_test_add ("/sidebar/page", test_page);
  dw_test_add ("/sidebar/encrypted-history", test_encrypted_history);
  dw_test_add ("/sidebar/cancel-check", test_cancel_check);
  dw_test_add ("/sidebar/export-failure", test_export_failure);
  dw_test_add ("/sidebar/watch-is-chosen", test_watch_is_chosen);
  dw_test_add ("/sidebar/watch-is-declined", test_watch_is_declined);
  dw_test_add ("/sidebar/demo", test_demo);
  return g_test_run ();
}
