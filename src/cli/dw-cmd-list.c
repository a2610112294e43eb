#include "dw-filter-options.h"
#include "dw-output.h"
#include "dw-session-text.h"

static void
print_table (GPtrArray *sessions, GHashTable *starts)
{
  g_autoptr (DwTable) table = dw_table_new ("llll");

  for (guint i = 0; i < sessions->len; i++)
    {
      const DwSession *session = sessions->pdata[i];
      g_autofree char *name = dw_session_dup_short_name (session, starts);
      g_autofree char *time = dw_time_dup_label (session->updated_at);
      g_autofree char *project = dw_session_dup_project_label (session);

      dw_table_add (table, DW_STYLE_ACCENT, "%s", name);
      dw_table_add (table, DW_STYLE_DIM, "%s", time);
      dw_table_add (table, DW_STYLE_DIM, "%s", project);
      dw_table_add (table, DW_STYLE_PLAIN, "%s%s", session->starred ? "★ " : "",
                    dw_session_get_title_label (session));
    }
  dw_table_print (table);
}

/* A short name has to tell its session from all others, also those that are not shown. */
static int
print_for_people (DwCommand *command, GPtrArray *sessions)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) all = dw_index_list (command->index, NULL, &error);
  g_autoptr (GHashTable) starts = all != NULL ? dw_session_count_starts (all) : NULL;

  if (all == NULL)
    return dw_command_fail (command, error);

  if (all->len == 0)
    g_printerr ("%s\n", _ ("No sessions were found. “driftwood agents” says where Driftwood looks, "
                           "and --demo shows a bundled history."));
  print_table (sessions, starts);
  return DW_EXIT_OK;
}

int
dw_cmd_list (DwCommand *command)
{
  g_auto (DwFilterOptions) options = { 0 };
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) sessions = NULL;
  DwFilter filter;

  if (!dw_command_parse (command, NULL, dw_filter_options_get_entries (&options, NULL), 0, 0) ||
      !dw_filter_options_fill (&options, command, &filter) || !dw_command_get_index (command))
    return command->status;

  filter.top_level = !command->json && !filter.starred;
  sessions = dw_index_list (command->index, &filter, &error);
  if (sessions == NULL)
    return dw_command_fail (command, error);
  if (!command->json)
    return print_for_people (command, sessions);

  for (guint i = 0; i < sessions->len; i++)
    dw_output_element (dw_session_to_json (sessions->pdata[i]), i);
  dw_output_end_elements (sessions->len);
  return DW_EXIT_OK;
}
