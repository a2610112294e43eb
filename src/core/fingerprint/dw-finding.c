#include "fingerprint/dw-finding.h"

#include "fingerprint/dw-rules.h"
#include "json/dw-object-view.h"

#include <glib/gi18n.h>

static DwValues
classify (const DwJson *rules, const DwFact *fact)
{
  return dw_rules_classify_values (rules, fact->bucket, fact->key, FALSE);
}

static const char *
get_kind (const DwJson *rules, const DwFact *fact)
{
  static const char *const kinds[] = {
    [DW_FACT_BUCKET] = "unknown_type",
    [DW_FACT_KEY] = "unknown_key",
    [DW_FACT_TYPE] = "type_changed",
    [DW_FACT_VALUE] = "unknown_value",
    [DW_FACT_MISSING] = "required_key_missing",
    [DW_FACT_UNPARSEABLE] = "unparseable",
  };

  if (fact->kind == DW_FACT_VALUE && classify (rules, fact) == DW_VALUES_VERSION)
    return "format_version_changed";
  return kinds[fact->kind];
}

static gboolean
is_read (const DwJson *rules, const DwFact *fact)
{
  gsize length = strlen (fact->bucket);

  DW_JSON_FOREACH (rule, dw_json_member (rules, "required"))
    if (rule->key != NULL && strncmp (rule->key, fact->bucket, length) == 0 &&
        (rule->key[length] == '\0' || rule->key[length] == '[') &&
        dw_json_contains (rule, NULL, fact->key))
      return TRUE;
  return dw_rules_find (rules, "read", fact->bucket, fact->key) != NULL ||
         classify (rules, fact) == DW_VALUES_CONTENT;
}

static gboolean
has_key (const DwFact *bucket, const DwJson *key)
{
  for (guint i = 0; i < bucket->members->len; i++)
    if (dw_json_equals (key, NULL, ((const DwFact *) bucket->members->pdata[i])->key))
      return TRUE;
  return FALSE;
}

/* Records with all that the reader needs of some kind, except the name of that kind. */
static gboolean
has_lost_its_kind (const DwJson *rules, const DwFact *bucket)
{
  if (!g_str_has_suffix (bucket->bucket, DW_MISSING_KIND))
    return FALSE;

  DW_JSON_FOREACH (rule, dw_json_member (rules, "required"))
    {
      guint n_found = 0;

      DW_JSON_FOREACH (key, rule)
        n_found += has_key (bucket, key);
      if (n_found > 1 && n_found == rule->length)
        return TRUE;
    }
  return FALSE;
}

static gboolean
loses_something (const DwJson *rules, const DwFact *fact)
{
  if (fact->kind >= DW_FACT_MISSING)
    return TRUE;
  if (fact->kind == DW_FACT_KEY || dw_rules_find (rules, "skipped", fact->bucket, NULL) != NULL)
    return FALSE;
  if (fact->kind == DW_FACT_BUCKET)
    return dw_rules_is_content (rules, fact->bucket) || has_lost_its_kind (rules, fact);
  if (fact->kind == DW_FACT_TYPE)
    return is_read (rules, fact);
  return classify (rules, fact) == DW_VALUES_CONTENT;
}

/* Only the keys of a nested bucket are counted, and its commonest is in nearly every object. */
static guint64
get_count (const DwFact *fact)
{
  guint64 count = MAX (fact->count, 1);

  for (guint i = 0; fact->kind == DW_FACT_BUCKET && i < fact->members->len; i++)
    count = MAX (count, ((const DwFact *) fact->members->pdata[i])->count);
  return count;
}

static void
add_change (JsonObject *finding, const DwBaseline *baseline, const DwFact *fact)
{
  if (fact->kind == DW_FACT_TYPE || fact->kind == DW_FACT_VALUE)
    {
      g_autoptr (GPtrArray) known =
          dw_fact_list_members (dw_shapes_find_fact (baseline->shapes, fact->owner), fact->kind);

      dw_object_set_strv (finding, "expected", (const char *const *) known->pdata);
      json_object_set_string_member (finding, "observed", fact->detail);
    }
  else if (fact->kind == DW_FACT_KEY)
    {
      g_autoptr (GPtrArray) types = dw_fact_list_members (fact, DW_FACT_TYPE);
      g_autofree char *joined = g_strjoinv (" ", (GStrv) types->pdata);

      json_object_set_string_member (finding, "observed", joined);
    }
  else if (fact->detail != NULL)
    json_object_set_string_member (finding, "condition", fact->detail);
  else if (fact->cause != NULL)
    json_object_set_string_member (finding, "cause", fact->cause);
}

