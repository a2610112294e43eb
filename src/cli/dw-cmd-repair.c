/* `driftwood repair`: proposes, applies and takes back the repairs of one agent's format. */
#include "dw-cmd-check.h"

static void
print_step (const char *what, const DwLoss *recovered)
{
  g_autofree char *gain = dw_loss_describe (recovered);

  dw_output (DW_STYLE_BOLD, "  %s\n", what);
  dw_output (DW_STYLE_DIM, _ ("    Brings back %s.\n"), gain);
}

static void
print_applied (const DwAgent *agent)
{
  g_auto (GStrv) phrases = dw_repairs_describe (agent->repairs);

  if (phrases[0] != NULL)
    dw_output (DW_STYLE_PLAIN, "%s\n", _ ("Already in use:"));
  for (GStrv phrase = phrases; *phrase != NULL; phrase++)
    dw_output (DW_STYLE_DIM, "  %s\n", *phrase);
}

static void
print_nothing (const DwAgent *agent, const DwRepairPlan *plan)
{
  g_autofree char *lost = plan->lost.sessions > 0 ? dw_loss_describe (&plan->lost) : NULL;

  if (lost == NULL)
    dw_output (DW_STYLE_PLAIN, _ ("Driftwood found nothing to repair for %s.\n"), agent->name);
  else
    dw_output (DW_STYLE_WARNING,
               _ ("Lost: %s. Driftwood found no repair; report it with “driftwood steward %s”.\n"),
               lost, agent->key);
}

static void
print_words (const DwAgent *agent, const DwRepairPlan *plan, gboolean was_applied)
{
  print_applied (agent);
  if (dw_repair_plan_is_empty (plan))
    {
      print_nothing (agent, plan);
      return;
    }

  dw_output (DW_STYLE_PLAIN, was_applied ? _ ("Repaired %s:\n") : _ ("Proposed for %s:\n"),
             agent->name);
  for (guint i = 0; i < plan->repairs->len; i++)
    {
      const DwRepair *repair = plan->repairs->pdata[i];
      g_autofree char *what = dw_mapping_describe (repair->mapping);

      print_step (what, &repair->recovered);
    }
  for (guint i = 0; i < plan->roots->len; i++)
    {
      g_autofree char *what = dw_new_root_describe (plan->roots->pdata[i]);

      print_step (what, &g_array_index (plan->found, DwLoss, i));
    }

  dw_output (DW_STYLE_PLAIN,
             was_applied ? _ ("“driftwood repair --agent %s --undo” takes that back.\n")
                         : _ ("Nothing was changed. “driftwood repair --agent %s --apply” applies "
                              "this; the agent’s own files stay as they are.\n"),
             agent->key);
}

/* Reads the sessions again under @context, which it takes. */
static gboolean
reread (DwCommand *command, DwContext *context, GError **error)
{
  g_autoptr (DwContext) owned = context;
  g_autoptr (DwService) service = context != NULL ? dw_service_open (context, NULL) : NULL;
  g_autoptr (DwRefresh) refresh =
      service != NULL ? dw_service_refresh (service, NULL, NULL, error) : NULL;

  return refresh != NULL;
}

static int
undo (DwCommand *command, const DwAgent *agent)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonObject) json = json_object_new ();

  if (!reread (command, dw_service_undo_repairs (dw_command_get_service (command), agent, &error),
               &error))
    return dw_command_fail (command, error);

  json_object_set_string_member (json, "agent", agent->key);
  json_object_set_object_member (json, "undone", dw_repairs_to_json (agent->repairs));
  if (command->json)
    dw_output_object (json);
  else
    dw_output (DW_STYLE_PLAIN, _ ("%s is read with no repairs.\n"), agent->name);
  return DW_EXIT_OK;
}

static int
propose (DwCommand *command, const DwAgent *agent, gboolean applies)
{
  DwService *service = dw_command_get_service (command);
  g_autoptr (GError) error = NULL;
  g_autoptr (DwRepairPlan) plan = dw_service_plan_repair (service, agent, NULL, &error);
  g_autoptr (JsonObject) json = NULL;

  if (plan == NULL)
    return dw_command_fail (command, error);

  applies = applies && !dw_repair_plan_is_empty (plan);
  if (applies && !reread (command, dw_service_apply_repair (service, plan, &error), &error))
    return dw_command_fail (command, error);

  json = dw_repair_plan_to_json (plan);
  json_object_set_boolean_member (json, "applied", applies);
  json_object_set_object_member (json, "already_applied", dw_repairs_to_json (agent->repairs));
  if (command->json)
    dw_output_object (json);
  else
    print_words (agent, plan, applies);
  return DW_EXIT_OK;
}

int
dw_cmd_repair (DwCommand *command)
{
  g_autofree char *name = NULL;
  gboolean applies = FALSE;
  gboolean undoes = FALSE;
  const GOptionEntry entries[] = {
    { "agent", 0, 0, G_OPTION_ARG_STRING, &name, N_ ("The agent"), N_ ("AGENT") },
    { "apply", 0, 0, G_OPTION_ARG_NONE, &applies,
      N_ ("Save the repairs, and read the sessions again") },
    { "undo", 0, 0, G_OPTION_ARG_NONE, &undoes, N_ ("Take back all of the agent’s repairs") },
    { NULL },
  };
  const DwAgent *agent;

  if (!dw_command_parse (command, NULL, entries, 0, 0))
    return command->status;
  if (name == NULL)
    return dw_command_fail_usage (command, _ ("Name an agent with --agent"));
  if (applies && undoes)
    return dw_command_fail_usage (command, _ ("--undo does not go with --apply"));

  agent = dw_command_find_agent (command, name);
  if (agent == NULL)
    return command->status;
  return undoes ? undo (command, agent) : propose (command, agent, applies);
}
