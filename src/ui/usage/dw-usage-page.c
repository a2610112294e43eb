#include "usage/dw-usage-page.h"

#include "common/dw-filter-bar.h"
#include "common/dw-widget-util.h"
#include "usage/dw-usage-chart.h"
#include "usage/dw-usage-format.h"
#include "usage/dw-usage-table.h"
#include "usage/dw-usage-totals.h"

#include <glib/gi18n.h>

struct _DwUsagePage
{
  AdwBin parent_instance;
  DwJobRunner *runner;
  gboolean is_loading;
  gboolean is_stale;
  gboolean has_first_filters; /* The user has chosen none yet. */

  AdwClamp *filters;
  GtkStack *states;
  AdwStatusPage *status;
  GtkBox *body;

  /* NULL until the page is first shown. */
  DwFilterBar *filter_bar;
  DwUsageTotals *totals;
  DwUsageChart *chart;
  DwUsageTable *table;
  DwPriceRow *price_row;
};

enum
{
  PROP_RUNNER = 1,
};

G_DEFINE_FINAL_TYPE (DwUsagePage, dw_usage_page, ADW_TYPE_BIN)

static void reload (DwUsagePage *self);

static void
show_status (DwUsagePage *self, const char *title, const char *description)
{
  dw_ui_set_status (self->status, title, description);
  gtk_stack_set_visible_child_name (self->states, "status");
}

static void
show_summary (DwUsagePage *self, DwUsageSummary *summary)
{
  g_autofree char *uncounted = dw_usage_word_uncounted (summary->report);

  if (summary->report->runs->len > 0)
    {
      dw_usage_totals_show (self->totals, summary);
      dw_usage_chart_show (self->chart, summary);
      dw_usage_table_show (self->table, summary);
      dw_price_row_show (self->price_row, summary);
      gtk_stack_set_visible_child_name (self->states, "report");
    }
  else if (uncounted != NULL)
    show_status (self, _ ("No Usage"), uncounted);
  else if (dw_criteria_has_filters (&summary->criteria))
    show_status (self, _ ("No Usage"), _ ("Try a longer time, or fewer filters."));
  else
    show_status (self, _ ("No Usage"), _ ("Tokens show here once an agent has recorded some."));
}

static gpointer
load_run (DwService *service, gpointer criteria, GCancellable *cancellable, GError **error)
{
  return dw_usage_summary_load (service, criteria, error);
}

static void
load_done (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwUsageSummary) summary = dw_job_runner_run_finish (task, &error);
  DwUsagePage *self = owner;

  if (error != NULL)
    show_status (self, _ ("Cannot Sum Usage"), error->message);
  else if (self->has_first_filters && ((DwUsageSummary *) summary)->report->runs->len == 0)
    dw_filter_bar_reset (self->filter_bar);
  else
    show_summary (self, summary);

  self->is_loading = FALSE;
  if (self->is_stale)
    reload (self);
}

static void
criteria_free (gpointer criteria)
{
  dw_criteria_clear (criteria);
  g_free (criteria);
}

/* A load is never cancelled for a newer one, or none would finish while the index is filled. */
static void
reload (DwUsagePage *self)
{
  static const DwJob job = { DW_LANE_SUMMARY, load_run, criteria_free,
                             (GDestroyNotify) dw_usage_summary_unref };
  DwCriteria shown = { 0 };
  DwCriteria *criteria;

  self->is_stale = self->is_loading;
  if (self->is_loading || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  criteria = g_new0 (DwCriteria, 1);
  dw_filter_bar_peek (self->filter_bar, &shown);
  dw_criteria_copy (criteria, &shown);
  self->is_loading = TRUE;
  dw_job_runner_run_async (self->runner, &job, criteria, NULL, load_done, self);
}

static void
filters_changed_cb (DwUsagePage *self)
{
  self->has_first_filters = FALSE;
  reload (self);
}

/* It starts on the last 30 days, and goes to any time if those turn out empty. */
static void
add_parts (DwUsagePage *self)
{
  GtkWidget *prices = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  self->filter_bar = DW_FILTER_BAR (dw_filter_bar_new (self->runner));
  self->price_row = DW_PRICE_ROW (dw_price_row_new (self->runner));
  self->totals = DW_USAGE_TOTALS (dw_usage_totals_new (self->price_row));
  self->chart = g_object_new (DW_TYPE_USAGE_CHART, NULL);
  self->table = g_object_new (DW_TYPE_USAGE_TABLE, NULL);

  gtk_widget_add_css_class (prices, "boxed-list");
  gtk_list_box_append (GTK_LIST_BOX (prices), GTK_WIDGET (self->price_row));
  adw_clamp_set_child (self->filters, GTK_WIDGET (self->filter_bar));
  gtk_box_append (self->body, GTK_WIDGET (self->totals));
  gtk_box_append (self->body, GTK_WIDGET (self->chart));
  gtk_box_append (self->body, GTK_WIDGET (self->table));
  gtk_box_append (self->body, prices);
  dw_filter_bar_choose_since (self->filter_bar, "30d");
  self->has_first_filters = TRUE;
  dw_ui_connect (self->filter_bar, "changed", filters_changed_cb, self);
}

static void
dw_usage_page_map (GtkWidget *widget)
{
  DwUsagePage *self = DW_USAGE_PAGE (widget);

  if (self->filter_bar == NULL)
    add_parts (self);
  GTK_WIDGET_CLASS (dw_usage_page_parent_class)->map (widget);
  reload (self);
}

static void
dw_usage_page_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_object (value, DW_USAGE_PAGE (object)->runner);
}

static void
dw_usage_page_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  DwUsagePage *self = DW_USAGE_PAGE (object);
  DwJobRunner *runner = g_value_get_object (value);

  if (runner == NULL || !g_set_object (&self->runner, runner))
    return;
  dw_ui_connect (runner, "changed", reload, self);
  dw_ui_connect (runner, "context-changed", reload, self);
}

static void
dw_usage_page_dispose (GObject *object)
{
  DwUsagePage *self = DW_USAGE_PAGE (object);

  adw_bin_set_child (ADW_BIN (self), NULL);
  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_USAGE_PAGE);
  g_clear_object (&self->runner);
  G_OBJECT_CLASS (dw_usage_page_parent_class)->dispose (object);
}

static void
dw_usage_page_class_init (DwUsagePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dw_usage_page_dispose;
  G_OBJECT_CLASS (klass)->get_property = dw_usage_page_get_property;
  G_OBJECT_CLASS (klass)->set_property = dw_usage_page_set_property;
  widget_class->map = dw_usage_page_map;
  g_object_class_install_property (
      G_OBJECT_CLASS (klass), PROP_RUNNER,
      g_param_spec_object ("runner", NULL, NULL, DW_TYPE_JOB_RUNNER,
                           G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("usage/dw-usage-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwUsagePage, filters);
  gtk_widget_class_bind_template_child (widget_class, DwUsagePage, states);
  gtk_widget_class_bind_template_child (widget_class, DwUsagePage, status);
  gtk_widget_class_bind_template_child (widget_class, DwUsagePage, body);

  /* A spinner that is out of sight would still wake the window for every frame. */
  gtk_widget_class_bind_template_callback (widget_class, gtk_spinner_start);
  gtk_widget_class_bind_template_callback (widget_class, gtk_spinner_stop);
}

static void
dw_usage_page_init (DwUsagePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
dw_usage_page_new (DwJobRunner *runner)
{
  return g_object_new (DW_TYPE_USAGE_PAGE, "runner", runner, NULL);
}
