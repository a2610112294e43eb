#include "agents/readers/dw-parts.h"

#include "agents/readers/dw-chat.h"
#include "base/dw-json-text.h"

#include <string.h>

char *
dw_parts_dup_text (const DwJson *parts)
{
  GString *text;

  if (!dw_json_is (parts, DW_JSON_ARRAY))
    {
      const char *only = dw_json_string (parts, dw_json_is (parts, DW_JSON_OBJECT) ? "text" : NULL);

      return g_strdup (only != NULL ? only : "");
    }

  text = g_string_new (NULL);
  DW_JSON_FOREACH (part, parts)
    {
      const char *piece = dw_json_string (part, part->type == DW_JSON_STRING ? NULL : "text");

      if (piece != NULL && !dw_json_bool (part, "thought"))
        g_string_append (text, piece);
    }
  return g_string_free (text, FALSE);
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
dw_parts_add_images (DwPass *pass, const DwJson *parts)
{
  DW_JSON_FOREACH (part, parts)
    {
      add_image (pass, part);
      DW_JSON_FOREACH (inner, dw_json_get (part, "functionResponse.parts"))
        add_image (pass, inner);
    }
}

/* A command's output is followed by lines of "Label: value". Gives where they start. */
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

static GString *
dup_output (const DwJson *answer)
{
  const DwJson *value = dw_chat_pick (answer, "output", "error", NULL);
  const char *text = dw_json_string (value, NULL);
  g_autofree char *inner = NULL;

  if (text == NULL && dw_json_first (answer) != NULL)
    inner = dw_json_to_text (value != NULL ? value : answer);
  else if (text != NULL && g_str_has_prefix (text, "<untrusted_context>"))
    inner = dw_chat_dup_between (text, "<untrusted_context>\n", "\n</untrusted_context>");
  return g_string_new (inner != NULL ? inner : text);
}

/* The stored diff has a preamble, and only the last part of the file's name. */
static void
read_diff (DwPass *pass, DwEventId call, const DwJson *display)
{
  const char *stored = dw_json_string (display, "fileDiff");
  const char *file = dw_json_string (dw_chat_pick (display, "filePath", "fileName", NULL), NULL);
  const char *hunks = stored != NULL ? strstr (stored, "\n@@") : NULL;
  g_autofree char *diff = NULL;

  if (hunks == NULL || file == NULL)
    return;

  diff = g_strdup_printf ("--- %s\n+++ %s%s", file, file, hunks);
  dw_pass_update (pass, call, DW_FIELD_DIFF, diff);
}

void
dw_parts_set_result (DwPass *pass, DwEventId call, const DwJson *response, const DwJson *display,
                     gboolean is_error)
{
  const DwJson *answer = dw_json_member (response, "response");
  g_autoptr (GString) output = dup_output (answer);

  if (output->len == 0 && dw_json_is (display, DW_JSON_STRING))
    g_string_assign (output, display->string);
  if (dw_json_equals (response, "name", "run_shell_command"))
    is_error |= unwrap_shell_output (output);

  dw_pass_set_result (pass, call, output->str,
                      is_error || dw_chat_pick (answer, "error", NULL) != NULL);
  read_diff (pass, call, display);
}
