#include "compatibility/dw-sidebar.h"

#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "common/dw-wording.h"
#include "compatibility/dw-agent-card-private.h"

#include <glib/gi18n.h>

struct _DwSidebar
{
  GtkBox parent_instance;
  DwJobRunner *runner;
  DwCheckModel *check_model;
  GHashTable *by_agent; /* Interned key to DwAgentCard. */

  GtkStack *controls;
  GtkWidget *run_button;
  GtkWidget *running;
  GtkProgressBar *bar;
  GtkLabel *status;
  GtkBox *cards;
  GtkExpander *absent;
  GtkLabel *absent_names;
  GtkWidget *export_button;
};

typedef struct
{
  DwCheckReport *report;
  char *path;
} Export;

G_DEFINE_FINAL_TYPE (DwSidebar, dw_sidebar, GTK_TYPE_BOX)

static char *
describe_status (DwSidebar *self, gboolean is_checking, const char *error)
{
  const DwCheckReport *report = dw_check_model_get_report (self->check_model);
  g_autofree char *moment = report != NULL ? dw_wording_moment (report->checked_at) : NULL;
  char *activity;

  if (is_checking)
    {
      g_object_get (self->check_model, "activity", &activity, NULL);
      return activity;
    }
  if (error != NULL)
    return g_strdup_printf (_ ("The check failed. %s"), error);
  if (report == NULL)
    return g_strdup (_ ("Waiting for the sessions to be read…"));
  if (moment == NULL)
    return g_strdup (_ ("From your sessions alone. The check adds installed and latest versions."));
  return g_strdup_printf (_ ("Checked %s"), moment);
}

static void
update_status (DwSidebar *self)
{
  g_autofree char *error = NULL;
  g_autofree char *text = NULL;
  gboolean is_checking;
  gboolean has_report;

  g_object_get (self->check_model, "checking", &is_checking, "has-report", &has_report, "error",
                &error, NULL);
  text = describe_status (self, is_checking, error);
  gtk_stack_set_visible_child (self->controls, is_checking ? self->running : self->run_button);
  dw_ui_set_label (self->status, text);
  dw_ui_set_css_class (GTK_WIDGET (self->status), "detail", error == NULL || is_checking);
  gtk_widget_set_sensitive (self->export_button, has_report && !is_checking);
}

static GtkWidget *
show_card (DwSidebar *self, DwAgentResultItem *item, GtkWidget *previous)
{
  const char *agent = dw_agent_result_item_get_result (item)->agent;
  GtkWidget *card = g_hash_table_lookup (self->by_agent, agent);

  if (card == NULL)
    {
      card = GTK_WIDGET (dw_agent_card_new (self->runner, self->check_model, item));
      g_hash_table_insert (self->by_agent, (gpointer) agent, card);
      gtk_box_append (self->cards, card);
    }
  if (gtk_widget_get_prev_sibling (card) != previous)
    gtk_box_reorder_child_after (self->cards, card, previous);
  dw_agent_card_update (DW_AGENT_CARD (card));
  return card;
}

static gboolean
remove_card_if_absent (gpointer agent, gpointer card, gpointer data)
{
  DwSidebar *self = data;
  const DwAgentResult *result = dw_check_model_get_result (self->check_model, agent);

  if (result != NULL && result->is_present)
    return FALSE;

  gtk_box_remove (self->cards, card);
  return TRUE;
}

static void
update_cards (DwSidebar *self)
{
  GListModel *results = dw_check_model_get_results (self->check_model);
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree char *title = NULL;
  GtkWidget *previous = NULL;
  guint n_absent = 0;

  g_hash_table_foreach_remove (self->by_agent, remove_card_if_absent, self);
  for (guint i = 0; i < g_list_model_get_n_items (results); i++)
    {
      g_autoptr (DwAgentResultItem) item = g_list_model_get_item (results, i);
      const DwAgentResult *result = dw_agent_result_item_get_result (item);

      if (result->is_present)
        previous = show_card (self, item, previous);
      else
        g_string_append_printf (names, n_absent++ > 0 ? ", %s" : "%s", result->name);
    }

  title = g_strdup_printf (
      ngettext ("%u agent is not used here", "%u agents are not used here", n_absent), n_absent);
  gtk_expander_set_label (self->absent, title);
  gtk_label_set_text (self->absent_names, names->str);
  gtk_widget_set_visible (GTK_WIDGET (self->absent), n_absent > 0);
}

