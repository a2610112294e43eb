/* The whole window while reading: the focus, back and forward, live sessions and zoom. */
#include "base/dw-time.h"
#include "common/dw-wording.h"
#include "transcript/dw-row-list.h"
#include "ui/support/dw-view-test.h"
#include "ui/support/dw-window-test.h"

#include <unistd.h>

#define WIDE 1320

static GtkWidget *
get_transcript (void)
{
  return dw_ui_test_find_type (dw_window_test_get_view (), DW_TYPE_ROW_LIST);
}

static GtkWidget *
see (const char *text)
{
  return dw_view_test_see (&(DwViewTest){ .view = DW_SESSION_VIEW (dw_window_test_get_view ()) },
                           text);
}

static double
get_y (const char *text)
{
  graphene_rect_t bounds;

  g_assert_true (gtk_widget_compute_bounds (see (text), get_transcript (), &bounds));
  return bounds.origin.y;
}

static void
expect (const char *id)
{
  dw_window_test_expect_session (id);
  dw_window_test_settle ();
  dw_window_test_expect_session (id);
}

static void
visit (DwWindow *window, const char *id)
{
  g_autofree char *name = g_strconcat ("pi:", id, NULL);

  dw_window_open_session (window, name);
  expect (id);
}

static gboolean
has_focus (DwWindow *window, GtkWidget *pane)
{
  GtkWidget *focus = gtk_window_get_focus (GTK_WINDOW (window));

  return focus != NULL && gtk_widget_get_mapped (focus) && gtk_widget_is_ancestor (focus, pane);
}

static void
test_panes_after_a_popover (void)
{
  g_autoptr (DwTestChat) chat = dw_view_test_write_turns (2);
  DwWindow *window;

  if (dw_ui_test_skip_without_input ())
    return;
  window = dw_window_test_open (WIDE);
  expect ("one");
  dw_ui_test_press (window, "ctrl+i");
  dw_ui_test_wait_for (window, "Stored in");
  dw_ui_test_send (window, "key Escape");
  dw_ui_test_wait_until (dw_ui_test_find (window, "Stored in") == NULL);

  dw_ui_test_press (window, "ctrl+k F6");
  g_assert_true (has_focus (window, dw_window_test_get_list ()));
  dw_ui_test_press (window, "F6");
  g_assert_true (has_focus (window, dw_window_test_get_view ()));
  dw_ui_test_press (window, "shift+F6");
  g_assert_true (has_focus (window, dw_window_test_get_list ()));
  dw_ui_test_press (window, "F6 ctrl+f");
  dw_ui_test_wait_for (window, "Find in This Session");
  dw_window_test_close ();
}

static void
test_key_names (void)
{
  GtkWidget *dialog;

  dw_window_test_open (WIDE);
  dw_window_test_press (DW_PRIMARY "question");
  dialog = GTK_WIDGET (gtk_widget_get_root (dw_ui_test_wait_for (NULL, "Page Down")));
  g_assert_null (dw_ui_test_find_text (dialog, "_"));
  gtk_window_destroy (GTK_WINDOW (dialog));
  dw_window_test_close ();
}

