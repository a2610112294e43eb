/* The window's frame: panes, first start, preferences, dialogs and screen-reader names. */
#include "base/dw-time.h"
#include "index/storage/dw-database-private.h"
#include "ui/support/dw-window-test.h"

#define WIDE 1320
#define FRAME 10 /* Around the content, as nothing composites here. */
#define NARROW 360

static void
add_session (void)
{
  dw_window_test_add_session (".", "one", "buoy", DW_TIME_DAY, "Calibrate the tide gauge");
}

/* "L", "S" and "C" stand for the list, the session and compatibility. */
static void
assert_panes (DwWindow *window, const char *expected)
{
  GtkWidget *content = adw_application_window_get_content (ADW_APPLICATION_WINDOW (window));
  g_autofree char *shown = NULL;
  int needed;

  dw_window_test_settle ();
  shown = g_strconcat (dw_window_test_get_list () ? "L" : "", dw_window_test_get_view () ? "S" : "",
                       dw_window_test_get_sidebar () ? "C" : "", NULL);
  g_assert_cmpstr (shown, ==, expected);

  gtk_widget_measure (gtk_widget_get_first_child (content), GTK_ORIENTATION_HORIZONTAL, -1, &needed,
                      NULL, NULL, NULL);
  g_assert_cmpint (needed, <=, gtk_widget_get_width (content));
}

static void
assert_nothing_spins (GtkWidget *widget)
{
  g_assert_false (GTK_IS_SPINNER (widget) && gtk_spinner_get_spinning (GTK_SPINNER (widget)));
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    assert_nothing_spins (child);
}

/* GTK draws frames for a spinner even on a page that is not shown. */
static void
test_rests (void)
{
  DwWindow *window;

  add_session ();
  window = dw_window_test_open (WIDE);
  dw_window_test_settle ();
  assert_nothing_spins (GTK_WIDGET (window));
  dw_window_test_close ();
}

static void
test_panes_adapt (void)
{
  DwWindow *window;
  int list_width;

  add_session ();
  window = dw_window_test_open (WIDE);
  assert_panes (window, "LSC");
  list_width = gtk_widget_get_width (dw_window_test_get_list ());
  dw_window_test_resize (1080 + FRAME);
  assert_panes (window, "LSC");
  dw_window_test_resize (700 + FRAME);
  assert_panes (window, "LS");
  dw_ui_test_click (window, "Compatibility Sidebar");
  assert_panes (window, "SC");

  dw_window_test_resize (NARROW);
  assert_panes (window, "L");
  dw_ui_test_click (window, "Calibrate the tide gauge");
  assert_panes (window, "S");
  dw_window_test_press ("F9");
  assert_panes (window, "C");
  dw_ui_test_click (window, "Back");
  assert_panes (window, "S");
  dw_ui_test_click (window, "Back");
  assert_panes (window, "L");

  dw_window_test_resize (WIDE);
  assert_panes (window, "LSC");
  g_assert_cmpint (gtk_widget_get_width (dw_window_test_get_list ()), ==, list_width);
  dw_window_test_close ();
}

static void
test_remembers_its_state (void)
{
  DwWindow *window;

  add_session ();
  dw_window_test_open (1200);
  dw_window_test_press ("F9");
  dw_window_test_close ();

  window = dw_window_test_open (0);
  g_assert_cmpint (gdk_surface_get_width (gtk_native_get_surface (GTK_NATIVE (window))), ==, 1200);
  assert_panes (window, "LS");
  dw_window_test_close ();
}

static void
test_first_start (void)
{
  DwWindow *window;

  dw_window_test_add_session ("backup", "far", "buoy", DW_TIME_DAY, "From afar");
  window = dw_window_test_open (WIDE);
  dw_ui_test_wait_for (window, "No Sessions Yet");
  dw_ui_test_wait_for (window, "Open the Demo History");
  dw_ui_test_screenshot (window, "first-start");
  dw_ui_test_click (window, "Where Driftwood Looked");
  dw_ui_test_wait_for_text (window, "~/.pi/agent/sessions");

  dw_ui_test_click (window, "Add Folder…");
  dw_ui_test_choose_file (dw_test_path ("backup"));
  dw_ui_test_type (NULL, "Machine Name", "laptop");
  dw_ui_test_click (NULL, "Add");
  dw_window_test_expect_list ("far");
  dw_ui_test_wait_for (window, "Pi · buoy · laptop");
  dw_window_test_close ();
}

