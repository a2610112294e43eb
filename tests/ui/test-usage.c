/* The Usage page, in the whole window. */
#include "base/dw-time.h"
#include "support/dw-test-quoted.h"
#include "support/dw-test-server.h"
#include "ui/support/dw-window-test.h"
#include "usage/dw-usage-page-private.h"

#define WIDE 1320
#define NARROW 360
#define PRICES "{\"tern\":{\"input_cost_per_token\":0,\"output_cost_per_token\":0.001}}"

static void
add_session (const char *id, const char *project, int age_days, const char *model,
             const char *usage)
{
  const char *path = dw_window_test_add_session (".", id, project, age_days * DW_TIME_DAY, id);
  g_autofree char *time = dw_time_format (dw_time_now () - age_days * DW_TIME_DAY);

  dw_test_append_quoted (
      path,
      "{'type':'message','id':'2','parentId':'1','timestamp':'%s','message':{'role':'assistant',"
      "'model':'%s','content':'Done.','usage':{%s}}}\n",
      time, model, usage);
}

static GtkWidget *
show_page (DwWindow *window)
{
  dw_window_test_settle ();
  gtk_widget_activate_action (GTK_WIDGET (window), "win.page", "i", 1);
  dw_window_test_settle ();
  return dw_ui_test_find_type (window, DW_TYPE_USAGE_PAGE);
}

static void
test_leads_to_sessions (void)
{
  DwWindow *window;
  GtkWidget *page;
  GtkWidget *plot;
  int needed;

  add_session ("recent", "tide & <b>", 2, "tern", "'output':3000");
  add_session ("earlier", "buoy", 9, "gull", "'output':1000,'cost':{'total':1.5}");
  add_session ("ancient", "buoy", 400, "gull", "'output':50000");
  window = dw_window_test_open (WIDE);
  dw_window_test_expect_list ("recent earlier ancient");
  dw_ui_test_click (window, "Only Starred Sessions");
  page = show_page (window);
  dw_ui_test_wait_for (page, "Tokens by Day");
  dw_ui_test_wait_for (page, "4k");
  dw_ui_test_click (page, "gull");
  dw_window_test_expect_list ("earlier");

  dw_ui_test_click (show_page (window), "By Project");
  dw_ui_test_click (page, "tide & <b>");
  dw_window_test_expect_list ("recent");

  dw_ui_test_click (show_page (window), "By Session");
  dw_ui_test_click (page, "earlier");
  dw_window_test_expect_session ("earlier");

  plot = dw_ui_test_find_type (show_page (window), DW_TYPE_USAGE_PLOT);
  for (guint i = 0; i < 30 && dw_ui_test_find_text (page, "· 1k tokens") == NULL; i++)
    gtk_widget_activate_action (plot, "plot.step", "i", -1);
  g_assert_true (
      gtk_test_accessible_has_property (GTK_ACCESSIBLE (plot), GTK_ACCESSIBLE_PROPERTY_VALUE_TEXT));
  gtk_widget_activate_action (plot, "plot.open", NULL);
  dw_window_test_expect_list ("earlier");

  dw_ui_test_click (show_page (window), "Last 30 Days");
  dw_ui_test_click (page, "Any Time");
  dw_ui_test_wait_for (page, "Tokens by Week");
  add_session ("new", "buoy", 0, "tern", "'output':1000");
  dw_ui_test_wait_for (page, "55k");

  dw_window_test_resize (NARROW);
  gtk_widget_measure (page, GTK_ORIENTATION_HORIZONTAL, -1, &needed, NULL, NULL, NULL);
  g_assert_cmpint (needed, <=, NARROW - 10);
  dw_window_test_close ();
}

