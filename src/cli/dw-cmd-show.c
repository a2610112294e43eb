#include "dw-command.h"
#include "dw-output.h"
#include "dw-session-text.h"
#include "index/dw-transcript.h"
#include "model/dw-notice.h"

#include <string.h>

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
print_heading (const DwSession *session, GPtrArray *problems)
{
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
print_event (DwEvent *event)
{
  const char *labels[] = { _ ("You"),        _ ("Agent"),  _ ("Reasoning"),
                           _ ("Tool"),       _ ("Image"),  _ ("Command"),
                           _ ("Compaction"), _ ("Notice"), _ ("Context") };
  gboolean is_speech = event->kind == DW_EVENT_USER || event->kind == DW_EVENT_ASSISTANT;
  const char *name = event->fields[DW_FIELD_NAME];
  const char *input = event->fields[DW_FIELD_INPUT];

  dw_event_translate_notice (event);
  dw_output (event->kind == DW_EVENT_USER ? DW_STYLE_ACCENT : DW_STYLE_BOLD, "\n%s%s%s",
             labels[MIN (event->kind, DW_EVENT_CONTEXT)], name != NULL ? " " : "",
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
begin_json (const DwSession *session, GPtrArray *problems)
{
  g_autoptr (JsonObject) object = dw_session_to_json (session);
  JsonArray *list = dw_object_add_array (object, "problems");

  for (guint i = 0; i < problems->len; i++)
    json_array_add_object_element (list, dw_problem_to_json (problems->pdata[i]));
  dw_output_begin_member (object, "events");
}

static gboolean
print_events (DwTranscript *transcript, gboolean as_json, gboolean all, GError **error)
{
  GArray *outline = dw_transcript_get_outline (transcript);
  guint n_printed = 0;

  for (DwEventId id = 0; id < outline->len; id++)
    {
      const DwOutlineItem *mark = &g_array_index (outline, DwOutlineItem, id);
      g_autoptr (DwEvent) event = NULL;

      if (!all && !dw_event_is_shown (mark->kind, mark->flags))
        continue;

      event = dw_transcript_load_event (transcript, id, DW_FIELDS_ALL, error);
      if (event == NULL)
        return FALSE;

      if (as_json)
        dw_output_element (dw_event_to_json (event), n_printed++);
      else
        print_event (event);
    }

  if (as_json)
    dw_output_end_member (n_printed);
  return TRUE;
}

/* Output cannot be taken back, so damage to the index must show before any is written. */
static gboolean
print_session (DwCommand *command, const DwSession *found, gboolean all, GError **error)
{
  g_autoptr (DwTranscript) transcript =
      dw_transcript_open (command->index, found->agent, found->id, error);
  const DwSession *session = transcript != NULL ? dw_transcript_get_session (transcript) : NULL;
  g_autoptr (GPtrArray) problems =
      session != NULL ? dw_index_list_problems (command->index, session, error) : NULL;

  if (problems == NULL || !dw_transcript_pin (transcript, error))
    return FALSE;

  if (command->json)
    begin_json (session, problems);
  else
    print_heading (session, problems);
  return print_events (transcript, command->json, all, error);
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

  if (!dw_command_parse (command, _ ("SESSION"), entries, 1, 1) ||
      (session = dw_command_find_session (command, command->arguments[0])) == NULL)
    return command->status;
  return print_session (command, session, all, &error) ? DW_EXIT_OK
                                                       : dw_command_fail (command, error);
}
