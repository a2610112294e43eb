#include "session-bench/dw-probe-row.h"

#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "session-bench/dw-size-probe.h"

#include <glib/gi18n.h>

struct _DwProbeRow
{
  AdwActionRow parent_instance;
  DwJobRunner *runner;
  GCancellable *cancellable; /* NULL unless it is running. */
  guint position;            /* In the registry, of the agent that comes next. */
  GtkButton *button;
  GtkWidget *spinner;
};

G_DEFINE_FINAL_TYPE (DwProbeRow, dw_probe_row, ADW_TYPE_ACTION_ROW)

static guint finished_signal;

static void probe_next (DwProbeRow *self);

/* @agent is the one being probed, or NULL. */
static void
show_state (DwProbeRow *self, const DwAgent *agent)
{
  g_autofree char *text = agent != NULL ? g_strdup_printf (_ ("Probing %s…"), agent->name) : NULL;
  g_autofree char *markup = dw_ui_to_markup (
      text != NULL ? text : _ ("Measures what one short exchange adds to a store, for gate S1"));

  adw_action_row_set_subtitle (ADW_ACTION_ROW (self), markup);
  gtk_button_set_label (self->button, agent != NULL ? _ ("_Stop") : _ ("_Probe…"));
  g_object_set (self->spinner, "visible", agent != NULL, "spinning", agent != NULL, NULL);
}

static void
finish (DwProbeRow *self)
{
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  show_state (self, NULL);
  g_signal_emit (self, finished_signal, 0);
}

static gpointer
probe_run (DwService *service, gpointer key, GCancellable *cancellable, GError **error)
{
  const DwContext *context = dw_service_get_context (service);

  dw_size_probe_run (context, dw_context_find_agent (context, key), cancellable, error);
  return NULL;
}

static void
probe_done (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GError) error = NULL;

  dw_job_runner_run_finish (task, &error);
  if (error == NULL)
    probe_next (owner);
  else
    {
      finish (owner);
      dw_dialog_show_error (owner, _ ("Cannot Keep the Probe’s Result"), error->message);
    }
}

static void
probe_next (DwProbeRow *self)
{
  static const DwJob job = { DW_LANE_OWN, probe_run };
  const GPtrArray *agents = dw_job_runner_get_context (self->runner)->agents;

  while (self->position < agents->len)
    {
      const DwAgent *agent = agents->pdata[self->position++];

      if (dw_size_probe_can_run (agent))
        {
          show_state (self, agent);
          dw_job_runner_run_async (self->runner, &job, (gpointer) agent->key, self->cancellable,
                                   probe_done, self);
          return;
        }
    }
  finish (self);
}

static void
confirmed_cb (GtkWidget *row, gpointer data)
{
  DwProbeRow *self = DW_PROBE_ROW (row);

  dw_cancellable_renew (&self->cancellable);
  self->position = 0;
  probe_next (self);
}

static void
clicked_cb (DwProbeRow *self)
{
  if (self->cancellable != NULL)
    finish (self);
  else
    dw_dialog_confirm (
        GTK_WIDGET (self), _ ("Run the Size Probe?"),
        _ ("Each installed agent is started in a throwaway home, and talks to a stub "
           "model on this computer. No account is used, and your history stays as it "
           "is. This can take several minutes."),
        _ ("_Run"), ADW_RESPONSE_SUGGESTED, confirmed_cb, NULL, NULL);
}

static void
dw_probe_row_dispose (GObject *object)
{
  DwProbeRow *self = DW_PROBE_ROW (object);

  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->runner);
  G_OBJECT_CLASS (dw_probe_row_parent_class)->dispose (object);
}

static void
dw_probe_row_class_init (DwProbeRowClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = dw_probe_row_dispose;
  finished_signal = g_signal_new ("finished", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 0);
}

static void
dw_probe_row_init (DwProbeRow *self)
{
  self->spinner = gtk_spinner_new ();
  self->button =
      g_object_new (GTK_TYPE_BUTTON, "use-underline", TRUE, "valign", GTK_ALIGN_CENTER, NULL);
  adw_action_row_add_suffix (ADW_ACTION_ROW (self), self->spinner);
  adw_action_row_add_suffix (ADW_ACTION_ROW (self), GTK_WIDGET (self->button));
  dw_ui_connect (self->button, "clicked", clicked_cb, self);
  show_state (self, NULL);
}

GtkWidget *
dw_probe_row_new (DwJobRunner *runner)
{
  DwProbeRow *self = g_object_new (DW_TYPE_PROBE_ROW, "title", _ ("Size Probe"), NULL);

  self->runner = g_object_ref (runner);
  return GTK_WIDGET (self);
}
