#include "readers/common/dw-gemini-parts.h"

#include "readers/common/dw-injected.h"
#include "readers/common/dw-reader-util.h"
#include "json/dw-json-writer.h"

#include <string.h>

#define MAX_NOTICE_BYTES 1024

char *
dw_gemini_parts_dup_text (const DwJson *parts)
{
  GString *text;

  if (!dw_json_is (parts, DW_JSON_ARRAY))
    return dw_reader_dup_text (parts);

  /* The parts are chunks of one stream, so nothing goes between them. */
  text = g_string_new (NULL);
  DW_JSON_FOREACH (part, parts)
    if (!dw_json_bool (part, "thought"))
      dw_reader_join (text, "",
                      dw_json_string (part, part->type == DW_JSON_STRING ? NULL : "text"));
  return g_string_free (text, FALSE);
}

char *
dw_gemini_parts_dup_typed (DwPass *pass, const DwJson *parts, const char *const *tags)
{
  static const char *const attached[] = { "--- Content from referenced files ---", NULL };
  GString *typed = g_string_new (NULL);

  dw_injected_strip (pass, dw_json_string (parts, NULL), tags, DW_INJECTED_AT_LINE_START, typed);
  DW_JSON_FOREACH (part, parts)
    {
      const char *text = dw_json_string (part, part->type == DW_JSON_STRING ? NULL : "text");

      if (dw_reader_starts_with (text, attached))
        break;
      dw_injected_strip (pass, text, tags, DW_INJECTED_AT_LINE_START, typed);
    }
  return g_string_free (typed, FALSE);
}

static void
add_image (DwPass *pass, const DwJson *part)
{
  const char *media_type = dw_json_string (part, "inlineData.mimeType");

  if (media_type != NULL && g_str_has_prefix (media_type, "image/"))
    dw_pass_add_image (pass, media_type, dw_json_get (part, "inlineData.data"),
                       dw_json_string (part, "inlineData.displayName"));
}

void
dw_gemini_parts_add_result_images (DwPass *pass, const DwJson *response)
{
  DW_JSON_FOREACH (part, dw_json_member (response, "parts"))
    add_image (pass, part);
}

void
dw_gemini_parts_add_images (DwPass *pass, const DwJson *parts)
{
  DW_JSON_FOREACH (part, parts)
    {
      add_image (pass, part);
      dw_gemini_parts_add_result_images (pass, dw_json_member (part, "functionResponse"));
    }
}

/* A command's output is followed by lines of "Label: value". Returns where they start. */
static gsize
find_trailer (const GString *text)
{
  static const char *const labels[] = {
    "Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: ",
  };
  gsize start = text->len;

  for (guint i = 0; i < G_N_ELEMENTS (labels); i++)
    {
      const char *line = g_strrstr_len (text->str, (gssize) start, "\n");

      if (line != NULL && g_str_has_prefix (line + 1, labels[i]))
        start = (gsize) (line - text->str);
    }
  return start;
}

/* Leaves the output, and those labels that say something. TRUE if the command failed. */
static gboolean
unwrap_shell_output (GString *text)
{
  static const char label[] = "Output: ";
  gsize end = find_trailer (text);
  g_auto (GStrv) lines = g_strsplit (text->str + end, "\n", -1);
  const char *start = NULL;
  gboolean has_failed = FALSE;

  g_string_truncate (text, end);
  for (char **line = lines; *line != NULL; line++)
    {
      if (**line == '\0' || g_str_has_suffix (*line, ": (none)") ||
          g_str_has_suffix (*line, ": 0") || g_str_has_prefix (*line, "Process Group"))
        continue;

      has_failed |= g_str_has_prefix (*line, "Exit Code: ") || g_str_has_prefix (*line, "Signal: ");
      g_string_append_printf (text, "\n%s", *line);
    }

  if (g_str_has_prefix (text->str, label) || g_str_has_prefix (text->str, "Command: "))
    start = strstr (text->str, label);
  if (start != NULL)
    g_string_erase (text, 0, start + strlen (label) - text->str);
  return has_failed;
}