static void
cancel_clicked_cb (DwSidebar *self)
{
  dw_check_model_cancel_check (self->check_model);
}

void
dw_sidebar_reveal_agent (DwSidebar *self, const char *agent)
{
  DwAgentCard *card = g_hash_table_lookup (self->by_agent, g_intern_string (agent));

  if (card != NULL)
    dw_agent_card_reveal (card);
  else if (dw_check_model_get_report (self->check_model) != NULL)
    dw_ui_toast (GTK_WIDGET (self), _ ("The format check does not cover this agent"));
}

static void
export_free (gpointer data)
{
  g_autofree Export *export = data;

  dw_check_report_unref (export->report);
  g_free (export->path);
}

static gpointer
export_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  const Export *export = data;
  g_autoptr (JsonObject) json = dw_check_report_to_json (export->report);

  dw_report_export (json, export->path, error);
  return NULL;
}

static void
export_done (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GError) error = NULL;
  gpointer data = dw_job_get_data (task);
  g_autofree char *name = g_filename_display_basename (((const Export *) data)->path);
  g_autofree char *text = g_strdup_printf (_ ("Saved “%s”"), name);

  dw_job_runner_run_finish (task, &error);
  if (error != NULL)
    dw_dialog_show_error (owner, _ ("Cannot Save the Report"), error->message);
  else
    dw_ui_toast (owner, text);
}

static void
export_chosen_cb (GtkWidget *widget, const char *path, gpointer report)
{
  static const DwJob job = { DW_LANE_OWN, export_run, export_free };
  Export export = { dw_check_report_ref (report), g_strdup (path) };

  dw_job_runner_run_async (DW_SIDEBAR (widget)->runner, &job, g_memdup2 (&export, sizeof export),
                           NULL, export_done, widget);
}

void
dw_sidebar_export_report (DwSidebar *self)
{
  if (gtk_widget_get_sensitive (self->export_button))
    dw_dialog_save_file (GTK_WIDGET (self), _ ("Export Report"), DW_REPORT_FILE, export_chosen_cb,
                         dw_check_report_ref (dw_check_model_get_report (self->check_model)),
                         (GDestroyNotify) dw_check_report_unref);
}

static void
check_model_set_cb (DwSidebar *self)
{
  dw_ui_connect (self->check_model, "changed", update_cards, self);
  dw_ui_connect (self->check_model, "notify", update_status, self);
  g_object_bind_property (self->check_model, "fraction", self->bar, "fraction",
                          G_BINDING_SYNC_CREATE);
  update_status (self);
}

static void
dw_sidebar_dispose (GObject *object)
{
  DwSidebar *self = DW_SIDEBAR (object);

  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_SIDEBAR);
  g_clear_pointer (&self->by_agent, g_hash_table_unref);
  g_clear_object (&self->check_model);
  g_clear_object (&self->runner);
  G_OBJECT_CLASS (dw_sidebar_parent_class)->dispose (object);
}

static void
dw_sidebar_class_init (DwSidebarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_sidebar_dispose;
  dw_ui_install_object_property (klass, DwSidebar, runner, DW_TYPE_JOB_RUNNER, G_PARAM_READWRITE);
  dw_ui_install_object_property (klass, DwSidebar, check_model, DW_TYPE_CHECK_MODEL,
                                 G_PARAM_READWRITE);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("compatibility/dw-sidebar.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwSidebar, controls);
  gtk_widget_class_bind_template_child (widget_class, DwSidebar, run_button);
  gtk_widget_class_bind_template_child (widget_class, DwSidebar, running);
  gtk_widget_class_bind_template_child (widget_class, DwSidebar, bar);
  gtk_widget_class_bind_template_child (widget_class, DwSidebar, status);
  gtk_widget_class_bind_template_child (widget_class, DwSidebar, cards);
  gtk_widget_class_bind_template_child (widget_class, DwSidebar, absent);
  gtk_widget_class_bind_template_child (widget_class, DwSidebar, absent_names);
  gtk_widget_class_bind_template_child (widget_class, DwSidebar, export_button);
  gtk_widget_class_bind_template_callback (widget_class, cancel_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, dw_sidebar_export_report);
}

static void
dw_sidebar_init (DwSidebar *self)
{
  self->by_agent = g_hash_table_new (NULL, NULL);
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect (self, "notify::check-model", G_CALLBACK (check_model_set_cb), NULL);
}
