/* Writes the reports of a check and of prebump. */
#include "check/report/dw-report-private.h"

#include "check/dw-check-messages.h"
#include "fingerprint/dw-rules.h"
#include "os/dw-locale.h"

static void
write_sample (JsonObject *json, const DwSampleSummary *sample)
{
  DwShapes *shapes;

  if (sample->n_sessions == 0)
    {
      json_object_set_string_member (json, "error", "no_files_found");
      dw_report_set_texts (json, "roots", sample->roots);
      json_object_set_string_member (json, "glob", sample->glob);
      json_object_set_string_member (json, "kind", sample->kind);
      return;
    }

  json_object_set_int_member (json, "parsed_lines", sample->n_records);
  json_object_set_int_member (json, "parse_errors", sample->n_bad_records);
  for (guint i = 0; i < sample->counts->len; i++)
    json_object_set_int_member (json, g_array_index (sample->counts, DwRecordCount, i).name,
                                g_array_index (sample->counts, DwRecordCount, i).count);

  shapes = dw_sample_get_shapes (sample->shapes);
  json_object_set_string_member (json, "file", sample->newest_file);
  dw_report_set_texts (json, "sampled_files", sample->files);
  json_object_set_int_member (json, "sampled_sessions", sample->n_sessions);
  json_object_set_double_member (json, "mtime_epoch", (double) sample->newest_time / 1000);
  dw_object_set_time (json, "mtime_utc", sample->newest_time);
  json_object_set_int_member (json, "nested_depth", DW_MAX_BUCKET_DEPTH);
  dw_report_set_texts (json, "nested_opaque_keys", sample->opaque_keys);
  json_object_set_object_member (json, "type_keys", dw_shapes_get_type_keys (shapes));
  json_object_set_object_member (json, "type_counts", dw_shapes_get_type_counts (shapes));
}

/* Scripts look for some companions in the @sample too, as NAME_file and NAME_error. */
static void
write_companion (JsonObject *json, JsonObject *sample, const DwCompanion *companion)
{
  const char *error = dw_companion_state_to_string (companion->state);

  dw_report_write_fields (json, dw_companion_fields, companion);
  json_object_set_boolean_member (json, "ok", error == NULL);
  dw_report_set_optional_text (json, "error", error);
  if (companion->reported_as != NULL)
    {
      g_autofree char *file_key = g_strconcat (companion->reported_as, "_file", NULL);
      g_autofree char *error_key = g_strconcat (companion->reported_as, "_error", NULL);

      json_object_set_string_member (
          sample, file_key, companion->state == DW_COMPANION_MISSING ? NULL : companion->resolved);
      json_object_set_string_member (sample, error_key, error);
    }
}

static void
write_unread_tables (JsonArray *list, const GPtrArray *omissions)
{
  for (guint i = 0; i < omissions->len; i++)
    {
      const DwOmission *omission = omissions->pdata[i];
      g_auto (GStrv) tables = g_strsplit (omission->detail, ", ", -1);
      JsonObject *json = json_object_new ();

      json_object_set_string_member (json, "file", omission->path);
      dw_report_set_texts (json, "tables", tables);
      json_array_add_object_element (list, json);
    }
}

static void
write_unreadable (JsonArray *list, const GPtrArray *omissions)
{
  for (guint i = 0; i < omissions->len; i++)
    {
      const DwOmission *omission = omissions->pdata[i];
      JsonObject *json = dw_array_add_object (list);

      json_object_set_string_member (json, "file", omission->path);
      json_object_set_string_member (json, "cause", omission->detail);
    }
}