static void
test_prices (void)
{
  g_autoptr (DwTestServer) server = dw_test_server_new ();
  GtkWidget *page;

  dw_test_write_quoted (DW_TEST_CONFIG, "{'price_list_url':'%s'}",
                        dw_test_server_url (server, "/list"));
  dw_test_write_quoted ("mine.json",
                        "{'gull':{'input_cost_per_token':0,'output_cost_per_token':0.5}}");
  add_session ("one", "buoy", 50, "tern", "'output':3000");
  add_session ("two", "buoy", 60, "gull", "'output':20");
  page = show_page (dw_window_test_open (WIDE));
  dw_ui_test_wait_for (page, "Unknown");

  dw_ui_test_click (page, "Fetch Prices");
  dw_ui_test_wait_for_text (NULL, "404");
  gtk_window_close (GTK_WINDOW (gtk_widget_get_root (dw_ui_test_find_text (NULL, "404"))));
  dw_test_server_answer (server, "/list", 200, "", PRICES);
  dw_ui_test_click (page, "Fetch Prices");
  dw_ui_test_wait_for (page, "~$3.00+");
  dw_ui_test_wait_for_text (page, "leaves out 20 tokens");

  dw_ui_test_click (page, "Choose a Price List…");
  dw_ui_test_choose_file (dw_test_path ("mine.json"));
  dw_ui_test_wait_for (page, "~$10.00+");
  dw_ui_test_click (page, "Stop Using This File");
  dw_ui_test_wait_for (page, "~$3.00+");
  dw_window_test_close ();
}

static void
test_spread_total (void)
{
  g_autofree char *time = dw_time_format (dw_time_now () - DW_TIME_DAY);
  GtkWidget *page;

  dw_test_write_quoted (".factory/sessions/-work-app/sum.jsonl",
                        "{'type':'session_start','id':'sum','cwd':'/work/app'}\n"
                        "{'type':'message','id':'1','timestamp':'%s','message':{'role':'assistant',"
                        "'content':[{'type':'text','text':'Done.'}]}}\n",
                        time);
  dw_test_write_quoted (".factory/sessions/-work-app/sum.settings.json",
                        "{'model':'claude-opus-4-6','tokenUsage':{'inputTokens':400000}}");
  page = show_page (dw_window_test_open (WIDE));
  dw_ui_test_wait_for (page, "~$2.00");
  dw_ui_test_wait_for_text (page, "400k tokens were stored only as totals");
  dw_ui_test_wait_for_text (page, "models built in, as of 2");
  dw_window_test_close ();
}

static void
test_more_rows_offline (void)
{
  GtkWidget *page;

  dw_test_write_quoted (DW_TEST_CONFIG, "{'offline':true}");
  for (int i = 1; i <= 12; i++)
    {
      g_autofree char *name = g_strdup_printf ("model-%d", i);
      g_autofree char *usage = g_strdup_printf ("'output':%d", 100 - i);

      add_session (name, "buoy", 1, name, usage);
    }
  page = show_page (dw_window_test_open (WIDE));
  dw_ui_test_wait_for (page, "model-10");
  g_assert_null (dw_ui_test_find (page, "model-11"));
  dw_ui_test_click (page, "Show More");
  dw_ui_test_wait_for (page, "model-12");
  g_assert_null (dw_ui_test_find (page, "Show More"));

  dw_ui_test_click (page, "By Project");
  dw_ui_test_wait_for (page, "buoy");
  g_assert_null (dw_ui_test_find (page, "model-2"));
  g_assert_false (gtk_widget_is_sensitive (dw_ui_test_wait_for (page, "Offline Mode is on")));
  dw_window_test_close ();
}

/* Writes a Codex session whose limits were seen @age_ms ago. */
static void
add_limits (gint64 age_ms, int percent, gint64 left_ms)
{
  static const char path[] = ".codex/sessions/2026/11/03/rollout-2026-11-03T09-00-00-"
                             "01a1a0a3-0280-7c71-91b7-e33102e977a1.jsonl";
  gint64 now = dw_time_now ();
  g_autofree char *time = dw_time_format (now - age_ms);

  dw_test_write_quoted (
      path,
      "{'timestamp':'%s','type':'session_meta','payload':{'id':'limits','cwd':'/work'}}\n"
      "{'timestamp':'%s','type':'event_msg','payload':{'type':'token_count','rate_limits':{"
      "'primary':{'used_percent':%d,'window_minutes':300,'resets_at':%lld},"
      "'secondary':{'used_percent':43,'window_minutes':10080,'resets_at':%lld}}}}\n",
      time, time, percent, (long long) (now + left_ms) / 1000,
      (long long) (now + 3 * DW_TIME_DAY) / 1000);
}

