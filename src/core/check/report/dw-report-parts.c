/* Writes the parts that several kinds of report have. */
#include "check/report/dw-report-private.h"

#include "check/dw-check-messages.h"

JsonObject *
dw_repair_to_json (const DwRepair *repair)
{
  JsonObject *json = dw_mapping_to_json (repair->mapping);

  dw_loss_write_json (&repair->recovered, json, "recovers");
  return json;
}

static JsonObject *
finding_to_json (const DwFinding *finding)
{
  JsonObject *json = dw_report_fields_to_json (dw_finding_fields, finding);

  json_object_set_string_member (json, "kind", dw_finding_kind_to_string (finding->kind));
  json_object_set_string_member (json, "impact", dw_impact_to_string (finding->impact));
  dw_loss_write_json (&finding->lost, json, "lost");
  if (finding->repair != NULL)
    json_object_set_object_member (json, "repair", dw_mapping_to_json (finding->repair->mapping));
  if (finding->kind == DW_FINDING_READBACK_MISMATCH)
    {
      json_object_set_string_member (json, "expected",
                                     finding->expected != NULL ? finding->expected[0] : NULL);
      json_object_set_string_member (json, "observed", finding->observed);
      return json;
    }

  dw_report_write_fields (json, dw_finding_place_fields, finding);
  if (finding->expected != NULL)
    dw_report_set_texts (json, "expected", finding->expected);
  return json;
}

static void
write_findings (JsonObject *json, const char *key, const GPtrArray *findings)
{
  JsonArray *list = dw_object_add_array (json, key);

  for (guint i = 0; i < findings->len; i++)
    json_array_add_object_element (list, finding_to_json (findings->pdata[i]));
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
  JsonArray *repairs;
  JsonObject *json;

  if (diff == NULL)
    return NULL;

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
  dw_loss_write_json (&diff->lost, json, "lost");
  repairs = dw_object_add_array (json, "repairs");
  for (guint i = 0; i < diff->repairs->len; i++)
    json_array_add_object_element (repairs, dw_repair_to_json (diff->repairs->pdata[i]));
  write_findings (json, "findings", diff->findings);
  write_findings (json, "baseline_gaps", diff->baseline_gaps);
  if (diff->n_omitted_findings > 0)
    json_object_set_int_member (json, "findings_omitted", diff->n_omitted_findings);
  if (diff->n_omitted_gaps > 0)
    json_object_set_int_member (json, "baseline_gaps_omitted", diff->n_omitted_gaps);
  return json;
}

JsonObject *
dw_baseline_gaps_to_json (const char *agent, guint n_sessions, const DwDiff *before,
                          const DwDiff *after)
{
  JsonObject *json;

  g_return_val_if_fail (before != NULL && after != NULL, NULL);

  json = json_object_new ();
  json_object_set_string_member (json, "agent", agent);
  json_object_set_int_member (json, "sessions", n_sessions);
  write_findings (json, "gaps", before->findings);
  write_findings (json, "remaining", after->findings);
  write_names (json, "unknown_types", "unknown_keys", before->unknown);
  json_object_remove_member (json, "unknown_types");
  return json;
}

static JsonObject *
release_to_json (const DwRelease *release)
{
  JsonObject *json = dw_report_fields_to_json (dw_release_fields, release);

  if (json != NULL)
    json_object_set_boolean_member (json, "ok", TRUE);
  if (json != NULL && release->has_notes)
    dw_report_write_fields (json, dw_release_note_fields, release);
  return json;
}

static JsonObject *
source_to_json (const DwUpstream *upstream)
{
  JsonObject *json;

  if (!upstream->is_cached)
    return release_to_json (upstream->release);

  json = dw_report_fields_to_json (dw_cached_source_fields, upstream);
  json_object_set_boolean_member (json, "ok", TRUE);
  json_object_set_string_member (json, "kind", CACHED_SOURCE);
  json_object_set_object_member (json, "cached_source_used", release_to_json (upstream->release));
  return json;
}