static void
write_layout (JsonObject *json, JsonObject *sample, const DwLayoutCheck *layout)
{
  static const char *const errors[] = {
    [DW_LAYOUT_NO_SESSIONS] = "no_local_file",
    [DW_LAYOUT_NO_PATTERNS] = "missing_patterns",
    [DW_LAYOUT_STORE_MOVED] = "store_moved",
  };

  json_object_set_boolean_member (json, "ok", layout->state == DW_LAYOUT_OK);
  dw_report_set_optional_text (json, "error", errors[layout->state]);
  dw_report_set_texts (json, "patterns", layout->patterns);
  json_object_set_string_member (json, "description", layout->description);
  if (layout->moved_files[0] != NULL)
    dw_report_set_texts (json, "stray_files", layout->moved_files);
  if (layout->new_roots->len > 0)
    {
      JsonArray *list = dw_object_add_array (json, "new_roots");

      for (guint i = 0; i < layout->new_roots->len; i++)
        json_array_add_object_element (list, dw_new_root_to_json (layout->new_roots->pdata[i]));
    }
  if (layout->omissions != NULL && layout->omissions->len > 0)
    write_unread_tables (dw_object_add_array (json, "unread_tables"), layout->omissions);
  if (dw_layout_check_is_incomplete (layout))
    write_unreadable (dw_object_add_array (json, "unreadable"), layout->unreadable);
  if (layout->file != NULL)
    {
      json_object_set_string_member (json, "file", layout->file);
      json_object_set_string_member (json, "matched_pattern", layout->matched_pattern);
    }
  if (layout->companions != NULL)
    {
      JsonArray *list = dw_object_add_array (json, "required_companion_files");

      for (guint i = 0; i < layout->companions->len; i++)
        write_companion (dw_array_add_object (list), sample, layout->companions->pdata[i]);
    }
}

static void
write_baseline (JsonObject *json, const DwBaseline *baseline)
{
  dw_report_set_text_array (json, "fixtures", baseline->sources);
  json_object_set_object_member (json, "type_keys", dw_shapes_get_type_keys (baseline->shapes));
  json_object_set_array_member (json, "evidence", json_array_ref (baseline->evidence));
  dw_object_set_time (json, "made_utc", baseline->made_at);
}

static void
write_weekly (JsonObject *json, const DwAgentResult *result)
{
  JsonObject *sample = dw_object_add_object (json, "local_schema");

  write_sample (sample, result->sample);
  write_layout (dw_object_add_object (json, "discovery_path_contract"), sample, result->layout);
  dw_report_write_probes (json, result->probes);
  dw_report_set_optional_text (json, "baseline_error", result->baseline_error);
  if (result->upstream->reconciliation != NULL)
    json_object_set_object_member (
        json, "latest_version_reconciliation",
        dw_report_reconciliation_to_json (result->upstream->reconciliation));
  if (result->diff != NULL)
    {
      write_baseline (dw_object_add_object (json, "baseline_schema"), result->baseline);
      json_object_set_object_member (json, "schema_diff", dw_diff_to_json (result->diff));
    }
}

static JsonObject *
earlier_prebump_to_json (const DwAgentResult *result)
{
  JsonObject *json;

  if (result->prebump == NULL)
    return NULL;

  json = json_object_new ();
  dw_report_write_prebump_evidence (json, result->prebump, result->prebump_diff);
  json_object_set_string_member (json, "source", PREBUMP_SOURCE);
  json_object_set_string_member (json, "report", result->prebump_report);
  dw_object_set_time (json, "timestamp_utc", result->prebump_time);
  json_object_set_string_member (json, "session_path", result->prebump->session_path);
  json_object_set_object_member (
      json, "binary", dw_report_fields_to_json (dw_binary_fields, result->prebump->binary));
  return json;
}

static JsonObject *
failed_prebump_to_json (const DwAgentResult *result)
{
  JsonObject *json = dw_report_fields_to_json (dw_prebump_outcome_fields, result->failed_prebump);

  if (json != NULL)
    {
      json_object_set_string_member (json, "source", "latest_failed_prebump_report");
      json_object_set_string_member (json, "report", result->failed_prebump_report);
      json_object_set_string_member (json, "failure_class",
                                     dw_failure_to_string (result->failed_prebump->failure));
    }
  return json;
}

