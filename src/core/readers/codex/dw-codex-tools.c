/* Tool calls and their outputs. */
#include "readers/codex/dw-codex-private.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

/* No output has an error flag. Each tool wraps what it printed in its own way, exit code and all.
 */

#define MAX_HEADER_BYTES 400

static const char *const headers[] = {
  "Exit code: ", "Chunk ID: ", "Wall time", "Script ", "Process ", NULL,
};

static const char *const failures[] = {
  "Script failed",     "aborted by user",     "apply_patch verification failed",
  "execution error",   "exec_command failed", "failed to parse function arguments",
  "failed in sandbox", "write_stdin failed",  "exec command rejected",
  "patch rejected",    "unsupported call",    NULL,
};

static gboolean
is_nonzero_after (const char *text, gssize length, const char *label)
{
  const char *found = g_strstr_len (text, length, label);

  return found != NULL && g_ascii_strtoll (found + strlen (label), NULL, 10) != 0;
}

/* {"output": …} with an exit code, as old tools answer and as scripts print a command's result. */
static gboolean
unwrap_json (const char *text, GString *out, gboolean *has_failed)
{
  g_autoptr (DwJson) result =
      g_str_has_prefix (text, "{\"") ? dw_json_parse (text, -1, NULL) : NULL;
  const DwJson *code = dw_reader_pick (result, "exit_code", "metadata.exit_code", NULL);
  const char *output = dw_json_string (result, "output");

  if (output == NULL || (code == NULL && dw_json_member (result, "chunk_id") == NULL))
    return FALSE;

  *has_failed |= dw_json_int (code, NULL) != 0;
  dw_reader_join (out, DW_READER_OWN_LINE, output);
  return TRUE;
}

static gboolean
unwrap_text (const char *text, gboolean is_script, GString *out)
{
  static const char mark[] = "Output:\n";
  gboolean has_failed = dw_reader_starts_with (text, failures);
  const char *end = NULL;

  if (dw_reader_starts_with (text, headers))
    end = g_strstr_len (text, MAX_HEADER_BYTES, mark);
  if (end != NULL)
    {
      has_failed |= is_nonzero_after (text, end - text, "Exit code: ") ||
                    is_nonzero_after (text, end - text, "Process exited with code ");

      /* After a failure the header has the exit code, which is worth keeping. */
      if (!has_failed)
        text = end + strlen (mark);
    }
  else if (g_str_has_prefix (text, "Wall time"))
    has_failed |= g_str_has_prefix (text + strcspn (text, "\n"), "\naborted by user");

  if (unwrap_json (text, out, &has_failed) || (is_script && g_str_equal (text, "{}")))
    return has_failed;

  dw_reader_join (out, DW_READER_OWN_LINE, text);
  return has_failed || (is_script && is_nonzero_after (text, -1, "\"exit_code\":"));
}

gboolean
dw_codex_unwrap_output (const DwJson *output, gboolean is_script, GString *out)
{
  const DwJson *success = dw_json_member (output, "success");
  gboolean has_failed = dw_json_is (success, DW_JSON_BOOL) && !dw_json_bool (success, NULL);

  if (dw_json_is (output, DW_JSON_OBJECT))
    output = dw_reader_pick (output, "content", "text", NULL);
  if (dw_json_is (output, DW_JSON_STRING))
    return unwrap_text (output->string, is_script, out) || has_failed;

  DW_JSON_FOREACH (part, output)
    if (dw_json_string (part, "text") != NULL)
      has_failed |= unwrap_text (dw_json_string (part, "text"), is_script, out);
  return has_failed;
}

/* Calls and their outputs, as the model sees them. */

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
                                     dw_reader_pick (item, "arguments", "input", NULL));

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
  const char *id = dw_json_string (dw_reader_pick (item, "call_id", "id", NULL), NULL);
  DwEventId call =
      dw_pass_add_call (self->pass, id, name, dw_reader_pick (item, "action", "arguments", NULL));

  if (g_str_equal (name, "web_search"))
    dw_pass_answer_event (self->pass, call, NULL, dw_json_equals (item, "status", "failed"));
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
  DwEventId call = dw_pass_ensure_call (self->pass, dw_json_string (item, "call_id"), NULL);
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
    dw_pass_answer_event (self->pass, call, text->str,
                          has_failed || call == self->state.failed_call);
  dw_codex_add_images (self, output);
}
