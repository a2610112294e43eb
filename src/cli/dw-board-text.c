#include "dw-board-text.h"

#include "dw-output.h"

#include <glib/gi18n.h>

static const struct
{
  const char *sign;
  DwStyle style;
} looks[] = {
  [DW_CELL_NOT_RUN] = { "?", DW_STYLE_WARNING }, [DW_CELL_PASS] = { "✓", DW_STYLE_GOOD },
  [DW_CELL_FAIL] = { "✗", DW_STYLE_BAD },        [DW_CELL_NOT_APPLICABLE] = { "–", DW_STYLE_DIM },
  [DW_CELL_UNTESTED] = { "·", DW_STYLE_DIM },
};

static void
add_standing (DwTable *table, const DwCard *card)
{
  g_autofree char *rank = dw_card_dup_rank (card);
  g_autofree char *range = dw_card_dup_range (card);
  g_autofree char *fails = dw_card_dup_gates (card, DW_CELL_FAIL);

  dw_table_add (table, DW_STYLE_PLAIN, "%s", rank);
  dw_table_add (table, DW_STYLE_ACCENT, "%s", card->name);
  dw_table_add (table, DW_STYLE_DIM, "%s", card->version != NULL ? card->version : "");
  dw_table_add (table, DW_STYLE_PLAIN, "%u/%u", card->score.cleared, card->score.scored);
  dw_table_add (table, DW_STYLE_PLAIN, "%s", range != NULL ? range : "");
  dw_table_add (table, DW_STYLE_PLAIN, "%s", fails);
}

static void
print_leaderboard (const DwBoard *board)
{
  const char *headings[] = { _ ("Rank"),  _ ("Agent"), _ ("Version"),
                             _ ("Score"), _ ("Range"), _ ("Fails") };
  g_autoptr (DwTable) table = dw_table_new ("lllrll");
  gboolean has_provisional = FALSE;
  gboolean has_unranked = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (headings); i++)
    dw_table_add (table, DW_STYLE_BOLD, "%s", headings[i]);
  for (guint i = 0; i < board->cards->len; i++)
    {
      const DwCard *card = board->cards->pdata[i];

      add_standing (table, card);
      has_provisional |= card->rank_best > 0;
      has_unranked |= card->rank == 0;
    }

  dw_table_print (table);
  if (has_provisional)
    dw_output (DW_STYLE_DIM, "† %s\n",
               _ ("Provisional: the gates that were not run could move it within the range."));
  if (has_unranked)
    dw_output (DW_STYLE_DIM, "– %s\n", _ ("Too few gates could be scored for a rank."));
}

static void
print_matrix (const DwBoard *board)
{
  g_autofree char *alignments = g_strnfill (DW_N_GATES + 1, 'l');
  g_autoptr (DwTable) table = dw_table_new (alignments);

  dw_table_add (table, DW_STYLE_BOLD, "%s", _ ("Agent"));
  for (DwGateId gate = 0; gate < DW_N_GATES; gate++)
    dw_table_add (table, DW_STYLE_BOLD, "%s", dw_gates[gate].id);

  for (guint i = 0; i < board->cards->len; i++)
    {
      const DwCard *card = board->cards->pdata[i];

      dw_table_add (table, DW_STYLE_ACCENT, "%s", card->name);
      for (const DwCell *cell = card->cells; cell < card->cells + DW_N_GATES; cell++)
        dw_table_add (table, looks[cell->state].style, "%s", looks[cell->state].sign);
    }

  dw_table_print (table);
  for (DwCellState state = 0; state < G_N_ELEMENTS (looks); state++)
    dw_output (DW_STYLE_DIM, "%s %s%s", looks[state].sign, dw_cell_state_get_label (state),
               state + 1 < G_N_ELEMENTS (looks) ? "   " : "\n");
}

static void
print_picks (const DwBoard *board)
{
  g_autoptr (DwTable) table = dw_table_new ("ll");

  dw_output (DW_STYLE_BOLD, "%s\n", _ ("Pick by need"));
  for (const DwNeed *need = dw_needs; need < dw_needs + DW_N_NEEDS; need++)
    {
      g_autofree char *names = dw_board_dup_picks (board, need);

      dw_table_add (table, DW_STYLE_PLAIN, "%s", _ (need->name));
      dw_table_add (table, DW_STYLE_PLAIN, "%s", *names != '\0' ? names : _ ("None"));
    }
  dw_table_print (table);
}

static void
print_title (const DwBoard *board)
{
  g_autofree char *title = dw_board_dup_title (board);

  dw_output (DW_STYLE_BOLD, "Session-Bench · %s\n", title);
  if (board->kind == DW_BOARD_PUBLISHED)
    dw_output (DW_STYLE_DIM, "%s\n%s\n", _ (board->credit), board->source);
  dw_output (DW_STYLE_PLAIN, "\n");
}

void
dw_board_print (const DwBoard *board)
{
  print_title (board);
  if (board->cards->len == 0)
    {
      dw_output (DW_STYLE_PLAIN, "%s\n", _ ("There are no sessions to grade."));
      return;
    }

  print_leaderboard (board);
  dw_output (DW_STYLE_PLAIN, "\n");
  print_matrix (board);
  dw_output (DW_STYLE_PLAIN, "\n");
  print_picks (board);
  dw_output (DW_STYLE_DIM, "\n%s\n", _ ("Add “--agent AGENT” for the gates’ names and evidence."));
}

static void
print_detail (DwStyle style, const char *text)
{
  if (text != NULL && *text != '\0')
    dw_output (style, "     %s\n", text);
}

static void
print_cell (const DwCell *cell, const DwGate *gate)
{
  g_autofree char *source = dw_cell_dup_source (cell);
  g_autofree char *command =
      cell->session != NULL ? g_strdup_printf (_ ("Shown by %s"), cell->session) : NULL;

  dw_output (looks[cell->state].style, "%s", looks[cell->state].sign);
  dw_output (DW_STYLE_BOLD, " %s %s", gate->id, _ (gate->name));
  dw_output (looks[cell->state].style, "  %s\n", dw_cell_state_get_label (cell->state));
  print_detail (DW_STYLE_PLAIN, cell->message);
  for (guint i = 0; i < cell->notes->len; i++)
    print_detail (DW_STYLE_PLAIN, cell->notes->pdata[i]);
  print_detail (DW_STYLE_PLAIN, cell->link);
  print_detail (DW_STYLE_PLAIN, command);
  print_detail (DW_STYLE_DIM, source);
}

void
dw_board_print_card (const DwBoard *board, const DwCard *card)
{
  g_autofree char *rank = dw_card_dup_rank (card);

  print_title (board);
  dw_output (DW_STYLE_ACCENT, "%s  ", card->name);
  dw_output (DW_STYLE_PLAIN, _ ("Score %u/%u, rank %s\n\n"), card->score.cleared,
             card->score.scored, rank);
  for (DwGateId gate = 0; gate < DW_N_GATES; gate++)
    print_cell (&card->cells[gate], &dw_gates[gate]);
}