static void
write_evidence (JsonObject *json, const DwAgentResult *result, const DwCheckReport *report)
{
  gboolean passed = result->decision.has_prebump_pass;
  const char *context = report->skipped_update ? "skip_update" : "normal";

  dw_report_set_answer (json, "schema_matches_baseline", result->decision.matches);
  json_object_set_object_member (json, "schema_diff",
                                 dw_diff_to_json (dw_agent_result_get_deciding_diff (result)));
  json_object_set_object_member (
      json, "sample_freshness",
      dw_report_freshness_to_json (dw_agent_result_get_deciding_freshness (result),
                                   passed ? PREBUMP_SOURCE : context));
  json_object_set_boolean_member (json, "fresh_evidence_available", passed);
  json_object_set_string_member (json, "fresh_evidence_source", passed ? PREBUMP_SOURCE : NULL);
  json_object_set_object_member (json, "prebump_evidence",
                                 passed ? earlier_prebump_to_json (result) : NULL);
  json_object_set_object_member (json, "prebump_mismatch",
                                 passed ? NULL : earlier_prebump_to_json (result));
  json_object_set_object_member (json, "failed_prebump_evidence", failed_prebump_to_json (result));
}

static const char *
name_evidence (const DwDecision *decision)
{
  if (decision->verdict == DW_VERDICT_NOT_EVALUATED)
    return "not_collected_daily";
  if (decision->has_prebump_pass)
    return PREBUMP_SOURCE;
  if (decision->is_stale)
    return "stale_local_sample";
  return decision->matches == DW_ANSWER_UNKNOWN ? "fresh_sample_without_baseline"
                                                : "fresh_local_sample";
}

static void
write_compatibility (JsonObject *json, const DwAgentResult *result)
{
  DW_UNTRANSLATED_BLOCK;
  const DwDecision *decision = &result->decision;
  g_auto (GStrv) blockers = dw_decision_dup_blocker_codes (decision);
  g_autofree char *next_step = dw_agent_result_dup_next_step (result, DW_AUDIENCE_TERMINAL);
  g_autofree char *question =
      g_strdup_printf ("Can Driftwood read what the newest build of %s writes?", result->name);

  json_object_set_string_member (json, "question", question);
  json_object_set_string_member (json, "verdict", dw_verdict_to_string (decision->verdict));
  json_object_set_string_member (json, "scope", dw_scope_to_string (decision->scope));
  json_object_set_string_member (json, "confidence", dw_level_to_string (decision->confidence));
  dw_report_set_texts (json, "blockers", blockers);
  json_object_set_string_member (json, "next_action",
                                 decision->next_action == DW_ACTION_NONE ? "none" : next_step);
  json_object_set_string_member (json, "next_action_code",
                                 dw_next_action_to_string (decision->next_action));
  json_object_set_string_member (json, "latest_status",
                                 dw_latest_status_to_string (decision->latest_status));
  json_object_set_string_member (json, "evidence_source", name_evidence (decision));
  json_object_set_string_member (json, "verified_version", result->verified_version);
  json_object_set_string_member (json, "installed_version", result->installed->version);
  json_object_set_string_member (json, "latest_available_version", result->upstream->version);
  dw_report_set_answer (json, "supports_installed", decision->supports_installed);
  dw_report_set_answer (json, "supports_latest", decision->supports_latest);
  json_object_set_boolean_member (json, "fresh_schema_evidence", decision->is_fresh);
  if (result->sample == NULL)
    return;

  json_object_set_boolean_member (json, "latest_real_session_evidence", decision->has_prebump_pass);
  json_object_set_boolean_member (json, "real_session_driver_configured", result->has_driver);
  json_object_set_object_member (json, "latest_real_session_failure",
                                 failed_prebump_to_json (result));
}

