#include "fingerprint/dw-rules.h"

#include <string.h>

#define UUID_LENGTH 36

static gboolean
starts_with_uuid (const char *text)
{
  for (guint i = 0; i < UUID_LENGTH; i++)
    if (i == 8 || i == 13 || i == 18 || i == 23 ? text[i] != '-' : !g_ascii_isxdigit (text[i]))
      return FALSE;
  return TRUE;
}

gboolean
dw_rules_has_uuid (const char *text, gsize length)
{
  for (gsize i = 0; i + UUID_LENGTH <= length; i++)
    if (starts_with_uuid (text + i))
      return TRUE;
  return FALSE;
}

gboolean
dw_rules_is_data (const char *name, gsize length)
{
  if (length > DW_MAX_NAME_LENGTH)
    return TRUE;

  for (gsize i = 0; i < length; i++)
    if (name[i] == '/' || name[i] == '\\' || g_ascii_iscntrl (name[i]))
      return TRUE;
  return dw_rules_has_uuid (name, length);
}

/* A pattern may leave out the ":type" of a bucket. */
static gboolean
match_from (const char *pattern, const char *text)
{
  for (;; pattern++, text++)
    {
      if (*pattern == '*')
        return match_from (pattern + 1, text) || (*text != '\0' && match_from (pattern, text + 1));
      if (*text == ':' && *pattern != ':')
        text += strcspn (text, ".");
      if (*pattern != *text)
        return FALSE;
      if (*pattern == '\0')
        return TRUE;
    }
}

static gboolean
match_path (const char *pattern, const char *path)
{
  if (*pattern == '^')
    return match_from (pattern + 1, path);

  while (!match_from (pattern, path))
    {
      path = strchr (path, '.');
      if (path == NULL)
        return FALSE;
      path++;
    }
  return TRUE;
}

gboolean
dw_rules_match (const char *pattern, const char *bucket, const char *key)
{
  const char *last = strrchr (pattern, '.');
  g_autofree char *path = NULL;

  if (key == NULL)
    return match_path (pattern, bucket);
  if (strcmp (pattern, key) == 0)
    return TRUE;
  if (last == NULL || (strchr (last, '*') == NULL && strcmp (last + 1, key) != 0))
    return FALSE;

  path = g_strconcat (bucket, ".", key, NULL);
  return match_path (pattern, path);
}

const DwJson *
dw_rules_find (const DwJson *rules, const char *list, const char *bucket, const char *key)
{
  DW_JSON_FOREACH (entry, dw_json_member (rules, list))
    {
      const char *pattern = entry->key != NULL ? entry->key : dw_json_string (entry, NULL);

      if (pattern != NULL && dw_rules_match (pattern, bucket, key))
        return entry;
    }
  return NULL;
}

gboolean
dw_rules_is_opaque (const DwJson *rules, const char *bucket, const char *key)
{
  return dw_rules_find (rules, "opaque", bucket, key) != NULL &&
         dw_rules_find (rules, "inner", bucket, key) == NULL;
}

static const DwJson *
get_kind (const DwJson *record, const char *path)
{
  const DwJson *kind = path != NULL ? dw_json_get (record, path) : NULL;

  return dw_json_is (kind, DW_JSON_STRING) && kind->length > 0 ? kind : NULL;
}

/* Kinds such as "session/end-seed" are not paths. */
static gboolean
is_plain_kind (const DwJson *kind)
{
  const char *at = kind->string;

  while (g_ascii_isalnum (*at) || *at == '_' || *at == '-' || *at == '/')
    at++;
  return g_ascii_isalpha (kind->string[0]) && *at == '\0' && kind->length <= DW_MAX_NAME_LENGTH &&
         !dw_rules_has_uuid (kind->string, kind->length);
}

static const char *
find_kind (const DwJson *stream, const DwJson *record)
{
  const DwJson *by = dw_json_member (stream, "by");
  const DwJson *kind = get_kind (record, dw_json_string (by, NULL));

  DW_JSON_FOREACH (marker, dw_json_member (stream, "by_key"))
    if (dw_json_member (record, dw_json_string (marker, NULL)) != NULL)
      return marker->string;

  DW_JSON_FOREACH (path, by)
    if (kind == NULL)
      kind = get_kind (record, dw_json_string (path, NULL));

  if (kind == NULL)
    return NULL;

  return !is_plain_kind (kind) && dw_rules_is_data (kind->string, kind->length) ? DW_DATA_NAME
                                                                                : kind->string;
}

void
dw_rules_name_record (const DwJson *stream, const DwJson *record, GString *bucket)
{
  const char *kind = find_kind (stream, record);
  const char *fixed = kind == NULL ? dw_json_string (stream, "bucket") : NULL;
  const char *prefix = dw_json_string (stream, "prefix");

  g_string_truncate (bucket, 0);
  if (fixed != NULL)
    g_string_append (bucket, fixed);
  else if (kind == NULL && dw_json_member (stream, "by") == NULL)
    g_string_append (bucket, prefix != NULL ? prefix : stream->key);
  else
    {
      g_string_append (bucket, prefix != NULL ? prefix : "");
      g_string_append (bucket, kind != NULL ? kind : DW_MISSING_KIND);
    }
}

const DwJson *
dw_rules_get_split (const DwJson *object)
{
  return get_kind (object, "type");
}

DwValues
dw_rules_classify_values (const DwJson *rules, const char *bucket, const char *key,
                          gboolean is_record)
{
  const DwJson *version = dw_json_member (dw_json_member (rules, "format_version"), bucket);

  if (dw_json_equals (version, NULL, key))
    return DW_VALUES_VERSION;
  if (dw_rules_find (rules, "opaque", bucket, key) != NULL)
    return DW_VALUES_IGNORED;
  if (strcmp (key, "role") == 0)
    return DW_VALUES_CONTENT;
  if (strcmp (key, "type") == 0 &&
      (g_str_has_suffix (bucket, ".content") || g_str_has_suffix (bucket, ".parts")))
    return DW_VALUES_CONTENT;
  if (dw_rules_find (rules, "kinds", bucket, key) != NULL)
    return DW_VALUES_KIND;
  if (dw_rules_find (rules, "origins", bucket, key) != NULL)
    return DW_VALUES_ORIGIN;
  return is_record && strcmp (key, "subtype") == 0 ? DW_VALUES_KIND : DW_VALUES_IGNORED;
}

/* Whether one of @streams, sorting by role or into parts, could have named @bucket. */
static gboolean
sorts_content (const DwJson *streams, const char *bucket)
{
  DW_JSON_FOREACH (stream, streams)
    {
      const char *prefix = dw_json_string (stream, "prefix");
      const char *kind = bucket;

      if (prefix != NULL && !g_str_has_prefix (bucket, prefix))
        continue;
      kind += prefix != NULL ? strlen (prefix) : 0;
      if (strchr (kind, '.') == NULL &&
          (dw_json_equals (stream, "by", "role") || g_strcmp0 (prefix, "part.") == 0 ||
           g_strcmp0 (prefix, "content.") == 0))
        return TRUE;
    }
  return FALSE;
}

gboolean
dw_rules_is_content (const DwJson *rules, const char *bucket)
{
  const char *last = strrchr (bucket, '.');

  if (last != NULL && (g_str_has_prefix (last, ".content:") || g_str_has_prefix (last, ".parts:")))
    return TRUE;
  return sorts_content (dw_json_member (rules, "streams"), bucket) ||
         sorts_content (dw_json_member (rules, "inner"), bucket);
}
