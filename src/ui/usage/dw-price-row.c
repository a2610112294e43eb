#include "usage/dw-price-row.h"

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
  GtkWidget *fetch_button;
  GtkWidget *reset_button;
};

G_DEFINE_FINAL_TYPE (DwPriceRow, dw_price_row, ADW_TYPE_ACTION_ROW)

static void
update_fetch_button (DwPriceRow *self)
{
  const DwConfig *config = dw_job_runner_get_context (self->runner)->config;
  gboolean is_offline = config->offline;

  g_object_set (self->fetch_button, "sensitive", !is_offline && self->fetching == NULL, "label",
                self->fetching != NULL ? _ ("Fetching…") : _ ("Fetch Prices"), "tooltip-text",
                is_offline ? _ ("Offline Mode is on") : _ ("Download LiteLLM’s price list"), NULL);
}

static char *
describe (const DwPriceFile *prices)
{
  guint n_models = prices->list != NULL ? dw_price_list_count_models (prices->list) : 0;
  g_autofree char *origin =
      prices->is_fetched ? dw_wording_moment (prices->updated_at) : dw_wording_path (prices->path);

  if (prices->error != NULL)
    return g_strdup (prices->error->message);
  if (prices->list == NULL)
    return g_strdup (_ ("None yet. Fetch LiteLLM’s, or choose a file in its format."));
  if (prices->is_fetched)
    return g_strdup_printf (ngettext ("%'u model, fetched %s", "%'u models, fetched %s", n_models),
                            n_models, origin);
  return g_strdup_printf (ngettext ("%'u model in %s", "%'u models in %s", n_models), n_models,
                          origin);
}

void
dw_price_row_show (DwPriceRow *self, DwUsageSummary *summary)
{
  const DwPriceFile *prices = summary->report->prices;
  g_autofree char *text = describe (prices);
  g_autofree char *markup = dw_ui_to_markup (text);

  adw_action_row_set_subtitle (ADW_ACTION_ROW (self), markup);
  adw_action_row_set_icon_name (ADW_ACTION_ROW (self),
                                prices->error != NULL ? "dialog-warning-symbolic" : NULL);
  gtk_widget_set_visible (self->fetch_button, prices->is_fetched);
  gtk_widget_set_visible (self->reset_button, !prices->is_fetched);
  update_fetch_button (self);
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
  update_fetch_button (self);
  if (error != NULL)
    dw_dialog_show_error (GTK_WIDGET (self), _ ("Cannot Fetch Prices"), error->message);
  else
    dw_job_runner_emit_changed (self->runner);
}

static void
fetch_cb (DwPriceRow *self)
{
  static const DwJob job = { DW_LANE_OWN, fetch_run };

  dw_job_runner_run_async (self->runner, &job, NULL, dw_cancellable_renew (&self->fetching),
                           fetch_done, self);
  update_fetch_button (self);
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

GtkWidget *
dw_price_row_new_fetch_button (DwPriceRow *self)
{
  static const char *const shared[] = { "label", "sensitive", "tooltip-text" };
  GtkWidget *button = gtk_button_new ();

  for (guint i = 0; i < G_N_ELEMENTS (shared); i++)
    g_object_bind_property (self->fetch_button, shared[i], button, shared[i],
                            G_BINDING_SYNC_CREATE);
  dw_ui_connect (button, "clicked", fetch_cb, self);
  return button;
}

static GtkWidget *
add_button (DwPriceRow *self, const char *icon, const char *name, GCallback func)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "valign", GTK_ALIGN_CENTER, NULL);

  if (icon != NULL)
    {
      g_object_set (button, "icon-name", icon, "tooltip-text", name, "has-frame", FALSE, NULL);
      dw_ui_set_name (button, name);
    }
  g_signal_connect_swapped (button, "clicked", func, self);
  adw_action_row_add_suffix (ADW_ACTION_ROW (self), button);
  return button;
}

static void
dw_price_row_dispose (GObject *object)
{
  DwPriceRow *self = DW_PRICE_ROW (object);

  g_cancellable_cancel (self->fetching);
  g_clear_object (&self->fetching);
  g_clear_object (&self->runner);
  G_OBJECT_CLASS (dw_price_row_parent_class)->dispose (object);
}

static void
dw_price_row_class_init (DwPriceRowClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = dw_price_row_dispose;
}

static void
dw_price_row_init (DwPriceRow *self)
{
  self->fetch_button = add_button (self, NULL, NULL, G_CALLBACK (fetch_cb));
  self->reset_button =
      add_button (self, "edit-clear-symbolic", _ ("Stop Using This File"), G_CALLBACK (reset_cb));
  add_button (self, "document-open-symbolic", _ ("Choose a Price List…"), G_CALLBACK (choose_cb));
}

GtkWidget *
dw_price_row_new (DwJobRunner *runner)
{
  DwPriceRow *self = g_object_new (DW_TYPE_PRICE_ROW, "title", _ ("Price List"), NULL);

  self->runner = g_object_ref (runner);
  update_fetch_button (self);
  return GTK_WIDGET (self);
}
