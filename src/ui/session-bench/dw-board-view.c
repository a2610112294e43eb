#include "session-bench/dw-session-bench-page-private.h"

#include "common/dw-widget-util.h"

#include <glib/gi18n.h>

struct _DwBoardView
{
  GtkBox parent_instance;
  DwBoard *board;

  GtkListBox *leaderboard;
  GtkBox *names; /* They stay in place while the cells scroll. */
  GtkGrid *cells;
  GtkFlowBox *legend;
  GtkListBox *picks;
};

typedef struct
{
  const DwCard *card;
  DwGateId gate;
} CellPosition;

enum
{
  PROP_BOARD = 1,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (DwBoardView, dw_board_view, GTK_TYPE_BOX)

static void
card_activated_cb (DwBoardView *self, GtkListBoxRow *row)
{
  dw_report_card_show (GTK_WIDGET (self), self->board,
                       self->board->cards->pdata[gtk_list_box_row_get_index (row)]);
}

static char *
name_failed_gates (const DwCard *card)
{
  GString *names = g_string_new (NULL);

  for (DwGateId gate = 0; gate < DW_N_GATES; gate++)
    if (card->cells[gate].state == DW_CELL_FAIL)
      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", _ (dw_gates[gate].name));
  return g_string_free (names, FALSE);
}

static char *
describe_card (const DwCard *card)
{
  g_autoptr (GStrvBuilder) parts = g_strv_builder_new ();
  g_autofree char *failed = name_failed_gates (card);
  g_autofree char *fails = g_strdup_printf (_ ("Fails: %s"), failed);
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
leaderboard_row_new (const DwCard *card)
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

static char *
describe_leaderboard (DwBoardView *self, DwBoard *board)
{
  for (guint i = 0; board != NULL && i < board->cards->len; i++)
    if (((const DwCard *) board->cards->pdata[i])->rank_best > 0)
      return g_strdup (_ ("Gates passed, of those that were scored. A rank with † is "
                          "provisional, since some gates were not run."));
  return g_strdup (_ ("Gates passed, of those that were scored."));
}

static void
create_popover_cb (GtkMenuButton *button, gpointer data)
{
  const CellPosition *at = data;

  if (gtk_menu_button_get_popover (button) == NULL)
    gtk_menu_button_set_popover (button,
                                 dw_gate_popover_new (at->card, at->gate, GTK_WIDGET (button)));
}

static GtkWidget *
cell_new (const DwCard *card, DwGateId gate)
{
  DwCellState state = card->cells[gate].state;
  g_autofree char *name =
      g_strdup_printf (C_ ("agent, gate and verdict", "%s, %s: %s"), card->name,
                       _ (dw_gates[gate].name), dw_cell_state_get_label (state));
  GtkWidget *button =
      g_object_new (GTK_TYPE_MENU_BUTTON, "child", dw_cell_mark_new (state), "has-frame", FALSE,
                    "halign", GTK_ALIGN_CENTER, "tooltip-text", name, NULL);

  dw_ui_set_name (button, name);
  gtk_menu_button_set_create_popup_func (
      GTK_MENU_BUTTON (button), create_popover_cb,
      g_memdup2 (&(CellPosition){ card, gate }, sizeof (CellPosition)), g_free);
  return button;
}

/* The name is as tall as @first_cell, so that the two stay on one line. */
static void
add_name (DwBoardView *self, const char *name, const char *css_class, GtkWidget *first_cell)
{
  g_autoptr (GtkSizeGroup) heights = gtk_size_group_new (GTK_SIZE_GROUP_VERTICAL);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", name, "xalign", 0.0, NULL);

  gtk_widget_add_css_class (label, css_class);
  gtk_size_group_add_widget (heights, label);
  gtk_size_group_add_widget (heights, first_cell);
  gtk_box_append (self->names, label);
}

static void
add_area (DwBoardView *self, const DwArea *area, int *row)
{
  GPtrArray *cards = self->board->cards;
  GtkWidget *rule = g_object_new (GTK_TYPE_SEPARATOR, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *heading = g_object_new (ADW_TYPE_BIN, "child", rule, NULL);

  gtk_grid_attach (self->cells, heading, 0, ++*row, (int) cards->len, 1);
  add_name (self, _ (area->name), "gate-area", heading);
  for (DwGateId gate = area->first; gate <= area->last; gate++)
    {
      ++*row;
      for (guint i = 0; i < cards->len; i++)
        gtk_grid_attach (self->cells, cell_new (cards->pdata[i], gate), (int) i, *row, 1, 1);
      add_name (self, _ (dw_gates[gate].name), "small",
                gtk_grid_get_child_at (self->cells, 0, *row));
    }
}

/* A column for each agent, and a row for each gate. */
static void
add_cards (DwBoardView *self)
{
  int row = 0;

  for (guint i = 0; i < self->board->cards->len; i++)
    {
      const DwCard *card = self->board->cards->pdata[i];
      g_autofree char *lines = g_strdelimit (g_strdup (card->name), " ", '\n');
      GtkWidget *name = g_object_new (GTK_TYPE_LABEL, "label", lines, "justify", GTK_JUSTIFY_CENTER,
                                      "valign", GTK_ALIGN_END, NULL);

      gtk_widget_add_css_class (name, "gate-agent");
      gtk_grid_attach (self->cells, name, (int) i, 0, 1, 1);
      gtk_list_box_append (self->leaderboard, leaderboard_row_new (card));
    }
  for (guint i = 0; i < DW_N_AREAS && self->board->cards->len > 0; i++)
    add_area (self, &dw_areas[i], &row);
}

static void
add_legend (DwBoardView *self)
{
  static const DwCellState states[] = { DW_CELL_PASS, DW_CELL_FAIL, DW_CELL_NOT_RUN,
                                        DW_CELL_NOT_APPLICABLE, DW_CELL_UNTESTED };

  for (gsize i = 0; i < G_N_ELEMENTS (states); i++)
    {
      GtkBox *item = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
      GtkWidget *label = gtk_label_new (dw_cell_state_get_label (states[i]));

      gtk_widget_add_css_class (label, "detail");
      gtk_box_append (item, dw_cell_mark_new (states[i]));
      gtk_box_append (item, label);
      gtk_flow_box_append (self->legend, GTK_WIDGET (item));
    }
}

static void
add_picks (DwBoardView *self)
{
  for (const DwNeed *need = dw_needs; need < dw_needs + DW_N_NEEDS; need++)
    {
      g_autofree char *names = dw_board_dup_picks (self->board, need);
      g_autoptr (GString) title = g_string_new (_ (need->name));

      for (guint i = 0; i < need->n_gates; i++)
        g_string_append_printf (title, i > 0 ? ", %s" : " (%s", _ (dw_gates[need->gates[i]].name));
      g_string_append_c (title, ')');
      gtk_list_box_append (self->picks,
                           dw_ui_new_row (title->str, *names != '\0' ? names : _ ("None")));
    }
}

static void
clear_matrix (DwBoardView *self)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (GTK_WIDGET (self->names))) != NULL)
    gtk_box_remove (self->names, child);
  while ((child = gtk_widget_get_first_child (GTK_WIDGET (self->cells))) != NULL)
    gtk_grid_remove (self->cells, child);
}

