/* What one agent's result means to the person who reads it. */
#include "check/dw-check.h"
#include "check/report/dw-report-json.h"

#include "check/sessions/dw-layout-check.h"
#include "json/dw-object-view.h"

#include <string.h>

static gboolean
is_present (JsonObject *result)
{
  return dw_view_bool (result, "present") || !json_object_has_member (result, "present");
}

static gboolean
has_finding (JsonArray *findings, JsonObject *finding)
{
  for (guint i = 0; i < json_array_get_length (findings); i++)
    if (dw_finding_json_compare (json_array_get_object_element (findings, i), finding) == 0)
      return TRUE;
  return FALSE;
}

JsonArray *
dw_result_ref_findings (JsonObject *result)
{
  JsonArray *lists[] = {
    dw_view_array (result, "evidence.schema_diff.findings"),
    dw_view_array (result, "evidence.prebump_mismatch.schema_diff.findings"),
  };
  JsonArray *findings = json_array_new ();

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    for (guint j = 0; j < dw_view_length (lists[i]); j++)
      {
        JsonNode *node = json_array_get_element (lists[i], j);

        if (JSON_NODE_HOLDS_OBJECT (node) &&
            (i == 0 || !has_finding (findings, json_node_get_object (node))))
          json_array_add_object_element (findings, json_node_dup_object (node));
      }
  return findings;
}

gboolean
dw_result_has_breaking_findings (JsonObject *result)
{
  g_autoptr (JsonArray) findings = dw_result_ref_findings (result);

  for (guint i = 0; i < json_array_get_length (findings); i++)
    if (dw_finding_json_is_breaking (json_array_get_object_element (findings, i)))
      return TRUE;
  return FALSE;
}

gboolean
dw_result_has_drift (JsonObject *result)
{
  return dw_view_contains (result, "compatibility.blockers", "schema_unknowns_detected");
}

gboolean
dw_result_has_failed_contract (JsonObject *result)
{
  return dw_layout_check_has_failed (dw_view_object (result, "weekly.discovery_path_contract"));
}

gboolean
dw_result_is_blocked (JsonObject *result)
{
  const char *verdict = dw_view_string (result, "compatibility.verdict");

  return verdict != NULL && g_str_has_prefix (verdict, "blocked_");
}

DwHealth
dw_result_get_health (JsonObject *result)
{
  if (!is_present (result))
    return DW_HEALTH_ABSENT;
  if (dw_result_has_failed_contract (result) || dw_result_has_breaking_findings (result))
    return DW_HEALTH_BREAKING;
  if (dw_view_equals (result, "compatibility.verdict", "monitoring_broken"))
    return DW_HEALTH_BROKEN;
  if (dw_result_has_drift (result))
    return DW_HEALTH_ADDITIVE;
  if (dw_result_is_blocked (result) ||
      !dw_view_bool (result, "compatibility.fresh_schema_evidence"))
    return DW_HEALTH_UNKNOWN;
  return DW_HEALTH_GOOD;
}

gboolean
dw_result_is_stale (JsonObject *result)
{
  return dw_view_bool (result, "evidence.sample_freshness.is_stale");
}

gboolean
dw_result_needs_attention (JsonObject *result)
{
  DwHealth health = dw_result_get_health (result);

  if (health != DW_HEALTH_UNKNOWN)
    return health < DW_HEALTH_UNKNOWN;

  /* With no baseline, a new session would settle nothing. */
  return dw_view_bool (result, "evidence.schema_matches_baseline") &&
         (dw_view_equals (result, "compatibility.verdict", "blocked_stale_sample") ||
          dw_view_equals (result, "evidence.sample_freshness.stale_reason",
                          "sample_older_than_cli"));
}

gboolean
dw_result_needs_prebump (JsonObject *result)
{
  const char *action = dw_view_string (result, "compatibility.next_action_code");

  return is_present (result) &&
         (dw_view_equals (result, "recommendation", "run_prebump_validator") ||
          (action != NULL && strstr (action, "prebump") != NULL));
}
