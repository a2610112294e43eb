#include "dw-command.h"
#include "dw-output.h"
#include "live/dw-marker-rules.h"

static guint
count_sessions (GPtrArray *counts, const DwAgent *agent)
{
  for (guint i = 0; i < counts->len; i++)
    {
      const DwFacetCount *count = counts->pdata[i];

      if (g_str_equal (count->value, agent->key))
        return count->n_sessions;
    }
  return 0;
}

static GStrv
dup_roots (const DwContext *context, const DwAgent *agent, gboolean existing_only)
{
  g_autoptr (GStrvBuilder) all = g_strv_builder_new ();

  for (guint i = 0; i < context->homes->len; i++)
    {
      g_auto (GStrv) roots = dw_agent_dup_roots (agent, context->homes->pdata[i],
                                                 existing_only || context->config->is_demo);

      g_strv_builder_addv (all, (const char **) roots);
    }
  return g_strv_builder_end (all);
}

static JsonObject *
agent_to_json (const DwContext *context, const DwAgent *agent, guint n_sessions)
{
  JsonObject *object = json_object_new ();
  const DwMarkerRules *rules = dw_marker_rules_find (agent->key);
  g_autofree char *id_source = rules != NULL ? dw_marker_rules_dup_id_source (rules) : NULL;
  g_auto (GStrv) roots = dup_roots (context, agent, FALSE);

  json_object_set_string_member (object, "agent", agent->key);
  json_object_set_string_member (object, "name", agent->name);
  json_object_set_boolean_member (object, "enabled", agent->enabled);
  dw_object_set_strv (object, "roots", (const char *const *) roots);
  json_object_set_int_member (object, "sessions", n_sessions);
  json_object_set_string_member (object, "evidence", dw_evidence_to_string (agent->spec->evidence));
  json_object_set_string_member (object, "limits", agent->spec->limits);
  json_object_set_boolean_member (object, "supports_session", id_source != NULL);
  json_object_set_string_member (object, "session_id_source", id_source);
  return object;
}

static const char *
describe_evidence (const DwAgent *agent)
{
  if (agent->spec->evidence == DW_EVIDENCE_RECORDED)
    return _ ("recordings");
  if (agent->spec->evidence == DW_EVIDENCE_PUBLIC_SAMPLE)
    return _ ("public samples");
  return _ ("constructed data");
}

static void
add_row (DwTable *table, const DwContext *context, const DwAgent *agent, guint n_sessions)
{
  g_auto (GStrv) found = dup_roots (context, agent, TRUE);
  g_auto (GStrv) usual = dup_roots (context, agent, FALSE);
  g_autofree char *roots = g_strjoinv (", ", *found != NULL ? found : usual);
  DwStyle style = n_sessions > 0 ? DW_STYLE_PLAIN : DW_STYLE_DIM;

  dw_table_add (table, n_sessions > 0 ? DW_STYLE_ACCENT : style, "%s", agent->key);
  dw_table_add (table, style, "%s", agent->name);
  dw_table_add (table, style, "%u", n_sessions);
  dw_table_add (table, style, "%s", describe_evidence (agent));
  dw_table_add (table, style, "%s", agent->enabled ? roots : _ ("turned off"));
}

static void
print_table (const DwContext *context, GPtrArray *counts)
{
  const char *headings[] = { _ ("Agent"), _ ("Name"), _ ("Sessions"), _ ("Tested on"),
                             _ ("Folders") };
  g_autoptr (DwTable) table = dw_table_new ("llrll");

  for (gsize i = 0; i < G_N_ELEMENTS (headings); i++)
    dw_table_add (table, DW_STYLE_BOLD, "%s", headings[i]);
  for (guint i = 0; i < context->agents->len; i++)
    add_row (table, context, context->agents->pdata[i],
             count_sessions (counts, context->agents->pdata[i]));
  dw_table_print (table);
}

int
dw_cmd_agents (DwCommand *command)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) counts = NULL;
  GPtrArray *agents;

  if (!dw_command_parse (command, NULL, NULL, 0, 0) || !dw_command_get_index (command))
    return command->status;

  counts = dw_index_count (command->index, DW_FACET_AGENT, &error);
  if (counts == NULL)
    return dw_command_fail (command, error);

  if (!command->json)
    {
      print_table (command->context, counts);
      return DW_EXIT_OK;
    }

  agents = command->context->agents;
  for (guint i = 0; i < agents->len; i++)
    dw_output_element (agent_to_json (command->context, agents->pdata[i],
                                      count_sessions (counts, agents->pdata[i])),
                       i);
  dw_output_end_elements (agents->len);
  return DW_EXIT_OK;
}