JsonObject *
dw_finding_new (const DwJson *rules, const DwBaseline *baseline, const DwFact *fact)
{
  JsonObject *finding = json_object_new ();
  g_autofree char *build = dw_build_to_text (fact->first_build);

  json_object_set_string_member (finding, "kind", get_kind (rules, fact));
  json_object_set_string_member (finding, "bucket", fact->bucket);
  if (fact->key != NULL)
    json_object_set_string_member (finding, "key", fact->key);
  add_change (finding, baseline, fact);
  json_object_set_string_member (finding, "impact",
                                 loses_something (rules, fact) ? "breaking" : "additive");
  json_object_set_int_member (finding, "count", (gint64) get_count (fact));
  json_object_set_int_member (finding, "sessions", MAX (fact->n_sessions, 1));
  json_object_set_string_member (finding, "session_id", fact->session_id);
  json_object_set_string_member (finding, "file", fact->file);
  json_object_set_string_member (finding, "stream", fact->stream);
  json_object_set_int_member (finding, "line", fact->line);
  dw_object_set_time (finding, "first_seen_utc", fact->time);
  json_object_set_string_member (finding, "first_seen_version", build);
  return finding;
}

gboolean
dw_finding_is_breaking (JsonObject *finding)
{
  return g_strcmp0 (dw_view_string (finding, "impact"), "breaking") == 0;
}

int
dw_finding_compare (JsonObject *a, JsonObject *b)
{
  static const char *const members[] = { "bucket", "key", "kind", "observed", "condition" };
  int order = dw_finding_is_breaking (b) - dw_finding_is_breaking (a);

  for (guint i = 0; i < G_N_ELEMENTS (members) && order == 0; i++)
    order = g_strcmp0 (dw_view_string (a, members[i]), dw_view_string (b, members[i]));
  return order;
}

static const char *
get_text (JsonObject *finding, const char *member)
{
  const char *text = dw_view_string (finding, member);

  return text != NULL ? text : "?";
}

static char *
join_expected (JsonObject *finding)
{
  JsonNode *node = json_object_get_member (finding, "expected");
  JsonArray *known =
      node != NULL && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
  GString *text = g_string_new (NULL);

  for (guint i = 0; known != NULL && i < json_array_get_length (known); i++)
    {
      JsonNode *element = json_array_get_element (known, i);
      const char *name = JSON_NODE_HOLDS_VALUE (element) ? json_node_get_string (element) : NULL;

      if (name != NULL)
        g_string_append_printf (text, "%s%s", text->len > 0 ? " | " : "", name);
    }
  if (text->len == 0)
    g_string_append_c (text, '?');
  return g_string_free (text, FALSE);
}

char *
dw_finding_describe (JsonObject *finding)
{
  const char *kind = get_text (finding, "kind");
  const char *bucket = get_text (finding, "bucket");
  const char *key = get_text (finding, "key");
  const char *observed = get_text (finding, "observed");
  const char *condition = dw_view_string (finding, "condition");
  g_autofree char *expected = join_expected (finding);

  if (g_str_equal (kind, "unknown_type"))
    return g_strdup_printf (_ ("New kind of record or section “%s”"), bucket);
  if (g_str_equal (kind, "unknown_key"))
    return g_strdup_printf (_ ("New field “%s” in %s"), key, bucket);
  if (g_str_equal (kind, "unknown_value"))
    return g_strdup_printf (_ ("New value “%s” of “%s” in %s"), observed, key, bucket);
  if (g_str_equal (kind, "type_changed"))
    return g_strdup_printf (_ ("Field “%s” in %s changed from %s to %s"), key, bucket, expected,
                            observed);
  if (g_str_equal (kind, "format_version_changed"))
    return g_strdup_printf (_ ("The format version in %s changed from %s to %s"), bucket, expected,
                            observed);
  if (g_str_equal (kind, "required_key_missing") && condition != NULL)
    return g_strdup_printf (_ ("Required field “%s” is gone from %s with %s"), key, bucket,
                            condition);
  if (g_str_equal (kind, "required_key_missing"))
    return g_strdup_printf (_ ("Required field “%s” is gone from %s"), key, bucket);
  if (g_str_equal (kind, "unparseable"))
    return g_strdup_printf (_ ("Data in “%s” can no longer be parsed"), bucket);
  return g_strdup_printf (_ ("A new session did not read back as it was served: %s"),
                          dw_view_string (finding, "key") != NULL ? key : bucket);
}
