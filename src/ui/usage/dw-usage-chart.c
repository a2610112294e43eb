#include "usage/dw-usage-page-private.h"

#include "common/dw-widget-util.h"
#include "common/dw-wording.h"

#include <glib/gi18n.h>

struct _DwUsageChart
{
  GtkBox parent_instance;
  DwUsageSummary *summary;
  GtkLabel *reading;
  DwUsagePlot *plot;
  GtkFlowBox *legend;
  GPtrArray *counts; /* The legend's label for each agent. */
};

enum
{
  PROP_SUMMARY = 1,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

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

static char *
dup_title (DwUsageChart *self, DwUsageSummary *summary)
{
  const char *titles[] = { _ ("Tokens by Day"), _ ("Tokens by Week"), _ ("Tokens by Month"),
                           _ ("Tokens by Year") };

  return summary != NULL ? g_strdup (titles[summary->series->period]) : NULL;
}

/* The counts follow when the plot gets the summary, and emits "picked". */
static void
rebuild_legend (DwUsageChart *self)
{
  GPtrArray *agents = self->summary->series->agents;
  g_autofree char *title = dup_title (self, self->summary);
  GtkFlowBoxChild *old;

  g_ptr_array_set_size (self->counts, 0);
  while ((old = gtk_flow_box_get_child_at_index (self->legend, 0)) != NULL)
    gtk_flow_box_remove (self->legend, GTK_WIDGET (old));
  for (guint i = 0; i < agents->len; i++)
    add_to_legend (self, agents->pdata[i]);
  dw_ui_set_name (GTK_WIDGET (self->plot), title);
}

static void
dw_usage_chart_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  DwUsageChart *self = DW_USAGE_CHART (object);

  switch (id)
    {
    case PROP_SUMMARY:
      g_value_set_boxed (value, self->summary);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_usage_chart_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  DwUsageChart *self = DW_USAGE_CHART (object);

  switch (id)
    {
    case PROP_SUMMARY:
      g_clear_pointer (&self->summary, dw_usage_summary_unref);
      self->summary = g_value_dup_boxed (value);
      if (self->summary != NULL)
        rebuild_legend (self);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_usage_chart_dispose (GObject *object)
{
  DwUsageChart *self = DW_USAGE_CHART (object);

  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_USAGE_CHART);
  G_OBJECT_CLASS (dw_usage_chart_parent_class)->dispose (object);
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
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = dw_usage_chart_dispose;
  object_class->finalize = dw_usage_chart_finalize;
  object_class->get_property = dw_usage_chart_get_property;
  object_class->set_property = dw_usage_chart_set_property;

  properties[PROP_SUMMARY] = g_param_spec_boxed ("summary", NULL, NULL, DW_TYPE_USAGE_SUMMARY,
                                                 G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  g_type_ensure (DW_TYPE_USAGE_PLOT);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("usage/dw-usage-chart.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwUsageChart, reading);
  gtk_widget_class_bind_template_child (widget_class, DwUsageChart, plot);
  gtk_widget_class_bind_template_child (widget_class, DwUsageChart, legend);
  gtk_widget_class_bind_template_callback (widget_class, dup_title);
  gtk_widget_class_bind_template_callback (widget_class, picked_cb);
}

static void
dw_usage_chart_init (DwUsageChart *self)
{
  self->counts = g_ptr_array_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
}
