#include "dw-command.h"
#include "dw-output.h"

#define MAX_SHOWN_PROBLEMS 20

static void
print_json (const DwRefresh *refresh, gint64 n_sessions, GPtrArray *problems)
{
  g_autoptr (JsonObject) object = json_object_new ();
  JsonArray *list = dw_object_add_array (object, "problems");

  json_object_set_int_member (object, "sessions", n_sessions);
  json_object_set_int_member (object, "read", refresh->n_read);
  json_object_set_int_member (object, "removed", refresh->n_removed);
  json_object_set_int_member (object, "postponed", refresh->n_postponed);
  for (guint i = 0; i < problems->len; i++)
    json_array_add_object_element (list, dw_problem_to_json (problems->pdata[i]));
  dw_output_object (object);
}

static void
print_for_people (const DwRefresh *refresh, guint n_sessions, GPtrArray *problems)
{
  guint n_hidden = problems->len - MIN (problems->len, MAX_SHOWN_PROBLEMS);

  dw_output (DW_STYLE_PLAIN,
             ngettext ("%u session is indexed (read: %u, removed: %u).\n",
                       "%u sessions are indexed (read: %u, removed: %u).\n", n_sessions),
             n_sessions, refresh->n_read, refresh->n_removed);
  if (refresh->n_postponed > 0)
    dw_output (DW_STYLE_WARNING, "%s\n", _ ("A database was locked, and will be read next time."));

  for (guint i = 0; i < problems->len - n_hidden; i++)
    {
      g_autofree char *text = dw_problem_dup_text (problems->pdata[i]);

      dw_output (DW_STYLE_WARNING, "%s\n", text);
    }
  if (n_hidden > 0)
    dw_output (DW_STYLE_WARNING,
               ngettext ("There is %u more problem; --json lists it.\n",
                         "There are %u more problems; --json lists them.\n", n_hidden),
               n_hidden);
}

int
dw_cmd_index (DwCommand *command)
{
  gboolean rebuild = FALSE;
  const GOptionEntry entries[] = {
    { "rebuild", 0, 0, G_OPTION_ARG_NONE, &rebuild, N_ ("Read everything again") },
    { NULL },
  };
  g_autoptr (GError) error = NULL;
  g_autoptr (DwRefresh) refresh = NULL;
  g_autoptr (GPtrArray) counts = NULL;
  g_autoptr (GPtrArray) problems = NULL;
  guint n_sessions = 0;

  if (!dw_command_parse (command, NULL, entries, 0, 0) ||
      (refresh = dw_command_refresh (command, rebuild)) == NULL)
    return command->status;

  counts = dw_index_count (command->index, DW_FACET_AGENT, &error);
  problems = counts != NULL ? dw_index_list_problems (command->index, NULL, &error) : NULL;
  if (problems == NULL)
    return dw_command_fail (command, error);

  for (guint i = 0; i < counts->len; i++)
    n_sessions += ((DwFacetCount *) counts->pdata[i])->n_sessions;

  if (command->json)
    print_json (refresh, n_sessions, problems);
  else
    print_for_people (refresh, n_sessions, problems);
  return DW_EXIT_OK;
}
