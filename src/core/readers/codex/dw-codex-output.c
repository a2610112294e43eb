/* No output has an error flag. Each tool wraps what it printed in its own way, exit code and all.
 */
#include "readers/codex/dw-codex-private.h"

#include <string.h>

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

static void
append_piece (GString *out, const char *text)
{
  if (out->len > 0 && *text != '\0' && out->str[out->len - 1] != '\n')
    g_string_append_c (out, '\n');
  g_string_append (out, text);
}

/* {"output": …} with an exit code, as old tools answer and as scripts print a command's result. */
static gboolean
unwrap_json (const char *text, GString *out, gboolean *has_failed)
{
  g_autoptr (DwJson) result =
      g_str_has_prefix (text, "{\"") ? dw_json_parse (text, -1, NULL) : NULL;
  const DwJson *code = dw_chat_pick (result, "exit_code", "metadata.exit_code", NULL);
  const char *output = dw_json_string (result, "output");

  if (output == NULL || (code == NULL && dw_json_member (result, "chunk_id") == NULL))
    return FALSE;

  *has_failed |= dw_json_int (code, NULL) != 0;
  append_piece (out, output);
  return TRUE;
}

static gboolean
unwrap_text (const char *text, gboolean is_script, GString *out)
{
  static const char mark[] = "Output:\n";
  gboolean has_failed = dw_chat_starts_with (text, failures);
  const char *end = NULL;

  if (dw_chat_starts_with (text, headers))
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

  append_piece (out, text);
  return has_failed || (is_script && is_nonzero_after (text, -1, "\"exit_code\":"));
}

gboolean
dw_codex_unwrap_output (const DwJson *output, gboolean is_script, GString *out)
{
  const DwJson *success = dw_json_member (output, "success");
  gboolean has_failed = dw_json_is (success, DW_JSON_BOOL) && !dw_json_bool (success, NULL);

  if (dw_json_is (output, DW_JSON_OBJECT))
    output = dw_chat_pick (output, "content", "text", NULL);
  if (dw_json_is (output, DW_JSON_STRING))
    return unwrap_text (output->string, is_script, out) || has_failed;

  DW_JSON_FOREACH (part, output)
    if (dw_json_string (part, "text") != NULL)
      has_failed |= unwrap_text (dw_json_string (part, "text"), is_script, out);
  return has_failed;
}
