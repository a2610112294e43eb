/* The application, with a session bus of its own and the real `driftwood open`. */
#include "base/dw-time.h"
#include "transcript/dw-session-view.h"
#include "ui/support/dw-window-test.h"
#include "window/dw-application.h"

#include <glib/gstdio.h>

static GPid
start_bus (void)
{
  const char *argv[] = { "dbus-daemon", "--config-file", dw_test_path ("bus.conf"),
                         "--print-address", NULL };
  g_autoptr (GIOChannel) output = NULL;
  g_autofree char *address = NULL;
  GPid pid;
  int fd;

  dw_test_write ("bus.conf", "<busconfig><type>session</type>"
                             "<listen>unix:tmpdir=/tmp</listen><policy context='default'>"
                             "<allow send_destination='*'/><allow receive_sender='*'/>"
                             "<allow own='*'/></policy></busconfig>");
  if (!g_spawn_async_with_pipes (NULL, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &pid,
                                 NULL, &fd, NULL, NULL))
    return 0;
  output = g_io_channel_unix_new (fd);
  g_io_channel_set_close_on_unref (output, TRUE);
  g_assert_cmpint (g_io_channel_read_line (output, &address, NULL, NULL, NULL), ==,
                   G_IO_STATUS_NORMAL);
  g_setenv ("DBUS_SESSION_BUS_ADDRESS", g_strchomp (address), TRUE);
  return pid;
}

static gboolean
is_reading (const char *id)
{
  GtkWidget *view = dw_ui_test_find_type (NULL, DW_TYPE_SESSION_VIEW);
  DwSession *session = view != NULL ? dw_session_view_get_session (DW_SESSION_VIEW (view)) : NULL;

  return session != NULL && g_str_equal (session->id, id);
}

static void
exited_cb (GObject *process, GAsyncResult *result, gpointer has_exited)
{
  g_assert_true (g_subprocess_wait_check_finish (G_SUBPROCESS (process), result, NULL));
  *(gboolean *) has_exited = TRUE;
}

static void
open_from_outside (const char *session)
{
  g_autofree char *program = g_test_build_filename (G_TEST_BUILT, "..", "driftwood", NULL);
  g_autoptr (GSubprocess) process =
      g_subprocess_new (G_SUBPROCESS_FLAGS_NONE, NULL, program, "open", session, NULL);
  gboolean has_exited = FALSE;

  g_subprocess_wait_check_async (process, NULL, exited_cb, &has_exited);
  dw_ui_test_wait_until (has_exited);
}

static void
walk_cb (gpointer application)
{
  GtkWidget *about;

  dw_ui_test_wait_for (NULL, "Driftwood Cannot Start");
  dw_ui_test_wait_for_text (NULL, "config.json");
  g_assert_no_errno (g_unlink (dw_test_path (DW_TEST_CONFIG)));
  dw_ui_test_click (NULL, "Try Again");
  dw_ui_test_wait_until (is_reading ("first"));

  open_from_outside ("sec");
  dw_ui_test_wait_until (is_reading ("second"));
  g_assert_cmpuint (g_list_length (gtk_application_get_windows (application)), ==, 1);

  g_assert_nonnull (gtk_application_get_menubar (application));
  g_action_group_activate_action (application, "window-action",
                                  g_variant_new_string ("win.search::battery"));
  dw_ui_test_wait_for (NULL, "1 Session");
  g_action_group_activate_action (application, "about", NULL);
  about = dw_ui_test_wait_for (NULL, "The Driftwood developers");
  gtk_window_destroy (GTK_WINDOW (gtk_widget_get_root (about)));
  g_action_group_activate_action (application, "quit", NULL);
}

static void
test_one_window (void)
{
  g_autoptr (DwApplication) application = NULL;
  g_autoptr (GDBusConnection) connection = NULL;
  char name[] = "driftwood-window";
  GPid bus = start_bus ();

  if (bus == 0)
    {
      g_test_skip ("dbus-daemon is not installed");
      return;
    }
  connection = g_bus_get_sync (G_BUS_TYPE_SESSION, NULL, NULL);
  g_dbus_connection_set_exit_on_close (connection, FALSE);
  dw_window_test_add_session (".", "first", "buoy", DW_TIME_DAY, "Calibrate the tide gauge");
  dw_window_test_add_session (".", "second", "buoy", 2 * DW_TIME_DAY, "Order a new battery");
  dw_test_write (DW_TEST_CONFIG, "{ not JSON");
  g_object_set (gtk_settings_get_default (), "gtk-shell-shows-menubar", TRUE, NULL);

  application = dw_application_new ();
  g_idle_add_once (walk_cb, application);
  g_assert_cmpint (g_application_run (G_APPLICATION (application), 1, (char *[]){ name, NULL }), ==,
                   0);
  g_assert_null (dw_ui_test_find_type (NULL, GTK_TYPE_WINDOW));
  g_assert_no_errno (kill (bus, SIGTERM));
}

static void
test_instances (void)
{
  g_autofree char *usual = dw_application_dup_id (FALSE, NULL);
  g_autofree char *demo = dw_application_dup_id (TRUE, NULL);
  g_autofree char *configured = dw_application_dup_id (FALSE, "/etc/a b.json");

  g_assert_cmpstr (usual, ==, DW_APP_ID);
  g_assert_cmpstr (demo, !=, usual);
  g_assert_cmpstr (configured, !=, usual);
  g_assert_true (g_application_id_is_valid (configured));
}

int
main (int argc, char **argv)
{
  dw_ui_test_init (&argc, &argv);
  dw_test_add ("/application/one-window", test_one_window);
  dw_test_add ("/application/instances", test_instances);
  return g_test_run ();
}
