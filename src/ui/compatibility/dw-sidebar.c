#include "compatibility/dw-sidebar.h"

#include "check/report/dw-report-store.h"
#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "common/dw-wording.h"
#include "compatibility/dw-agent-card.h"
#include "compatibility/dw-standing.h"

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
  JsonObject *report;
  char *path;
} Export;

G_DEFINE_FINAL_TYPE (DwSidebar, dw_sidebar, GTK_TYPE_BOX)

static char *
describe_status (DwSidebar *self, const DwCheckModelStatus *status)
{
  g_autofree char *moment = dw_wording_moment (status->checked_at);

  if (status->is_checking)
    return g_strdup (status->activity);
  if (status->error != NULL)
    return g_strdup_printf (_ ("The check failed. %s"), status->error);
  if (dw_check_model_get_report (self->check_model) == NULL)
    return g_strdup (_ ("Waiting for the sessions to be read…"));
  if (moment == NULL)
    return g_strdup (_ ("From your sessions alone. The check adds installed and latest versions."));
  return g_strdup_printf (_ ("Checked %s"), moment);
}

static void
update_status (DwSidebar *self)
{
  const DwCheckModelStatus *status = dw_check_model_get_status (self->check_model);
  g_autofree char *text = describe_status (self, status);

  gtk_stack_set_visible_child (self->controls,
                               status->is_checking ? self->running : self->run_button);
  gtk_progress_bar_set_fraction (self->bar, status->fraction);
  dw_ui_set_label (self->status, text);
  dw_ui_set_css_class (GTK_WIDGET (self->status), "detail",
                       status->error == NULL || status->is_checking);
  gtk_widget_set_sensitive (self->export_button,
                            dw_check_model_get_report (self->check_model) != NULL &&
                                !status->is_checking);
}

static gboolean
is_present (JsonObject *result)
{
  return result != NULL && dw_result_get_health (result) != DW_HEALTH_ABSENT;
}

/* Worst first, but an agent that is only installed comes after those that are in use. */
static int
rank (DwSidebar *self, const DwAgent *agent)
{
  JsonObject *result = dw_check_model_get_result (self->check_model, agent->key);
  DwHealth health = result != NULL ? dw_result_get_health (result) : DW_HEALTH_ABSENT;

  if (health == DW_HEALTH_UNKNOWN && !dw_standing_has_evidence (result))
    health = DW_HEALTH_ABSENT;
  return 2 * (int) health + (health == DW_HEALTH_UNKNOWN && !dw_result_needs_attention (result));
}

static int
compare_agents (gconstpointer a, gconstpointer b, gpointer self)
{
  const DwAgent *first = *(const DwAgent *const *) a;
  const DwAgent *second = *(const DwAgent *const *) b;
  int order = rank (self, first) - rank (self, second);

  return order != 0 ? order : g_utf8_collate (first->name, second->name);
}

static GtkWidget *
show_card (DwSidebar *self, const DwAgent *agent, GtkWidget *previous)
{
  GtkWidget *card = g_hash_table_lookup (self->by_agent, agent->key);

  if (card == NULL)
    {
      card = GTK_WIDGET (dw_agent_card_new (self->runner, self->check_model, agent));
      g_hash_table_insert (self->by_agent, (gpointer) agent->key, card);
      gtk_box_append (self->cards, card);
    }
  if (gtk_widget_get_prev_sibling (card) != previous)
    gtk_box_reorder_child_after (self->cards, card, previous);
  dw_agent_card_update (DW_AGENT_CARD (card));
  return card;
}

static void
remove_card (DwSidebar *self, const DwAgent *agent)
{
  gpointer card;

  if (g_hash_table_steal_extended (self->by_agent, agent->key, NULL, &card))
    gtk_box_remove (self->cards, card);
}

static void
update_cards (DwSidebar *self)
{
  g_autoptr (GPtrArray) agents = g_ptr_array_new ();
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree char *title = NULL;
  GtkWidget *previous = NULL;
  guint n_absent = 0;

  g_ptr_array_extend (agents, dw_job_runner_get_context (self->runner)->agents, NULL, NULL);
  g_ptr_array_sort_with_data (agents, compare_agents, self);
  for (guint i = 0; i < agents->len; i++)
    {
      const DwAgent *agent = agents->pdata[i];

      if (is_present (dw_check_model_get_result (self->check_model, agent->key)))
        {
          previous = show_card (self, agent, previous);
          continue;
        }
      remove_card (self, agent);
      if (dw_check_model_get_result (self->check_model, agent->key) != NULL)
        g_string_append_printf (names, n_absent++ > 0 ? ", %s" : "%s", agent->name);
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

  json_object_unref (export->report);
  g_free (export->path);
}

static gpointer
export_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  const Export *export = data;

  dw_report_export (export->report, export->path, error);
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
  Export export = { json_object_ref (report), g_strdup (path) };

  dw_job_runner_run_async (DW_SIDEBAR (widget)->runner, &job, g_memdup2 (&export, sizeof export),
                           NULL, export_done, widget);
}

void
dw_sidebar_export_report (DwSidebar *self)
{
  if (gtk_widget_get_sensitive (self->export_button))
    dw_dialog_save_file (GTK_WIDGET (self), _ ("Export Report"), DW_REPORT_FILE, export_chosen_cb,
                         json_object_ref (dw_check_model_get_report (self->check_model)),
                         (GDestroyNotify) json_object_unref);
}

static void
check_model_set_cb (DwSidebar *self)
{
  dw_ui_connect (self->check_model, "changed", update_cards, self);
  dw_ui_connect (self->check_model, "progress", update_status, self);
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
