#include "list/dw-keep-offer.h"

#include "common/dw-config-edit.h"
#include "common/dw-widget-util.h"

#include <glib/gi18n.h>

#define ANSWERED "keep-offer-answered"

struct _DwKeepOffer
{
  AdwBin parent_instance;
  DwJobRunner *runner;
  GSettings *state;
  GCancellable *cancellable;

  GtkRevealer *revealer;
  GtkLabel *label;
};

G_DEFINE_FINAL_TYPE (DwKeepOffer, dw_keep_offer, ADW_TYPE_BIN)

static gboolean
should_offer (DwKeepOffer *self)
{
  const DwConfig *config = dw_job_runner_get_context (self->runner)->config;

  return self->state != NULL && !g_settings_get_boolean (self->state, ANSWERED) &&
         !config->is_demo && !config->keep_all;
}

/* Returns the name of an agent that has sessions here and deletes old ones, if there is one. */
static gpointer
find_agent_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  GPtrArray *agents = dw_service_get_context (service)->agents;
  g_autoptr (DwFilter) filter = dw_filter_new ();

  filter->limit = 1;
  for (guint i = 0; i < agents->len; i++)
    {
      const DwAgent *agent = agents->pdata[i];
      g_autoptr (GPtrArray) sessions = NULL;

      if (!agent->spec->deletes_history)
        continue;
      dw_filter_set (filter, DW_FILTER_STORE, agent->key);
      sessions = dw_service_list (service, filter, cancellable, error);
      if (sessions == NULL)
        return NULL;
      if (sessions->len > 0)
        return g_strdup (agent->name);
    }
  return NULL;
}

static void
agent_found_cb (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autofree char *name = dw_job_runner_run_finish (task, NULL);
  DwKeepOffer *self = owner;
  g_autofree char *text = NULL;

  if (name == NULL || !should_offer (self))
    return;
  text = g_strdup_printf (_ ("%s deletes old sessions by itself. Driftwood can keep a compressed "
                             "copy of every session on this computer."),
                          (const char *) name);
  gtk_label_set_text (self->label, text);
  gtk_revealer_set_reveal_child (self->revealer, TRUE);
}

static void
update (DwKeepOffer *self)
{
  static const DwJob job = { DW_LANE_SUMMARY, find_agent_run, NULL, g_free };

  if (!should_offer (self))
    gtk_revealer_set_reveal_child (self->revealer, FALSE);
  else if (!gtk_revealer_get_reveal_child (self->revealer))
    dw_job_runner_run_async (self->runner, &job, NULL, dw_cancellable_renew (&self->cancellable),
                             agent_found_cb, self);
}

static void
runner_set_cb (DwKeepOffer *self)
{
  dw_ui_connect (self->runner, "changed", update, self);
  dw_ui_connect (self->runner, "context-changed", update, self);
}

static void
close_offer (DwKeepOffer *self)
{
  g_settings_set_boolean (self->state, ANSWERED, TRUE);
  update (self);
}

static void
keep_clicked_cb (DwKeepOffer *self)
{
  dw_ui_edit_config (GTK_WIDGET (self), self->runner,
                     dw_config_edit_new_switch (NULL, "keep_all", TRUE));
  close_offer (self);
}

static void
dw_keep_offer_dispose (GObject *object)
{
  DwKeepOffer *self = DW_KEEP_OFFER (object);

  adw_bin_set_child (ADW_BIN (object), NULL);
  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_KEEP_OFFER);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->runner);
  g_clear_object (&self->state);
  G_OBJECT_CLASS (dw_keep_offer_parent_class)->dispose (object);
}

static void
dw_keep_offer_class_init (DwKeepOfferClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_keep_offer_dispose;
  dw_ui_install_object_property (klass, DwKeepOffer, runner, DW_TYPE_JOB_RUNNER, G_PARAM_READWRITE);
  dw_ui_install_object_property (klass, DwKeepOffer, state, G_TYPE_SETTINGS, G_PARAM_READWRITE);

  gtk_widget_class_set_template_from_resource (widget_class, DW_RESOURCE ("list/dw-keep-offer.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwKeepOffer, revealer);
  gtk_widget_class_bind_template_child (widget_class, DwKeepOffer, label);
  gtk_widget_class_bind_template_callback (widget_class, close_offer);
  gtk_widget_class_bind_template_callback (widget_class, keep_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, runner_set_cb);
}

static void
dw_keep_offer_init (DwKeepOffer *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
