/* What a tool printed. No output has an error flag: each tool wraps its text in its own way, exit
 * code and all. */
#include "readers/codex/dw-codex-private.h"
#include "readers/common/dw-reader-util.h"
#include "json/dw-json-writer.h"

#include <string.h>

#define MAX_HEADER_BYTES 400

/* What follows these is a command's own output, whatever it looks like. */
static const char *const command_headers[] = { "Exit code: ", "Chunk ID: ", "Process ", NULL };
static const char *const other_headers[] = { "Wall time", "Script ", NULL };

/* The lines of a header that say what went wrong. */
static const char *const verdicts[] = { "Exit code: ", "Process exited", "Script failed", NULL };

static const char *const failures[] = {
  "Script failed",     "aborted by user",     "apply_patch verification failed",
  "execution error",   "exec_command failed", "failed to parse function arguments",
  "failed in sandbox", "write_stdin failed",  "exec command rejected",
  "patch rejected",    "unsupported call",    NULL,
};

typedef struct
{
  GString *out;
  const char *known; /* For a script, what its events said; else NULL. */
  gboolean has_failed;
} Output;

static gboolean
is_nonzero_after (const char *text, gssize length, const char *label)
{
  const char *found = g_strstr_len (text, length, label);

  return found != NULL && g_ascii_strtoll (found + strlen (label), NULL, 10) != 0;
}

static void
append_piece (Output *self, const char *text)
{
  g_autofree char *bare = self->known != NULL ? g_strstrip (g_strdup (text)) : NULL;

  if (bare == NULL || strstr (self->known, bare) == NULL)
    dw_reader_join (self->out, DW_READER_OWN_LINE, text);
}

/* {"output": …} with an exit code, as old tools answer and as scripts print a command's result. */
static gboolean
is_command_result (const DwJson *value)
{
  return dw_json_string (value, "output") != NULL &&
         dw_reader_pick (value, "exit_code", "metadata.exit_code", "chunk_id", NULL) != NULL;
}

static gboolean
is_text_part (const DwJson *value)
{
  return dw_json_equals (value, "type", "text") && dw_json_string (value, "text") != NULL;
}

/* Whether this JSON is Codex's or MCP's packaging of text, and not a tool's data. */
static gboolean
is_packaging (const DwJson *value)
{
  if (is_text_part (dw_json_element (value, 0)) ||
      is_text_part (dw_json_element (dw_json_member (value, "content"), 0)) ||
      dw_json_is (dw_reader_pick (value, "answers", "status", "previous_status", NULL),
                  DW_JSON_OBJECT))
    return TRUE;

  /* A script may print results within any structure of its own. */
  for (guint32 i = 0; value != NULL && i < value->span; i++)
    if (is_command_result (value + i))
      return TRUE;
  return FALSE;
}

/* Appends the texts in @value as they are, and anything else as "key: value". */
static void
append_value (Output *self, const char *key, const DwJson *value)
{
  if (is_command_result (value))
    {
      self->has_failed |=
          dw_json_int (dw_reader_pick (value, "exit_code", "metadata.exit_code", NULL), NULL) != 0;
      append_piece (self, dw_json_string (value, "output"));
    }
  else if (is_text_part (value))
    append_piece (self, dw_json_string (value, "text"));
  else if (dw_json_equals (value, "type", "image"))
    return;
  else if (g_strcmp0 (key, "isError") == 0)
    self->has_failed |= dw_json_bool (value, NULL);
  else if (value->type >= DW_JSON_ARRAY)
    {
      /* Each question's id holds a list of "answers". */
      DW_JSON_FOREACH (child, value)
        append_value (self,
                      child->key == NULL || g_str_equal (child->key, "answers") ? key : child->key,
                      child);
    }
  else if (value->type != DW_JSON_NULL)
    {
      g_autofree char *text =
          value->type == DW_JSON_STRING ? g_strdup (value->string) : dw_json_to_text (value);
      g_autofree char *line = key != NULL ? g_strconcat (key, ": ", text, NULL) : NULL;

      append_piece (self, line != NULL ? line : text);
    }
}

static void
append_body (Output *self, const char *text)
{
  const char *cut =
      g_str_has_prefix (text, "Warning: truncated output") ? strstr (text, "\n\n") : NULL;
  const char *body = cut != NULL ? cut + 2 : text;
  g_autoptr (DwJson) json = NULL;

  if (self->known != NULL && g_str_equal (text, "{}"))
    return;

  /* The events have the whole of what was cut short. */
  if (cut != NULL && !dw_text_is_blank (self->known))
    {
      g_autofree char *first_line = g_strndup (body, strcspn (body, "\n"));

      if (g_str_has_prefix (body, "{\"chunk_id\"") || strstr (self->known, first_line) != NULL)
        return;
    }

  if (g_str_has_prefix (body, "{\"") || g_str_has_prefix (body, "[{\""))
    json = dw_json_parse (body, -1, NULL);
  if (is_packaging (json))
    append_value (self, NULL, json);
  else
    {
      self->has_failed |= self->known != NULL && is_nonzero_after (text, -1, "\"exit_code\":");
      append_piece (self, text);
    }
}

static void
append_verdict (Output *self, const char *header, const char *end)
{
  for (const char *line = header; line < end; line += strcspn (line, "\n") + 1)
    if (dw_reader_starts_with (line, verdicts))
      {
        g_autofree char *verdict = g_strndup (line, strcspn (line, "\n") + 1);

        dw_reader_join (self->out, DW_READER_OWN_LINE, verdict);
      }
}

static void
append_text (Output *self, const char *text)
{
  static const char mark[] = "Output:\n";
  const char *chunk = g_str_has_prefix (text, "Command: ") ? strstr (text, "\nChunk ID: ") : NULL;
  const char *header = chunk != NULL ? chunk + 1 : text;
  gboolean is_command = dw_reader_starts_with (header, command_headers);
  gboolean has_failed = dw_reader_starts_with (text, failures);
  const char *end = NULL;

  if (is_command || dw_reader_starts_with (header, other_headers))
    end = g_strstr_len (header, MAX_HEADER_BYTES, mark);
  if (end != NULL)
    {
      has_failed |= is_nonzero_after (header, end - header, "Exit code: ") ||
                    is_nonzero_after (header, end - header, "Process exited with code ");
      if (has_failed)
        append_verdict (self, header, end);
      text = end + strlen (mark);
    }
  else if (g_str_has_prefix (text, "Wall time"))
    has_failed |= g_str_has_prefix (text + strcspn (text, "\n"), "\naborted by user");

  self->has_failed |= has_failed;
  if (is_command)
    append_piece (self, text);
  else
    append_body (self, text);
}

gboolean
dw_codex_unwrap_output (const DwJson *output, const char *known, GString *out)
{
  const DwJson *success = dw_json_member (output, "success");
  Output self = { out, known, dw_json_is (success, DW_JSON_BOOL) && !dw_json_bool (success, NULL) };

  if (dw_json_is (output, DW_JSON_OBJECT))
    output = dw_reader_pick (output, "content", "text", NULL);
  if (dw_json_is (output, DW_JSON_STRING))
    append_text (&self, output->string);

  DW_JSON_FOREACH (part, output)
    if (dw_json_string (part, "text") != NULL)
      append_text (&self, dw_json_string (part, "text"));
  return self.has_failed;
}

char *
dw_codex_dup_fields (const DwJson *value)
{
  Output self = { g_string_new (NULL) };

  if (value != NULL)
    append_value (&self, NULL, value);
  return g_string_free (self.out, FALSE);
}
