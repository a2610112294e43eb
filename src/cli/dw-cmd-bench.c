/* `bench`: a Session-Bench board, or one agent's report card. */
#include "dw-command.h"
#include "dw-output.h"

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
add_ranking (DwTable *table, const DwCard *card)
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

      add_ranking (table, card);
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

static void
print_board (const DwBoard *board)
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

static void
print_card (const DwBoard *board, const DwCard *card)
{
  g_autofree char *rank = dw_card_dup_rank (card);

  print_title (board);
  dw_output (DW_STYLE_ACCENT, "%s  ", card->name);
  dw_output (DW_STYLE_PLAIN, _ ("Score %u/%u, rank %s\n\n"), card->score.cleared,
             card->score.scored, rank);
  for (DwGateId gate = 0; gate < DW_N_GATES; gate++)
    print_cell (&card->cells[gate], &dw_gates[gate]);
}

static void
reading_cb (const DwAgent *agent, gpointer data)
{
  g_autofree char *text = g_strdup_printf (_ ("Reading the sessions of %s…"), agent->name);

  dw_output_progress (text);
}

/* A file of inputs may have agents that Driftwood does not know. */
static gboolean
resolve_agents (DwCommand *command, GStrv names, const DwBoard *published)
{
  for (; names != NULL && *names != NULL; names++)
    if ((published == NULL || dw_board_find (published, *names) == NULL) &&
        !dw_command_resolve_agent (command, names))
      return FALSE;
  return TRUE;
}

static gboolean
probe (const DwContext *context, const char *const *ids, GError **error)
{
  g_autoptr (DwInterrupt) interrupt = dw_interrupt_new ();

  for (guint i = 0; i < context->agents->len; i++)
    {
      const DwAgent *agent = context->agents->pdata[i];
      g_autofree char *text = g_strdup_printf (_ ("Probing %s…"), agent->name);
      gboolean is_done;

      if (!dw_size_probe_can_run (agent) || (ids != NULL && !g_strv_contains (ids, agent->key)))
        continue;

      dw_output_progress (text);
      is_done = dw_size_probe_run (context, agent, dw_interrupt_get_cancellable (interrupt), error);
      dw_output_progress (NULL);
      if (!is_done)
        return FALSE;
    }
  return TRUE;
}

static int
print (DwCommand *command, const DwBoard *board, const char *const *ids)
{
  g_autoptr (JsonObject) object = NULL;
  g_autoptr (GError) error = NULL;

  for (const char *const *id = ids; id != NULL && *id != NULL; id++)
    if (dw_board_find (board, *id) == NULL)
      {
        g_set_error (&error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                     board->kind == DW_BOARD_LOCAL
                         ? _ ("%s has no session on this computer, and no probe has found it")
                         : _ ("%s is not on this board"),
                     *id);
        return dw_command_fail (command, error);
      }

  if (command->json)
    {
      object = dw_board_to_json (board, ids);
      dw_output_object (object);
    }
  else if (ids == NULL)
    print_board (board);
  else
    for (const char *const *id = ids; *id != NULL; id++)
      {
        dw_output (DW_STYLE_PLAIN, "%s", id != ids ? "\n" : "");
        print_card (board, dw_board_find (board, *id));
      }
  return DW_EXIT_OK;
}

static int
show_published (DwCommand *command, const char *inputs, GStrv agents)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwBoard) board =
      inputs != NULL ? dw_published_board_load (inputs, &error) : dw_published_board_new ();

  if (board == NULL)
    return dw_command_fail (command, error);
  if (!resolve_agents (command, agents, board))
    return command->status;
  return print (command, board, (const char *const *) agents);
}

static int
show_local (DwCommand *command, gboolean with_probe, GStrv agents)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwBoard) board = NULL;

  if (!resolve_agents (command, agents, NULL) || !dw_command_get_service (command))
    return command->status;
  if (with_probe && !probe (command->context, (const char *const *) agents, &error))
    return dw_command_fail (command, error);

  board = dw_service_grade (command->service, reading_cb, NULL, NULL, &error);
  dw_output_progress (NULL);
  if (board == NULL)
    return dw_command_fail (command, error);
  return print (command, board, (const char *const *) agents);
}

int
dw_cmd_bench (DwCommand *command)
{
  g_auto (GStrv) agents = NULL;
  g_autofree char *inputs = NULL;
  gboolean published = FALSE;
  gboolean with_probe = FALSE;
  const GOptionEntry entries[] = {
    { "published", 0, 0, G_OPTION_ARG_NONE, &published,
      N_ ("Show the published board, not this computer’s") },
    { "inputs", 0, 0, G_OPTION_ARG_FILENAME, &inputs,
      N_ ("With --published, compute the board from FILE"), N_ ("FILE") },
    { "probe", 0, 0, G_OPTION_ARG_NONE, &with_probe,
      N_ ("First run the installed agents in a sandbox, to measure a session’s size") },
    { "agent", 0, 0, G_OPTION_ARG_STRING_ARRAY, &agents,
      N_ ("Show this agent’s report card, and probe no other; may be repeated"), N_ ("AGENT") },
    { NULL },
  };

  if (!dw_command_parse (command, NULL, entries, 0, 0))
    return command->status;
  if (inputs != NULL && !published)
    return dw_command_fail_usage (command, _ ("--inputs needs --published"));
  if (with_probe && published)
    return dw_command_fail_usage (command, _ ("A probe never changes the published board"));
  if (with_probe && command->demo)
    return dw_command_fail_usage (command, _ ("The demo starts no agents"));

  return published ? show_published (command, inputs, agents)
                   : show_local (command, with_probe, agents);
}