static gboolean
looks_old (GtkWidget *figure)
{
  return gtk_widget_has_css_class (gtk_widget_get_parent (gtk_widget_get_parent (figure)), "old");
}

static void
test_limits (void)
{
  GtkWidget *page;
  int needed;

  add_session ("one", "buoy", 1, "tern", "'output':3000");
  add_limits (DW_TIME_DAY / 4, 88, -DW_TIME_DAY / 8);
  page = show_page (dw_window_test_open (NARROW));
  g_assert_true (looks_old (dw_ui_test_wait_for (page, "43% used")));
  dw_ui_test_wait_for_text (page, "Seen 6 h 0 min ago · Reset 3 h 0 min ago");
  g_assert_null (dw_ui_test_find_text (page, "88%"));

  add_limits (0, 17, DW_TIME_DAY / 8);
  g_assert_false (looks_old (dw_ui_test_wait_for (page, "17% used")));
  dw_ui_test_wait_for_text (page, "Seen just now · Resets in 2 h 59 min");
  gtk_widget_measure (page, GTK_ORIENTATION_HORIZONTAL, -1, &needed, NULL, NULL, NULL);
  g_assert_cmpint (needed, <=, NARROW - 10);
  dw_window_test_close ();
}

static void
test_dollars_by_keyboard (void)
{
  DwWindow *window;
  GtkWidget *page;

  if (dw_ui_test_skip_without_input ())
    return;

  add_session ("recorded", "buoy", 1, "gull", "'output':1000,'cost':{'total':1.5}");
  add_session ("estimated", "buoy", 0, "claude-opus-4-6", "'input':400000");
  add_limits (0, 17, DW_TIME_DAY / 8);
  window = dw_window_test_open (WIDE);
  page = show_page (window);
  dw_ui_test_wait_for (page, "~$3.50");
  dw_ui_test_wait_for_text (page, "recorded $1.50, and $2.00 is estimated");

  dw_ui_test_wait_for (page, "17% used");
  gtk_widget_child_focus (dw_ui_test_find_type (page, DW_TYPE_USAGE_TOTALS), GTK_DIR_TAB_BACKWARD);
  dw_ui_test_press (window, "Tab");
  g_assert_nonnull (dw_ui_test_find (gtk_window_get_focus (GTK_WINDOW (window)), "17% used"));
  dw_ui_test_press (window, "Tab Tab space");
  dw_ui_test_wait_for (page, "Cost by Day");
  dw_ui_test_press (window, "Tab End");
  dw_ui_test_wait_for_text (page, " · ~$2.00");
  dw_ui_test_press (window, "Left");
  dw_ui_test_wait_for_text (page, " · $1.50");
  dw_ui_test_press (window, "Return");
  dw_window_test_expect_list ("recorded");
  dw_window_test_close ();
}

static void
test_finalizes (void)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  DwJobRunner *runner = dw_job_runner_new (context);

  g_assert_finalize_object (
      g_object_ref_sink (g_object_new (DW_TYPE_USAGE_PAGE, "runner", runner, NULL)));
  g_assert_finalize_object (runner);
}

static void
test_nothing_recorded (void)
{
  dw_window_test_add_session (".", "one", "buoy", DW_TIME_DAY, "Calibrate the tide gauge");
  dw_ui_test_wait_for_text (show_page (dw_window_test_open (NARROW)), "1 session has no record");
  dw_window_test_close ();
}

int
main (int argc, char **argv)
{
  dw_ui_test_init (&argc, &argv);
  dw_test_add ("/usage/leads-to-sessions", test_leads_to_sessions);
  dw_test_add ("/usage/spread-total", test_spread_total);
  dw_test_add ("/usage/prices", test_prices);
  dw_test_add ("/usage/nothing-recorded", test_nothing_recorded);
  dw_test_add ("/usage/more-rows-offline", test_more_rows_offline);
  dw_test_add ("/usage/limits", test_limits);
  dw_test_add ("/usage/dollars-by-keyboard", test_dollars_by_keyboard);
  dw_test_add ("/usage/finalizes", test_finalizes);
  return g_test_run ();
}
