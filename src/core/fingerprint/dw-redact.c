#include "fingerprint/dw-redact.h"

#include "fingerprint/dw-rules.h"
#include "os/dw-paths.h"
#include "secrets/dw-secret-patterns.h"
#include "json/dw-json-writer.h"

#include <glib/gi18n.h>

#define TRIMMED "[trimmed for fixture]"
#define TOKEN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-"
#define MIN_TOKEN_LENGTH 32

typedef struct
{
  const DwJson *rules;
  GString *out;
} Redaction;

/* Where a value lies: under @key of @bucket. */
typedef struct
{
  const char *bucket;
  const char *key;
  const DwJson *stream; /* The rule that named the bucket, if it is a record's. */
  guint depth;
} Place;

static void append_value (const Redaction *self, const Place *place, const DwJson *value);

static void
append_blank (GString *out, const DwJson *value)
{
  static const char *const blanks[] = {
    [DW_JSON_NULL] = "null", [DW_JSON_BOOL] = "false", [DW_JSON_INT] = "0",
    [DW_JSON_DOUBLE] = "0",  [DW_JSON_ARRAY] = "[]",   [DW_JSON_STRING] = ("\"" TRIMMED "\""),
    [DW_JSON_OBJECT] = "{}",
  };

  g_string_append (out, blanks[value->type]);
}

static gboolean
keeps_value (const Redaction *self, const Place *place, const DwJson *value)
{
  static const char *const kept[] = { "type", "role", "subtype", NULL };
  DwValues values = dw_rules_classify_values (self->rules, place->bucket, place->key, FALSE);

  if (value->type != DW_JSON_STRING)
    return values == DW_VALUES_VERSION;
  if (dw_json_equals (place->stream, "by", place->key) ||
      dw_json_contains (place->stream, "by", place->key))
    return TRUE;

  /* "vendor/name" is no path. What does look private is caught by the scan afterwards. */
  if (g_str_equal (place->key, "model"))
    return TRUE;
  return !dw_rules_is_data (value->string, value->length) &&
         (values != DW_VALUES_IGNORED || g_strv_contains (kept, place->key));
}

static void
append_members (const Redaction *self, const char *bucket, const DwJson *stream, guint depth,
                const DwJson *object)
{
  gboolean has_data = FALSE;

  g_string_append_c (self->out, '{');
  DW_JSON_FOREACH (member, object)
    {
      gboolean is_data = dw_rules_is_data (member->key, member->key_length);
      const Place place = { bucket, member->key, stream, depth };

      if (is_data && has_data)
        continue;
      has_data |= is_data;

      dw_json_append_key (self->out, is_data ? DW_DATA_NAME : member->key);
      if (is_data || dw_rules_find (self->rules, "opaque", bucket, member->key) != NULL)
        append_blank (self->out, member);
      else if (member->type < DW_JSON_ARRAY && keeps_value (self, &place, member))
        dw_json_append (self->out, member);
      else
        append_value (self, &place, member);
    }
  g_string_append_c (self->out, '}');
}

static void
append_object (const Redaction *self, const Place *place, const DwJson *object)
{
  const DwJson *stream = place->stream;
  const DwJson *split = stream != NULL ? dw_rules_get_split (object) : NULL;
  g_autoptr (GString) bucket = g_string_new (NULL);

  if (place->bucket != NULL)
    stream = dw_rules_find (self->rules, "inner", place->bucket, place->key);

  if (stream != NULL)
    dw_rules_name_record (stream, object, bucket);
  else if (split != NULL)
    g_string_printf (bucket, "%s.%s:%s", place->bucket, place->key, split->string);
  else
    g_string_printf (bucket, "%s.%s", place->bucket, place->key);
  append_members (self, bucket->str, stream, place->depth + 1, object);
}