static JsonObject *
flags_to_json (const DwDecision *decision)
{
  JsonObject *json = json_object_new ();

  json_object_set_boolean_member (json, "stale_sample", decision->stale_sample);
  json_object_set_string_member (json, "format_drift", dw_drift_to_string (decision->format_drift));
  json_object_set_boolean_member (json, "needs_prebump", decision->needs_prebump);
  return json;
}

JsonObject *
dw_agent_result_to_json (const DwAgentResult *result, const DwCheckReport *report)
{
  const DwDecision *decision;
  JsonObject *json;
  JsonObject *diff;

  g_return_val_if_fail (result != NULL && report != NULL, NULL);

  decision = &result->decision;
  json = json_object_new ();
  json_object_set_boolean_member (json, "present", result->is_present);
  json_object_set_object_member (json, "flags",
                                 result->sample != NULL ? flags_to_json (decision) : NULL);
  json_object_set_string_member (json, "limits", result->limits);
  json_object_set_int_member (json, "encrypted_files", result->n_encrypted_files);
  json_object_set_string_member (json, "verified_version", result->verified_version);
  dw_report_write_versions (json, result->installed, result->upstream);
  write_evidence (dw_object_add_object (json, "evidence"), result, report);
  write_compatibility (dw_object_add_object (json, "compatibility"), result);
  json_object_set_string_member (json, "severity", dw_level_to_string (decision->severity));
  json_object_set_string_member (json, "recommendation",
                                 dw_recommendation_to_string (decision->recommendation));

  diff = dw_object_add_object (json, "diff");
  json_object_set_boolean_member (diff, "installed_newer_than_verified",
                                  decision->installed_is_newer);
  json_object_set_boolean_member (diff, "upstream_newer_than_verified", decision->latest_is_newer);

  if (result->sample == NULL)
    json_object_set_null_member (json, "weekly");
  else
    {
      write_weekly (dw_object_add_object (json, "weekly"), result);
      json_object_set_boolean_member (json, "accepted_changes",
                                      dw_agent_result_has_accepted (result));
      json_object_set_object_member (json, "repairs_applied", dw_repairs_to_json (result->repairs));
    }
  return json;
}

JsonObject *
dw_report_write_header (JsonObject *json, const DwReportHeader *header, const char *mode)
{
  json_object_set_string_member (json, "timestamp_utc", header->timestamp);
  json_object_set_string_member (json, "mode", mode);
  json_object_set_string_member (json, "report_dir", header->folder);
  return dw_object_add_object (json, "results");
}

JsonObject *
dw_check_report_to_json (const DwCheckReport *report)
{
  JsonObject *json;
  JsonObject *results;

  g_return_val_if_fail (report != NULL, NULL);

  json = json_object_new ();
  results = dw_report_write_header (json, &report->header,
                                    report->mode == DW_CHECK_DAILY ? "daily" : "weekly");
  json_object_set_string_member (json, "config", report->config_path);
  if (report->mode == DW_CHECK_LOCAL)
    dw_object_set_time (json, "checked_utc", report->checked_at);
  for (guint i = 0; i < report->results->len; i++)
    {
      const DwAgentResult *result = report->results->pdata[i];

      json_object_set_object_member (results, result->agent,
                                     dw_agent_result_to_json (result, report));
    }
  return json;
}

JsonObject *
dw_prebump_report_to_json (const DwPrebumpReport *report)
{
  DW_UNTRANSLATED_BLOCK;
  JsonObject *json;
  JsonObject *results;

  g_return_val_if_fail (report != NULL, NULL);

  json = json_object_new ();
  results = dw_report_write_header (json, &report->header, "prebump");
  for (guint i = 0; i < report->results->len; i++)
    {
      const DwPrebumpResult *result = report->results->pdata[i];

      json_object_set_object_member (results, result->agent, dw_report_prebump_to_json (result));
    }
  return json;
}
