#include "dw-board-text.h"
#include "dw-command.h"
#include "dw-output.h"
#include "os/dw-system.h"
#include "session-bench/dw-board.h"
#include "session-bench/dw-size-probe.h"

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
    dw_board_print (board);
  else
    for (const char *const *id = ids; *id != NULL; id++)
      {
        dw_output (DW_STYLE_PLAIN, "%s", id != ids ? "\n" : "");
        dw_board_print_card (board, dw_board_find (board, *id));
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

  if (!resolve_agents (command, agents, NULL) || !dw_command_get_index (command))
    return command->status;
  if (with_probe && !command->is_repeat &&
      !probe (command->context, (const char *const *) agents, &error))
    return dw_command_fail (command, error);

  board = dw_local_board_new (command->index, reading_cb, NULL, NULL, &error);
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
