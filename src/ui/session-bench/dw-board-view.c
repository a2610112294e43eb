#include "session-bench/dw-board-view.h"

#include "common/dw-widget-util.h"
#include "session-bench/dw-gate-matrix.h"
#include "session-bench/dw-report-card.h"

#include <glib/gi18n.h>

struct _DwBoardView
{
  GtkBox parent_instance;
  DwBoard *board;
};

G_DEFINE_FINAL_TYPE (DwBoardView, dw_board_view, GTK_TYPE_BOX)

static void
card_activated_cb (DwBoardView *self, GtkListBoxRow *row)
{
  dw_report_card_show (GTK_WIDGET (self), self->board,
                       self->board->cards->pdata[gtk_list_box_row_get_index (row)]);
}

static char *
describe_card (const DwCard *card)
{
  g_autoptr (GStrvBuilder) parts = g_strv_builder_new ();
  g_autofree char *failed = dw_card_dup_gates (card, DW_CELL_FAIL);
  g_autofree char *fails = g_strdup_printf (_ ("Fails %s"), failed);
  g_autofree char *places =
      g_strdup_printf (_ ("Could rank %u–%u"), card->rank_best, card->rank_worst);
  g_auto (GStrv) texts = NULL;

  if (card->version != NULL)
    g_strv_builder_add (parts, card->version);
  if (*failed != '\0')
    g_strv_builder_add (parts, fails);
  if (card->rank == 0)
    g_strv_builder_add (parts, _ ("Too few gates for a rank"));
  else if (card->rank_best != card->rank_worst)
    g_strv_builder_add (parts, places);

  texts = g_strv_builder_end (parts);
  return g_strjoinv (" · ", texts);
}

static GtkWidget *
score_new (const DwCard *card)
{
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing",
                                 4, "valign", GTK_ALIGN_CENTER, NULL);
  g_autofree char *text = g_strdup_printf ("%u/%u", card->score.cleared, card->score.scored);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 1.0, NULL);

  gtk_widget_add_css_class (box, "board-score");
  gtk_widget_set_css_classes (
      label, (const char *[]){ "numeric", card->rank > 0 ? "heading" : "dim-label", NULL });
  gtk_box_append (GTK_BOX (box), label);
  if (card->rank > 0)
    gtk_box_append (GTK_BOX (box),
                    g_object_new (GTK_TYPE_PROGRESS_BAR, "fraction",
                                  (double) card->score.cleared / card->score.scored, NULL));
  return box;
}

static GtkWidget *
standing_new (const DwCard *card)
{
  g_autofree char *subtitle = describe_card (card);
  g_autofree char *place = dw_card_dup_rank (card);
  GtkWidget *row = dw_ui_new_row (card->name, subtitle);
  GtkWidget *rank = g_object_new (GTK_TYPE_LABEL, "label", place, "xalign", 0.0, NULL);

  gtk_widget_set_css_classes (rank, (const char *[]){ "board-rank", "numeric", NULL });
  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (row), TRUE);
  adw_action_row_add_prefix (ADW_ACTION_ROW (row), dw_ui_new_agent_dot (card->id));
  adw_action_row_add_prefix (ADW_ACTION_ROW (row), rank);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), score_new (card));
  adw_action_row_add_suffix (ADW_ACTION_ROW (row),
                             gtk_image_new_from_icon_name ("go-next-symbolic"));
  return row;
}

static GtkListBox *
list_new (void)
{
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  gtk_widget_add_css_class (list, "boxed-list");
  return GTK_LIST_BOX (list);
}

static void
add_section (DwBoardView *self, const char *title, const char *description, gpointer content)
{
  GtkWidget *group =
      g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", title, "description", description, NULL);

  adw_preferences_group_add (ADW_PREFERENCES_GROUP (group), content);
  gtk_box_append (GTK_BOX (self), group);
}

static void
add_leaderboard (DwBoardView *self)
{
  GtkListBox *list = list_new ();
  gboolean has_provisional = FALSE;

  for (guint i = 0; i < self->board->cards->len; i++)
    {
      const DwCard *card = self->board->cards->pdata[i];

      gtk_list_box_append (list, standing_new (card));
      has_provisional |= card->rank_best > 0;
    }

  dw_ui_connect (list, "row-activated", card_activated_cb, self);
  add_section (self, _ ("Leaderboard"),
               has_provisional ? _ ("Gates passed, of those that were scored. A rank with † is "
                                    "provisional, since some gates were not run.")
                               : _ ("Gates passed, of those that were scored."),
               list);
}

static void
add_picks (DwBoardView *self)
{
  GtkListBox *list = list_new ();

  for (const DwNeed *need = dw_needs; need < dw_needs + DW_N_NEEDS; need++)
    {
      g_autofree char *names = dw_board_dup_picks (self->board, need);
      GtkWidget *row = dw_ui_new_row (_ (need->name), *names != '\0' ? names : _ ("None"));

      for (guint i = 0; i < need->n_gates; i++)
        {
          const DwGate *gate = &dw_gates[need->gates[i]];
          GtkWidget *badge = g_object_new (GTK_TYPE_LABEL, "label", gate->id, "tooltip-text",
                                           _ (gate->name), "valign", GTK_ALIGN_CENTER, NULL);

          gtk_widget_add_css_class (badge, "badge");
          adw_action_row_add_suffix (ADW_ACTION_ROW (row), badge);
        }
      gtk_list_box_append (list, row);
    }
  add_section (self, _ ("Pick by Need"), NULL, list);
}

static void
dw_board_view_finalize (GObject *object)
{
  dw_board_unref (DW_BOARD_VIEW (object)->board);
  G_OBJECT_CLASS (dw_board_view_parent_class)->finalize (object);
}

static void
dw_board_view_class_init (DwBoardViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = dw_board_view_finalize;
}

static void
dw_board_view_init (DwBoardView *self)
{
}

GtkWidget *
dw_board_view_new (DwBoard *board)
{
  DwBoardView *self = g_object_new (DW_TYPE_BOARD_VIEW, "orientation", GTK_ORIENTATION_VERTICAL,
                                    "spacing", 24, NULL);

  self->board = dw_board_ref (board);
  add_leaderboard (self);
  add_section (self, _ ("Gates"), _ ("Choose a cell to see its evidence."),
               dw_gate_matrix_new (board));
  add_picks (self);
  return GTK_WIDGET (self);
}
