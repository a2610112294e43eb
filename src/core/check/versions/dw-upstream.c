#include "check/versions/dw-upstream.h"

#include "base/dw-text.h"
#include "base/dw-version.h"

#include <string.h>

DwUpstream *
dw_upstream_new (const DwJson *descriptor)
{
  DwUpstream *self = g_new0 (DwUpstream, 1);

  self->provenance = "none";
  self->is_configured = dw_json_first (dw_json_get (descriptor, "upstream")) != NULL;
  self->errors = json_array_new ();
  return self;
}

void
dw_upstream_free (DwUpstream *self)
{
  g_free (self->version);
  g_free (self->source_version);
  g_clear_pointer (&self->source_used, json_object_unref);
  g_clear_pointer (&self->reconciliation, json_object_unref);
  json_array_unref (self->errors);
  g_free (self);
}

gboolean
dw_upstream_use_cache (DwUpstream *self, const DwJson *upstream, const char *report,
                       const char *timestamp)
{
  const DwJson *used = dw_json_get (upstream, "source_used");
  g_autofree char *version = dw_version_find (dw_json_string (used, "version"));

  if (version == NULL || !dw_json_bool (used, "ok") ||
      dw_json_equals (used, "kind", "cached_prior_report") ||
      dw_json_equals (upstream, "source_status", "cached_prior_report"))
    return FALSE;

  dw_text_update (&self->version, version);
  dw_text_update (&self->source_version, version);
  self->provenance = "cached_prior_report";
  self->is_cached = TRUE;

  g_clear_pointer (&self->source_used, json_object_unref);
  self->source_used = json_object_new ();
  json_object_set_boolean_member (self->source_used, "ok", TRUE);
  json_object_set_string_member (self->source_used, "kind", "cached_prior_report");
  json_object_set_string_member (self->source_used, "version", version);
  json_object_set_string_member (self->source_used, "report", report);
  json_object_set_string_member (self->source_used, "report_timestamp_utc", timestamp);
  json_object_set_member (self->source_used, "cached_source_used", dw_json_to_node (used));
  return TRUE;
}

/* Gives the report's code for why the probe has no say, or NULL. */
static const char *
read_probe (JsonObject *probe, const char *key, char **version)
{
  JsonNode *parsed = json_object_get_member (probe, "parsed");
  JsonNode *value = NULL;

  if (!json_object_get_boolean_member (probe, "ok"))
    return "probe_failed";

  if (parsed != NULL && JSON_NODE_HOLDS_OBJECT (parsed))
    value = json_object_get_member (json_node_get_object (parsed), key);
  if (value == NULL || JSON_NODE_HOLDS_NULL (value))
    return "missing_version_key";

  if (json_node_get_value_type (value) == G_TYPE_STRING)
    *version = dw_version_find (json_node_get_string (value));
  return *version == NULL ? "unparseable_version" : NULL;
}

static void
reconcile (DwUpstream *self, JsonObject *probe)
{
  const char *key = json_object_get_string_member (probe, "latest_version_key");
  g_autofree char *version = NULL;
  const char *problem = read_probe (probe, key, &version);
  gboolean has_both = version != NULL && self->source_version != NULL;
  gboolean agree = has_both && g_str_equal (version, self->source_version);
  const char *provenance = self->source_version != NULL ? "upstream_source" : "none";
  JsonObject *json = json_object_new ();

  if (agree)
    self->provenance = provenance = "both_agree";
  else if (version != NULL && (!has_both || dw_version_is_newer (version, self->source_version)))
    {
      self->provenance = provenance = "cli_probe";
      dw_text_update (&self->version, version);
    }

  json_object_set_string_member (json, "probe_label",
                                 json_object_get_string_member (probe, "label"));
  json_object_set_string_member (json, "probe_version_key", key);
  json_object_set_string_member (json, "probe_version", version);
  json_object_set_string_member (json, "probe_error", problem);
  json_object_set_string_member (json, "upstream_source_version", self->source_version);
  json_object_set_string_member (json, "chosen_version", self->version);
  json_object_set_string_member (json, "provenance", provenance);
  json_object_set_boolean_member (json, "sources_disagree", has_both && !agree);
  self->reconciliation = json;
}

