#include "json/dw-json-writer.h"

#include <math.h>
#include <string.h>

void
dw_json_append_string (GString *out, const char *text, gssize length)
{
  const char *end;
  const char *plain = text;

  if (text == NULL)
    {
      g_string_append (out, "null");
      return;
    }

  end = text + (length < 0 ? strlen (text) : (gsize) length);
  g_string_append_c (out, '"');
  for (const char *at = text; at < end; at++)
    {
      guchar byte = (guchar) *at;

      if (byte >= 0x20 && byte != '"' && byte != '\\' && byte != 0x7f)
        continue;

      g_string_append_len (out, plain, at - plain);
      plain = at + 1;
      if (byte == '\n')
        g_string_append (out, "\\n");
      else if (byte == '\t')
        g_string_append (out, "\\t");
      else if (byte == '"')
        g_string_append (out, "\\\"");
      else if (byte == '\\')
        g_string_append (out, "\\\\");
      else
        g_string_append_printf (out, "\\u%04x", byte);
    }
  g_string_append_len (out, plain, end - plain);
  g_string_append_c (out, '"');
}

char *
dw_json_quote (const char *text)
{
  GString *json = g_string_new (NULL);

  dw_json_append_string (json, text, -1);
  return g_string_free (json, FALSE);
}

void
dw_json_append_key (GString *out, const char *key)
{
  if (out->len > 0 && out->str[out->len - 1] != '{')
    g_string_append_c (out, ',');
  dw_json_append_string (out, key, -1);
  g_string_append_c (out, ':');
}

void
dw_json_append_double (GString *out, double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (!isfinite (number))
    {
      g_string_append (out, "null");
      return;
    }

  g_ascii_formatd (text, sizeof text, "%.15g", number);
  if (islessgreater (g_ascii_strtod (text, NULL), number))
    g_ascii_dtostr (text, sizeof text, number);
  g_string_append (out, text);
}

static void
append_container (GString *out, const DwJson *value)
{
  gboolean is_object = value->type == DW_JSON_OBJECT;

  g_string_append_c (out, is_object ? '{' : '[');
  DW_JSON_FOREACH (child, value)
    {
      if (is_object)
        dw_json_append_key (out, child->key);
      else if (child != value + 1)
        g_string_append_c (out, ',');
      dw_json_append (out, child);
    }
  g_string_append_c (out, is_object ? '}' : ']');
}

void
dw_json_append (GString *out, const DwJson *value)
{
  if (value == NULL || value->type == DW_JSON_NULL)
    g_string_append (out, "null");
  else if (value->type == DW_JSON_BOOL)
    g_string_append (out, value->integer ? "true" : "false");
  else if (value->type == DW_JSON_INT)
    g_string_append_printf (out, "%" G_GINT64_FORMAT, value->integer);
  else if (value->type == DW_JSON_DOUBLE)
    dw_json_append_double (out, value->real);
  else if (value->type == DW_JSON_STRING)
    dw_json_append_string (out, value->string, value->length);
  else
    append_container (out, value);
}

char *
dw_json_to_text (const DwJson *value)
{
  GString *out = g_string_new (NULL);

  dw_json_append (out, value);
  return g_string_free (out, FALSE);
}

static void
append_merged (GString *out, const DwJson *base, const DwJson *over)
{
  if (!dw_json_is (base, DW_JSON_OBJECT) || !dw_json_is (over, DW_JSON_OBJECT))
    {
      dw_json_append (out, over != NULL ? over : base);
      return;
    }

  g_string_append_c (out, '{');
  DW_JSON_FOREACH (member, base)
    {
      dw_json_append_key (out, member->key);
      append_merged (out, member, dw_json_member (over, member->key));
    }
  DW_JSON_FOREACH (member, over)
    if (dw_json_member (base, member->key) == NULL)
      {
        dw_json_append_key (out, member->key);
        dw_json_append (out, member);
      }
  g_string_append_c (out, '}');
}

DwJson *
dw_json_merge (const DwJson *base, const DwJson *over)
{
  g_autoptr (GString) out = NULL;

  if (base == NULL || over == NULL)
    return dw_json_copy (base != NULL ? base : over);

  out = g_string_new (NULL);
  append_merged (out, base, over);
  return dw_json_parse (out->str, (gssize) out->len, NULL);
}
