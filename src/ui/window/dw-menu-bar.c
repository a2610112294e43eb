#include "window/dw-menu-bar.h"

#include "common/dw-widget-util.h"

/* Such menus cannot reach a widget's actions, so the application passes them on. */
static void
forward (GtkApplication *application, const char *detailed_name)
{
  GtkWindow *window = gtk_application_get_active_window (application);
  g_autofree char *name = NULL;
  g_autoptr (GVariant) target = NULL;
  GtkWidget *focus;

  if (window == NULL || !g_action_parse_detailed_name (detailed_name, &name, &target, NULL))
    return;
  focus = gtk_window_get_focus (window);
  gtk_widget_activate_action_variant (focus != NULL ? focus : GTK_WIDGET (window), name, target);
}

static void
window_action_cb (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  forward (application, g_variant_get_string (parameter, NULL));
}

static void
about_cb (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  forward (application, "win.about");
}

static void
preferences_cb (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  forward (application, "win.preferences");
}

static void
quit_cb (GSimpleAction *action, GVariant *parameter, gpointer application)
{
  g_application_quit (application);
}

void
dw_menu_bar_install (GtkApplication *application)
{
  static const GActionEntry actions[] = {
    { "about", about_cb },
    { "preferences", preferences_cb },
    { "quit", quit_cb },
    { "window-action", window_action_cb, "s" },
  };
  g_autoptr (GtkBuilder) builder = NULL;
  gboolean has_place;

  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions),
                                   application);
  g_object_get (gtk_settings_get_default (), "gtk-shell-shows-menubar", &has_place, NULL);
  if (!has_place)
    return;

  builder = gtk_builder_new_from_resource (DW_RESOURCE ("window/dw-menu-bar.ui"));
  gtk_application_set_menubar (application, G_MENU_MODEL (gtk_builder_get_object (builder, "bar")));
  gtk_application_set_accels_for_action (application, "app.preferences",
                                         (const char *[]){ DW_PRIMARY "comma", NULL });
  gtk_application_set_accels_for_action (application, "app.quit",
                                         (const char *[]){ DW_PRIMARY "q", NULL });
}
