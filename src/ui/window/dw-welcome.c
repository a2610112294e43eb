#include "window/dw-welcome.h"

#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "os/dw-install.h"
#include "os/dw-process.h"
#include "preferences/dw-folders.h"

#include <glib/gi18n.h>

struct _DwWelcome
{
  AdwBin parent_instance;
  DwJobRunner *runner;

  AdwStatusPage *page;
  GtkWidget *offers;
  GtkWidget *retry_button;
  GtkExpander *expander;
  GtkListBox *places;
};

G_DEFINE_FINAL_TYPE (DwWelcome, dw_welcome, ADW_TYPE_BIN)

static void
places_done (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (DwPlaces) places = dw_job_runner_run_finish (task, NULL);
  DwWelcome *self = owner;

  dw_ui_clear_list (self->places);
  for (guint i = 0; places != NULL && i < places->context->agents->len; i++)
    {
      const DwAgent *agent = places->context->agents->pdata[i];
      g_autoptr (GString) text = g_string_new (NULL);
      GArray *folders = places->folders->pdata[i];

      for (guint j = 0; agent->enabled && j < folders->len; j++)
        g_string_append_printf (text, j > 0 ? "\n%s" : "%s",
                                g_array_index (folders, DwFolder, j).label);
      if (text->len == 0)
        g_string_assign (text, agent->enabled ? _ ("No folder is set") : _ ("Turned off"));
      gtk_list_box_append (self->places, dw_ui_new_row (agent->name, text->str));
    }
}

static void
list_places (DwWelcome *self)
{
  static const DwJob job = { DW_LANE_LIST, dw_places_run, NULL, (GDestroyNotify) dw_places_free };

  if (gtk_expander_get_expanded (self->expander))
    dw_job_runner_run_async (self->runner, &job, NULL, NULL, places_done, self);
}

static gpointer
demo_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  g_autofree char *program = dw_install_find_program ("driftwood-window");
  const char *argv[] = { program != NULL ? program : "driftwood-window", "--demo", NULL };

  return dw_process_start (argv, G_SUBPROCESS_FLAGS_NONE, error);
}

static void
demo_done (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSubprocess) process = dw_job_runner_run_finish (task, &error);

  if (process == NULL)
    dw_dialog_show_error (owner, _ ("Cannot Open the Demo"), error->message);
}

static void
demo_clicked_cb (DwWelcome *self)
{
  static const DwJob job = { DW_LANE_LIST, demo_run, NULL, g_object_unref };

  dw_job_runner_run_async (self->runner, &job, NULL, NULL, demo_done, self);
}

static void
add_clicked_cb (DwWelcome *self)
{
  dw_add_any_folder (GTK_WIDGET (self), self->runner);
}

void
dw_welcome_update (DwWelcome *self, const char *failure)
{
  if (failure != NULL)
    dw_ui_set_status (self->page, _ ("Cannot Index Your Sessions"), failure);
  else
    dw_ui_set_status (self->page, _ ("No Sessions Yet"),
                      _ ("Your coding agents’ sessions will appear here by themselves."));
  adw_status_page_set_icon_name (self->page, failure != NULL ? "dialog-error-symbolic" : DW_APP_ID);
  gtk_widget_set_visible (self->offers, failure == NULL);
  gtk_widget_set_visible (self->retry_button, failure != NULL);
}

static void
dw_welcome_dispose (GObject *object)
{
  adw_bin_set_child (ADW_BIN (object), NULL);
  gtk_widget_dispose_template (GTK_WIDGET (object), DW_TYPE_WELCOME);
  g_clear_object (&DW_WELCOME (object)->runner);
  G_OBJECT_CLASS (dw_welcome_parent_class)->dispose (object);
}

static void
dw_welcome_class_init (DwWelcomeClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_welcome_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, DW_RESOURCE ("window/dw-welcome.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwWelcome, page);
  gtk_widget_class_bind_template_child (widget_class, DwWelcome, offers);
  gtk_widget_class_bind_template_child (widget_class, DwWelcome, retry_button);
  gtk_widget_class_bind_template_child (widget_class, DwWelcome, expander);
  gtk_widget_class_bind_template_child (widget_class, DwWelcome, places);
  gtk_widget_class_bind_template_callback (widget_class, add_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, demo_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, list_places);
}

static void
dw_welcome_init (DwWelcome *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
dw_welcome_new (DwJobRunner *runner)
{
  DwWelcome *self = g_object_new (DW_TYPE_WELCOME, NULL);

  self->runner = g_object_ref (runner);
  dw_ui_connect (runner, "context-changed", list_places, self);
  return GTK_WIDGET (self);
}
