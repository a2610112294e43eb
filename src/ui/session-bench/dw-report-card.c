#include "session-bench/dw-report-card.h"

#include "common/dw-dialogs.h"
#include "common/dw-widget-util.h"
#include "session-bench/dw-cell-view.h"

#include <glib/gi18n.h>

static const struct
{
  DwCellState state;
  const char *title;
} groups[] = {
  { DW_CELL_FAIL, NC_ ("gates", "Failed") },
  { DW_CELL_NOT_RUN, NC_ ("gates", "Not Run") },
  { DW_CELL_PASS, NC_ ("gates", "Passed") },
  { DW_CELL_NOT_APPLICABLE, NC_ ("gates", "Not Applicable") },
  { DW_CELL_UNTESTED, NC_ ("gates", "Not Scored") },
};

static GtkWidget *
centred_new (const char *text, const char *css_class)
{
  GtkWidget *label = dw_ui_new_paragraph (text, css_class);

  g_object_set (label, "xalign", 0.5, "justify", GTK_JUSTIFY_CENTER, NULL);
  return label;
}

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

static GtkWidget *
areas_new (const DwCard *card)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (const DwArea *area = dw_areas; area < dw_areas + DW_N_AREAS; area++)
    {
      DwScore score = dw_card_count (card, area->first, area->last);

      g_string_append_printf (text, "%s%s\u00a0%u\u2060/\u2060%u", text->len > 0 ? "\u00a0· " : "",
                              _ (area->name), score.cleared, score.scored);
    }
  return centred_new (text->str, "small");
}

static GtkWidget *
summary_new (const DwBoard *board, const DwCard *card)
{
  GtkWidget *group = adw_preferences_group_new ();
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 4));
  g_autofree char *score =
      g_strdup_printf (_ ("%u of %u"), card->score.cleared, card->score.scored);
  g_autofree char *rank = describe_rank (card);
  g_autofree char *title = dw_board_dup_title (board);
  g_autofree char *sample = g_strdup_printf (
      ngettext ("Sampled %u of %u session", "Sampled %u of %u sessions", card->n_sessions),
      card->n_sampled, card->n_sessions);

  gtk_box_append (box, centred_new (score, "title-1"));
  gtk_box_append (box, centred_new (rank, "heading"));
  gtk_box_append (box, areas_new (card));
  gtk_box_append (box, centred_new (title, "detail"));
  if (board->kind == DW_BOARD_LOCAL || card->format != NULL)
    gtk_box_append (box, centred_new (card->format != NULL ? _ (card->format) : sample, "detail"));
  adw_preferences_group_add (ADW_PREFERENCES_GROUP (group), GTK_WIDGET (box));
  return group;
}

static GtkWidget *
row_new (const DwGate *gate, const DwCell *cell, GtkWidget *page)
{
  GtkBox *row = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12));
  GtkBox *texts = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 2));
  GtkWidget *mark = dw_cell_mark_new (cell->state);
  g_autofree char *title = g_strdup_printf ("%s · %s", gate->id, _ (gate->name));

  gtk_box_append (texts, dw_ui_new_paragraph (title, "heading"));
  gtk_box_append (texts, dw_ui_new_paragraph (_ (gate->rule), "detail"));
  gtk_box_append (texts, dw_cell_evidence_new (cell, page));
  gtk_widget_set_hexpand (GTK_WIDGET (texts), TRUE);
  gtk_widget_set_valign (mark, GTK_ALIGN_START);
  gtk_widget_add_css_class (GTK_WIDGET (row), "gate-row");
  gtk_box_append (row, mark);
  gtk_box_append (row, GTK_WIDGET (texts));
  return g_object_new (ADW_TYPE_PREFERENCES_ROW, "child", row, "activatable", FALSE, NULL);
}

void
dw_report_card_show (GtkWidget *page, const DwBoard *board, const DwCard *card)
{
  AdwPreferencesPage *content = ADW_PREFERENCES_PAGE (adw_preferences_page_new ());

  adw_preferences_page_add (content, ADW_PREFERENCES_GROUP (summary_new (board, card)));
  for (gsize i = 0; i < G_N_ELEMENTS (groups); i++)
    {
      AdwPreferencesGroup *group = NULL;

      for (DwGateId gate = 0; gate < DW_N_GATES; gate++)
        {
          if (card->cells[gate].state != groups[i].state)
            continue;
          if (group == NULL)
            {
              group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title",
                                    g_dpgettext2 (NULL, "gates", groups[i].title), NULL);
              adw_preferences_page_add (content, group);
            }
          adw_preferences_group_add (group, row_new (&dw_gates[gate], &card->cells[gate], page));
        }
    }
  dw_dialog_show_page (page, card->name, GTK_WIDGET (content), 600, 700);
}
