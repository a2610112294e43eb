#include "usage/dw-usage-page-private.h"

#include "common/dw-config-edit.h"
#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "common/dw-wording.h"

#include <glib/gi18n.h>

struct _DwPriceRow
{
  AdwActionRow parent_instance;
  DwJobRunner *runner;
  GCancellable *fetching; /* NULL unless a fetch is under way. */
  DwUsageSummary *summary;
};

enum
{
  PROP_RUNNER = 1,
  PROP_SUMMARY,
  PROP_CAN_FETCH,
  PROP_FETCH_LABEL,
  PROP_FETCH_TOOLTIP,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (DwPriceRow, dw_price_row, ADW_TYPE_ACTION_ROW)

static gboolean
is_offline (DwPriceRow *self)
{
  const DwConfig *config = self->summary != NULL ? self->summary->context->config : NULL;

  return config != NULL && config->offline;
}

static void
notify_fetch_state (DwPriceRow *self)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_CAN_FETCH]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_FETCH_LABEL]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_FETCH_TOOLTIP]);
}

static char *
describe_file (const DwPriceFile *prices)
{
  guint n_models = prices->list != NULL ? dw_price_list_count_models (prices->list) : 0;
  g_autofree char *origin =
      prices->is_fetched ? dw_wording_moment (prices->updated_at) : dw_wording_path (prices->path);

  if (prices->error != NULL)
    return g_strdup (prices->error->message);
  if (prices->list == NULL)
    return NULL;
  if (prices->is_fetched)
    return g_strdup_printf (ngettext ("%'u model, fetched %s", "%'u models, fetched %s", n_models),
                            n_models, origin);
  return g_strdup_printf (ngettext ("%'u model in %s", "%'u models in %s", n_models), n_models,
                          origin);
}

static char *
describe (const DwPriceFile *prices)
{
  guint n_models = dw_price_list_count_models (prices->built_in);
  g_autofree char *date = dw_usage_word_built_in_date (prices);
  g_autofree char *file = describe_file (prices);
  g_autofree char *built_in = g_strdup_printf (
      ngettext ("%'u model built in, as of %s", "%'u models built in, as of %s", n_models),
      n_models, date);

  return file != NULL ? g_strjoin ("\n", file, built_in, NULL) : g_steal_pointer (&built_in);
}

/* These are not bindings: those run once more after AdwActionRow has disposed of its labels. */
static void
show_prices (DwPriceRow *self, const DwPriceFile *prices)
{
  g_autofree char *text = describe (prices);
  g_autofree char *markup = dw_ui_to_markup (text);

  adw_action_row_set_subtitle (ADW_ACTION_ROW (self), markup);
  adw_action_row_set_icon_name (ADW_ACTION_ROW (self),
                                prices->error != NULL ? "dialog-warning-symbolic" : NULL);
}

static gboolean
uses_own_file (DwPriceRow *self, DwUsageSummary *summary)
{
  return summary != NULL && !summary->report->prices->is_fetched;
}

static gpointer
fetch_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  dw_price_file_fetch (dw_service_get_context (service)->config, cancellable, error);
  return NULL;
}

static void
fetch_done (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GError) error = NULL;
  DwPriceRow *self = owner;

  dw_job_runner_run_finish (task, &error);
  g_clear_object (&self->fetching);
  notify_fetch_state (self);
  if (error != NULL)
    dw_dialog_show_error (GTK_WIDGET (self), _ ("Cannot Fetch Prices"), error->message);
  else
    dw_job_runner_emit_changed (self->runner);
}

void
dw_price_row_fetch (DwPriceRow *self)
{
  static const DwJob job = { DW_LANE_OWN, fetch_run };

  dw_job_runner_run_async (self->runner, &job, NULL, dw_cancellable_renew (&self->fetching),
                           fetch_done, self);
  notify_fetch_state (self);
}

static gpointer
try_run (DwService *service, gpointer path, GCancellable *cancellable, GError **error)
{
  g_autoptr (DwPriceFile) prices =
      dw_price_file_load (dw_service_get_context (service)->config, path);

  if (prices->error != NULL)
    g_propagate_error (error, g_steal_pointer (&prices->error));
  return NULL;
}

