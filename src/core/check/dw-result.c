/* What one agent's result means to the person who reads it. */
#include "check/dw-check.h"

#include "base/dw-text.h"
#include "check/dw-contract.h"
#include "check/dw-report-view.h"
#include "fingerprint/dw-redact.h"

#include <glib/gi18n.h>
#include <string.h>

#define MAX_REPORTED_FINDINGS 50

static gboolean
is_present (JsonObject *result)
{
  return dw_view_bool (result, "present") || !json_object_has_member (result, "present");
}

static gboolean
has_finding (JsonArray *findings, JsonObject *finding)
{
  for (guint i = 0; i < json_array_get_length (findings); i++)
    if (dw_finding_compare (json_array_get_object_element (findings, i), finding) == 0)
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
    if (dw_finding_is_breaking (json_array_get_object_element (findings, i)))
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
  return dw_contract_has_failed (dw_view_object (result, "weekly.discovery_path_contract"));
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

static void
append_version (GString *text, const char *label, JsonObject *result, const char *path)
{
  const char *version = dw_view_string (result, path);

  g_string_append_printf (text, "- %s: %s\n", label, version != NULL ? version : "unknown");
}

/* Names come from sessions, so they stand in a code span that they cannot close. */
static void
append_name (GString *text, const char *before, const char *name)
{
  g_autofree char *line = name != NULL ? dw_text_to_line (name, 400) : NULL;

  if (line != NULL)
    g_string_append_printf (text, "%s`%s`", before, g_strdelimit (line, "`", '\''));
}

static void
append_finding (GString *text, JsonObject *finding)
{
  const char *kind = dw_view_string (finding, "kind");
  JsonArray *expected = dw_view_array (finding, "expected");
  gboolean has_shapes = g_strcmp0 (kind, "readback_mismatch") != 0;

  g_string_append_printf (text, "- **%s**",
                          dw_finding_is_breaking (finding) ? "breaking" : "additive");
  append_name (text, " ", kind);
  append_name (text, " in ", dw_view_string (finding, "bucket"));
  append_name (text, ", key ", dw_view_string (finding, "key"));
  append_name (text, ", where ", dw_view_string (finding, "condition"));
  append_name (text, ", now ", has_shapes ? dw_view_string (finding, "observed") : NULL);
  for (guint i = 0; has_shapes && i < dw_view_length (expected); i++)
    append_name (text, i == 0 ? ", known: " : " ", json_array_get_string_element (expected, i));
  append_name (text, ", since ", dw_view_string (finding, "first_seen_version"));
  g_string_append_printf (text, " (sessions: %.0f)\n", dw_view_number (finding, "sessions"));
}

static void
append_changes (GString *text, JsonObject *result)
{
  g_autoptr (JsonArray) findings = dw_result_ref_findings (result);
  JsonObject *contract = dw_view_object (result, "weekly.discovery_path_contract");
  guint n_findings = json_array_get_length (findings);

  g_string_append (text, "\n## Changes\n\n");
  if (dw_view_equals (contract, "error", "store_moved"))
    g_string_append (text,
                     "- **breaking** The store has moved: new sessions fit no known layout.\n");
  else if (dw_contract_has_failed (contract))
    g_string_append (text, "- **breaking** A session is not where it is expected, or lacks a file "
                           "that belongs beside it.\n");
  else if (n_findings == 0)
    g_string_append (text, "None was found.\n");

  for (guint i = 0; i < MIN (n_findings, MAX_REPORTED_FINDINGS); i++)
    append_finding (text, json_array_get_object_element (findings, i));
  if (n_findings > MAX_REPORTED_FINDINGS)
    g_string_append_printf (text, "- and %u more\n", n_findings - MAX_REPORTED_FINDINGS);
}

/* It is for the maintainers, and so is not translated. */
char *
dw_result_dup_bug_report (JsonObject *result, const DwAgent *agent, GError **error)
{
  g_autoptr (DwBaseline) baseline = dw_baseline_load (agent->key, NULL, NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  const char *private;

  g_string_append_printf (text, "# %s: session format drift\n\n- Driftwood: " DW_VERSION "\n",
                          agent->name);
  append_version (text, "Verified version", result, "verified_version");
  append_version (text, "Installed version", result, "installed.parsed_version");
  append_version (text, "Latest version", result, "upstream.parsed_version");
  append_version (text, "Newest writer", result, "evidence.sample_freshness.writer_version");
  append_version (text, "Verdict", result, "compatibility.verdict");
  g_string_append_printf (text, "- Sessions sampled: %.0f\n",
                          dw_view_number (result, "weekly.local_schema.sampled_sessions"));
  append_changes (text, result);

  private = dw_redact_find_private (text->str, baseline);
  if (private == NULL)
    return g_string_free (g_steal_pointer (&text), FALSE);

  /* Translators: %s is a phrase such as "an email address". */
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
               _("The bug report was withheld, because a name in it looks like %s"), private);
  return NULL;
}
