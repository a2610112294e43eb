#include "session-bench/dw-session-bench-page-private.h"

#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"

#include <glib/gi18n.h>

struct _DwProbeRow
{
  AdwActionRow parent_instance;
  DwJobRunner *runner;
  GCancellable *cancellable; /* NULL unless it is running. */
  guint position;            /* In the registry, of the agent that comes next. */
  char *agent;               /* The name of the one being probed, or NULL. */
};

enum
{
  PROP_RUNNER = 1,
  PROP_AGENT,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (DwProbeRow, dw_probe_row, ADW_TYPE_ACTION_ROW)

static guint finished_signal;

static void probe_next (DwProbeRow *self);

static char *
dup_button_label (DwProbeRow *self, const char *agent)
{
  return g_strdup (agent != NULL ? _ ("_Stop") : _ ("_Probe…"));
}

static gboolean
is_probing (DwProbeRow *self, const char *agent)
{
  return agent != NULL;
}

static void
set_runner (DwProbeRow *self, DwJobRunner *runner)
{
  g_set_object (&self->runner, runner);

  /* The demo's history has nothing to do with the programs that are installed. */
  gtk_widget_set_visible (GTK_WIDGET (self),
                          runner != NULL && !dw_job_runner_get_context (runner)->config->is_demo);
}

/* The subtitle is no binding: that would run once more after AdwActionRow has disposed of it. */
static void
set_agent (DwProbeRow *self, const char *name)
{
  g_autofree char *text = name != NULL ? g_strdup_printf (_ ("Probing %s…"), name) : NULL;
  g_autofree char *markup = dw_ui_to_markup (
      text != NULL ? text : _ ("Measures what one short exchange adds to a store, for gate S1"));

  adw_action_row_set_subtitle (ADW_ACTION_ROW (self), markup);
  g_free (self->agent);
  self->agent = g_strdup (name);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_AGENT]);
}

static void
finish (DwProbeRow *self)
{
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  set_agent (self, NULL);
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
          set_agent (self, agent->name);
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
dw_probe_row_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  DwProbeRow *self = DW_PROBE_ROW (object);

  switch (id)
    {
    case PROP_RUNNER:
      g_value_set_object (value, self->runner);
      break;
    case PROP_AGENT:
      g_value_set_string (value, self->agent);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_probe_row_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  DwProbeRow *self = DW_PROBE_ROW (object);

  switch (id)
    {
    case PROP_RUNNER:
      set_runner (self, g_value_get_object (value));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_probe_row_dispose (GObject *object)
{
  DwProbeRow *self = DW_PROBE_ROW (object);

  dw_cancellable_clear (&self->cancellable);
  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_PROBE_ROW);
  g_clear_object (&self->runner);
  g_clear_pointer (&self->agent, g_free);
  G_OBJECT_CLASS (dw_probe_row_parent_class)->dispose (object);
}

static void
dw_probe_row_class_init (DwProbeRowClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = dw_probe_row_dispose;
  object_class->get_property = dw_probe_row_get_property;
  object_class->set_property = dw_probe_row_set_property;

  properties[PROP_RUNNER] = g_param_spec_object ("runner", NULL, NULL, DW_TYPE_JOB_RUNNER,
                                                 G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  properties[PROP_AGENT] =
      g_param_spec_string ("agent", NULL, NULL, NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);
  finished_signal = g_signal_new ("finished", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("session-bench/dw-probe-row.ui"));
  gtk_widget_class_bind_template_callback (widget_class, dup_button_label);
  gtk_widget_class_bind_template_callback (widget_class, is_probing);
  gtk_widget_class_bind_template_callback (widget_class, clicked_cb);
}

static void
dw_probe_row_init (DwProbeRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  set_agent (self, NULL);
}