/* Takes @board. The cells point into the old one, so they are removed first. */
static void
set_board (DwBoardView *self, DwBoard *board)
{
  dw_ui_clear_list (self->leaderboard);
  dw_ui_clear_list (self->picks);
  clear_matrix (self);
  g_clear_pointer (&self->board, dw_board_unref);

  self->board = board;
  gtk_widget_set_visible (GTK_WIDGET (self), board != NULL);
  if (board == NULL)
    return;
  add_cards (self);
  add_picks (self);
}

static void
dw_board_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  DwBoardView *self = DW_BOARD_VIEW (object);

  switch (id)
    {
    case PROP_BOARD:
      g_value_set_boxed (value, self->board);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_board_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  DwBoardView *self = DW_BOARD_VIEW (object);

  switch (id)
    {
    case PROP_BOARD:
      set_board (self, g_value_dup_boxed (value));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_board_view_dispose (GObject *object)
{
  DwBoardView *self = DW_BOARD_VIEW (object);

  gtk_widget_dispose_template (GTK_WIDGET (self), DW_TYPE_BOARD_VIEW);
  G_OBJECT_CLASS (dw_board_view_parent_class)->dispose (object);
}

static void
dw_board_view_finalize (GObject *object)
{
  DwBoardView *self = DW_BOARD_VIEW (object);

  g_clear_pointer (&self->board, dw_board_unref);
  G_OBJECT_CLASS (dw_board_view_parent_class)->finalize (object);
}

static void
dw_board_view_class_init (DwBoardViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = dw_board_view_dispose;
  object_class->finalize = dw_board_view_finalize;
  object_class->get_property = dw_board_view_get_property;
  object_class->set_property = dw_board_view_set_property;

  properties[PROP_BOARD] = g_param_spec_boxed ("board", NULL, NULL, DW_TYPE_BOARD,
                                               G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               DW_RESOURCE ("session-bench/dw-board-view.ui"));
  gtk_widget_class_bind_template_child (widget_class, DwBoardView, leaderboard);
  gtk_widget_class_bind_template_child (widget_class, DwBoardView, names);
  gtk_widget_class_bind_template_child (widget_class, DwBoardView, cells);
  gtk_widget_class_bind_template_child (widget_class, DwBoardView, legend);
  gtk_widget_class_bind_template_child (widget_class, DwBoardView, picks);
  gtk_widget_class_bind_template_callback (widget_class, describe_leaderboard);
  gtk_widget_class_bind_template_callback (widget_class, card_activated_cb);
}

static void
dw_board_view_init (DwBoardView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  add_legend (self);
}
