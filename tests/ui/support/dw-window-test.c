#include "ui/support/dw-window-test.h"

#include "base/dw-time.h"
#include "window/dw-window-private.h"
#include "json/dw-json-writer.h"

static DwWindow *window;
static DwJobRunner *runner;

DwWindow *
dw_window_test_open (int width)
{
  g_autoptr (DwContext) context = dw_test_new_context ();

  return dw_window_test_open_context (context, width);
}

DwWindow *
dw_window_test_open_context (DwContext *context, int width)
{
  runner = dw_job_runner_new (context);
  window = dw_window_new (NULL, runner);
  if (width > 0)
    gtk_window_set_default_size (GTK_WINDOW (window), width, 820);
  gtk_window_present (GTK_WINDOW (window));
  dw_window_test_settle ();
  return window;
}

void
dw_window_test_close (void)
{
  g_object_add_weak_pointer (G_OBJECT (window), (gpointer *) &window);
  gtk_window_destroy (GTK_WINDOW (window));

  /* GTK itself holds a destroyed window for a few iterations. */
  dw_ui_test_wait_until (window == NULL);
  dw_job_runner_drain (runner);
  g_assert_finalize_object (g_steal_pointer (&runner));
}

void
dw_window_test_settle (void)
{
  for (int i = 0; i < 2; i++)
    {
      dw_ui_test_wait_until (dw_window_is_settled (window));
      dw_ui_test_wait_for_frame (GTK_WIDGET (window));
    }
}

void
dw_window_test_resize (int width)
{
  gtk_window_set_default_size (GTK_WINDOW (window), width, 820);
  dw_ui_test_wait_until (gdk_surface_get_width (gtk_native_get_surface (GTK_NATIVE (window))) ==
                         width);
  dw_window_test_settle ();
}

void
dw_window_test_search (const char *text)
{
  dw_ui_test_type (window, "Search All Sessions", text);
  dw_ui_test_wait_until (
      g_strcmp0 (dw_session_model_get_text (dw_session_list_get_model (window->list)),
                 *text != '\0' ? text : NULL) == 0);
  dw_window_test_settle ();
}

static gboolean
run_shortcut (GListModel *shortcuts, GtkShortcutTrigger *trigger)
{
  for (guint i = 0; i < g_list_model_get_n_items (shortcuts); i++)
    {
      g_autoptr (GtkShortcut) shortcut = g_list_model_get_item (shortcuts, i);

      if (gtk_shortcut_trigger_equal (gtk_shortcut_get_trigger (shortcut), trigger) &&
          gtk_shortcut_action_activate (gtk_shortcut_get_action (shortcut), 0, GTK_WIDGET (window),
                                        gtk_shortcut_get_arguments (shortcut)))
        return TRUE;
    }
  return FALSE;
}

void
dw_window_test_press (const char *keys)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (GTK_WIDGET (window));
  g_autoptr (GtkShortcutTrigger) trigger = gtk_shortcut_trigger_parse_string (keys);

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);

      if (GTK_IS_SHORTCUT_CONTROLLER (controller) &&
          run_shortcut (G_LIST_MODEL (controller), trigger))
        return;
    }
  g_error ("No shortcut ran for %s", keys);
}

GtkWidget *
dw_window_test_get_list (void)
{
  return dw_ui_test_find_type (window, DW_TYPE_SESSION_LIST);
}

GtkWidget *
dw_window_test_get_view (void)
{
  return dw_ui_test_find_type (window, DW_TYPE_SESSION_VIEW);
}

GtkWidget *
dw_window_test_get_sidebar (void)
{
  return dw_ui_test_find_type (window, DW_TYPE_SIDEBAR);
}

static char *
dup_listed (void)
{
  GListModel *items = G_LIST_MODEL (dw_session_list_get_model (window->list));
  GString *ids = g_string_new (NULL);

  for (guint i = 0; i < g_list_model_get_n_items (items); i++)
    {
      g_autoptr (DwSessionItem) item = g_list_model_get_item (items, i);

      g_string_append_printf (ids, i > 0 ? " %s" : "%s",
                              dw_session_item_get_fields (item)->session->id);
    }
  return g_string_free (ids, FALSE);
}

void
dw_window_test_expect_list (const char *ids)
{
  for (gint64 since = g_get_monotonic_time ();;)
    {
      g_autofree char *listed = dup_listed ();
      g_autofree char *awaited = g_strdup_printf ("“%s” in place of “%s”", ids, listed);

      if (g_str_equal (listed, ids))
        break;
      dw_ui_test_step (since, awaited);
    }
  dw_window_test_settle ();
}

void
dw_window_test_expect_session (const char *id)
{
  DwSessionView *view = window->view;

  dw_ui_test_wait_until (dw_session_view_get_session (view) != NULL &&
                         g_str_equal (dw_session_view_get_session (view)->id, id) &&
                         gtk_widget_get_mapped (GTK_WIDGET (view)) &&
                         dw_session_view_is_settled (view));
}

void
dw_window_test_add_prompt (const char *path, guint id, gint64 age_ms, const char *prompt)
{
  g_autofree char *time = dw_time_format (dw_time_now () - age_ms);
  g_autofree char *parent = id > 1 ? g_strdup_printf ("\"%u\"", id - 1) : g_strdup ("null");
  g_autoptr (GString) line = g_string_new (NULL);

  g_string_printf (line,
                   "{\"type\":\"message\",\"id\":\"%u\",\"parentId\":%s,\"timestamp\":\"%s\","
                   "\"message\":{\"role\":\"user\",\"content\":[{\"type\":\"text\",\"text\":",
                   id, parent, time);
  dw_json_append_string (line, prompt, -1);
  g_string_append (line, "}]}}\n");
  dw_test_append (path, line->str);
}

const char *
dw_window_test_add_session (const char *home, const char *id, const char *project, gint64 age_ms,
                            const char *prompt)
{
  g_autofree char *time = dw_time_format (dw_time_now () - age_ms);
  g_autofree char *path = g_strdup_printf ("%s/.pi/agent/sessions/%s/%s.jsonl", home, project, id);
  g_autofree char *header = g_strdup_printf ("{\"type\":\"session\",\"version\":3,\"id\":\"%s\","
                                             "\"timestamp\":\"%s\",\"cwd\":\"/work/%s\"}\n",
                                             id, time, project);

  dw_test_write (path, header);
  dw_window_test_add_prompt (path, 1, age_ms, prompt);
  return g_intern_string (path);
}

static gboolean
has_setting (const char *path, const char *value)
{
  g_autoptr (DwJson) config = dw_json_load (dw_test_path (DW_TEST_CONFIG), NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  if (dw_json_get (config, path) != NULL)
    dw_json_append (text, dw_json_get (config, path));
  return g_str_equal (text->str, value);
}

void
dw_window_test_expect_setting (const char *path, const char *value)
{
  dw_ui_test_wait_until (has_setting (path, value));
  dw_window_test_settle ();
}
