/* The window's commands. Menus, buttons, shortcuts and tests all go through them. */
#include "common/dw-dialogs.h"
#include "preferences/dw-preferences.h"
#include "window/dw-help.h"
#include "window/dw-window-private.h"

static void
focus_pane (DwWindow *self, DwPane pane)
{
  GtkWidget *widget = dw_window_get_pane (self, pane);

  if (pane == DW_PANE_SESSION && !self->is_empty)
    widget = GTK_WIDGET (self->view);
  if (!gtk_widget_grab_focus (widget))
    gtk_widget_child_focus (widget, GTK_DIR_TAB_FORWARD);
}

static void
focus_search (DwWindow *self, GVariant *parameter)
{
  dw_window_reveal_pane (self, DW_PANE_LIST);
  gtk_widget_grab_focus (self->search_entry);
  gtk_editable_select_region (GTK_EDITABLE (self->search_entry), 0, -1);
}

static void
search (DwWindow *self, GVariant *query)
{
  /* The query says all that is wanted, so the list's own filters must not narrow it. */
  gtk_widget_activate_action (GTK_WIDGET (self->list), "sessions.reset-filters", NULL);
  gtk_toggle_button_set_active (self->regex_button, FALSE);
  gtk_editable_set_text (GTK_EDITABLE (self->search_entry), g_variant_get_string (query, NULL));
  dw_window_reveal_pane (self, DW_PANE_LIST);
}

static void
toggle_regex (DwWindow *self, GVariant *parameter)
{
  gtk_toggle_button_set_active (self->regex_button,
                                !gtk_toggle_button_get_active (self->regex_button));
}

static gboolean
shows_session (DwWindow *self)
{
  return gtk_widget_get_mapped (GTK_WIDGET (self->view)) &&
         dw_session_view_get_session (self->view) != NULL;
}

static void
find (DwWindow *self, GVariant *parameter)
{
  if (shows_session (self))
    gtk_widget_activate_action (GTK_WIDGET (self->view), "session.find", NULL);
  else
    focus_search (self, NULL);
}

static void
forward_to_session (DwWindow *self, GVariant *action)
{
  if (gtk_widget_get_mapped (GTK_WIDGET (self->outer)) &&
      dw_session_view_get_session (self->view) != NULL)
    gtk_widget_activate_action (GTK_WIDGET (self->view), g_variant_get_string (action, NULL), NULL);
}

static void
open_session (DwWindow *self, GVariant *name)
{
  dw_window_open_session (self, g_variant_get_string (name, NULL));
}

static void
open_record (DwWindow *self, GVariant *place)
{
  DwTarget target = { .kind = DW_TARGET_LINE };
  const char *agent;
  const char *id;

  g_variant_get (place, "(&s&s^&ayu)", &agent, &id, &target.path, &target.line);
  dw_window_show_session (self, agent, id, &target);
}

static void
step (DwWindow *self, GVariant *offset)
{
  dw_session_list_step (self->list, g_variant_get_int32 (offset));
}

static void
show_page (DwWindow *self, GVariant *position)
{
  g_autoptr (GtkSelectionModel) pages = adw_view_stack_get_pages (self->pages);
  guint wanted = g_variant_get_int32 (position);

  if (wanted < g_list_model_get_n_items (G_LIST_MODEL (pages)))
    gtk_selection_model_select_item (pages, wanted, TRUE);
}

static void
toggle_sidebar (DwWindow *self, GVariant *parameter)
{
  if (gtk_widget_get_mapped (GTK_WIDGET (self->sidebar)))
    dw_window_hide_sidebar (self);
  else
    dw_window_reveal_pane (self, DW_PANE_SIDEBAR);
}

static void
go_back (DwWindow *self, GVariant *parameter)
{
  if (self->opened_sidebar)
    dw_window_hide_sidebar (self);
  else
    dw_window_reveal_pane (self, DW_PANE_LIST);
  focus_pane (self, self->is_reading ? DW_PANE_SESSION : DW_PANE_LIST);
}

