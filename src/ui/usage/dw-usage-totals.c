#include "usage/dw-usage-totals.h"

#include "common/dw-widget-util.h"
#include "usage/dw-usage-format.h"

#include <glib/gi18n.h>

#define NOTE_CHARS 28

typedef struct
{
  const char *title;
  GtkBox *box;
  GtkLabel *figure;
  GtkLabel *note;
} Card;

struct _DwUsageTotals
{
  AdwBin parent_instance;
  Card tokens;
  Card recorded;
  Card estimated;
  GtkWidget *fetch_button;
};

G_DEFINE_FINAL_TYPE (DwUsageTotals, dw_usage_totals, ADW_TYPE_BIN)

/* @absence stands in for a @figure of NULL. */
static void
fill (const Card *card, const char *figure, const char *absence, const char *note)
{
  const char *shown = figure != NULL ? figure : absence;
  g_autofree char *name = g_strjoin ("\n", card->title, shown, note, NULL);

  dw_ui_set_name (gtk_widget_get_parent (GTK_WIDGET (card->box)), name);
  gtk_label_set_text (card->figure, shown);
  dw_ui_set_css_class (GTK_WIDGET (card->figure), "absent", figure == NULL);
  dw_ui_set_label (card->note, note);
}

static void
show_tokens (DwUsageTotals *self, const DwUsageReport *report)
{
  const DwTokens *tokens = &report->total.tokens;
  g_autofree char *total = dw_usage_word_count (dw_tokens_get_total (tokens));
  g_autofree char *input = dw_usage_word_count (tokens->input);
  g_autofree char *output = dw_usage_word_count (tokens->output);
  g_autofree char *read = dw_usage_word_count (tokens->cache_read);
  g_autofree char *written = dw_usage_word_count (tokens->cache_write);
  g_autofree char *kinds = g_strdup_printf (
      _ ("%s input · %s output\n%s cache read · %s cache write"), input, output, read, written);
  g_autofree char *uncounted = dw_usage_word_uncounted (report);
  g_autofree char *note = g_strjoin ("\n", kinds, uncounted, NULL);

  fill (&self->tokens, total, NULL, note);
}

static void
show_recorded (DwUsageTotals *self, double cost)
{
  g_autofree char *dollars = cost > 0 ? dw_usage_word_dollars (cost) : NULL;

  fill (&self->recorded, dollars, C_ ("cost", "None"),
        cost > 0 ? _ ("As the agents wrote it down.") : _ ("No agent wrote down a cost here."));
}

static void
show_estimated (DwUsageTotals *self, const DwUsageReport *report)
{
  const DwUsageSum *total = &report->total;
  g_autofree char *unpriced = dw_usage_word_unpriced (report);
  g_autofree char *dollars = total->estimate >= 0
                                 ? dw_usage_word_cost (&(DwUsageSum){ .estimate = total->estimate })
                                 : NULL;

  if (unpriced != NULL)
    fill (&self->estimated, dollars, C_ ("cost", "Unknown"), unpriced);
  else if (dollars != NULL)
    fill (&self->estimated, dollars, NULL,
          _ ("For responses with no recorded cost, at list prices. A subscription is billed "
             "differently."));
  else
    fill (&self->estimated, NULL, C_ ("cost", "None"), _ ("Every response has a recorded cost."));

  gtk_widget_set_visible (self->fetch_button, unpriced != NULL && report->prices->list == NULL &&
                                                  report->prices->is_fetched);
}

void
dw_usage_totals_show (DwUsageTotals *self, DwUsageSummary *summary)
{
  show_tokens (self, summary->report);
  show_recorded (self, summary->report->total.cost);
  show_estimated (self, summary->report);
}

static Card
add_card (GtkFlowBox *cards, const char *title)
{
  Card card = {
    title,
    g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2, NULL),
    GTK_LABEL (dw_ui_new_paragraph ("", "figure")),
    GTK_LABEL (dw_ui_new_paragraph ("", "detail")),
  };

  g_object_set (card.note, "width-chars", NOTE_CHARS, "max-width-chars", NOTE_CHARS, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (card.box), "card");
  gtk_widget_add_css_class (GTK_WIDGET (card.box), "usage-card");
  gtk_box_append (card.box, dw_ui_new_paragraph (title, "heading"));
  gtk_box_append (card.box, GTK_WIDGET (card.figure));
  gtk_box_append (card.box, GTK_WIDGET (card.note));
  gtk_flow_box_append (cards, GTK_WIDGET (card.box));
  return card;
}

static void
dw_usage_totals_class_init (DwUsageTotalsClass *klass)
{
}

static void
dw_usage_totals_init (DwUsageTotals *self)
{
  GtkFlowBox *cards =
      g_object_new (GTK_TYPE_FLOW_BOX, "selection-mode", GTK_SELECTION_NONE, "column-spacing", 12,
                    "row-spacing", 12, "max-children-per-line", 3, NULL);

  self->tokens = add_card (cards, _ ("Tokens"));
  self->recorded = add_card (cards, _ ("Recorded Cost"));
  self->estimated = add_card (cards, _ ("Estimated Cost"));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (cards));
}

GtkWidget *
dw_usage_totals_new (DwPriceRow *price_row)
{
  DwUsageTotals *self = g_object_new (DW_TYPE_USAGE_TOTALS, NULL);

  self->fetch_button = dw_price_row_new_fetch_button (price_row);
  g_object_set (self->fetch_button, "halign", GTK_ALIGN_START, "margin-top", 6, NULL);
  gtk_box_append (self->estimated.box, self->fetch_button);
  return GTK_WIDGET (self);
}
