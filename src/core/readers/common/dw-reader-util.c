#include "readers/common/dw-reader-util.h"
#include "base/dw-glob.h"
#include "readers/common/dw-openai.h"
#include "json/dw-json-writer.h"

#include <string.h>

char *
dw_extract_name (const char *path, int position)
{
  g_auto (GStrv) names = g_strsplit (path, "/", -1);
  int length = (int) g_strv_length (names);

  if (position < 0)
    position += length;
  return g_utf8_make_valid (position >= 0 && position < length ? names[position] : "", -1);
}

char *
dw_extract_stem (const char *path)
{
  char *name = dw_extract_name (path, -1);
  char *dot = strrchr (name, '.');

  if (dot != NULL)
    *dot = '\0';
  return name;
}

char *
dw_extract_path (const DwJson *location)
{
  const DwJson *member = dw_chat_pick (location, "fsPath", "path", NULL);
  const char *text = dw_json_string (member != NULL ? member : location, NULL);
  g_autofree char *path = NULL;

  if (text == NULL || g_uri_peek_scheme (text) == NULL || strstr (text, "://") == NULL)
    return g_strdup (text);

  g_uri_split (text, G_URI_FLAGS_PARSE_RELAXED, NULL, NULL, NULL, NULL, &path, NULL, NULL, NULL);
  return path != NULL ? g_utf8_make_valid (path, -1) : NULL;
}

void
dw_extract_join (GString *out, const char *text)
{
  if (text == NULL || *text == '\0')
    return;
  if (out->len > 0 && out->str[out->len - 1] != '\n')
    g_string_append_c (out, '\n');
  g_string_append (out, text);
}

static gboolean
append_wrapped (GString *out, const DwJson *result)
{
  static const char *const keys[] = { "output",   "stdout", "stderr", "content",
                                      "contents", "text",   "diff",   "message" };
  gboolean is_wrapped = FALSE;

  /* Some shells keep both streams apart, and once more together. */
  for (gsize i = 0; i < G_N_ELEMENTS (keys) && dw_json_string (result, "output") == NULL; i++)
    {
      dw_extract_join (out, dw_json_string (result, keys[i]));
      is_wrapped |= dw_json_string (result, keys[i]) != NULL;
    }
  dw_extract_join (out, dw_json_string (result, "output"));
  is_wrapped |= dw_json_string (result, "output") != NULL;

  if (is_wrapped)
    dw_extract_join (out, dw_json_string (result, "error"));
  return is_wrapped;
}

static void
append_output (GString *out, const DwJson *result)
{
  g_autofree char *text = NULL;

  if (dw_json_is (result, DW_JSON_STRING))
    dw_extract_join (out, result->string);
  else if (result != NULL && result->type != DW_JSON_NULL && !append_wrapped (out, result) &&
           !dw_json_equals (result, "type", "image"))
    {
      text = dw_json_to_text (result);
      dw_extract_join (out, text);
    }
}

char *
dw_extract_output (const DwJson *result)
{
  GString *out = g_string_new (NULL);

  if (dw_json_is (result, DW_JSON_ARRAY))
    DW_JSON_FOREACH (part, result)
      append_output (out, part);
  else
    append_output (out, result);
  return g_string_free (out, FALSE);
}

gboolean
dw_extract_has_failed (const DwJson *result)
{
  const DwJson *code = dw_chat_pick (result, "exitCode", "exit_code", "exit_status", NULL);
  const char *text = dw_json_string (code, NULL);

  if (text != NULL)
    return !g_str_equal (text, "0") && !g_str_has_suffix (text, ": 0");
  return dw_json_int (code, NULL) != 0;
}

static gboolean
is_listed (const char *key, const char *const *globs)
{
  for (; key != NULL && *globs != NULL; globs++)
    if (dw_glob_match (*globs, key, NULL))
      return TRUE;
  return FALSE;
}

static void
append_without (GString *out, const DwJson *value, const char *const *globs)
{
  gboolean is_object = dw_json_is (value, DW_JSON_OBJECT);

  if (dw_json_first (value) == NULL)
    {
      dw_json_append (out, value);
      return;
    }

  g_string_append_c (out, is_object ? '{' : '[');
  DW_JSON_FOREACH (child, value)
    {
      if (is_listed (child->key, globs))
        continue;
      if (is_object)
        dw_json_append_key (out, child->key);
      else if (child != dw_json_first (value))
        g_string_append_c (out, ',');
      append_without (out, child, globs);
    }
  g_string_append_c (out, is_object ? '}' : ']');
}

char *
dw_extract_without (const DwJson *value, const char *const *globs)
{
  GString *out = g_string_new (NULL);

  append_without (out, value, globs);
  return g_string_free (out, FALSE);
}

static gboolean
remove_blocks (GString *text, const char *tag)
{
  g_autofree char *open = g_strconcat ("<", tag, NULL);
  g_autofree char *close = g_strconcat ("</", tag, ">", NULL);
  const char *from = text->str;
  const char *search = from;
  const char *start;
  gsize length = 0;

  while ((start = strstr (search, open)) != NULL)
    {
      search = start + strlen (open);
      if (*search != '>' && *search != ' ')
        continue;

      search = strstr (search, close);
      if (search == NULL)
        break;

      memmove (text->str + length, from, (gsize) (start - from));
      length += (gsize) (start - from);
      from = search += strlen (close);
    }

  if (from == text->str)
    return FALSE;
  g_string_erase (text, (gssize) length, from - text->str - (gssize) length);
  return TRUE;
}

char *
dw_extract_untagged (const char *text, const char *const *tags)
{
  GString *rest = g_string_new (text);
  gboolean had_blocks = FALSE;

  for (; *tags != NULL; tags++)
    had_blocks |= remove_blocks (rest, *tags);
  if (had_blocks)
    g_strstrip (rest->str);
  return g_string_free (rest, FALSE);
}

#define SUBAGENT_PREFIX "/agent-"
#define SUBAGENT_SUFFIX ".meta.json"

GHashTable *
dw_subagents_find (DwPass *pass, const char *folder)
{
  GHashTable *agents = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autofree char *glob = g_strconcat (folder, SUBAGENT_PREFIX "*" SUBAGENT_SUFFIX, NULL);
  g_auto (GStrv) paths = dw_pass_find (pass, glob);

  for (char **path = paths; *path != NULL; path++)
    {
      /* A sidecar can be older than its call's line, so a pass that goes on loads each again. */
      g_autoptr (GBytes) text = dw_pass_load (pass, *path, DW_OPEN_QUIET | DW_OPEN_UNWATCHED);
      g_autoptr (DwJson) meta =
          text != NULL ? dw_json_parse (g_bytes_get_data (text, NULL), -1, NULL) : NULL;
      const char *name = strrchr (*path, '/') + strlen (SUBAGENT_PREFIX);
      const char *call_id = dw_json_string (meta, "toolUseId");

      if (call_id != NULL)
        g_hash_table_insert (
            agents, g_strdup (call_id),
            g_utf8_make_valid (name, (gssize) (strlen (name) - strlen (SUBAGENT_SUFFIX))));
    }
  return agents;
}