JsonObject *
dw_report_reconciliation_to_json (const DwReconciliation *reconciliation)
{
  JsonObject *json = dw_report_fields_to_json (dw_reconciliation_fields, reconciliation);

  if (json != NULL)
    json_object_set_string_member (json, "provenance",
                                   dw_provenance_names[reconciliation->provenance]);
  return json;
}

JsonObject *
dw_upstream_to_json (const DwUpstream *upstream)
{
  JsonObject *json;
  JsonArray *errors;

  g_return_val_if_fail (upstream != NULL, NULL);

  json = json_object_new ();
  json_object_set_string_member (json, "parsed_version", upstream->version);
  json_object_set_string_member (json, "parsed_version_provenance",
                                 dw_provenance_names[upstream->provenance]);
  if (upstream->source_version == NULL)
    json_object_set_null_member (json, "source_status");
  else
    json_object_set_string_member (json, "source_status",
                                   upstream->is_cached ? CACHED_SOURCE : "current_fetch");
  json_object_set_object_member (json, "source_used", source_to_json (upstream));
  json_object_set_object_member (json, "reconciliation",
                                 dw_report_reconciliation_to_json (upstream->reconciliation));

  errors = dw_object_add_array (json, "errors");
  for (guint i = 0; i < upstream->errors->len; i++)
    {
      JsonObject *error = dw_array_add_object (errors);

      json_object_set_boolean_member (error, "ok", FALSE);
      dw_report_write_fields (error, dw_source_error_fields, upstream->errors->pdata[i]);
    }
  return json;
}

void
dw_report_write_versions (JsonObject *json, const DwInstalled *installed,
                          const DwUpstream *upstream)
{
  json_object_set_object_member (json, "installed",
                                 dw_report_fields_to_json (dw_installed_fields, installed));
  json_object_set_object_member (json, "upstream", dw_upstream_to_json (upstream));
  json_object_set_object_member (json, "risk", dw_report_fields_to_json (dw_risk_fields, upstream));
}

/* It has the keys of a command's entry too, for scripts that expect them of every probe. */
static void
write_passive_probe (JsonObject *json, const DwProbeResult *probe)
{
  JsonObject *parsed = dw_object_add_object (json, "parsed");

  json_object_set_string_member (parsed, "bucket", probe->bucket);
  dw_report_set_texts (parsed, "numeric_keys", probe->numeric_keys);
  json_object_set_string_member (json, "parse", "session_records");
  dw_object_add_array (json, "argv");
  json_object_set_int_member (json, "exit_code", 0);
  json_object_set_string_member (json, "stdout_file", "");
  json_object_set_string_member (json, "stderr_file", "");
}

JsonObject *
dw_probe_result_to_json (const DwProbeResult *probe)
{
  JsonObject *json;

  g_return_val_if_fail (probe != NULL, NULL);

  json = dw_report_fields_to_json (dw_probe_fields, probe);
  if (probe->is_passive)
    write_passive_probe (json, probe);
  else if (probe->argv == NULL)
    json_object_set_string_member (json, "error", "invalid_probe_argv");
  else
    {
      dw_report_write_fields (json, dw_command_fields, probe);
      if (probe->captured != NULL)
        dw_report_set_texts (dw_object_add_object (json, "parsed"), "captured", probe->captured);
      else
        json_object_set_member (json, "parsed", dw_json_to_node (probe->output));
    }
  return json;
}

void
dw_report_write_probes (JsonObject *weekly, const GPtrArray *probes)
{
  JsonArray *list = probes->len > 0 ? dw_object_add_array (weekly, "probes") : NULL;

  for (guint i = 0; i < probes->len; i++)
    json_array_add_object_element (list, dw_probe_result_to_json (probes->pdata[i]));
}

JsonObject *
dw_report_freshness_to_json (const DwFreshness *freshness, const char *context)
{
  JsonObject *json = dw_report_fields_to_json (dw_freshness_fields, freshness);

  if (json != NULL)
    {
      json_object_set_string_member (json, "stale_reason",
                                     dw_stale_reason_to_string (freshness->reason));
      json_object_set_string_member (json, "mode_context", context);
    }
  return json;
}