static void
test_numbers (void)
{
  static const struct
  {
    gint64 number;
    const char *text;
  } cases[] = {
    { 0, "0" },
    { 999, "999" },
    { 1000, "1,000" },
    { -123456, "-123,456" },
    { 43229469, "43,229,469" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = dw_wording_number (cases[i].number);

      g_assert_cmpstr (text, ==, cases[i].text);
    }
}

static void
test_back_and_forward (void)
{
  g_autoptr (DwTestChat) chat = dw_view_test_write_turns (40);
  DwWindow *window;
  double y;

  if (dw_ui_test_skip_without_input ())
    return;
  dw_test_chat_call (chat, "bash", "{\"command\":\"make\"}", "All is built");
  dw_test_chat_reply (chat, "Done.");
  dw_window_test_add_session (".", "two", "buoy", 4000 * DW_TIME_DAY, "Plot the tide");
  dw_window_test_add_session (".", "three", "buoy", 4001 * DW_TIME_DAY, "Fix the gauge");
  window = dw_window_test_open (WIDE);
  visit (window, "one");

  gtk_widget_grab_focus (get_transcript ());
  dw_ui_test_press (window, "End");
  expect ("one");
  dw_ui_test_activate (see ("make"));
  expect ("one");
  dw_ui_test_press (window, "Up");
  expect ("one");
  y = get_y ("Prompt 39.");

  visit (window, "two");
  g_assert_false (gtk_widget_is_sensitive (dw_ui_test_find (window, "Forward")));
  dw_ui_test_press (window, "alt+Left");
  expect ("one");
  g_assert_cmpfloat_with_epsilon (get_y ("Prompt 39."), y, 1);
  g_assert_nonnull (dw_ui_test_find_text (get_transcript (), "All is built"));
  dw_ui_test_press (window, "alt+Right");
  expect ("two");

  /* A new session takes the place of those ahead, and the list also opens at the place. */
  dw_ui_test_click (window, "Back");
  expect ("one");
  visit (window, "three");
  g_assert_false (gtk_widget_is_sensitive (dw_ui_test_find (window, "Forward")));
  dw_ui_test_point (get_transcript (), 20, 300);
  dw_ui_test_send (window, "click 8");
  expect ("one");
  dw_ui_test_press (window, "ctrl+Page_Down");
  expect ("two");
  dw_ui_test_press (window, "ctrl+Page_Up");
  expect ("one");
  g_assert_cmpfloat_with_epsilon (get_y ("Prompt 39."), y, 1);
  dw_window_test_close ();
}

static void
mark (const char *event)
{
  g_autofree char *pid = g_strdup_printf ("%d", getpid ());
  g_autoptr (DwTestRun) run =
      dw_test_run ("mark", "--agent=pi", "--session=one", "--event", event, "--pid", pid, NULL);

  g_assert_cmpstr (run->err, ==, "");
}

static GtkWidget *
find_spinner (void)
{
  return dw_ui_test_find_type (get_transcript (), GTK_TYPE_SPINNER);
}

static void
test_live (void)
{
  g_autoptr (DwTestChat) chat = dw_view_test_write_turns (40);
  DwWindow *window;

  dw_test_chat_call (chat, "bash", "{\"command\":\"interrupted\"}", NULL);
  dw_test_chat_ask (chat, "Build it instead");
  dw_test_chat_call (chat, "bash", "{\"command\":\"make\"}", NULL);
  dw_window_test_add_session (".", "two", "buoy", 3 * DW_TIME_DAY, "Plot the tide");
  mark ("prompt");
  window = dw_window_test_open (WIDE);
  visit (window, "two");
  g_assert_null (dw_ui_test_find_text (dw_window_test_get_view (), "Live"));

  visit (window, "one");
  g_assert_nonnull (dw_ui_test_find (dw_window_test_get_view (), "Live · working"));
  g_assert_true (gtk_widget_get_parent (find_spinner ()) == gtk_widget_get_parent (see ("make")));
  dw_ui_test_screenshot (window, "live");

  mark ("stop");
  dw_ui_test_wait_for (dw_window_test_get_view (), "Live · idle");
  dw_ui_test_wait_until (find_spinner () == NULL);
  mark ("prompt");
  dw_ui_test_wait_until (find_spinner () != NULL);
  dw_test_chat_answer (chat, "Built", FALSE);
  dw_ui_test_wait_until (find_spinner () == NULL);
  dw_window_test_close ();
}

static void
test_resume_asks_first (void)
{
  g_autoptr (DwTestChat) chat = dw_test_chat_new ("one", dw_test_path ("shop"));

  dw_test_chat_ask (chat, "Round the total");
  dw_test_write ("shop/file", "");
  dw_test_write_script ("pi", "exit 0");
  dw_test_write_script ("terminal", "echo >~/ran");
  dw_test_write (DW_TEST_CONFIG, "{\"terminal\": \"terminal\"}");
  mark ("prompt");
  dw_window_test_open (WIDE);
  expect ("one");

  dw_window_test_press (DW_PRIMARY "r");
  dw_ui_test_screenshot (dw_ui_test_wait_for (NULL, "Resume a Running Session?"), "resume-running");
  dw_ui_test_click (NULL, "Cancel");
  dw_window_test_settle ();
  g_assert_false (g_file_test (dw_test_path ("ran"), G_FILE_TEST_EXISTS));

  dw_window_test_press (DW_PRIMARY "r");
  dw_ui_test_click (NULL, "Resume Anyway");
  dw_ui_test_wait_until (g_file_test (dw_test_path ("ran"), G_FILE_TEST_EXISTS));
  dw_window_test_settle ();
  dw_window_test_close ();
}

static int
measure_text (void)
{
  expect ("one");
  return gtk_widget_get_height (see ("Reply 1."));
}

static void
test_zoom (void)
{
  g_autoptr (DwTestChat) chat = dw_view_test_write_turns (30);
  DwWindow *window;
  int normal;
  int large;

  if (dw_ui_test_skip_without_input ())
    return;
  window = dw_window_test_open (WIDE);
  normal = measure_text ();
  dw_ui_test_press (window, "ctrl+minus ctrl+minus");
  g_assert_cmpint (measure_text (), <, normal);
  dw_ui_test_press (window, "ctrl+0");
  g_assert_cmpint (measure_text (), ==, normal);
  dw_ui_test_press (window, "ctrl+plus ctrl+equal");
  large = measure_text ();
  g_assert_cmpint (large, >, normal);

  dw_ui_test_point (get_transcript (), 20, 300);
  dw_ui_test_send (window, "keydown ctrl click 4 keyup ctrl");
  g_assert_cmpint (measure_text (), >, large);
  large = measure_text ();
  dw_ui_test_screenshot (window, "zoom");
  dw_window_test_close ();

  dw_window_test_open (WIDE);
  g_assert_cmpint (measure_text (), ==, large);
  dw_window_test_close ();
}

int
main (int argc, char **argv)
{
  dw_ui_test_init (&argc, &argv);
  dw_test_add ("/reading/panes-after-a-popover", test_panes_after_a_popover);
  dw_test_add ("/reading/key-names", test_key_names);
  dw_test_add ("/reading/numbers", test_numbers);
  dw_test_add ("/reading/back-and-forward", test_back_and_forward);
  dw_test_add ("/reading/live", test_live);
  dw_test_add ("/reading/resume-asks-first", test_resume_asks_first);
  dw_test_add ("/reading/zoom", test_zoom);
  return g_test_run ();
}
