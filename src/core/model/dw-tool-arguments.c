#include "model/dw-tool-arguments.h"

#include "model/dw-tool.h"
#include "json/dw-json-writer.h"

#include <string.h>

#define INDENT 2
#define MAX_DEPTH 32

static void
start_line (GString *out, guint depth)
{
  g_string_append_printf (out, "%s%*s", out->len > 0 ? "\n" : "", (int) depth * INDENT, "");
}

static void
append_lines (GString *out, const char *text, guint depth)
{
  for (; *text != '\0'; text++)
    if (*text != '\n' && *text != '\r')
      g_string_append_c (out, *text);
    else if (text[0] != '\r' || text[1] != '\n')
      start_line (out, strchr ("\r\n", text[1]) != NULL ? 0 : depth);
}

static void
append_children (GString *out, const DwJson *value, guint depth)
{
  DW_JSON_FOREACH (child, value)
    {
      start_line (out, depth);
      g_string_append (out, child->key != NULL ? child->key : "-");
      g_string_append (out, child->key != NULL ? ":" : "");
      if (child->span > 1)
        append_children (out, child, depth + 1);
      else if (child->type == DW_JSON_STRING)
        append_lines (g_string_append_c (out, ' '), child->string, depth + 1);
      else
        dw_json_append (g_string_append_c (out, ' '), child);
    }
}

void
dw_tool_arguments_append (GString *out, const DwJson *arguments)
{
  append_children (out, arguments, 0);
}

/* Both kinds of text are rewritten as JSON, for the one parser. */

static gboolean
is_within (const char *line, guint depth)
{
  return line != NULL && (*line == '\0' || strspn (line, " ") >= (gsize) depth * INDENT);
}

static gboolean
is_element (const char *line)
{
  return line[0] == '-' && (line[1] == '\0' || line[1] == ' ');
}

/* These take the line to start at, and return the first one that they did not use. */
static char **
convert_scalar (GString *json, const char *start, char **line, guint depth)
{
  g_autoptr (GString) text = g_string_new (start);

  for (; is_within (*line, depth); line++)
    g_string_append_printf (text, "\n%s", **line != '\0' ? *line + (gsize) depth * INDENT : "");
  g_strchomp (text->str);
  if (g_str_equal (text->str, "[]") || g_str_equal (text->str, "null"))
    g_string_append (json, text->str);
  else
    dw_json_append_string (json, text->str, -1);
  return line;
}

static char **
convert_children (GString *json, char **line, guint depth)
{
  gboolean is_array = is_within (*line, depth) && is_element (*line + strspn (*line, " "));
  const char *comma = "";

  g_string_append_c (json, is_array ? '[' : '{');
  while (is_within (*line, depth))
    {
      const char *start = *line + strspn (*line, " ");
      const char *mark = is_array ? strchr (start, '-') : strchr (start, ':');

      line++;
      if (mark == NULL)
        continue;

      g_string_append (json, comma);
      comma = ",";
      if (!is_array)
        {
          dw_json_append_string (json, start, mark - start);
          g_string_append_c (json, ':');
        }
      if (mark[1] == '\0' && depth < MAX_DEPTH)
        line = convert_children (json, line, depth + 1);
      else
        line = convert_scalar (json, mark + 1 + (mark[1] == ' '), line, depth + 1);
    }
  g_string_append_c (json, is_array ? ']' : '}');
  return line;
}

/* Takes a JavaScript string at its opening quote, and returns its closing one, or the end. */
static const char *
convert_string (GString *json, const char *at)
{
  char quote = *at++;

  g_string_append_c (json, '"');
  for (; *at != '\0' && *at != quote; at++)
    if (*at == '\\' && at[1] != '\0')
      {
        at++;
        g_string_append_printf (json, "%s%c", *at == '\'' || *at == '`' ? "" : "\\", *at);
      }
    else if (*at == '"' || *at == '\n')
      g_string_append (json, *at == '"' ? "\\\"" : "\\n");
    else
      g_string_append_c (json, *at);
  g_string_append_c (json, '"');
  return at;
}

/* Quotes keys and drops trailing commas. A variable or an expression leaves no valid JSON. */
static void
convert_literal (GString *json, const char *at)
{
  while (*at != '\0' && *at != ')')
    {
      gsize word = strspn (at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
      const char *after = at + MAX (word, 1);
      char next = after[word > 0 || *at == ',' ? strspn (after, " \t\r\n") : 0];

      if (strchr ("\"'`", *at) != NULL)
        {
          after = convert_string (json, at);
          after += *after != '\0';
        }
      else if (word > 0 && next == ':')
        dw_json_append_string (json, at, (gssize) word);
      else if (*at != ',' || strchr ("]})", next) == NULL)
        g_string_append_len (json, at, after - at);
      at = after;
    }
}

static void
convert_script (GString *json, const char *name, const char *script)
{
  g_autofree char *tool = dw_tool_dup_name (name, script);
  g_autofree char *opening = g_strdup_printf ("tools.%s(", tool);
  const char *call = strstr (script, opening);

  if (call != NULL && strstr (call + 1, opening) == NULL)
    convert_literal (json, call + strlen (opening));
}

DwJson *
dw_tool_arguments_parse (const DwEvent *call)
{
  const char *name = call->fields[DW_FIELD_NAME];
  const char *input = call->fields[DW_FIELD_INPUT];
  g_autoptr (GString) json = g_string_new (NULL);
  g_autoptr (DwJson) arguments = NULL;

  if (input == NULL)
    return NULL;
  if (dw_tool_runs_scripts (name))
    convert_script (json, name, input);
  else
    {
      g_auto (GStrv) lines = g_strsplit (input, "\n", -1);

      convert_children (json, lines, 0);
    }

  arguments = dw_json_parse (json->str, (gssize) json->len, NULL);
  return dw_json_is (arguments, DW_JSON_OBJECT) ? g_steal_pointer (&arguments) : NULL;
}