static void
test_index_failure (void)
{
  add_session ();
  dw_test_write (".cache", "A file in place of the folder");
  dw_window_test_open (WIDE);
  dw_ui_test_wait_for (NULL, "Cannot Index Your Sessions");
  dw_ui_test_wait_for_text (NULL, ".cache");

  g_assert_no_errno (remove (dw_test_path (".cache")));
  dw_ui_test_click (NULL, "Try Again");
  dw_window_test_expect_list ("one");
  dw_window_test_expect_session ("one");
  dw_window_test_close ();
}

static void
test_opens_by_name (void)
{
  DwWindow *window;

  add_session ();
  dw_window_test_add_session (".", "older", "buoy", 9 * DW_TIME_DAY, "Order a new battery");
  window = dw_window_test_open (NARROW);
  dw_window_open_session (window, "pi:older");
  dw_window_test_expect_session ("older");
  dw_window_open_session (window, "pi:nowhere");
  dw_ui_test_wait_for_text (window, "nowhere");
  dw_window_test_close ();
}

static GtkWidget *
open_dialog (const char *keys, const char *title)
{
  dw_window_test_press (keys);
  dw_window_test_settle ();
  return GTK_WIDGET (gtk_widget_get_root (dw_ui_test_wait_for (NULL, title)));
}

static void
test_preferences (void)
{
  GtkWidget *dialog;

  add_session ();
  dw_window_test_add_session ("spare", "two", "buoy", 2 * DW_TIME_DAY, "Elsewhere");
  dw_test_write (DW_TEST_CONFIG, "{\"note\": \"mine\"}");
  dw_window_test_open (WIDE);
  dialog = open_dialog (DW_PRIMARY "comma", "Offline Mode");
  dw_ui_test_screenshot (dialog, "preferences");

  dw_ui_test_click (dialog, "Offline Mode");
  dw_window_test_expect_setting ("offline", "true");
  dw_ui_test_type (dialog, "Terminal", "foot");
  g_signal_emit_by_name (dw_ui_test_find_type (dialog, ADW_TYPE_ENTRY_ROW), "apply");
  dw_window_test_expect_setting ("terminal", "\"foot\"");

  dw_ui_test_click (dialog, "Add a Machine");
  dw_ui_test_choose_file (dw_test_path ("spare"));
  dw_ui_test_click (NULL, "Add");
  dw_window_test_expect_list ("one two");
  dw_ui_test_click (dialog, "Stop Reading spare");
  dw_window_test_expect_list ("one");

  dw_ui_test_click (dialog, "Agents");
  dw_ui_test_screenshot (dialog, "agents");
  dw_ui_test_click (dialog, "Read Pi");
  dw_window_test_expect_setting ("agents.pi.enabled", "false");
  dw_window_test_expect_list ("");
  dw_ui_test_click (dialog, "Read Pi");
  dw_window_test_expect_list ("one");

  gtk_widget_activate_action (dw_ui_test_find (dialog, "Read Pi"), "agents.add-folder", "s", "pi");
  dw_ui_test_choose_file (dw_test_path ("spare/.pi/agent/sessions"));
  dw_window_test_expect_list ("one two");
  dw_window_test_expect_setting ("note", "\"mine\"");
  dw_window_test_close ();
}

static void
test_background_switch (void)
{
  const char *timer = dw_test_path (".config/systemd/user/driftwood-background.timer");
  GtkWidget *dialog;
  GtkWidget *toggle;

  add_session ();
  dw_test_write_script ("systemctl", "[ ! -e ~/refuse ] || [ $2 != enable ]");
  dw_window_test_open (WIDE);
  dialog = open_dialog (DW_PRIMARY "comma", "Offline Mode");
  toggle = dw_ui_test_find_type (
      gtk_widget_get_ancestor (dw_ui_test_wait_for_text (dialog, "Once an hour"),
                               ADW_TYPE_ACTION_ROW),
      GTK_TYPE_SWITCH);
  g_assert_false (gtk_switch_get_active (GTK_SWITCH (toggle)));

  dw_ui_test_click (dialog, "Watch in the Background");
  dw_ui_test_wait_until (dw_files_exists (timer));
  dw_window_test_settle ();
  g_assert_true (gtk_switch_get_active (GTK_SWITCH (toggle)));
  dw_ui_test_screenshot (dialog, "background");
  dw_ui_test_click (dialog, "Watch in the Background");
  dw_ui_test_wait_until (!dw_files_exists (timer));
  dw_window_test_settle ();

  dw_test_write ("refuse", "");
  dw_ui_test_click (dialog, "Watch in the Background");
  dw_ui_test_wait_for_text (NULL, "systemctl exited with 1");
  dw_ui_test_wait_until (!gtk_switch_get_active (GTK_SWITCH (toggle)));
  dw_window_test_close ();
}

