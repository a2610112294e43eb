/* Calls and their outputs, as the model sees them. */
#include "readers/codex/dw-codex-private.h"

#include <string.h>

#define MAX_SUMMARY_CHARS 160

void
dw_codex_set_summary (DwCodex *self, DwEventId call, const char *text)
{
  g_autofree char *line = text != NULL ? dw_text_to_line (text, MAX_SUMMARY_CHARS) : NULL;

  dw_pass_update (self->pass, call, DW_FIELD_TEXT, line);
}

/* Before 0.177 no event names a script's command, which is mostly written as a literal. */
static void
guess_command (DwCodex *self, DwEventId call, const char *source)
{
  const char *key = strstr (source, "cmd");
  const char *colon = key != NULL ? key + strspn (key, "cmd\"") : "";
  const char *start = *colon == ':' ? colon + 1 + strspn (colon + 1, " ") : "";
  const char *end = start;
  g_autoptr (DwJson) command = NULL;

  if (*start != '"')
    return;

  do
    end += end[0] == '\\' && end[1] != '\0' ? 2 : 1;
  while (*end != '"' && *end != '\0');

  command = *end == '"' ? dw_json_parse (start, end + 1 - start, NULL) : NULL;
  dw_codex_set_summary (self, call, dw_json_string (command, NULL));
}

void
dw_codex_read_call (DwCodex *self, const DwJson *item)
{
  const char *name = dw_json_string (item, "name");
  const char *source = dw_json_string (item, "input");
  DwEventId call = dw_pass_add_call (self->pass, dw_json_string (item, "call_id"), name,
                                     dw_chat_pick (item, "arguments", "input", NULL));

  /* "wait" takes up a script that outlasted its call. */
  if ((source != NULL && g_strcmp0 (name, "exec") == 0) || g_strcmp0 (name, "wait") == 0)
    dw_codex_open_script (self, call, source != NULL ? source : "");
  if (source != NULL && g_str_has_prefix (source + strcspn (source, "."), ".exec_command"))
    guess_command (self, call, source);
}

/* These have their name in their type. A search of the web leaves no output. */
void
dw_codex_read_service_call (DwCodex *self, const DwJson *item)
{
  const char *type = dw_json_string (item, "type");
  g_autofree char *name = g_strndup (type, strlen (type) - strlen ("_call"));
  const char *id = dw_json_string (dw_chat_pick (item, "call_id", "id", NULL), NULL);
  DwEventId call =
      dw_pass_add_call (self->pass, id, name, dw_chat_pick (item, "action", "arguments", NULL));

  if (g_str_equal (name, "web_search"))
    dw_pass_set_result (self->pass, call, NULL, dw_json_equals (item, "status", "failed"));
}

static void
link_subagent (DwCodex *self, DwEventId call, const char *output)
{
  g_autoptr (DwJson) answer = NULL;

  if (g_str_has_prefix (output, "{\"agent_id\""))
    answer = dw_json_parse (output, -1, NULL);
  if (dw_json_string (answer, "agent_id") != NULL)
    dw_pass_update (self->pass, call, DW_FIELD_SUBAGENT, dw_json_string (answer, "agent_id"));
}

void
dw_codex_read_output (DwCodex *self, const DwJson *item)
{
  const DwJson *output = dw_json_member (item, "output");
  DwEventId call = dw_anthropic_require_call (self->pass, dw_json_string (item, "call_id"));
  DwCodexScript *script = dw_codex_find_script (self, call);
  GString *text = g_string_assign (self->scratch, "");
  gboolean has_failed = dw_codex_unwrap_output (output, script != NULL, text);

  /* Of a search for tools, only the names: the rest is a catalogue. */
  DW_JSON_FOREACH (tool, dw_json_member (item, "tools"))
    dw_codex_append_lines (text, "", dw_json_string (tool, "name"));

  link_subagent (self, call, text->str);
  if (script != NULL)
    dw_codex_finish_script (self, script, text, has_failed);
  else
    dw_pass_set_result (self->pass, call, text->str, has_failed || call == self->state.failed_call);
  dw_codex_add_images (self, output);
}
