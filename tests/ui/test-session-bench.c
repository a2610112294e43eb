/* Session-Bench's tab, in the whole window. */
#include "session-bench/dw-session-bench-page-private.h"
#include "ui/support/dw-window-test.h"

#define NARROW 360
#define STATE ".local/state/driftwood"

static GtkWidget *
open_bench (int width)
{
  GtkWidget *window = GTK_WIDGET (dw_window_test_open (width));

  dw_window_test_settle ();
  dw_ui_test_click (window, "Compatibility");
  dw_ui_test_click (window, "Session-Bench");
  dw_ui_test_wait_for (window, "Published (v0.3, 2026-08-04)");
  return window;
}

static void
open_cell (GtkWidget *window, const char *name)
{
  GtkWidget *cell = dw_ui_test_wait_for (window, name);

  gtk_menu_button_popup (GTK_MENU_BUTTON (gtk_widget_get_ancestor (cell, GTK_TYPE_MENU_BUTTON)));
}

static void
test_published (void)
{
  GtkWidget *window = open_bench (1200);
  GtkWidget *rank;

  dw_ui_test_wait_for (window, "18/19");
  dw_ui_test_wait_for (window, "Pi, OpenClaw, OpenCode, Hermes");
  dw_ui_test_screenshot (window, "formats-published");

  dw_ui_test_click (window,
                    "1.18.11 · Fails: Thread structure, No schema break, Declares a format "
                    "version, Live-tailable, Documented schema, Stable location · Could rank 3–6");
  rank = dw_ui_test_wait_for (NULL, "Rank 5, provisional: it could be from 3 to 6");
  dw_ui_test_wait_for_text (gtk_widget_get_root (rank), "Watched from 2026-03-31");
  gtk_window_close (GTK_WINDOW (gtk_widget_get_root (rank)));

  dw_ui_test_click (window, "On This Computer");
  dw_ui_test_wait_for (window, "Nothing to Grade");
  g_assert_null (dw_ui_test_find (window, "18/19"));

  /* An empty board fills by itself. */
  dw_test_use_fixture ("pi/branches");
  gtk_widget_activate_action (window, "win.refresh", NULL);
  dw_ui_test_wait_for (window, "Pi, Naive-reader safe: Fail");
  dw_window_test_close ();
}

static void
test_local (void)
{
  const char *branched = "01a1f000-0000-7000-8000-000000000001";
  g_autofree char *script =
      g_strdup_printf ("[ \"$1\" = --version ] && { echo 1.10.0; exit; }\n'%s' \"$@\"",
                       dw_test_source_path ("tests/support/fake-pi.py"));
  GtkWidget *window;

  dw_test_use_fixture ("pi/branches");
  dw_test_write_script ("pi", script);
  window = open_bench (1200);
  dw_ui_test_click (window, "On This Computer");
  dw_ui_test_wait_for (window, "Pi, Lean session: Not run");

  dw_ui_test_click (window, "Probe…");
  dw_ui_test_click (NULL, "Run");
  dw_ui_test_wait_for (window, "Pi, Lean session: Pass");

  open_cell (window, "Pi, Naive-reader safe: Fail");
  dw_ui_test_wait_for_text (window, "abandoned branches: 2");
  dw_ui_test_click (window, "Show a Session");
  dw_window_test_expect_session (branched);

  /* The same from a report card, which closes. */
  dw_ui_test_click (window, "Compatibility");
  dw_ui_test_click (window, "1†");
  dw_ui_test_click (NULL, "Show a Session");
  dw_ui_test_wait_until (dw_window_test_get_view () != NULL &&
                         dw_ui_test_find (NULL, "Failed") == NULL);
  dw_window_test_close ();
}

static void
test_stop_probe (void)
{
  GtkWidget *window;

  dw_test_write_script ("pi", "[ \"$1\" = --version ] && { echo 1.10.0; exit; }\nexec sleep 600");
  window = open_bench (1200);
  dw_ui_test_click (window, "On This Computer");
  dw_ui_test_click (window, "Probe…");
  dw_ui_test_click (NULL, "Run");
  dw_ui_test_wait_until (
      g_file_test (dw_test_path (STATE "/reports/probe/pi"), G_FILE_TEST_EXISTS));
  dw_ui_test_click (window, "Stop");
  dw_window_test_settle ();
  dw_ui_test_wait_for (window, "Probe…");
  g_assert_false (g_file_test (dw_test_path (STATE "/reports/probe/pi"), G_FILE_TEST_EXISTS));
  g_assert_false (g_file_test (dw_test_path (STATE "/probes/pi.json"), G_FILE_TEST_EXISTS));
  dw_window_test_close ();
}

static void
assert_fits (GtkWidget *window, const char *screenshot)
{
  GtkWidget *page = dw_ui_test_find_type (window, DW_TYPE_SESSION_BENCH_PAGE);

  dw_window_test_settle ();
  g_assert_cmpint (gtk_widget_get_width (page), <=, NARROW);
  dw_ui_test_screenshot (window, screenshot);
}

static void
test_narrow (void)
{
  GtkWidget *window;

  dw_test_use_fixture ("pi/branches");
  window = open_bench (1200);
  dw_window_test_resize (NARROW);
  assert_fits (window, "formats-narrow-published");
  dw_ui_test_click (window, "On This Computer");
  assert_fits (window, "formats-narrow-local");
  dw_window_test_close ();
}

static void
test_finalizes (void)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (DwBoard) board = dw_published_board_new ();
  DwJobRunner *runner = dw_job_runner_new (context);
  GtkWidget *page =
      g_object_ref_sink (g_object_new (DW_TYPE_SESSION_BENCH_PAGE, "runner", runner, NULL));
  const DwCard *card = board->cards->pdata[0];

  g_assert_finalize_object (g_object_ref_sink (dw_gate_row_new (card, DW_GATE_S1, page)));
  g_assert_finalize_object (g_object_ref_sink (dw_gate_popover_new (card, DW_GATE_S1, page)));
  g_assert_finalize_object (
      g_object_ref_sink (g_object_new (DW_TYPE_BOARD_VIEW, "board", board, NULL)));
  g_assert_finalize_object (page);
  g_assert_finalize_object (runner);
}

int
main (int argc, char **argv)
{
  dw_ui_test_init (&argc, &argv);
  dw_test_add ("/formats/published", test_published);
  dw_test_add ("/formats/local", test_local);
  dw_test_add ("/formats/stop-probe", test_stop_probe);
  dw_test_add ("/formats/narrow", test_narrow);
  dw_test_add ("/formats/finalizes", test_finalizes);
  return g_test_run ();
}