/* Elements that come out like an earlier one add nothing, and their number is data. */
static void
append_array (const Redaction *self, const Place *place, const DwJson *array)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  g_string_append_c (self->out, '[');
  DW_JSON_FOREACH (element, array)
    {
      gsize start = self->out->len;
      Place inner = *place;

      inner.depth += element->type == DW_JSON_ARRAY;
      append_value (self, &inner, element);
      if (g_hash_table_add (seen, g_strdup (self->out->str + start)))
        g_string_append_c (self->out, ',');
      else
        g_string_truncate (self->out, start);
    }
  g_string_truncate (self->out, self->out->len - (array->length > 0));
  g_string_append_c (self->out, ']');
}

static void
append_value (const Redaction *self, const Place *place, const DwJson *value)
{
  if (value->type < DW_JSON_ARRAY || place->depth > DW_MAX_BUCKET_DEPTH)
    append_blank (self->out, value);
  else if (value->type == DW_JSON_ARRAY)
    append_array (self, place, value);
  else
    append_object (self, place, value);
}

char *
dw_redact_record (const DwJson *rules, const DwRecord *record)
{
  const Place place = { .stream =
                            dw_json_member (dw_json_member (rules, "streams"), record->stream) };
  Redaction self = { rules };

  if (record->json == NULL || place.stream == NULL)
    return NULL;

  self.out = g_string_new (NULL);
  append_value (&self, &place, record->json);
  return g_string_free (self.out, FALSE);
}

static gboolean
is_known_name (const DwBaseline *baseline, const char *name)
{
  for (guint i = 0; baseline != NULL && i < baseline->shapes->facts->len; i++)
    {
      const DwFact *fact = baseline->shapes->facts->pdata[i];
      const char *known = fact->detail != NULL ? fact->detail
                          : fact->key != NULL  ? fact->key
                                               : fact->bucket;

      if (strstr (known, name) != NULL)
        return TRUE;
    }
  return FALSE;
}

static gboolean
has_token (const char *text, const DwBaseline *baseline)
{
  while (*text != '\0')
    {
      gsize length = strspn (text, TOKEN_CHARACTERS);
      g_autofree char *run = length >= MIN_TOKEN_LENGTH ? g_strndup (text, length) : NULL;

      if (run != NULL && !is_known_name (baseline, run))
        return TRUE;
      text += MAX (length, 1);
    }
  return FALSE;
}

static const char *
find_pattern (const char *text)
{
  static const struct
  {
    const char *pattern;
    const char *name;
  } patterns[] = {
    { "[\\w.%+-]@[\\w-]+(\\.[\\w-]+)*\\.[A-Za-z]{2,}", N_ ("an email address") },
    { "/(home|Users)/[^/\\s\"]|/root\\b|(?i:[a-z]:\\\\+Users\\\\)", N_ ("a home folder") },
    { "(?<![\\d.])(\\d{1,3}\\.){3}\\d{1,3}(?!\\d)", N_ ("an IP address") },
  };
  const char *home = dw_paths_get_home ();
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autoptr (GArray) secrets = dw_secrets_find (valid, DW_SECRETS_IN_TEXT);

  for (guint i = 0; i < G_N_ELEMENTS (patterns); i++)
    {
      g_autoptr (GRegex) regex = g_regex_new (patterns[i].pattern, 0, 0, NULL);
      g_autoptr (GError) gave_up = NULL;

      if (g_regex_match_full (regex, valid, -1, 0, 0, NULL, &gave_up) || gave_up != NULL)
        return _ (patterns[i].name);
    }
  if (secrets->len > 0)
    return _ ("a key or a token");

  return strlen (home) > 1 && strstr (text, home) != NULL ? _ ("a home folder") : NULL;
}

gboolean
dw_redact_is_private_name (const char *name)
{
  g_auto (GStrv) parts = g_strsplit_set (name, ".:", -1);

  for (GStrv part = parts; *part != NULL; part++)
    if (strpbrk (*part, G_CSET_DIGITS) != NULL && has_token (*part, NULL))
      return TRUE;
  return find_pattern (name) != NULL;
}

const char *
dw_redact_find_private (const char *text, const DwBaseline *baseline)
{
  const char *found = find_pattern (text);

  if (found != NULL)
    return found;
  return has_token (text, baseline) ? _ ("a long run of characters that could be a secret") : NULL;
}
