#include "usage/dw-usage-chart.h"

#include "common/dw-widget-util.h"
#include "common/dw-wording.h"
#include "usage/dw-usage-format.h"
#include "usage/dw-usage-plot.h"

#include <glib/gi18n.h>

struct _DwUsageChart
{
  GtkBox parent_instance;
  DwUsageSummary *summary;
  GtkLabel *title;
  GtkLabel *reading;
  DwUsagePlot *plot;
  GtkFlowBox *legend;
  GPtrArray *counts; /* The legend's label for each agent. */
};

G_DEFINE_FINAL_TYPE (DwUsageChart, dw_usage_chart, GTK_TYPE_BOX)

static void
picked_cb (DwUsageChart *self)
{
  const DwBar *bar = dw_usage_plot_get_picked (self->plot);
  g_autofree char *days = dw_series_word_days (bar->first, bar->last);
  g_autofree char *total = dw_usage_word_count (bar->total);
  /* Translators: a day or two dates, and a number such as "1.2M". */
  g_autofree char *reading = g_strdup_printf (_ ("%s · %s tokens"), days, total);
  g_autoptr (GString) spoken = g_string_new (reading);

  for (guint i = 0; i < self->counts->len; i++)
    {
      const char *agent = self->summary->series->agents->pdata[i];
      g_autofree char *count = dw_usage_word_count (bar->tokens[i]);

      gtk_label_set_text (self->counts->pdata[i], count);
      if (bar->tokens[i] > 0)
        g_string_append_printf (spoken, ", %s %s", dw_wording_agent (self->summary->context, agent),
                                count);
    }

  gtk_label_set_text (self->reading, reading);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->plot), GTK_ACCESSIBLE_PROPERTY_VALUE_TEXT,
                                  spoken->str, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, spoken->str,
                                  -1);
}

/* The count has a fixed width, so that the legend stays still under a moving pointer. */
static void
add_to_legend (DwUsageChart *self, const char *agent)
{
  GtkWidget *entry = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *count = g_object_new (GTK_TYPE_LABEL, "width-chars", 5, "xalign", 0.0, "css-classes",
                                   (const char *[]){ "detail", "numeric", NULL }, NULL);

  gtk_box_append (GTK_BOX (entry), dw_ui_new_agent_dot (agent));
  gtk_box_append (GTK_BOX (entry),
                  g_object_new (GTK_TYPE_LABEL, "label",
                                dw_wording_agent (self->summary->context, agent), "css-classes",
                                (const char *[]){ "small", NULL }, NULL));
  gtk_box_append (GTK_BOX (entry), count);
  gtk_flow_box_append (self->legend, entry);
  g_ptr_array_add (self->counts, count);
}

void
dw_usage_chart_show (DwUsageChart *self, DwUsageSummary *summary)
{
  const char *titles[] = { _ ("Tokens by Day"), _ ("Tokens by Week"), _ ("Tokens by Month"),
                           _ ("Tokens by Year") };
  const DwSeries *series = summary->series;
  GtkFlowBoxChild *old;

  g_clear_pointer (&self->summary, dw_usage_summary_unref);
  self->summary = dw_usage_summary_ref (summary);

  g_ptr_array_set_size (self->counts, 0);
  while ((old = gtk_flow_box_get_child_at_index (self->legend, 0)) != NULL)
    gtk_flow_box_remove (self->legend, GTK_WIDGET (old));
  for (guint i = 0; i < series->agents->len; i++)
    add_to_legend (self, series->agents->pdata[i]);

  gtk_label_set_text (self->title, titles[series->period]);
  dw_ui_set_name (GTK_WIDGET (self->plot), titles[series->period]);
  dw_usage_plot_show (self->plot, summary);
}

static void
dw_usage_chart_finalize (GObject *object)
{
  DwUsageChart *self = DW_USAGE_CHART (object);

  g_clear_pointer (&self->summary, dw_usage_summary_unref);
  g_ptr_array_unref (self->counts);
  G_OBJECT_CLASS (dw_usage_chart_parent_class)->finalize (object);
}

static void
dw_usage_chart_class_init (DwUsageChartClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = dw_usage_chart_finalize;
}

static void
dw_usage_chart_init (DwUsageChart *self)
{
  self->counts = g_ptr_array_new ();
  self->title = GTK_LABEL (dw_ui_new_paragraph ("", "heading"));
  self->reading = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                                "css-classes", (const char *[]){ "detail", "numeric", NULL }, NULL);
  self->plot = g_object_new (DW_TYPE_USAGE_PLOT, "margin-top", 12, "margin-bottom", 10, NULL);
  self->legend = g_object_new (GTK_TYPE_FLOW_BOX, "selection-mode", GTK_SELECTION_NONE, "can-focus",
                               FALSE, "can-target", FALSE, "column-spacing", 8, "row-spacing", 4,
                               "max-children-per-line", 6, "css-classes",
                               (const char *[]){ "usage-legend", NULL }, NULL);

  g_object_set (self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self), "card");
  gtk_widget_add_css_class (GTK_WIDGET (self), "usage-card");
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->title));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->reading));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->plot));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->legend));
  dw_ui_connect (self->plot, "picked", picked_cb, self);
}