static void
try_done (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GError) error = NULL;
  gpointer path = dw_job_get_data (task);
  DwPriceRow *self = owner;

  dw_job_runner_run_finish (task, &error);
  if (error != NULL)
    dw_dialog_show_error (GTK_WIDGET (self), _ ("Cannot Use That Price List"), error->message);
  else
    dw_ui_edit_config (GTK_WIDGET (self), self->runner,
                       dw_config_edit_new_text ("price_list", path));
}

static void
chosen_cb (GtkWidget *row, const char *path, gpointer data)
{
  static const DwJob job = { DW_LANE_SUMMARY, try_run, g_free };

  dw_job_runner_run_async (DW_PRICE_ROW (row)->runner, &job, g_strdup (path), NULL, try_done, row);
}

static void
choose_cb (DwPriceRow *self)
{
  dw_dialog_open_file (GTK_WIDGET (self), _ ("Choose a Price List"), chosen_cb, NULL, NULL);
}

static void
reset_cb (DwPriceRow *self)
{
  dw_ui_edit_config (GTK_WIDGET (self), self->runner, dw_config_edit_new_text ("price_list", ""));
}

static void
dw_price_row_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  DwPriceRow *self = DW_PRICE_ROW (object);

  switch (id)
    {
    case PROP_RUNNER:
      g_value_set_object (value, self->runner);
      break;
    case PROP_SUMMARY:
      g_value_set_boxed (value, self->summary);
      break;
    case PROP_CAN_FETCH:
      g_value_set_boolean (value, !is_offline (self) && self->fetching == NULL);
      break;
    case PROP_FETCH_LABEL:
      g_value_set_string (value, self->fetching != NULL ? _ ("Fetching…") : _ ("Fetch Prices"));
      break;
    case PROP_FETCH_TOOLTIP:
      g_value_set_string (value, is_offline (self) ? _ ("Offline Mode is on")
                                                   : _ ("Download LiteLLM’s price list"));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_price_row_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  DwPriceRow *self = DW_PRICE_ROW (object);

  switch (id)
    {
    case PROP_RUNNER:
      g_set_object (&self->runner, g_value_get_object (value));
      break;
    case PROP_SUMMARY:
      g_clear_pointer (&self->summary, dw_usage_summary_unref);
      self->summary = g_value_dup_boxed (value);
      if (self->summary != NULL)
        show_prices (self, self->summary->report->prices);
      notify_fetch_state (self);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_price_row_dispose (GObject *object)
{
  DwPriceRow *self = DW_PRICE_ROW (object);

  dw_cancellable_clear (&self->fetching);
  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_PRICE_ROW);
  g_clear_pointer (&self->summary, dw_usage_summary_unref);
  g_clear_object (&self->runner);
  G_OBJECT_CLASS (dw_price_row_parent_class)->dispose (object);
}

static void
dw_price_row_class_init (DwPriceRowClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = dw_price_row_dispose;
  object_class->get_property = dw_price_row_get_property;
  object_class->set_property = dw_price_row_set_property;

  properties[PROP_RUNNER] = g_param_spec_object ("runner", NULL, NULL, DW_TYPE_JOB_RUNNER,
                                                 G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  properties[PROP_SUMMARY] = g_param_spec_boxed ("summary", NULL, NULL, DW_TYPE_USAGE_SUMMARY,
                                                 G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  properties[PROP_CAN_FETCH] = g_param_spec_boolean ("can-fetch", NULL, NULL, FALSE,
                                                     G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_FETCH_LABEL] = g_param_spec_string ("fetch-label", NULL, NULL, NULL,
                                                      G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_FETCH_TOOLTIP] = g_param_spec_string ("fetch-tooltip", NULL, NULL, NULL,
                                                        G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  gtk_widget_class_set_template_from_resource (widget_class, DW_RESOURCE ("usage/dw-price-row.ui"));
  gtk_widget_class_bind_template_callback (widget_class, uses_own_file);
  gtk_widget_class_bind_template_callback (widget_class, dw_price_row_fetch);
  gtk_widget_class_bind_template_callback (widget_class, choose_cb);
  gtk_widget_class_bind_template_callback (widget_class, reset_cb);
}

static void
dw_price_row_init (DwPriceRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
