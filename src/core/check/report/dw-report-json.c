#include "check/report/dw-report-json.h"

#include "json/dw-object-view.h"

#include <glib/gi18n.h>

static void
set_optional (JsonObject *json, const char *key, const char *text)
{
  if (text != NULL)
    json_object_set_string_member (json, key, text);
}

static void
write_findings (JsonObject *parent, const char *key, const GPtrArray *findings)
{
  JsonArray *list = dw_object_add_array (parent, key);

  for (guint i = 0; i < findings->len; i++)
    {
      const DwFinding *finding = findings->pdata[i];
      JsonObject *json = dw_array_add_object (list);

      json_object_set_string_member (json, "kind", dw_finding_kind_to_string (finding->kind));
      json_object_set_string_member (json, "impact", dw_impact_to_string (finding->impact));
      json_object_set_string_member (json, "bucket", finding->bucket);
      set_optional (json, "key", finding->key);
      set_optional (json, "observed", finding->observed);
      set_optional (json, "condition", finding->condition);
      set_optional (json, "cause", finding->cause);
      if (finding->expected != NULL)
        dw_object_set_strv (json, "expected", (const char *const *) finding->expected);
      json_object_set_int_member (json, "count", finding->count);
      json_object_set_int_member (json, "sessions", finding->n_sessions);
      json_object_set_string_member (json, "session_id", finding->session_id);
      json_object_set_string_member (json, "file", finding->file);
      json_object_set_string_member (json, "stream", finding->stream);
      json_object_set_int_member (json, "line", finding->line);
      dw_object_set_time (json, "first_seen_utc", finding->first_seen_at);
      json_object_set_string_member (json, "first_seen_version", finding->first_seen_version);
    }
}

/* Writes buckets to the array @types_key and keys to the map @keys_key. */
static void
write_names (JsonObject *json, const char *types_key, const char *keys_key, const GArray *names)
{
  JsonArray *types = dw_object_add_array (json, types_key);
  JsonObject *keys = dw_object_add_object (json, keys_key);

  for (guint i = 0; i < names->len; i++)
    {
      const DwShapeName *name = &g_array_index (names, DwShapeName, i);

      if (name->key == NULL)
        json_array_add_string_element (types, name->bucket);
      else if (json_object_has_member (keys, name->bucket))
        json_array_add_string_element (json_object_get_array_member (keys, name->bucket),
                                       name->key);
      else
        json_array_add_string_element (dw_object_add_array (keys, name->bucket), name->key);
    }
}

JsonObject *
dw_diff_to_json (const DwDiff *diff)
{
  JsonObject *json;

  g_return_val_if_fail (diff != NULL, NULL);

  json = json_object_new ();
  write_names (json, "unknown_types", "unknown_keys", diff->unknown);
  write_names (json, "missing_types", "missing_keys", diff->missing);
  json_object_set_boolean_member (json, "unknown_only_is_empty", diff->unknown->len == 0);
  json_object_set_boolean_member (json, "is_empty", diff->unknown->len + diff->missing->len == 0);
  json_object_set_int_member (json, "observed_event_count", diff->n_records);
  json_object_set_int_member (json, "baseline_type_count", diff->n_common_buckets);
  json_object_set_int_member (json, "observed_baseline_type_count", diff->n_seen_buckets);
  dw_object_set_amount (
      json, "coverage_ratio",
      diff->n_common_buckets > 0 ? (double) diff->n_seen_buckets / diff->n_common_buckets : -1);
  write_findings (json, "findings", diff->findings);
  write_findings (json, "baseline_gaps", diff->baseline_gaps);
  if (diff->n_omitted_findings > 0)
    json_object_set_int_member (json, "findings_omitted", diff->n_omitted_findings);
  if (diff->n_omitted_gaps > 0)
    json_object_set_int_member (json, "baseline_gaps_omitted", diff->n_omitted_gaps);
  return json;
}

JsonObject *
dw_diff_json_new (const DwJson *rules, const DwShapes *sample, const DwBaseline *baseline,
                  guint64 old_below)
{
  g_autoptr (DwDiff) diff = dw_diff_new (rules, sample, baseline, old_below);

  return dw_diff_to_json (diff);
}

gboolean
dw_finding_json_is_breaking (JsonObject *finding)
{
  return g_strcmp0 (dw_view_string (finding, "impact"), "breaking") == 0;
}

int
dw_finding_json_compare (JsonObject *a, JsonObject *b)
{
  static const char *const members[] = { "bucket", "key", "kind", "observed", "condition" };
  int order = dw_finding_json_is_breaking (b) - dw_finding_json_is_breaking (a);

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
dw_finding_json_describe (JsonObject *finding)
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

void
dw_diff_json_add_finding (JsonObject *diff, JsonObject *finding)
{
  json_array_add_object_element (json_object_get_array_member (diff, "findings"), finding);
}

gboolean
dw_diff_json_matches (JsonObject *diff)
{
  return json_array_get_length (json_object_get_array_member (diff, "findings")) == 0;
}

gboolean
dw_diff_json_is_breaking (JsonObject *diff)
{
  JsonArray *findings = json_object_get_array_member (diff, "findings");

  for (guint i = 0; i < json_array_get_length (findings); i++)
    if (dw_finding_json_is_breaking (json_array_get_object_element (findings, i)))
      return TRUE;
  return FALSE;
}
