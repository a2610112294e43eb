
#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "session-bench/dw-session-bench-page-private.h"

#include <glib/gi18n.h>

#define DW_TYPE_REPORT_CARD (dw_report_card_get_type ())
G_DECLARE_FINAL_TYPE (DwReportCard, dw_report_card, DW, REPORT_CARD, AdwPreferencesPage)

struct _DwReportCard
{
  AdwPreferencesPage parent_instance;
  GtkLabel *score;
  GtkLabel *rank;
  GtkLabel *areas;
  GtkLabel *board;
  GtkLabel *basis;
  AdwPreferencesGroup *failed;
  AdwPreferencesGroup *not_run;
  AdwPreferencesGroup *passed;
  AdwPreferencesGroup *not_applicable;
  AdwPreferencesGroup *not_scored;
};

G_DEFINE_FINAL_TYPE (DwReportCard, dw_report_card, ADW_TYPE_PREFERENCES_PAGE)

static char *
describe_rank (const DwCard *card)
{
  if (card->rank == 0)
    return g_strdup (_ ("Too few gates could be scored for a rank."));
  if (card->rank_best == card->rank_worst)
    return g_strdup_printf (card->rank_best == 0 ? _ ("Rank %u") : _ ("Rank %u, provisional"),
                            card->rank);
  return g_strdup_printf (_ ("Rank %u, provisional: it could be from %u to %u"), card->rank,
                          card->rank_best, card->rank_worst);
}

static char *
describe_areas (const DwCard *card)
{
  GString *text = g_string_new (NULL);

  for (const DwArea *area = dw_areas; area < dw_areas + DW_N_AREAS; area++)
    {
      DwScore score = dw_card_count (card, area->first, area->last);

      g_string_append_printf (text, "%s%s\u00a0%u\u2060/\u2060%u", text->len > 0 ? "\u00a0· " : "",
                              _ (area->name), score.cleared, score.scored);
    }
  return g_string_free (text, FALSE);
}

static void
show_summary (DwReportCard *self, const DwBoard *board, const DwCard *card)
{
  g_autofree char *score =
      g_strdup_printf (_ ("%u of %u"), card->score.cleared, card->score.scored);
  g_autofree char *rank = describe_rank (card);
  g_autofree char *title = dw_board_dup_title (board);
  g_autofree char *sample = g_strdup_printf (
      ngettext ("Sampled %u of %u session", "Sampled %u of %u sessions", card->n_sessions),
      card->n_sampled, card->n_sessions);
  g_autofree char *areas = describe_areas (card);

  gtk_label_set_text (self->score, score);
  gtk_label_set_text (self->rank, rank);
  gtk_label_set_text (self->areas, areas);
  gtk_label_set_text (self->board, title);
  if (board->kind == DW_BOARD_LOCAL || card->format != NULL)
    dw_ui_set_label (self->basis, card->format != NULL ? _ (card->format) : sample);
}

static void
add_gates (DwReportCard *self, const DwCard *card, GtkWidget *page)
{
  AdwPreferencesGroup *groups[] = {
    [DW_CELL_FAIL] = self->failed,         [DW_CELL_NOT_RUN] = self->not_run,
    [DW_CELL_PASS] = self->passed,         [DW_CELL_NOT_APPLICABLE] = self->not_applicable,
    [DW_CELL_UNTESTED] = self->not_scored,
  };

  for (DwGateId gate = 0; gate < DW_N_GATES; gate++)
    {
      AdwPreferencesGroup *group = groups[card->cells[gate].state];

      adw_preferences_group_add (group, dw_gate_row_new (card, gate, page));
      gtk_widget_set_visible (GTK_WIDGET (group), TRUE);
    }
}

static void
dw_report_card_dispose (GObject *object)
{
  DwReportCard *self = DW_REPORT_CARD (object);

  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_REPORT_CARD);
  G_OBJECT_CLASS (dw_report_card_parent_class)->dispose (object);
}

static void
dw_report_card_class_init (DwReportCardClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = dw_report_card_dispose;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("session-bench/dw-report-card.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwReportCard, score);
  gtk_widget_class_bind_template_child (widget_class, DwReportCard, rank);
  gtk_widget_class_bind_template_child (widget_class, DwReportCard, areas);
  gtk_widget_class_bind_template_child (widget_class, DwReportCard, board);
  gtk_widget_class_bind_template_child (widget_class, DwReportCard, basis);
  gtk_widget_class_bind_template_child (widget_class, DwReportCard, failed);
  gtk_widget_class_bind_template_child (widget_class, DwReportCard, not_run);
  gtk_widget_class_bind_template_child (widget_class, DwReportCard, passed);
  gtk_widget_class_bind_template_child (widget_class, DwReportCard, not_applicable);
  gtk_widget_class_bind_template_child (widget_class, DwReportCard, not_scored);
}

static void
dw_report_card_init (DwReportCard *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
dw_report_card_show (GtkWidget *page, const DwBoard *board, const DwCard *card)
{
  DwReportCard *self = g_object_new (DW_TYPE_REPORT_CARD, NULL);

  show_summary (self, board, card);
  add_gates (self, card, page);
  dw_dialog_show_page (page, card->name, GTK_WIDGET (self), 600, 700);
}