static void
next_pane (DwWindow *self, GVariant *parameter)
{
  GtkWidget *focus = gtk_window_get_focus (GTK_WINDOW (self));
  guint current = DW_N_PANES - 1;

  for (guint pane = 0; focus != NULL && pane < DW_N_PANES; pane++)
    if (gtk_widget_is_ancestor (focus, dw_window_get_pane (self, pane)))
      current = pane;

  for (guint i = 1; i <= DW_N_PANES; i++)
    {
      DwPane pane = (current + i) % DW_N_PANES;

      if (!gtk_widget_get_mapped (dw_window_get_pane (self, pane)))
        continue;
      if (pane == current && focus != NULL)
        gtk_widget_grab_focus (GTK_WIDGET (self->sidebar_button));
      else
        focus_pane (self, pane);
      return;
    }
}

static void
focus_session (DwWindow *self, GVariant *parameter)
{
  focus_pane (self, DW_PANE_SESSION);
}

static void
refresh (DwWindow *self, GVariant *parameter)
{
  dw_refresher_request (self->refresher);
  dw_check_model_reload (self->check_model);
  dw_job_runner_emit_changed (self->runner);
}

static void
run_check (DwWindow *self, GVariant *parameter)
{
  dw_window_reveal_pane (self, DW_PANE_SIDEBAR);
  dw_check_model_run_check (self->check_model);
}

static void
export_report (DwWindow *self, GVariant *parameter)
{
  dw_sidebar_export_report (self->sidebar);
}

static void
show_preferences (DwWindow *self, GVariant *parameter)
{
  dw_preferences_show (GTK_WINDOW (self), self->runner);
}

static void
show_shortcuts (DwWindow *self, GVariant *parameter)
{
  dw_shortcuts_show (GTK_WINDOW (self));
}

static void
show_search_tips (DwWindow *self, GVariant *parameter)
{
  dw_search_tips_show (GTK_WINDOW (self));
}

static void
show_about (DwWindow *self, GVariant *parameter)
{
  dw_dialog_show_about (GTK_WIDGET (self));
}

static const struct
{
  const char *name;
  const char *parameter_type;
  void (*run) (DwWindow *self, GVariant *parameter);
} actions[] = {
  { "win.about", NULL, show_about },
  { "win.back", NULL, go_back },
  { "win.export-report", NULL, export_report },
  { "win.find", NULL, find },
  { "win.focus-search", NULL, focus_search },
  { "win.focus-session", NULL, focus_session },
  { "win.next-pane", NULL, next_pane },
  { "win.open-record", "(ssayu)", open_record },
  { "win.open-session", "s", open_session },
  { "win.page", "i", show_page },
  { "win.preferences", NULL, show_preferences },
  { "win.refresh", NULL, refresh },
  { "win.run-check", NULL, run_check },
  { "win.search", "s", search },
  { "win.search-tips", NULL, show_search_tips },
  { "win.session", "s", forward_to_session },
  { "win.shortcuts", NULL, show_shortcuts },
  { "win.step", "i", step },
  { "win.toggle-regex", NULL, toggle_regex },
  { "win.toggle-sidebar", NULL, toggle_sidebar },
};

static void
activate_cb (GtkWidget *widget, const char *name, GVariant *parameter)
{
  for (guint i = 0; i < G_N_ELEMENTS (actions); i++)
    if (g_str_equal (actions[i].name, name))
      actions[i].run (DW_WINDOW (widget), parameter);
}

void
dw_window_actions_class_init (GtkWidgetClass *widget_class)
{
  for (guint i = 0; i < G_N_ELEMENTS (actions); i++)
    gtk_widget_class_install_action (widget_class, actions[i].name, actions[i].parameter_type,
                                     activate_cb);
  dw_shortcuts_install (widget_class);
}
