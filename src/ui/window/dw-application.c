#include "window/dw-application.h"

#include "common/dw-widget-util.h"
#include "window/dw-window.h"

#include <glib/gi18n.h>

#define EXIT_USAGE 4

struct _DwApplication
{
  AdwApplication parent_instance;
  gboolean is_demo;
  char *config_path;
  DwJobRunner *runner;
  GtkWindow *window; /* Weak. A DwWindow, or the one that says why there is none. */
  guint quit_handler;
};

G_DEFINE_FINAL_TYPE (DwApplication, dw_application, ADW_TYPE_APPLICATION)

char *
dw_application_dup_id (gboolean demo, const char *config_path)
{
  GString *id = g_string_new (demo ? DW_APP_ID ".Demo" : DW_APP_ID);

  if (config_path != NULL)
    {
      g_autofree char *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA256, config_path, -1);

      g_string_append_printf (id, ".Config%.12s", hash);
    }
  return g_string_free (id, FALSE);
}

static int
dw_application_handle_local_options (GApplication *application, GVariantDict *options)
{
  DwApplication *self = DW_APPLICATION (application);
  g_autofree const char **sessions = NULL;
  g_autofree char *id = NULL;
  const char *path;

  if (g_variant_dict_lookup (options, G_OPTION_REMAINING, "^a&s", &sessions) && sessions[1] != NULL)
    {
      g_printerr ("%s\n", _ ("Name one session at most."));
      return EXIT_USAGE;
    }
  self->is_demo = g_variant_dict_contains (options, "demo");
  if (g_variant_dict_lookup (options, "config", "^&ay", &path))
    self->config_path = g_canonicalize_filename (path, NULL);

  id = dw_application_dup_id (self->is_demo, self->config_path);
  g_application_set_application_id (application, id);
  return -1;
}

/* The usual cause is a config file that cannot be used; @error then names it and the key. */
static GtkWindow *
new_failure_window (DwApplication *self, const GError *error)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource (DW_RESOURCE ("window/dw-failure-window.ui"));
  GtkWindow *window = GTK_WINDOW (gtk_builder_get_object (builder, "window"));

  gtk_window_set_application (window, GTK_APPLICATION (self));
  dw_ui_set_status (ADW_STATUS_PAGE (gtk_builder_get_object (builder, "page")),
                    _ ("Driftwood Cannot Start"), error->message);
  dw_ui_connect (gtk_builder_get_object (builder, "retry_button"), "clicked",
                 g_application_activate, self);
  return window;
}

static GtkWindow *
new_window (DwApplication *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwContext) context = dw_context_new (self->config_path, self->is_demo, &error);

  if (context == NULL)
    {
      g_printerr ("driftwood: %s\n", error->message);
      return new_failure_window (self, error);
    }
  g_clear_object (&self->runner);
  self->runner = dw_job_runner_new (context);
  return GTK_WINDOW (dw_window_new (GTK_APPLICATION (self), self->runner));
}

static void
dw_application_activate (GApplication *application)
{
  DwApplication *self = DW_APPLICATION (application);
  GtkWindow *failed = self->window;

  if (!DW_IS_WINDOW (self->window))
    {
      GtkWindow *window = new_window (self);

      g_set_weak_pointer (&self->window, window);
      if (failed != NULL)
        gtk_window_destroy (failed);
    }
  gtk_window_present (self->window);
}

static int
dw_application_command_line (GApplication *application, GApplicationCommandLine *command_line)
{
  DwApplication *self = DW_APPLICATION (application);
  GVariantDict *options = g_application_command_line_get_options_dict (command_line);
  g_autofree const char **sessions = NULL;

  g_application_activate (application);
  if (g_variant_dict_lookup (options, G_OPTION_REMAINING, "^a&s", &sessions) &&
      DW_IS_WINDOW (self->window))
    dw_window_open_session (DW_WINDOW (self->window), sessions[0]);
  return 0;
}

/* A menu bar outside the window cannot reach a widget's actions, so they are forwarded. */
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

/* GTK makes the application menu on macOS from "app.about", "app.preferences" and "app.quit". The
 * other menus are added only where the desktop shows a menu bar outside the window. */
static void
install_menu_bar (GtkApplication *application)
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

static gboolean
signal_cb (gpointer application)
{
  g_application_quit (application);
  return G_SOURCE_CONTINUE;
}

static void
dw_application_startup (GApplication *application)
{
  DwApplication *self = DW_APPLICATION (application);

  /* dw_ui_init() loads the resources, whatever this instance's id. */
  g_application_set_resource_base_path (application, NULL);
  G_APPLICATION_CLASS (dw_application_parent_class)->startup (application);
  dw_ui_init ();
  gtk_window_set_default_icon_name (DW_APP_ID);
  install_menu_bar (GTK_APPLICATION (self));
  self->quit_handler = dw_system_add_quit_handler (signal_cb, self);
}

/* Closing the window cancels its jobs. They are waited for, so that a validation ends its agent
 * and removes its sandbox. */
static void
dw_application_shutdown (GApplication *application)
{
  DwApplication *self = DW_APPLICATION (application);

  g_clear_handle_id (&self->quit_handler, g_source_remove);
  if (self->window != NULL)
    gtk_window_destroy (self->window);
  if (self->runner != NULL)
    dw_job_runner_drain (self->runner);
  G_APPLICATION_CLASS (dw_application_parent_class)->shutdown (application);
}

static void
dw_application_finalize (GObject *object)
{
  DwApplication *self = DW_APPLICATION (object);

  g_clear_weak_pointer (&self->window);
  g_clear_object (&self->runner);
  g_free (self->config_path);
  G_OBJECT_CLASS (dw_application_parent_class)->finalize (object);
}

static void
dw_application_class_init (DwApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = dw_application_finalize;
  application_class->handle_local_options = dw_application_handle_local_options;
  application_class->startup = dw_application_startup;
  application_class->activate = dw_application_activate;
  application_class->command_line = dw_application_command_line;
  application_class->shutdown = dw_application_shutdown;
}

static void
dw_application_init (DwApplication *self)
{
  static const GOptionEntry options[] = {
    { "demo", 0, 0, G_OPTION_ARG_NONE, NULL, N_ ("Show the bundled history in place of yours") },
    { "config", 0, 0, G_OPTION_ARG_FILENAME, NULL, N_ ("Read settings from FILE"), N_ ("FILE") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, NULL, NULL, N_ ("[SESSION]") },
    { NULL },
  };

  g_application_add_main_option_entries (G_APPLICATION (self), options);
}

DwApplication *
dw_application_new (void)
{
  return g_object_new (DW_TYPE_APPLICATION, "application-id", DW_APP_ID, "flags",
                       G_APPLICATION_HANDLES_COMMAND_LINE, NULL);
}