static const char *
get_model_source (const DwPrebumpResult *prebump)
{
  return prebump->is_live ? "live" : "stub";
}

static void
write_readback (JsonObject *json, const DwReadback *readback)
{
  json_object_set_boolean_member (json, "ok", readback->findings->len == 0);
  dw_report_set_text_array (json, "compared", readback->compared);
  dw_report_set_text_array (json, "not_compared", readback->not_compared);
  write_findings (json, "findings", readback->findings);
}

void
dw_report_write_prebump_evidence (JsonObject *json, const DwPrebumpResult *prebump,
                                  const DwDiff *diff)
{
  DwAnswer matches = DW_ANSWER_UNKNOWN;

  if (diff != NULL)
    matches = dw_diff_matches (diff) ? DW_ANSWER_YES : DW_ANSWER_NO;
  dw_report_set_answer (json, "fresh_session_matches_baseline", matches);
  dw_report_set_answer (json, "schema_matches_baseline", matches);
  json_object_set_boolean_member (json, "fresh_evidence_available", matches == DW_ANSWER_YES);
  json_object_set_object_member (json, "schema_diff", dw_diff_to_json (diff));
  json_object_set_object_member (json, "sample_freshness",
                                 dw_report_freshness_to_json (prebump->freshness, "normal"));
  json_object_set_string_member (json, "model_source", get_model_source (prebump));
  dw_report_set_text_array (json, "auth_warnings", prebump->auth_warnings);
  if (prebump->sample != NULL)
    json_object_set_object_member (json, "fingerprint", dw_sample_to_json (prebump->sample));
  if (prebump->readback != NULL)
    write_readback (dw_object_add_object (json, "readback"), prebump->readback);
}

static void
write_candidate (JsonObject *json, const DwPrebumpResult *prebump)
{
  g_autofree char *answer = dw_candidate_dup_answer (prebump, prebump->agent);

  json_object_set_string_member (json, "requested", prebump->candidate);
  json_object_set_string_member (json, "version",
                                 prebump->binary != NULL ? prebump->binary->version : NULL);
  json_object_set_string_member (json, "upgrade",
                                 dw_upgrade_to_string (dw_prebump_result_get_upgrade (prebump)));
  json_object_set_string_member (json, "answer", answer);
}

JsonObject *
dw_report_prebump_to_json (const DwPrebumpResult *prebump)
{
  JsonObject *json = dw_report_fields_to_json (dw_prebump_fields, prebump);
  JsonObject *evidence = dw_object_add_object (json, "evidence");

  json_object_set_string_member (json, "agent", prebump->agent);
  json_object_set_boolean_member (json, "ok", prebump->failure == DW_FAILURE_NONE);
  json_object_set_string_member (json, "failure_class", dw_failure_to_string (prebump->failure));
  dw_report_set_optional_text (json, "message", dw_prebump_result_get_message (prebump));
  if (dw_prebump_result_get_status (prebump) == DW_PREBUMP_REFUSED)
    json_object_set_string_member (json, "fatal", "config");
  if (prebump->candidate != NULL)
    write_candidate (dw_object_add_object (json, "candidate"), prebump);
  if (!prebump->was_attempted)
    {
      json_object_set_string_member (json, "error", prebump->error);
      return json;
    }

  dw_report_write_fields (json, dw_prebump_outcome_fields, prebump);
  json_object_set_string_member (json, "model_source", get_model_source (prebump));
  json_object_set_object_member (json, "binary",
                                 dw_report_fields_to_json (dw_binary_fields, prebump->binary));
  dw_report_write_prebump_evidence (evidence, prebump, prebump->diff);
  if (prebump->has_run)
    {
      json_object_set_boolean_member (json, "network_isolated", prebump->is_isolated);
      json_object_set_boolean_member (json, "real_home", prebump->in_real_home);
      json_object_set_double_member (json, "run_seconds", prebump->run_seconds);
    }
  return json;
}
