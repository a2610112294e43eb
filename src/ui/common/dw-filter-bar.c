#include "common/dw-filter-bar.h"

#include "common/dw-filter-button.h"
#include "common/dw-widget-util.h"
#include "common/dw-wording.h"
#include "index/dw-catalog.h"

#include <glib/gi18n.h>

struct _DwFilterBar
{
  GtkBox parent_instance;
  DwJobRunner *runner;
  DwFilterButton *facets[DW_FACET_MACHINE + 1];
  DwFilterButton *date;
  GtkToggleButton *starred;
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE (DwFilterBar, dw_filter_bar, GTK_TYPE_BOX)

static DwChoice
describe (const DwContext *context, DwFacet facet, const DwFacetCount *count)
{
  const char *value = count->value != NULL ? count->value : "";
  DwChoice choice = { .value = g_strdup (value), .count = count->n_sessions };

  if (facet == DW_FACET_AGENT)
    {
      choice.label = g_strdup (dw_wording_agent (context, value));
      choice.agent = g_intern_string (value);
    }
  else if (facet == DW_FACET_PROJECT)
    {
      choice.label = dw_wording_project (value);
      choice.detail = dw_wording_path (value);
    }
  else
    choice.label = g_strdup (*value != '\0' ? value : _ ("This Computer"));
  return choice;
}

static gpointer
count_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  DwFacet facet = GPOINTER_TO_INT (data);
  g_autoptr (GPtrArray) counts = dw_service_count (service, facet, NULL, error);
  GArray *choices = dw_choices_new ();

  for (guint i = 0; counts != NULL && i < counts->len; i++)
    {
      const DwFacetCount *count = counts->pdata[i];
      DwChoice choice;

      if (facet != DW_FACET_MACHINE && (count->value == NULL || *count->value == '\0'))
        continue;
      choice = describe (dw_service_get_context (service), facet, count);
      g_array_append_val (choices, choice);
    }
  return choices;
}

static void
count_done (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GError) error = NULL;
  gpointer facet = dw_job_get_data (task);
  g_autoptr (GArray) choices = dw_job_runner_run_finish (task, &error);
  DwFilterBar *self = owner;

  if (error != NULL)
    dw_ui_toast (GTK_WIDGET (self), error->message);
  else
    dw_filter_button_set_choices (self->facets[GPOINTER_TO_INT (facet)], choices);
}

static void
opening_cb (DwFilterBar *self, DwFilterButton *button)
{
  static const DwJob job = { DW_LANE_LIST, count_run, NULL, (GDestroyNotify) g_array_unref };

  for (guint i = 0; i < G_N_ELEMENTS (self->facets); i++)
    if (self->facets[i] == button)
      dw_job_runner_run_async (self->runner, &job, GINT_TO_POINTER (i), NULL, count_done, self);
}

static void
emit_changed (DwFilterBar *self)
{
  g_signal_emit (self, changed_signal, 0);
}

static void
context_changed_cb (DwFilterBar *self)
{
  GPtrArray *homes = dw_job_runner_get_context (self->runner)->homes;
  gboolean has_machines = FALSE;

  for (guint i = 0; i < homes->len; i++)
    has_machines |= ((const DwHome *) homes->pdata[i])->machine != NULL;

  gtk_widget_set_visible (GTK_WIDGET (self->facets[DW_FACET_MACHINE]), has_machines);
  if (!has_machines)
    dw_filter_button_reset (self->facets[DW_FACET_MACHINE]);
}

void
dw_filter_bar_peek (DwFilterBar *self, DwCriteria *criteria)
{
  criteria->agent = (char *) dw_filter_button_get_value (self->facets[DW_FACET_AGENT]);
  criteria->project = (char *) dw_filter_button_get_value (self->facets[DW_FACET_PROJECT]);
  criteria->machine = (char *) dw_filter_button_get_value (self->facets[DW_FACET_MACHINE]);
  criteria->since = (char *) dw_filter_button_get_value (self->date);
  criteria->starred = gtk_toggle_button_get_active (self->starred);
}

void
dw_filter_bar_choose_since (DwFilterBar *self, const char *since)
{
  dw_filter_button_choose (self->date, since);
}

void
dw_filter_bar_reset (DwFilterBar *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->facets); i++)
    dw_filter_button_reset (self->facets[i]);
  dw_filter_button_reset (self->date);
  gtk_toggle_button_set_active (self->starred, FALSE);
}

static DwFilterButton *
add_button (DwFilterBar *self, const char *title, const char *any_label)
{
  DwFilterButton *button = dw_filter_button_new (title, any_label);

  g_signal_connect_swapped (button, "opening", G_CALLBACK (opening_cb), self);
  g_signal_connect_swapped (button, "chosen", G_CALLBACK (emit_changed), self);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (button));
  return button;
}

static void
offer_dates (DwFilterButton *button)
{
  static const char *const ranges[][2] = {
    { "today", N_ ("Today") },      { "yesterday", N_ ("Since Yesterday") },
    { "7d", N_ ("Last 7 Days") },   { "30d", N_ ("Last 30 Days") },
    { "90d", N_ ("Last 90 Days") }, { "365d", N_ ("Last 12 Months") },
  };
  g_autoptr (GArray) choices = dw_choices_new ();

  for (guint i = 0; i < G_N_ELEMENTS (ranges); i++)
    {
      DwChoice choice = { g_strdup (ranges[i][0]), g_strdup (_ (ranges[i][1])) };

      g_array_append_val (choices, choice);
    }
  dw_filter_button_set_choices (button, choices);
}

static void
dw_filter_bar_dispose (GObject *object)
{
  g_clear_object (&DW_FILTER_BAR (object)->runner);
  G_OBJECT_CLASS (dw_filter_bar_parent_class)->dispose (object);
}

static void
dw_filter_bar_class_init (DwFilterBarClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = dw_filter_bar_dispose;
  changed_signal = g_signal_new ("changed", DW_TYPE_FILTER_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
dw_filter_bar_init (DwFilterBar *self)
{
  gtk_widget_add_css_class (GTK_WIDGET (self), "filter-bar");
  self->facets[DW_FACET_AGENT] = add_button (self, _ ("Agent"), _ ("All Agents"));
  self->facets[DW_FACET_PROJECT] = add_button (self, _ ("Project"), _ ("All Projects"));
  self->date = add_button (self, _ ("Date"), _ ("Any Time"));
  self->facets[DW_FACET_MACHINE] = add_button (self, _ ("Machine"), _ ("All Machines"));
  offer_dates (self->date);

  self->starred = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "icon-name", "starred-symbolic",
                                "tooltip-text", _ ("Only Starred Sessions"), "has-frame", FALSE,
                                "hexpand", TRUE, "halign", GTK_ALIGN_END, NULL);
  dw_ui_set_name (GTK_WIDGET (self->starred), _ ("Only Starred Sessions"));
  g_signal_connect_swapped (self->starred, "toggled", G_CALLBACK (emit_changed), self);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->starred));
}

GtkWidget *
dw_filter_bar_new (DwJobRunner *runner)
{
  DwFilterBar *self = g_object_new (DW_TYPE_FILTER_BAR, "spacing", 2, "hexpand", FALSE, NULL);

  self->runner = g_object_ref (runner);
  dw_ui_connect (runner, "context-changed", context_changed_cb, self);
  context_changed_cb (self);
  return GTK_WIDGET (self);
}