gboolean
dw_gemini_parts_is_abridged (const DwJson *response)
{
  static const char *const notices[] = {
    "Output too large.",
    "Tool output was too large",
    "<tool_output_masked>",
    NULL,
  };

  return dw_reader_starts_with (
      dw_reader_pick_string (response, "response.output", "response.error", NULL), notices);
}

/* The notice has an absolute path, which no longer holds once a home is copied. */
static char *
dup_saved_output (DwPass *pass, const char *notice)
{
  g_autofree char *opening = g_strndup (notice, MAX_NOTICE_BYTES);
  const char *absolute = strstr (opening, ": /");
  const char *below = absolute != NULL
                          ? g_strrstr_len (absolute, (gssize) strcspn (absolute, "\n"), "/tmp/")
                          : NULL;
  g_autofree char *path = below != NULL ? g_strndup (below + 1, strcspn (below + 1, "\n")) : NULL;
  g_autoptr (GBytes) bytes = NULL;

  if (path != NULL && (g_str_has_suffix (path, ".output") || g_str_has_suffix (path, ".txt")))
    bytes = dw_pass_load (pass, path, DW_OPEN_QUIET);
  if (bytes == NULL || g_bytes_get_size (bytes) == 0)
    return NULL;
  return g_utf8_make_valid (g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes));
}

static GString *
dup_output (const DwJson *answer, const char *saved)
{
  const DwJson *value = dw_reader_pick (answer, "output", "error", NULL);
  const char *text = saved != NULL ? saved : dw_json_string (value, NULL);
  g_autofree char *inner = NULL;

  if (text == NULL && dw_json_first (answer) != NULL)
    inner = dw_json_to_text (value != NULL ? value : answer);
  else if (text != NULL && g_str_has_suffix (text, "</untrusted_context>"))
    inner = dw_reader_dup_between (text, "<untrusted_context>\n", "\n</untrusted_context>");
  return g_string_new (inner != NULL ? inner : text);
}

/* The stored diff has a preamble, and only the last part of the file's name. */
static void
read_diff (DwPass *pass, DwEventId call, const DwJson *display)
{
  const char *stored = dw_json_string (display, "fileDiff");
  const char *file = dw_json_string (dw_reader_pick (display, "filePath", "fileName", NULL), NULL);
  const char *hunks = stored != NULL ? strstr (stored, "\n@@") : NULL;
  g_autofree char *diff = NULL;

  if (hunks == NULL || file == NULL)
    return;

  diff = g_strdup_printf ("--- %s\n+++ %s%s", file, file, hunks);
  dw_pass_update (pass, call, DW_FIELD_DIFF, diff);
}

void
dw_gemini_parts_add_result (DwPass *pass, DwEventId call, const DwJson *response,
                            const DwJson *display, gboolean is_error)
{
  const DwJson *answer = dw_json_member (response, "response");
  gboolean is_shell = dw_json_equals (response, "name", "run_shell_command");
  gboolean is_abridged = dw_gemini_parts_is_abridged (response);
  g_autofree char *saved =
      is_abridged ? dup_saved_output (pass, dw_reader_pick_string (answer, "output", "error", NULL))
                  : NULL;
  g_autoptr (GString) output = dup_output (answer, saved);

  if (is_shell)
    is_error |= unwrap_shell_output (output);

  /* What a command showed on the screen is not cut short. */
  if (dw_json_is (display, DW_JSON_STRING) &&
      (output->len == 0 || (is_shell && is_abridged && saved == NULL)))
    g_string_assign (output, display->string);

  dw_pass_answer_event (pass, call, output->str,
                        is_error || dw_reader_pick (answer, "error", NULL) != NULL);
  read_diff (pass, call, display);
}