void
dw_upstream_reconcile (DwUpstream *self, JsonArray *probes)
{
  for (guint i = 0; i < json_array_get_length (probes) && self->reconciliation == NULL; i++)
    {
      JsonObject *probe = json_array_get_object_element (probes, i);

      if (json_object_has_member (probe, "latest_version_key"))
        reconcile (self, probe);
    }
}

DwLatestStatus
dw_upstream_get_status (const DwUpstream *self)
{
  if (self->version != NULL)
    return self->is_cached ? DW_LATEST_CACHED : DW_LATEST_FETCHED;
  if (!self->is_configured)
    return DW_LATEST_NOT_CONFIGURED;
  return json_array_get_length (self->errors) > 0 ? DW_LATEST_FETCH_FAILED : DW_LATEST_NO_VERSION;
}

/* The answer's text, less what Driftwood added: a folder named "sessions" is no risk. */
static char *
dup_folded_answer (const DwUpstream *self)
{
  g_autofree char *text = NULL;

  if (self->source_used == NULL)
    return g_strdup ("");

  text = dw_object_to_text (
      self->is_cached ? json_object_get_object_member (self->source_used, "cached_source_used")
                      : self->source_used);
  return g_utf8_casefold (text, -1);
}

/* The descriptor's "risk_keywords" of one @kind, "schema" or "usage", that the answer has. */
static GStrv
find_keywords (const DwUpstream *self, const DwJson *descriptor, const char *kind)
{
  g_auto (GStrv) keywords = dw_json_dup_strv (dw_json_get (descriptor, "risk_keywords"), kind);
  g_autoptr (GStrvBuilder) hits = g_strv_builder_new ();
  g_autofree char *answer = dup_folded_answer (self);

  for (GStrv keyword = keywords; *keyword != NULL; keyword++)
    {
      g_autofree char *folded = g_utf8_casefold (*keyword, -1);

      if (*folded != '\0' && strstr (answer, folded) != NULL)
        g_strv_builder_add (hits, *keyword);
    }
  return g_strv_builder_end (hits);
}

gboolean
dw_upstream_has_keywords (const DwUpstream *self, const DwJson *descriptor)
{
  g_auto (GStrv) schema = find_keywords (self, descriptor, "schema");
  g_auto (GStrv) usage = find_keywords (self, descriptor, "usage");

  return schema[0] != NULL || usage[0] != NULL;
}

JsonObject *
dw_upstream_to_json (const DwUpstream *self)
{
  JsonObject *json = json_object_new ();
  const char *status = self->is_cached ? "cached_prior_report" : "current_fetch";

  json_object_set_string_member (json, "parsed_version", self->version);
  json_object_set_string_member (json, "parsed_version_provenance", self->provenance);
  json_object_set_string_member (json, "source_status",
                                 self->source_version != NULL ? status : NULL);
  dw_object_share (json, "source_used", self->source_used);
  json_object_set_array_member (json, "errors", json_array_ref (self->errors));
  dw_object_share (json, "reconciliation", self->reconciliation);
  return json;
}

JsonObject *
dw_upstream_risk_to_json (const DwUpstream *self, const DwJson *descriptor)
{
  g_auto (GStrv) schema = find_keywords (self, descriptor, "schema");
  g_auto (GStrv) usage = find_keywords (self, descriptor, "usage");
  JsonObject *json = json_object_new ();

  dw_object_set_strv (json, "schema_keyword_hits", (const char *const *) schema);
  dw_object_set_strv (json, "usage_keyword_hits", (const char *const *) usage);
  json_object_set_boolean_member (json, "monitoring_failed", self->monitoring_failed);
  return json;
}
