#include "dw-filter-options.h"
#include "dw-output.h"
#include "dw-session-text.h"
#include "index/search/dw-search.h"

#define DEFAULT_LIMIT 50

static const char *
get_kind (const DwHit *hit)
{
  return hit->event == DW_EVENT_NONE ? "title" : dw_event_kind_get_name (hit->kind);
}

static JsonObject *
result_to_json (const DwSearchResult *result)
{
  JsonObject *object = dw_session_to_json (result->session);
  JsonArray *hits = dw_object_add_array (object, "hits");

  for (guint i = 0; i < result->hits->len; i++)
    {
      const DwHit *hit = result->hits->pdata[i];
      JsonObject *entry = dw_array_add_object (hits);

      if (hit->event != DW_EVENT_NONE)
        json_object_set_int_member (entry, "event", hit->event);
      else
        json_object_set_null_member (entry, "event");
      json_object_set_string_member (entry, "kind", get_kind (hit));
      json_object_set_string_member (entry, "snippet", hit->snippet);
    }
  return object;
}

static void
print_result (const DwSearchResult *result)
{
  g_autofree char *name = dw_session_dup_name (result->session);
  g_autofree char *time = dw_time_dup_label (result->session->updated_at);
  g_autofree char *project = dw_session_dup_project_label (result->session);

  dw_output (DW_STYLE_BOLD, "%s\n", dw_session_get_title_label (result->session));
  dw_output (DW_STYLE_ACCENT, "%s", name);
  dw_output (DW_STYLE_DIM, "  %s  %s\n", time, project);
  for (guint i = 0; i < result->hits->len; i++)
    {
      const DwHit *hit = result->hits->pdata[i];

      dw_output (DW_STYLE_DIM, "  %-10s ", get_kind (hit));
      dw_output (DW_STYLE_PLAIN, "%.*s", (int) hit->start, hit->snippet);
      dw_output (DW_STYLE_WARNING, "%.*s", (int) (hit->end - hit->start),
                 hit->snippet + hit->start);
      dw_output (DW_STYLE_PLAIN, "%s\n", hit->snippet + hit->end);
    }
}

static void
print_results (const DwCommand *command, GPtrArray *results)
{
  for (guint i = 0; i < results->len; i++)
    {
      if (command->json)
        dw_output_element (result_to_json (results->pdata[i]), i);
      else
        {
          dw_output (DW_STYLE_PLAIN, "%s", i > 0 ? "\n" : "");
          print_result (results->pdata[i]);
        }
    }

  if (command->json)
    dw_output_end_elements (results->len);
  else if (results->len == 0)
    g_printerr ("%s\n", _ ("No session matches."));
}

int
dw_cmd_search (DwCommand *command)
{
  gboolean is_regex = FALSE;
  const GOptionEntry own[] = {
    { "regex", 0, 0, G_OPTION_ARG_NONE, &is_regex, N_ ("Take the query as a regular expression") },
    { NULL },
  };
  g_auto (DwFilterOptions) options = { .limit = DEFAULT_LIMIT };
  g_autoptr (GError) error = NULL;
  g_autoptr (DwQuery) query = NULL;
  g_autoptr (GPtrArray) results = NULL;
  g_autofree char *text = NULL;
  DwFilter filter;

  command->takes_dashes = TRUE;
  if (!dw_command_parse (command, _ ("QUERY"), dw_filter_options_get_entries (&options, own), 1,
                         -1) ||
      !dw_filter_options_fill (&options, command, &filter))
    return command->status;

  text = g_strjoinv (" ", command->arguments);
  query = is_regex ? dw_query_new_regex (text, &error) : dw_query_parse (text);
  if (query == NULL)
    return dw_command_fail_usage (command, "%s", error->message);
  if (!dw_command_get_index (command))
    return command->status;

  results = dw_index_search (command->index, query, &filter, NULL, &error);
  if (results == NULL)
    return dw_command_fail (command, error);

  print_results (command, results);
  return DW_EXIT_OK;
}