static void
test_preferences_need_no_index (void)
{
  dw_test_write (".cache", "A file in place of the folder");
  dw_window_test_open (WIDE);
  dw_ui_test_wait_for (NULL, "Cannot Index Your Sessions");
  dw_ui_test_click (open_dialog (DW_PRIMARY "comma", "Offline Mode"), "Offline Mode");
  dw_window_test_expect_setting ("offline", "true");
  dw_window_test_close ();
}

/* Each SQLite connection has the write-ahead log open once. */
static guint
count_connections (void)
{
  g_autoptr (GDir) folder = g_dir_open ("/proc/self/fd", 0, NULL);
  guint count = 0;

  for (const char *name; (name = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *link = g_build_filename ("/proc/self/fd", name, NULL);
      g_autofree char *target = g_file_read_link (link, NULL);

      count += target != NULL && g_str_has_suffix (target, DW_TEST_INDEX "-wal");
    }
  return count;
}

static void
test_settings_leave_no_connection (void)
{
  GtkWidget *dialog;
  guint count;

  add_session ();
  dw_window_test_open (WIDE);
  dw_window_test_expect_session ("one");
  dialog = open_dialog (DW_PRIMARY "comma", "Offline Mode");
  count = count_connections ();
  g_assert_cmpuint (count, >, 0);

  for (guint i = 0; i < 3; i++)
    {
      dw_ui_test_click (dialog, "Offline Mode");
      dw_window_test_expect_setting ("offline", i % 2 == 0 ? "true" : "false");
      g_assert_cmpuint (count_connections (), ==, count);
    }
  dw_window_test_close ();
  g_assert_cmpuint (count_connections (), ==, 0);
}

static void
test_repairs_the_index (void)
{
  add_session ();
  dw_window_test_add_session (".", "two", "buoy", 2 * DW_TIME_DAY, "Order a new battery");
  dw_window_test_open (WIDE);
  dw_window_test_expect_list ("one two");

  dw_test_run_sql (DW_TEST_INDEX, "DROP TABLE sessions");
  dw_window_test_search ("battery");
  g_assert_null (dw_ui_test_find (NULL, "Cannot List Sessions"));
  dw_window_test_expect_list ("two");
  dw_window_test_close ();
}

static void
test_stars_during_a_refresh (void)
{
  g_autoptr (DwIndex) other = NULL;
  g_autoptr (DwFileLock) lock = NULL;

  add_session ();
  dw_window_test_open (WIDE);
  dw_window_test_expect_session ("one");

  /* The window's own refresh now waits for the lock. */
  other = dw_test_new_index ();
  lock = dw_index_lock (other, NULL, NULL);
  g_assert_nonnull (lock);
  dw_window_test_press ("F5");

  g_assert_null (dw_ui_test_find (dw_window_test_get_list (), "Starred"));
  dw_window_test_press (DW_PRIMARY "d");
  dw_ui_test_wait_for (dw_window_test_get_list (), "Starred");
  dw_window_test_close ();
}

static void
test_unreadable_store (void)
{
  static const char database[] = ".local/share/opencode/opencode.db";
  DwWindow *window;

  dw_test_use_fixture ("opencode/version-2");
  dw_index_free (dw_test_new_index ());
  dw_test_write (database, "This is not a database, nor is it short.");
  window = dw_window_test_open (WIDE);
  dw_ui_test_wait_for (window, "Sessions and usage are incomplete for OpenCode");
  dw_window_test_settle ();
  dw_ui_test_screenshot (window, "unreadable-banner");
  dw_ui_test_click (window, "Details");
  dw_ui_test_wait_for_text (window, "opencode.db cannot be read: file is not a database.");
  dw_window_test_close ();
}

static void
test_omissions (void)
{
  static const char database[] = ".local/share/opencode/opencode.db";
  DwWindow *window;

  dw_test_use_fixture ("opencode/version-2");
  dw_test_run_sql (database, "CREATE TABLE \"<b>turns\" AS SELECT * FROM session_message");
  window = dw_window_test_open (WIDE);
  dw_ui_test_wait_for (window, "Sessions and usage are incomplete for OpenCode");
  dw_window_test_settle ();
  dw_ui_test_screenshot (window, "omission-banner");
  dw_window_test_resize (NARROW);
  assert_panes (window, "L");
  dw_ui_test_screenshot (window, "omission-banner-narrow");

  dw_ui_test_click (window, "Details");
  dw_ui_test_wait_for_text (window, "<b>turns, in ~/.local/share/opencode/opencode.db");

  /* GTK 4.8 leaves a tooltip's timer running on a popover that is destroyed while open. */
  gtk_popover_popdown (GTK_POPOVER (dw_ui_test_find_type (window, GTK_TYPE_POPOVER)));
  dw_window_test_settle ();

  dw_test_run_sql (database, "DROP TABLE \"<b>turns\"");
  dw_window_test_press ("F5");
  dw_ui_test_wait_until (dw_ui_test_find_text (window, "are incomplete") == NULL);
  dw_window_test_close ();
}

static void
test_config_warnings (void)
{
  DwWindow *window;

  add_session ();
  dw_test_write (DW_TEST_CONFIG, "{\"ofline\": true, \"<b>&\": 1}");
  window = dw_window_test_open (WIDE);
  dw_ui_test_wait_for (window, "2 settings in the config file have no effect");
  dw_ui_test_screenshot (window, "config-banner");
  dw_window_test_resize (NARROW);
  assert_panes (window, "L");
  dw_ui_test_screenshot (window, "config-banner-narrow");
  dw_window_test_resize (WIDE);

  dw_ui_test_click (window, "Show");
  dw_ui_test_wait_for_text (NULL, "~/" DW_TEST_CONFIG);
  dw_ui_test_wait_for_text (NULL, "<b>&");
  dw_ui_test_screenshot (dw_ui_test_wait_for_text (NULL, "“offline”"), "config-warnings");
  dw_test_write (DW_TEST_CONFIG, "{\"offline\": \"yes\"}");
  dw_ui_test_click (NULL, "Reload");
  dw_ui_test_wait_for (NULL, "Cannot Read the Settings");
  dw_ui_test_wait_for_text (NULL, "“offline”");
  dw_ui_test_click (gtk_widget_get_root (dw_ui_test_find (NULL, "Cannot Read the Settings")),
                    "Close");

  dw_test_write (DW_TEST_CONFIG, "{\"offline\": true}");
  dw_ui_test_click (window, "Show");
  dw_ui_test_click (NULL, "Reload");
  dw_ui_test_wait_until (dw_ui_test_find_text (window, "no effect") == NULL);
  dw_window_test_expect_list ("one");
  dw_window_test_close ();
}

static void
test_keep_notice (void)
{
  DwWindow *window;
  GtkWidget *dialog;

  add_session ();
  window = dw_window_test_open (WIDE);
  g_assert_null (dw_ui_test_find_text (NULL, "deletes old sessions"));
  dw_test_use_fixture ("claude/demo");
  dw_ui_test_wait_for_text (NULL, "Claude Code deletes old sessions");
  dw_window_test_settle ();
  dw_ui_test_screenshot (window, "keep-notice");
  dw_ui_test_click (NULL, "Turn Off");
  dw_window_test_expect_setting ("keep_expiring", "false");

  dialog = open_dialog (DW_PRIMARY "comma", "Space Used");
  dw_ui_test_wait_for_text (dialog, "of history");
  dw_ui_test_screenshot (dialog, "keep-preferences");
  dw_window_test_close ();
}

static void
test_keep_notice_is_shown_once (void)
{
  dw_test_use_fixture ("claude/demo");
  dw_window_test_open (WIDE);
  dw_ui_test_click (NULL, "Got It");
  dw_window_test_close ();

  dw_window_test_open (WIDE);
  dw_window_test_settle ();
  g_assert_null (dw_ui_test_find_text (NULL, "deletes old sessions"));
  dw_window_test_close ();
}

static void
test_vanished_store (void)
{
  DwWindow *window;

  add_session ();
  dw_test_use_fixture ("claude/demo");
  window = dw_window_test_open (WIDE);
  dw_ui_test_click (NULL, "Got It");
  dw_test_move (".claude", "moved");
  dw_window_test_press ("F5");
  dw_ui_test_wait_for (window, "History Has Vanished");
  dw_window_test_resize (NARROW);
  assert_panes (window, "L");
  dw_ui_test_screenshot (window, "keep-question");

  dw_ui_test_click (window, "Erase…");
  dw_ui_test_click (NULL, "Erase");
  dw_window_test_expect_list ("one");
  dw_ui_test_wait_until (dw_ui_test_find_text (window, "Has Vanished") == NULL);
  dw_window_test_close ();
}

static void
test_damaged_library (void)
{
  add_session ();
  dw_test_write (".local/share/driftwood/library.db", "This is not a database, nor is it short.");
  dw_window_test_open (WIDE);
  dw_window_test_expect_list ("one");
  dw_ui_test_wait_for_text (dw_window_test_get_list (), "library.db");
  dw_window_test_close ();
}

static void
test_help (void)
{
  static const char *const pages[][2] = {
    { "Keyboard Shortcuts", "Run the format check" },
    { "Search Tips", "This phrase" },
    { "About Driftwood", "The Driftwood developers" },
  };
  DwWindow *window = dw_window_test_open (WIDE);

  for (guint i = 0; i < G_N_ELEMENTS (pages); i++)
    {
      GtkWidget *text;

      dw_ui_test_click (window, "Main Menu");
      dw_ui_test_click (window, pages[i][0]);
      text = dw_ui_test_wait_for (NULL, pages[i][1]);
      dw_ui_test_screenshot (text, pages[i][0]);
      gtk_window_destroy (GTK_WINDOW (gtk_widget_get_root (text)));
    }
  g_assert_true (gtk_icon_theme_has_icon (
      gtk_icon_theme_get_for_display (gdk_display_get_default ()), DW_APP_ID));
  dw_window_test_close ();
}

static guint
assert_named (GtkWidget *widget)
{
  guint count = 0;

  if (!gtk_widget_get_mapped (widget) || GTK_IS_WINDOW_CONTROLS (widget))
    return 0;
  if (GTK_IS_BUTTON (widget) || ADW_IS_SPLIT_BUTTON (widget) || GTK_IS_MENU_BUTTON (widget) ||
      GTK_IS_SEARCH_ENTRY (widget))
    {
      if (!gtk_test_accessible_has_property (GTK_ACCESSIBLE (widget),
                                             GTK_ACCESSIBLE_PROPERTY_LABEL) &&
          dw_ui_test_find_type (widget, GTK_TYPE_LABEL) == NULL)
        g_error ("The button “%s” has no name", gtk_widget_get_tooltip_text (widget));
      return 1;
    }
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    count += assert_named (child);
  return count;
}

static void
test_controls_have_names (void)
{
  DwWindow *window;

  dw_test_use_fixture ("pi/tools");
  window = dw_window_test_open (WIDE);
  dw_ui_test_wait_for_text (dw_window_test_get_view (), "an hour off");
  g_assert_cmpuint (assert_named (GTK_WIDGET (window)), >, 10);
  dw_window_test_close ();
}

int
main (int argc, char **argv)
{
  dw_ui_test_init (&argc, &argv);
  dw_test_add ("/window/rests", test_rests);
  dw_test_add ("/window/panes-adapt", test_panes_adapt);
  dw_test_add ("/window/remembers-its-state", test_remembers_its_state);
  dw_test_add ("/window/first-start", test_first_start);
  dw_test_add ("/window/index-failure", test_index_failure);
  dw_test_add ("/window/opens-by-name", test_opens_by_name);
  dw_test_add ("/window/preferences", test_preferences);
  dw_test_add_on_linux ("/window/background-switch", test_background_switch);
  dw_test_add ("/window/preferences-need-no-index", test_preferences_need_no_index);
  dw_test_add_on_linux ("/window/settings-leave-no-connection", test_settings_leave_no_connection);
  dw_test_add ("/window/repairs-the-index", test_repairs_the_index);
  dw_test_add ("/window/stars-during-a-refresh", test_stars_during_a_refresh);
  dw_test_add ("/window/config-warnings", test_config_warnings);
  dw_test_add ("/window/unreadable-store", test_unreadable_store);
  dw_test_add ("/window/omissions", test_omissions);
  dw_test_add ("/window/keep-notice", test_keep_notice);
  dw_test_add ("/window/keep-notice-is-shown-once", test_keep_notice_is_shown_once);
  dw_test_add ("/window/vanished-store", test_vanished_store);
  dw_test_add ("/window/damaged-library", test_damaged_library);
  dw_test_add ("/window/help", test_help);
  dw_test_add ("/window/controls-have-names", test_controls_have_names);
  return g_test_run ();
}
