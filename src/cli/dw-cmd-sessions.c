/* The commands that read sessions: list, search, show and export. */
#include "dw-command.h"
#include "dw-output.h"

#include <string.h>

#define DEFAULT_SEARCH_LIMIT 50

static void
print_table (GPtrArray *sessions, GHashTable *prefixes)
{
  g_autoptr (DwTable) table = dw_table_new ("llll");

  for (guint i = 0; i < sessions->len; i++)
    {
      const DwSession *session = sessions->pdata[i];
      g_autofree char *name = dw_session_dup_short_name (session, prefixes);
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

static int
print_list (DwCommand *command, GPtrArray *sessions)
{
  g_autoptr (GHashTable) prefixes = dw_command_count_prefixes (command);

  if (prefixes == NULL)
    return command->status;

  if (g_hash_table_size (prefixes) == 0)
    g_printerr ("%s\n", _ ("No sessions were found. “driftwood agents” says where Driftwood looks, "
                           "and --demo shows a bundled history."));
  print_table (sessions, prefixes);
  return DW_EXIT_OK;
}

int
dw_cmd_list (DwCommand *command)
{
  g_autoptr (DwFilter) filter = dw_filter_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) sessions = NULL;

  if (!dw_command_parse_with_filter (command, NULL, NULL, 0, 0, filter) ||
      !dw_command_get_service (command))
    return command->status;

  filter->top_level = !command->json && !dw_filter_get_starred (filter);
  sessions = dw_service_list (command->service, filter, NULL, &error);
  if (sessions == NULL)
    return dw_command_fail (command, error);

  dw_command_warn_of_omissions (command, filter);
  if (!command->json)
    return print_list (command, sessions);

  for (guint i = 0; i < sessions->len; i++)
    dw_output_element (dw_session_to_json (sessions->pdata[i]), i);
  dw_output_end_elements (sessions->len);
  return DW_EXIT_OK;
}

static void
print_hit (const DwHit *hit, const DwQuery *query)
{
  gsize length = strlen (hit->snippet);
  gsize printed = 0;

  dw_output (DW_STYLE_DIM, "  %-10s ", dw_hit_get_kind_name (hit));
  while (printed < length)
    {
      gsize start = length;
      gsize end = length;

      /* A snippet is one line, so the query may no longer match where the hit did. */
      dw_query_match (query, hit->snippet, length, printed, &start, &end);
      if (printed <= hit->start && hit->start < MIN (start, hit->end))
        {
          start = hit->start;
          end = hit->end;
        }
      dw_output (DW_STYLE_PLAIN, "%.*s", (int) (start - printed), hit->snippet + printed);
      dw_output (DW_STYLE_WARNING, "%.*s", (int) (end - start), hit->snippet + start);
      printed = end;
    }
  dw_output (DW_STYLE_PLAIN, "\n");
}

static void
print_result (const DwSearchResult *result, const DwQuery *query)
{
  g_autofree char *name = dw_session_dup_name (result->session);
  g_autofree char *time = dw_time_dup_label (result->session->updated_at);
  g_autofree char *project = dw_session_dup_project_label (result->session);

  dw_output (DW_STYLE_BOLD, "%s\n", dw_session_get_title_label (result->session));
  dw_output (DW_STYLE_ACCENT, "%s", name);
  dw_output (DW_STYLE_DIM, "  %s  %s\n", time, project);
  for (guint i = 0; i < result->hits->len; i++)
    if (!((const DwHit *) result->hits->pdata[i])->repeats_title)
      print_hit (result->hits->pdata[i], query);
}

/* @closest is NULL if the query was not looked into. */
static void
print_results (GPtrArray *results, const DwQuery *query, const DwCloseQuery *closest,
               gboolean wants_close)
{
  g_autofree char *changes = closest != NULL && closest->changes->len > 0
                                 ? dw_close_query_describe (closest, results->len > 0)
                                 : NULL;

  if (results->len == 0)
    g_printerr ("%s\n", _ ("No session matches."));
  else if (changes != NULL)
    g_printerr ("%s\n", _ ("No session matches exactly. These are the closest."));
  if (changes != NULL)
    g_printerr ("%s\n%s", changes, results->len > 0 ? "\n" : "");
  if (changes != NULL && !wants_close)
    g_printerr ("%s\n", _ ("Add --close to look for close matches."));

  for (guint i = 0; i < results->len; i++)
    {
      dw_output (DW_STYLE_PLAIN, "%s", i > 0 ? "\n" : "");
      print_result (results->pdata[i], changes != NULL ? closest->query : query);
    }
}

static void
print_results_as_json (GPtrArray *results, const DwCloseQuery *closest, gboolean wants_close)
{
  for (guint i = 0; i < results->len; i++)
    {
      JsonObject *object = dw_search_result_to_json (results->pdata[i]);

      if (wants_close)
        dw_close_query_add_to_json (closest, object);
      dw_output_element (object, i);
    }
  dw_output_end_elements (results->len);
}

int
dw_cmd_search (DwCommand *command)
{
  gboolean is_regex = FALSE;
  gboolean wants_close = FALSE;
  const GOptionEntry entries[] = {
    { "regex", 0, 0, G_OPTION_ARG_NONE, &is_regex, N_ ("Take the query as a regular expression") },
    { "close", 0, 0, G_OPTION_ARG_NONE, &wants_close,
      N_ ("If no session has every word, show the closest") },
    { NULL },
  };
  g_autoptr (DwFilter) filter = dw_filter_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (DwQuery) query = NULL;
  g_autoptr (GPtrArray) results = NULL;
  g_autoptr (DwCloseQuery) closest = NULL;
  g_autofree char *text = NULL;

  command->takes_dashes = TRUE;
  filter->limit = DEFAULT_SEARCH_LIMIT;
  if (!dw_command_parse_with_filter (command, _ ("QUERY"), entries, 1, -1, filter))
    return command->status;

  text = g_strjoinv (" ", command->arguments);
  query = is_regex ? dw_query_new_regex (text, &error) : dw_query_parse (text);
  if (query == NULL)
    return dw_command_fail_usage (command, "%s", error->message);
  if (!dw_command_get_service (command))
    return command->status;

  if (wants_close)
    closest = dw_service_find_close_query (command->service, query, filter, FALSE, NULL, &error);
  if (error == NULL)
    results = dw_service_search (command->service,
                                 closest != NULL && closest->query != NULL ? closest->query : query,
                                 filter, NULL, &error);
  if (results != NULL && results->len == 0 && !wants_close && !command->json)
    closest = dw_service_find_close_query (command->service, query, filter, TRUE, NULL, &error);
  if (error != NULL)
    return dw_command_fail (command, error);

  dw_command_warn_of_omissions (command, filter);
  if (command->json)
    print_results_as_json (results, closest, wants_close);
  else
    print_results (results, query, closest, wants_close);
  return DW_EXIT_OK;
}

static void
add_detail (DwTable *table, const char *label, const char *value)
{
  if (value == NULL)
    return;

  dw_table_add (table, DW_STYLE_DIM, "%s", label);
  dw_table_add (table, DW_STYLE_PLAIN, "%s", value);
}

static char *
describe_tokens (const DwTokens *tokens)
{
  return g_strdup_printf (_ ("%'lld input, %'lld output, %'lld cache read, %'lld cache write"),
                          (long long) tokens->input, (long long) tokens->output,
                          (long long) tokens->cache_read, (long long) tokens->cache_write);
}

static void
print_heading (const DwSessionContent *content)
{
  const DwSession *session = content->session;
  const GPtrArray *problems = content->problems;
  g_autoptr (DwTable) table = dw_table_new ("ll");
  g_autofree char *name = dw_session_dup_name (session);
  g_autofree char *time = dw_time_dup_label (session->updated_at);
  g_autofree char *tokens = session->has_tokens ? describe_tokens (&session->tokens) : NULL;

  dw_output (DW_STYLE_BOLD, "%s\n", dw_session_get_title_label (session));
  add_detail (table, _ ("Session"), name);
  add_detail (table, _ ("Updated"), time);
  add_detail (table, _ ("Folder"), session->cwd);
  add_detail (table, _ ("Branch"), session->branch);
  add_detail (table, _ ("Machine"), session->machine);
  add_detail (table, _ ("Model"), session->model);
  add_detail (table, _ ("Tokens"), tokens);
  add_detail (table, _ ("Subagent of"), session->parent_id);
  add_detail (table, _ ("Forked from"), session->forked_from);
  for (guint i = 0; i < content->relatives->len; i++)
    {
      const DwRelative *relative = content->relatives->pdata[i];
      g_autofree char *other = g_strconcat (relative->agent, ":", relative->id, NULL);

      add_detail (table, relative->is_source ? _ ("Continued from") : _ ("Continued in"), other);
    }
  dw_table_print (table);

  if (session->n_unreadable > 0)
    dw_output (DW_STYLE_WARNING,
               ngettext ("%u record could not be read:\n", "%u records could not be read:\n",
                         session->n_unreadable),
               session->n_unreadable);
  for (guint i = 0; i < problems->len; i++)
    {
      g_autofree char *text = dw_problem_dup_text (problems->pdata[i]);

      dw_output (DW_STYLE_WARNING, "  %s\n", text);
    }
}

static void
print_indented (DwStyle style, const char *prefix, const char *text)
{
  for (const char *line = text; line != NULL && *line != '\0';)
    {
      gsize length = strcspn (line, "\n");
      g_autofree char *copy = g_strndup (line, length);

      dw_output (style, "%s%s\n", prefix, copy);
      line += length + (line[length] == '\n');
    }
}

static void
print_event_cb (DwEvent *event, gpointer data)
{
  const char *labels[] = { _ ("You"),     _ ("Agent"),   _ ("Reasoning"),  _ ("Tool"),
                           _ ("Image"),   _ ("Command"), _ ("Compaction"), _ ("Notice"),
                           _ ("Context"), _ ("Unread") };
  gboolean is_speech = event->kind == DW_EVENT_USER || event->kind == DW_EVENT_ASSISTANT;
  const char *name = event->fields[DW_FIELD_NAME];
  const char *input = event->fields[DW_FIELD_INPUT];

  dw_event_translate_notice (event);
  dw_output (event->kind == DW_EVENT_USER ? DW_STYLE_ACCENT : DW_STYLE_BOLD, "\n%s%s%s",
             labels[MIN (event->kind, DW_EVENT_UNREAD)], name != NULL ? " " : "",
             name != NULL ? name : "");
  if ((event->flags & DW_EVENT_ERROR) != 0)
    dw_output (DW_STYLE_BAD, " %s", _ ("(failed)"));
  if ((event->flags & DW_EVENT_ABANDONED) != 0)
    dw_output (DW_STYLE_WARNING, " %s", _ ("(rewound)"));
  if ((event->flags & DW_EVENT_INHERITED) != 0)
    dw_output (DW_STYLE_DIM, " %s", _ ("(inherited)"));

  dw_output (DW_STYLE_PLAIN, "\n");
  print_indented (is_speech ? DW_STYLE_PLAIN : DW_STYLE_DIM, "  ",
                  input != NULL ? input : event->fields[DW_FIELD_TEXT]);
  print_indented (DW_STYLE_DIM, "  │ ", event->fields[DW_FIELD_OUTPUT]);
}

static void
print_event_json_cb (DwEvent *event, gpointer data)
{
  guint *n_printed = data;

  dw_output_element (dw_event_to_json (event), (*n_printed)++);
}

static gboolean
print_content_json (DwSessionContent *content, gboolean all, GError **error)
{
  g_autoptr (JsonObject) object = dw_session_content_to_json (content);
  guint n_printed = 0;

  dw_output_begin_member (object, "events");
  if (!dw_session_content_foreach (content, all, print_event_json_cb, &n_printed, error))
    return FALSE;
  dw_output_end_member (n_printed);
  return TRUE;
}

static gboolean
print_content (DwSessionContent *content, gboolean all, GError **error)
{
  print_heading (content);
  return dw_session_content_foreach (content, all, print_event_cb, NULL, error);
}

int
dw_cmd_show (DwCommand *command)
{
  gboolean all = FALSE;
  const GOptionEntry entries[] = {
    { "all", 0, 0, G_OPTION_ARG_NONE, &all, N_ ("Add rewound turns and injected context") },
    { NULL },
  };
  g_autoptr (GError) error = NULL;
  g_autoptr (DwSession) session = NULL;
  g_autoptr (DwSessionContent) content = NULL;

  if (!dw_command_parse (command, _ ("SESSION"), entries, 1, 1) ||
      (session = dw_command_find_session (command, command->arguments[0])) == NULL)
    return command->status;

  content = dw_service_read (command->service, session, NULL, &error);
  if (content == NULL || !(command->json ? print_content_json (content, all, &error)
                                         : print_content (content, all, &error)))
    return dw_command_fail (command, error);
  return DW_EXIT_OK;
}

/* --format decides; without it, --json or the extension of the output does. */
static gboolean
choose_format (const DwCommand *command, const char *name, const char *path, DwExportFormat *format)
{
  const char *dot = path != NULL ? strrchr (path, '.') : NULL;

  if (name != NULL)
    return dw_export_format_parse (name, format);

  *format = command->json ? DW_EXPORT_JSON : DW_EXPORT_MARKDOWN;
  if (dot != NULL && !command->json)
    dw_export_format_parse (dot + 1, format);
  return TRUE;
}

static gboolean
write_export (DwService *service, const DwSession *session, const DwExportOptions *options,
              const char *path, DwRedactions *redactions, GError **error)
{
  g_autoptr (GOutputStream) out = NULL;

  if (path != NULL && !g_str_equal (path, "-"))
    return dw_service_export_to_file (service, session, options, path, redactions, NULL, error);

  out = dw_stdio_open_output ();
  return dw_service_export (service, session, options, out, redactions, NULL, error);
}

int
dw_cmd_export (DwCommand *command)
{
  g_autofree char *format = NULL;
  g_autofree char *path = NULL;
  g_autoptr (DwSession) session = NULL;
  g_autoptr (GError) error = NULL;
  DwExportOptions options = { 0 };
  DwRedactions redactions;
  const GOptionEntry entries[] = {
    { "format", 0, 0, G_OPTION_ARG_STRING, &format, N_ ("The format to write"), "md|html|json" },
    { "redact", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &options.keep_secrets,
      N_ ("Mask secrets and home folders (the default)"), NULL },
    { "no-redact", 0, 0, G_OPTION_ARG_NONE, &options.keep_secrets, N_ ("Mask nothing"), NULL },
    { "all", 0, 0, G_OPTION_ARG_NONE, &options.all, N_ ("Add rewound turns and injected context"),
      NULL },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &path, N_ ("Write to FILE"), N_ ("FILE") },
    G_OPTION_ENTRY_NULL,
  };

  if (!dw_command_parse (command, _ ("SESSION"), entries, 1, 1))
    return command->status;
  if (!choose_format (command, format, path, &options.format))
    return dw_command_fail_usage (command, _ ("“%s” is not a format; use md, html or json"),
                                  format);

  session = dw_command_find_session (command, command->arguments[0]);
  if (session == NULL)
    return command->status;

  if (!write_export (command->service, session, &options, path, &redactions, &error))
    return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE)
               ? DW_EXIT_FAILURE
               : dw_command_fail (command, error);

  if (!options.keep_secrets)
    {
      g_autofree char *found = dw_redactions_describe (redactions);

      g_printerr (_ ("Masked %s.\n"), found);
    }
  return DW_EXIT_OK;
}
