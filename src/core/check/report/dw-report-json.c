#include "check/report/dw-report-json.h"

#include "base/dw-time.h"
#include "check/dw-check-messages.h"
#include "fingerprint/dw-rules.h"
#include "os/dw-locale.h"

#define CACHED_SOURCE "cached_prior_report"
#define PREBUMP_SOURCE "latest_prebump_report"

/* Plain members are listed in tables, which serve both writing and reading. */

typedef enum
{
  TEXT,          /* char *; NULL is null. */
  OPTIONAL_TEXT, /* char *; NULL leaves the key out. */
  TEXTS,         /* GStrv; NULL is null. */
  BOOLEAN,
  FLAG, /* gboolean; FALSE leaves the key out. */
  ANSWER,
  INT, /* Also guint. */
  INT64,
  TIME,
} FieldType;

typedef struct
{
  const char *key; /* NULL ends a table. */
  FieldType type;
  glong offset;
} Field;

/* clang-format off */
#define FIELD(key, type, member) { key, type, G_STRUCT_OFFSET (STRUCT, member) }

#define STRUCT DwFinding
static const Field finding_fields[] = {
  FIELD ("bucket", TEXT, bucket),
  FIELD ("key", OPTIONAL_TEXT, key),
  FIELD ("observed", OPTIONAL_TEXT, observed),
  FIELD ("condition", OPTIONAL_TEXT, condition),
  FIELD ("cause", OPTIONAL_TEXT, cause),
  FIELD ("count", INT64, count),
  FIELD ("sessions", INT, n_sessions),
  FIELD ("file", TEXT, file),
  FIELD ("line", INT, line),
  FIELD ("first_seen_utc", TIME, first_seen_at),
  FIELD ("first_seen_version", TEXT, first_seen_version),
  { NULL },
};
static const Field finding_place_fields[] = {
  FIELD ("session_id", TEXT, session_id),
  FIELD ("stream", TEXT, stream),
  { NULL },
};
#undef STRUCT

#define STRUCT DwInstalled
static const Field installed_fields[] = {
  FIELD ("argv", TEXTS, argv),
  FIELD ("exit_code", INT, exit_code),
  FIELD ("stdout", TEXT, out),
  FIELD ("stderr", TEXT, err),
  FIELD ("parsed_version", TEXT, version),
  FIELD ("prerelease", TEXT, prerelease),
  FIELD ("stamp", TEXT, stamp),
  { NULL },
};
#undef STRUCT

#define STRUCT DwBinary
static const Field binary_fields[] = {
  FIELD ("path", TEXT, path),
  FIELD ("version", TEXT, version),
  FIELD ("prerelease", TEXT, prerelease),
  FIELD ("size", INT64, size),
  FIELD ("sha256", TEXT, sha256),
  FIELD ("stamp", TEXT, stamp),
  { NULL },
};
#undef STRUCT

#define STRUCT DwRelease
static const Field release_fields[] = {
  FIELD ("version", TEXT, version),
  FIELD ("url", OPTIONAL_TEXT, url),
  { NULL },
};
static const Field release_note_fields[] = {
  FIELD ("html_url", TEXT, html_url),
  FIELD ("tag_name", TEXT, tag_name),
  FIELD ("name", TEXT, name),
  FIELD ("body", TEXT, body),
  FIELD ("published_at", TEXT, published_at),
  { NULL },
};
#undef STRUCT

#define STRUCT DwSourceError
static const Field source_error_fields[] = {
  FIELD ("error", TEXT, code),
  FIELD ("kind", TEXT, kind),
  FIELD ("detail", OPTIONAL_TEXT, detail),
  FIELD ("url", OPTIONAL_TEXT, url),
  { NULL },
};
#undef STRUCT

#define STRUCT DwReconciliation
static const Field reconciliation_fields[] = {
  FIELD ("probe_label", TEXT, probe_label),
  FIELD ("probe_version_key", TEXT, probe_version_key),
  FIELD ("probe_version", TEXT, probe_version),
  FIELD ("probe_error", TEXT, probe_error),
  FIELD ("upstream_source_version", TEXT, source_version),
  FIELD ("chosen_version", TEXT, chosen_version),
  FIELD ("sources_disagree", BOOLEAN, sources_disagree),
  { NULL },
};
#undef STRUCT

#define STRUCT DwUpstream
static const Field cached_source_fields[] = {
  FIELD ("version", TEXT, source_version),
  FIELD ("report", TEXT, cached_report),
  FIELD ("report_timestamp_utc", TEXT, cached_timestamp),
  { NULL },
};
static const Field risk_fields[] = {
  FIELD ("schema_keyword_hits", TEXTS, schema_keywords),
  FIELD ("usage_keyword_hits", TEXTS, usage_keywords),
  FIELD ("monitoring_failed", BOOLEAN, has_failed),
  { NULL },
};
#undef STRUCT

#define STRUCT DwProbeResult
static const Field probe_fields[] = {
  FIELD ("label", TEXT, label),
  FIELD ("ok", BOOLEAN, ok),
  FIELD ("passive", FLAG, is_passive),
  FIELD ("explained_by_drift", FLAG, is_explained_by_drift),
  { NULL },
};
static const Field command_fields[] = {
  FIELD ("argv", TEXTS, argv),
  FIELD ("exit_code", INT, exit_code),
  FIELD ("parse", TEXT, parse),
  FIELD ("latest_version_key", OPTIONAL_TEXT, latest_version_key),
  FIELD ("stdout_file", TEXT, stdout_file),
  FIELD ("stderr_file", TEXT, stderr_file),
  FIELD ("log_error", OPTIONAL_TEXT, log_error),
  { NULL },
};
#undef STRUCT

#define STRUCT DwFreshness
static const Field freshness_fields[] = {
  FIELD ("sample_mtime_utc", TIME, sample_time),
  FIELD ("cli_binary_mtime_utc", TIME, program_time),
  FIELD ("cli_binary_path", TEXT, program_path),
  FIELD ("freshness_window_seconds", INT64, window_seconds),
  FIELD ("sample_older_than_cli", ANSWER, is_older_than_program),
  FIELD ("sample_older_than_window", ANSWER, is_older_than_window),
  FIELD ("is_stale", BOOLEAN, is_stale),
  FIELD ("writer_version", TEXT, writer_version),
  { NULL },
};
#undef STRUCT

#define STRUCT DwCompanion
static const Field companion_fields[] = {
  FIELD ("path", OPTIONAL_TEXT, path),
  FIELD ("resolved", OPTIONAL_TEXT, resolved),
  FIELD ("must_parse", OPTIONAL_TEXT, must_parse),
  FIELD ("note", OPTIONAL_TEXT, note),
  { NULL },
};
#undef STRUCT

#define STRUCT DwPrebumpResult
static const Field prebump_outcome_fields[] = {
  FIELD ("error", TEXT, error),
  FIELD ("session_path", TEXT, session_path),
  FIELD ("subscription_session_path", TEXT, subscription_session_path),
  FIELD ("stdout_file", TEXT, stdout_file),
  FIELD ("stderr_file", TEXT, stderr_file),
  { NULL },
};
static const Field prebump_fields[] = {
  FIELD ("driver", TEXT, driver),
  FIELD ("binary_changed", FLAG, binary_changed),
  FIELD ("sandbox", OPTIONAL_TEXT, sandbox),
  { NULL },
};
#undef STRUCT
/* clang-format on */

static const char *const provenances[] = {
  [DW_PROVENANCE_NONE] = "none",         [DW_PROVENANCE_SOURCE] = "upstream_source",
  [DW_PROVENANCE_CACHE] = CACHED_SOURCE, [DW_PROVENANCE_PROBE] = "cli_probe",
  [DW_PROVENANCE_BOTH] = "both_agree",
};

/* Writing */

/* Takes @value, which may be NULL. */
static void
set_object (JsonObject *json, const char *key, JsonObject *value)
{
  json_object_set_object_member (json, key, value);
}

static void
set_text (JsonObject *json, const char *key, const char *text)
{
  json_object_set_string_member (json, key, text);
}

static void
set_optional_text (JsonObject *json, const char *key, const char *text)
{
  if (text != NULL)
    set_text (json, key, text);
}

static void
set_texts (JsonObject *json, const char *key, GStrv texts)
{
  dw_object_set_strv (json, key, (const char *const *) texts);
}

static void
set_text_array (JsonObject *json, const char *key, const GPtrArray *texts)
{
  JsonArray *list = dw_object_add_array (json, key);

  for (guint i = 0; i < texts->len; i++)
    json_array_add_string_element (list, texts->pdata[i]);
}

static void
set_answer (JsonObject *json, const char *key, DwAnswer answer)
{
  if (answer == DW_ANSWER_UNKNOWN)
    json_object_set_null_member (json, key);
  else
    json_object_set_boolean_member (json, key, answer == DW_ANSWER_YES);
}

static void
write_field (JsonObject *json, const Field *field, gconstpointer member)
{
  switch (field->type)
    {
    case TEXT:
      set_text (json, field->key, *(char *const *) member);
      break;
    case OPTIONAL_TEXT:
      set_optional_text (json, field->key, *(char *const *) member);
      break;
    case TEXTS:
      set_texts (json, field->key, *(const GStrv *) member);
      break;
    case BOOLEAN:
    case FLAG:
      if (field->type == BOOLEAN || *(const gboolean *) member)
        json_object_set_boolean_member (json, field->key, *(const gboolean *) member);
      break;
    case ANSWER:
      set_answer (json, field->key, *(const DwAnswer *) member);
      break;
    case INT:
      json_object_set_int_member (json, field->key, *(const int *) member);
      break;
    case INT64:
      json_object_set_int_member (json, field->key, *(const gint64 *) member);
      break;
    case TIME:
      dw_object_set_time (json, field->key, *(const gint64 *) member);
      break;
    }
}

static void
write_fields (JsonObject *json, const Field *fields, gconstpointer value)
{
  for (; fields->key != NULL; fields++)
    write_field (json, fields, (const char *) value + fields->offset);
}

/* NULL if @value is. */
static JsonObject *
fields_to_json (const Field *fields, gconstpointer value)
{
  JsonObject *json = value != NULL ? json_object_new () : NULL;

  if (json != NULL)
    write_fields (json, fields, value);
  return json;
}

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
  JsonObject *json = fields_to_json (finding_fields, finding);

  set_text (json, "kind", dw_finding_kind_to_string (finding->kind));
  set_text (json, "impact", dw_impact_to_string (finding->impact));
  dw_loss_write_json (&finding->lost, json, "lost");
  if (finding->repair != NULL)
    set_object (json, "repair", dw_mapping_to_json (finding->repair->mapping));
  if (finding->kind == DW_FINDING_READBACK_MISMATCH)
    {
      set_text (json, "expected", finding->expected != NULL ? finding->expected[0] : NULL);
      set_text (json, "observed", finding->observed);
      return json;
    }

  write_fields (json, finding_place_fields, finding);
  if (finding->expected != NULL)
    set_texts (json, "expected", finding->expected);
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
  set_text (json, "agent", agent);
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
  JsonObject *json = fields_to_json (release_fields, release);

  if (json != NULL)
    json_object_set_boolean_member (json, "ok", TRUE);
  if (json != NULL && release->has_notes)
    write_fields (json, release_note_fields, release);
  return json;
}

static JsonObject *
source_to_json (const DwUpstream *upstream)
{
  JsonObject *json;

  if (!upstream->is_cached)
    return release_to_json (upstream->release);

  json = fields_to_json (cached_source_fields, upstream);
  json_object_set_boolean_member (json, "ok", TRUE);
  set_text (json, "kind", CACHED_SOURCE);
  set_object (json, "cached_source_used", release_to_json (upstream->release));
  return json;
}

static JsonObject *
reconciliation_to_json (const DwReconciliation *reconciliation)
{
  JsonObject *json = fields_to_json (reconciliation_fields, reconciliation);

  if (json != NULL)
    set_text (json, "provenance", provenances[reconciliation->provenance]);
  return json;
}

JsonObject *
dw_upstream_to_json (const DwUpstream *upstream)
{
  JsonObject *json;
  JsonArray *errors;

  g_return_val_if_fail (upstream != NULL, NULL);

  json = json_object_new ();
  set_text (json, "parsed_version", upstream->version);
  set_text (json, "parsed_version_provenance", provenances[upstream->provenance]);
  if (upstream->source_version == NULL)
    json_object_set_null_member (json, "source_status");
  else
    set_text (json, "source_status", upstream->is_cached ? CACHED_SOURCE : "current_fetch");
  set_object (json, "source_used", source_to_json (upstream));
  set_object (json, "reconciliation", reconciliation_to_json (upstream->reconciliation));

  errors = dw_object_add_array (json, "errors");
  for (guint i = 0; i < upstream->errors->len; i++)
    {
      JsonObject *error = dw_array_add_object (errors);

      json_object_set_boolean_member (error, "ok", FALSE);
      write_fields (error, source_error_fields, upstream->errors->pdata[i]);
    }
  return json;
}

static void
write_versions (JsonObject *json, const DwInstalled *installed, const DwUpstream *upstream)
{
  set_object (json, "installed", fields_to_json (installed_fields, installed));
  set_object (json, "upstream", dw_upstream_to_json (upstream));
  set_object (json, "risk", fields_to_json (risk_fields, upstream));
}

/* It has the keys of a command's entry too, for scripts that expect them of every probe. */
static void
write_passive_probe (JsonObject *json, const DwProbeResult *probe)
{
  JsonObject *parsed = dw_object_add_object (json, "parsed");

  set_text (parsed, "bucket", probe->bucket);
  set_texts (parsed, "numeric_keys", probe->numeric_keys);
  set_text (json, "parse", "session_records");
  dw_object_add_array (json, "argv");
  json_object_set_int_member (json, "exit_code", 0);
  set_text (json, "stdout_file", "");
  set_text (json, "stderr_file", "");
}

JsonObject *
dw_probe_result_to_json (const DwProbeResult *probe)
{
  JsonObject *json;

  g_return_val_if_fail (probe != NULL, NULL);

  json = fields_to_json (probe_fields, probe);
  if (probe->is_passive)
    write_passive_probe (json, probe);
  else if (probe->argv == NULL)
    set_text (json, "error", "invalid_probe_argv");
  else
    {
      write_fields (json, command_fields, probe);
      if (probe->captured != NULL)
        set_texts (dw_object_add_object (json, "parsed"), "captured", probe->captured);
      else
        json_object_set_member (json, "parsed", dw_json_to_node (probe->output));
    }
  return json;
}

static void
write_probes (JsonObject *weekly, const GPtrArray *probes)
{
  JsonArray *list = probes->len > 0 ? dw_object_add_array (weekly, "probes") : NULL;

  for (guint i = 0; i < probes->len; i++)
    json_array_add_object_element (list, dw_probe_result_to_json (probes->pdata[i]));
}

static JsonObject *
freshness_to_json (const DwFreshness *freshness, const char *context)
{
  JsonObject *json = fields_to_json (freshness_fields, freshness);

  if (json != NULL)
    {
      set_text (json, "stale_reason", dw_stale_reason_to_string (freshness->reason));
      set_text (json, "mode_context", context);
    }
  return json;
}

static void
write_sample (JsonObject *json, const DwSampleSummary *sample)
{
  DwShapes *shapes;

  if (sample->n_sessions == 0)
    {
      set_text (json, "error", "no_files_found");
      set_texts (json, "roots", sample->roots);
      set_text (json, "glob", sample->glob);
      set_text (json, "kind", sample->kind);
      return;
    }

  json_object_set_int_member (json, "parsed_lines", sample->n_records);
  json_object_set_int_member (json, "parse_errors", sample->n_bad_records);
  for (guint i = 0; i < sample->counts->len; i++)
    json_object_set_int_member (json, g_array_index (sample->counts, DwRecordCount, i).name,
                                g_array_index (sample->counts, DwRecordCount, i).count);

  shapes = dw_sample_get_shapes (sample->shapes);
  set_text (json, "file", sample->newest_file);
  set_texts (json, "sampled_files", sample->files);
  json_object_set_int_member (json, "sampled_sessions", sample->n_sessions);
  json_object_set_double_member (json, "mtime_epoch", (double) sample->newest_time / 1000);
  dw_object_set_time (json, "mtime_utc", sample->newest_time);
  json_object_set_int_member (json, "nested_depth", DW_MAX_BUCKET_DEPTH);
  set_texts (json, "nested_opaque_keys", sample->opaque_keys);
  set_object (json, "type_keys", dw_shapes_get_type_keys (shapes));
  set_object (json, "type_counts", dw_shapes_get_type_counts (shapes));
}

/* Scripts look for some companions in the @sample too, as NAME_file and NAME_error. */
static void
write_companion (JsonObject *json, JsonObject *sample, const DwCompanion *companion)
{
  const char *error = dw_companion_state_to_string (companion->state);

  write_fields (json, companion_fields, companion);
  json_object_set_boolean_member (json, "ok", error == NULL);
  set_optional_text (json, "error", error);
  if (companion->reported_as != NULL)
    {
      g_autofree char *file_key = g_strconcat (companion->reported_as, "_file", NULL);
      g_autofree char *error_key = g_strconcat (companion->reported_as, "_error", NULL);

      set_text (sample, file_key,
                companion->state == DW_COMPANION_MISSING ? NULL : companion->resolved);
      set_text (sample, error_key, error);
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

      set_text (json, "file", omission->path);
      set_texts (json, "tables", tables);
      json_array_add_object_element (list, json);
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
  set_optional_text (json, "error", errors[layout->state]);
  set_texts (json, "patterns", layout->patterns);
  set_text (json, "description", layout->description);
  if (layout->moved_files[0] != NULL)
    set_texts (json, "stray_files", layout->moved_files);
  if (layout->new_roots->len > 0)
    {
      JsonArray *list = dw_object_add_array (json, "new_roots");

      for (guint i = 0; i < layout->new_roots->len; i++)
        json_array_add_object_element (list, dw_new_root_to_json (layout->new_roots->pdata[i]));
    }
  if (layout->omissions != NULL && layout->omissions->len > 0)
    write_unread_tables (dw_object_add_array (json, "unread_tables"), layout->omissions);
  if (layout->file != NULL)
    {
      set_text (json, "file", layout->file);
      set_text (json, "matched_pattern", layout->matched_pattern);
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
  set_text_array (json, "fixtures", baseline->sources);
  set_object (json, "type_keys", dw_shapes_get_type_keys (baseline->shapes));
  json_object_set_array_member (json, "evidence", json_array_ref (baseline->evidence));
  dw_object_set_time (json, "made_utc", baseline->made_at);
}

static void
write_weekly (JsonObject *json, const DwAgentResult *result)
{
  JsonObject *sample = dw_object_add_object (json, "local_schema");

  write_sample (sample, result->sample);
  write_layout (dw_object_add_object (json, "discovery_path_contract"), sample, result->layout);
  write_probes (json, result->probes);
  set_optional_text (json, "baseline_error", result->baseline_error);
  if (result->upstream->reconciliation != NULL)
    set_object (json, "latest_version_reconciliation",
                reconciliation_to_json (result->upstream->reconciliation));
  if (result->diff != NULL)
    {
      write_baseline (dw_object_add_object (json, "baseline_schema"), result->baseline);
      set_object (json, "schema_diff", dw_diff_to_json (result->diff));
    }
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
  set_text_array (json, "compared", readback->compared);
  set_text_array (json, "not_compared", readback->not_compared);
  write_findings (json, "findings", readback->findings);
}

/* @diff is NULL if there was no session to compare. */
static void
write_prebump_evidence (JsonObject *json, const DwPrebumpResult *prebump, const DwDiff *diff)
{
  DwAnswer matches = DW_ANSWER_UNKNOWN;

  if (diff != NULL)
    matches = dw_diff_matches (diff) ? DW_ANSWER_YES : DW_ANSWER_NO;
  set_answer (json, "fresh_session_matches_baseline", matches);
  set_answer (json, "schema_matches_baseline", matches);
  json_object_set_boolean_member (json, "fresh_evidence_available", matches == DW_ANSWER_YES);
  set_object (json, "schema_diff", dw_diff_to_json (diff));
  set_object (json, "sample_freshness", freshness_to_json (prebump->freshness, "normal"));
  set_text (json, "model_source", get_model_source (prebump));
  set_text_array (json, "auth_warnings", prebump->auth_warnings);
  if (prebump->sample != NULL)
    set_object (json, "fingerprint", dw_sample_to_json (prebump->sample));
  if (prebump->readback != NULL)
    write_readback (dw_object_add_object (json, "readback"), prebump->readback);
}

static void
write_candidate (JsonObject *json, const DwPrebumpResult *prebump)
{
  g_autofree char *answer = dw_candidate_dup_answer (prebump, prebump->agent);

  set_text (json, "requested", prebump->candidate);
  set_text (json, "version", prebump->binary != NULL ? prebump->binary->version : NULL);
  set_text (json, "upgrade", dw_upgrade_to_string (dw_prebump_result_get_upgrade (prebump)));
  set_text (json, "answer", answer);
}

static JsonObject *
prebump_to_json (const DwPrebumpResult *prebump)
{
  JsonObject *json = fields_to_json (prebump_fields, prebump);
  JsonObject *evidence = dw_object_add_object (json, "evidence");

  set_text (json, "agent", prebump->agent);
  json_object_set_boolean_member (json, "ok", prebump->failure == DW_FAILURE_NONE);
  set_text (json, "failure_class", dw_failure_to_string (prebump->failure));
  set_optional_text (json, "message", dw_prebump_result_get_message (prebump));
  if (dw_prebump_result_get_status (prebump) == DW_PREBUMP_REFUSED)
    set_text (json, "fatal", "config");
  if (prebump->candidate != NULL)
    write_candidate (dw_object_add_object (json, "candidate"), prebump);
  if (!prebump->was_attempted)
    {
      set_text (json, "error", prebump->error);
      return json;
    }

  write_fields (json, prebump_outcome_fields, prebump);
  set_text (json, "model_source", get_model_source (prebump));
  set_object (json, "binary", fields_to_json (binary_fields, prebump->binary));
  write_prebump_evidence (evidence, prebump, prebump->diff);
  if (prebump->has_run)
    {
      json_object_set_boolean_member (json, "network_isolated", prebump->is_isolated);
      json_object_set_boolean_member (json, "real_home", prebump->in_real_home);
      json_object_set_double_member (json, "run_seconds", prebump->run_seconds);
    }
  return json;
}

static JsonObject *
earlier_prebump_to_json (const DwAgentResult *result)
{
  JsonObject *json;

  if (result->prebump == NULL)
    return NULL;

  json = json_object_new ();
  write_prebump_evidence (json, result->prebump, result->prebump_diff);
  set_text (json, "source", PREBUMP_SOURCE);
  set_text (json, "report", result->prebump_report);
  dw_object_set_time (json, "timestamp_utc", result->prebump_time);
  set_text (json, "session_path", result->prebump->session_path);
  set_object (json, "binary", fields_to_json (binary_fields, result->prebump->binary));
  return json;
}

static JsonObject *
failed_prebump_to_json (const DwAgentResult *result)
{
  JsonObject *json = fields_to_json (prebump_outcome_fields, result->failed_prebump);

  if (json != NULL)
    {
      set_text (json, "source", "latest_failed_prebump_report");
      set_text (json, "report", result->failed_prebump_report);
      set_text (json, "failure_class", dw_failure_to_string (result->failed_prebump->failure));
    }
  return json;
}

static void
write_evidence (JsonObject *json, const DwAgentResult *result, const DwCheckReport *report)
{
  gboolean passed = result->decision.has_prebump_pass;
  const char *context = report->skipped_update ? "skip_update" : "normal";

  set_answer (json, "schema_matches_baseline", result->decision.matches);
  set_object (json, "schema_diff", dw_diff_to_json (dw_agent_result_get_deciding_diff (result)));
  set_object (json, "sample_freshness",
              freshness_to_json (dw_agent_result_get_deciding_freshness (result),
                                 passed ? PREBUMP_SOURCE : context));
  json_object_set_boolean_member (json, "fresh_evidence_available", passed);
  set_text (json, "fresh_evidence_source", passed ? PREBUMP_SOURCE : NULL);
  set_object (json, "prebump_evidence", passed ? earlier_prebump_to_json (result) : NULL);
  set_object (json, "prebump_mismatch", passed ? NULL : earlier_prebump_to_json (result));
  set_object (json, "failed_prebump_evidence", failed_prebump_to_json (result));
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

  set_text (json, "question", question);
  set_text (json, "verdict", dw_verdict_to_string (decision->verdict));
  set_text (json, "scope", dw_scope_to_string (decision->scope));
  set_text (json, "confidence", dw_level_to_string (decision->confidence));
  set_texts (json, "blockers", blockers);
  set_text (json, "next_action", decision->next_action == DW_ACTION_NONE ? "none" : next_step);
  set_text (json, "next_action_code", dw_next_action_to_string (decision->next_action));
  set_text (json, "latest_status", dw_latest_status_to_string (decision->latest_status));
  set_text (json, "evidence_source", name_evidence (decision));
  set_text (json, "verified_version", result->verified_version);
  set_text (json, "installed_version", result->installed->version);
  set_text (json, "latest_available_version", result->upstream->version);
  set_answer (json, "supports_installed", decision->supports_installed);
  set_answer (json, "supports_latest", decision->supports_latest);
  json_object_set_boolean_member (json, "fresh_schema_evidence", decision->is_fresh);
  if (result->sample == NULL)
    return;

  json_object_set_boolean_member (json, "latest_real_session_evidence", decision->has_prebump_pass);
  json_object_set_boolean_member (json, "real_session_driver_configured", result->has_driver);
  set_object (json, "latest_real_session_failure", failed_prebump_to_json (result));
}

static JsonObject *
flags_to_json (const DwDecision *decision)
{
  JsonObject *json = json_object_new ();

  json_object_set_boolean_member (json, "stale_sample", decision->stale_sample);
  set_text (json, "format_drift", dw_drift_to_string (decision->format_drift));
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
  set_object (json, "flags", result->sample != NULL ? flags_to_json (decision) : NULL);
  set_text (json, "limits", result->limits);
  json_object_set_int_member (json, "encrypted_files", result->n_encrypted_files);
  set_text (json, "verified_version", result->verified_version);
  write_versions (json, result->installed, result->upstream);
  write_evidence (dw_object_add_object (json, "evidence"), result, report);
  write_compatibility (dw_object_add_object (json, "compatibility"), result);
  set_text (json, "severity", dw_level_to_string (decision->severity));
  set_text (json, "recommendation", dw_recommendation_to_string (decision->recommendation));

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
      set_object (json, "repairs_applied", dw_repairs_to_json (result->repairs));
    }
  return json;
}

/* Returns the empty "results". */
static JsonObject *
write_header (JsonObject *json, const DwReportHeader *header, const char *mode)
{
  set_text (json, "timestamp_utc", header->timestamp);
  set_text (json, "mode", mode);
  set_text (json, "report_dir", header->folder);
  return dw_object_add_object (json, "results");
}

JsonObject *
dw_check_report_to_json (const DwCheckReport *report)
{
  JsonObject *json;
  JsonObject *results;

  g_return_val_if_fail (report != NULL, NULL);

  json = json_object_new ();
  results =
      write_header (json, &report->header, report->mode == DW_CHECK_DAILY ? "daily" : "weekly");
  set_text (json, "config", report->config_path);
  if (report->mode == DW_CHECK_LOCAL)
    dw_object_set_time (json, "checked_utc", report->checked_at);
  for (guint i = 0; i < report->results->len; i++)
    {
      const DwAgentResult *result = report->results->pdata[i];

      set_object (results, result->agent, dw_agent_result_to_json (result, report));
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
  results = write_header (json, &report->header, "prebump");
  for (guint i = 0; i < report->results->len; i++)
    {
      const DwPrebumpResult *result = report->results->pdata[i];

      set_object (results, result->agent, prebump_to_json (result));
    }
  return json;
}

static JsonObject *
saved_result_to_json (const DwSavedResult *saved)
{
  JsonObject *json;

  if (saved->prebump != NULL)
    return prebump_to_json (saved->prebump);

  json = json_object_new ();
  write_versions (json, saved->installed, saved->upstream);
  write_probes (dw_object_add_object (json, "weekly"), saved->probes);
  set_object (dw_object_add_object (json, "evidence"), "sample_freshness",
              freshness_to_json (saved->freshness, "normal"));
  json_object_set_int_member (json, "finding_count", saved->n_findings);
  return json;
}

JsonObject *
dw_saved_report_to_json (const DwSavedReport *self)
{
  JsonObject *json;
  JsonObject *results;
  const char *mode;

  g_return_val_if_fail (self != NULL, NULL);

  mode = self->is_weekly ? "weekly" : "daily";
  json = json_object_new ();
  results = write_header (json, &(DwReportHeader){ self->timestamp },
                          self->is_prebump ? "prebump" : mode);
  for (guint i = 0; i < self->results->len; i++)
    {
      const DwSavedResult *saved = self->results->pdata[i];

      set_object (results, saved->agent, saved_result_to_json (saved));
    }
  return json;
}

/* Reading */

static const DwJson *
get_object (const DwJson *json, const char *path)
{
  const DwJson *value = dw_json_get (json, path);

  return dw_json_is (value, DW_JSON_OBJECT) ? value : NULL;
}

static void
read_field (const DwJson *value, FieldType type, gpointer member)
{
  switch (type)
    {
    case TEXT:
    case OPTIONAL_TEXT:
      g_free (*(char **) member);
      *(char **) member = g_strdup (dw_json_string (value, NULL));
      break;
    case TEXTS:
      g_strfreev (*(GStrv *) member);
      *(GStrv *) member = dw_json_is (value, DW_JSON_ARRAY) ? dw_json_dup_strv (value, NULL) : NULL;
      break;
    case BOOLEAN:
    case FLAG:
      *(gboolean *) member = dw_json_bool (value, NULL);
      break;
    case ANSWER:
      if (dw_json_is (value, DW_JSON_BOOL))
        *(DwAnswer *) member = dw_json_bool (value, NULL) ? DW_ANSWER_YES : DW_ANSWER_NO;
      break;
    case INT:
      *(int *) member = (int) dw_json_int (value, NULL);
      break;
    case INT64:
      *(gint64 *) member = dw_json_int (value, NULL);
      break;
    case TIME:
      *(gint64 *) member = dw_json_time (value, NULL);
      break;
    }
}

/* Returns @value. */
static gpointer
read_fields (const DwJson *json, const Field *fields, gpointer value)
{
  for (; fields->key != NULL; fields++)
    read_field (dw_json_member (json, fields->key), fields->type, (char *) value + fields->offset);
  return value;
}

/* A kind from a later version is still a finding, and counts as data that cannot be parsed. */
static DwFinding *
read_finding (const DwJson *json)
{
  DwFinding *finding = dw_finding_new (DW_FINDING_UNPARSEABLE, DW_IMPACT_BREAKING);
  const DwJson *expected = dw_json_member (json, "expected");

  for (DwFindingKind kind = 0; kind < DW_N_FINDING_KINDS; kind++)
    if (dw_json_equals (json, "kind", dw_finding_kind_to_string (kind)))
      finding->kind = kind;
  if (dw_json_equals (json, "impact", dw_impact_to_string (DW_IMPACT_ADDITIVE)))
    finding->impact = DW_IMPACT_ADDITIVE;

  finding->lost = dw_loss_read_json (json, "lost");
  read_fields (json, finding_fields, finding);
  read_fields (json, finding_place_fields, finding);
  if (dw_json_is (expected, DW_JSON_STRING))
    finding->expected = g_strdupv ((char *[]){ (char *) expected->string, NULL });
  else
    read_field (expected, TEXTS, &finding->expected);
  return finding;
}

static void
read_findings (const DwJson *list, GPtrArray *findings)
{
  DW_JSON_FOREACH (json, list)
    g_ptr_array_add (findings, read_finding (json));
}

static guint
count_findings (const DwJson *result)
{
  g_autoptr (GPtrArray) findings = dw_finding_array_new ();
  guint count = 0;

  read_findings (dw_json_get (result, "evidence.schema_diff.findings"), findings);
  read_findings (dw_json_get (result, "evidence.prebump_mismatch.schema_diff.findings"), findings);
  for (guint i = 0; i < findings->len; i++)
    {
      guint first = 0;

      while (dw_finding_compare (findings->pdata[first], findings->pdata[i]) != 0)
        first++;
      count += first == i;
    }
  return MAX (count, (guint) dw_json_int (result, "finding_count"));
}

static DwProvenance
read_provenance (const DwJson *json, const char *key)
{
  for (DwProvenance provenance = 0; provenance < G_N_ELEMENTS (provenances); provenance++)
    if (dw_json_equals (json, key, provenances[provenance]))
      return provenance;
  return DW_PROVENANCE_NONE;
}

static DwRelease *
read_release (const DwJson *json)
{
  DwRelease *release;

  if (!dw_json_bool (json, "ok"))
    return NULL;

  release = read_fields (json, release_fields, dw_release_new ());
  release->has_notes = dw_json_member (json, "tag_name") != NULL;
  return read_fields (json, release_note_fields, release);
}

static DwUpstream *
read_upstream (const DwJson *result)
{
  const DwJson *json = dw_json_member (result, "upstream");
  const DwJson *source = dw_json_member (json, "source_used");
  const DwJson *reconciliation = get_object (json, "reconciliation");
  DwUpstream *upstream = dw_upstream_new ();

  read_fields (dw_json_member (result, "risk"), risk_fields, upstream);
  read_fields (source, cached_source_fields, upstream);
  upstream->version = g_strdup (dw_json_string (json, "parsed_version"));
  upstream->provenance = read_provenance (json, "parsed_version_provenance");
  upstream->is_cached = dw_json_equals (json, "source_status", CACHED_SOURCE) ||
                        dw_json_equals (source, "kind", CACHED_SOURCE);
  upstream->release =
      read_release (upstream->is_cached ? dw_json_member (source, "cached_source_used") : source);

  DW_JSON_FOREACH (error, dw_json_member (json, "errors"))
    g_ptr_array_add (upstream->errors,
                     read_fields (error, source_error_fields, g_new0 (DwSourceError, 1)));

  if (reconciliation != NULL)
    {
      upstream->reconciliation =
          read_fields (reconciliation, reconciliation_fields, g_new0 (DwReconciliation, 1));
      upstream->reconciliation->provenance = read_provenance (reconciliation, "provenance");
    }
  return upstream;
}

static GPtrArray *
read_command_probes (const DwJson *list)
{
  GPtrArray *probes = dw_probe_result_array_new ();

  DW_JSON_FOREACH (json, list)
    if (!dw_json_bool (json, "passive"))
      {
        DwProbeResult *probe = read_fields (json, probe_fields, g_new0 (DwProbeResult, 1));
        const DwJson *output = get_object (json, "parsed");

        probe->output = output != NULL ? dw_json_copy (output) : NULL;
        g_ptr_array_add (probes, read_fields (json, command_fields, probe));
      }
  return probes;
}

static DwFreshness *
read_freshness (const DwJson *result)
{
  const DwJson *json = get_object (result, "evidence.sample_freshness");
  DwFreshness *freshness;

  if (json == NULL)
    return NULL;

  freshness = read_fields (json, freshness_fields, g_new0 (DwFreshness, 1));
  for (DwStaleReason reason = DW_STALE_NONE + 1; reason < DW_N_STALE_REASONS; reason++)
    if (dw_json_equals (json, "stale_reason", dw_stale_reason_to_string (reason)))
      freshness->reason = reason;
  return freshness;
}

static void
read_text_array (const DwJson *list, GPtrArray *texts)
{
  DW_JSON_FOREACH (text, list)
    if (text->type == DW_JSON_STRING)
      g_ptr_array_add (texts, g_strdup (text->string));
}

static void
read_session (const DwJson *evidence, DwPrebumpResult *prebump)
{
  const DwJson *readback = get_object (evidence, "readback");

  prebump->sample = dw_sample_new_from_json (NULL, dw_json_member (evidence, "fingerprint"));
  prebump->diff = dw_diff_new_empty ();
  prebump->diff->lost = dw_loss_read_json (dw_json_member (evidence, "schema_diff"), "lost");
  read_findings (dw_json_get (evidence, "schema_diff.findings"), prebump->diff->findings);
  if (readback == NULL)
    return;

  prebump->readback = dw_readback_new ();
  read_text_array (dw_json_member (readback, "compared"), prebump->readback->compared);
  read_text_array (dw_json_member (readback, "not_compared"), prebump->readback->not_compared);
  read_findings (dw_json_member (readback, "findings"), prebump->readback->findings);
}

static DwFailure
read_failure (const DwJson *json)
{
  if (dw_json_bool (json, "ok"))
    return DW_FAILURE_NONE;

  for (DwFailure failure = DW_FAILURE_NONE + 1; failure < DW_N_FAILURES; failure++)
    if (dw_json_equals (json, "failure_class", dw_failure_to_string (failure)))
      return failure;
  return DW_FAILURE_DRIVER;
}

/* NULL for a run of a candidate, which says nothing of the installed build, and for a success that
 * lacks what a later check needs to judge it again. */
static DwPrebumpResult *
read_prebump (const DwJson *json)
{
  g_autoptr (DwPrebumpResult) prebump = dw_prebump_result_new (json->key);
  const DwJson *evidence = dw_json_member (json, "evidence");

  if (dw_json_member (json, "candidate") != NULL)
    return NULL;

  read_fields (json, prebump_fields, prebump);
  read_fields (json, prebump_outcome_fields, prebump);
  read_text_array (dw_json_member (evidence, "auth_warnings"), prebump->auth_warnings);
  prebump->was_attempted = TRUE;
  prebump->is_live = dw_json_equals (json, "model_source", "live");
  prebump->failure = read_failure (json);
  prebump->freshness = read_freshness (json);
  if (prebump->failure != DW_FAILURE_NONE)
    return g_steal_pointer (&prebump);

  if (prebump->freshness == NULL || prebump->binary_changed ||
      get_object (json, "binary") == NULL || get_object (evidence, "fingerprint.buckets") == NULL)
    return NULL;

  prebump->binary =
      read_fields (dw_json_member (json, "binary"), binary_fields, g_new0 (DwBinary, 1));
  read_session (evidence, prebump);
  return g_steal_pointer (&prebump);
}

static void
saved_result_free (gpointer data)
{
  g_autofree DwSavedResult *saved = data;

  g_clear_pointer (&saved->installed, dw_installed_free);
  g_clear_pointer (&saved->upstream, dw_upstream_free);
  g_clear_pointer (&saved->probes, g_ptr_array_unref);
  g_clear_pointer (&saved->freshness, dw_freshness_free);
  g_clear_pointer (&saved->prebump, dw_prebump_result_unref);
}

static void
read_result (DwSavedReport *self, const DwJson *json)
{
  DwSavedResult saved = { self, g_intern_string (json->key) };

  if (self->is_prebump)
    saved.prebump = read_prebump (json);
  else
    {
      saved.installed = read_fields (dw_json_member (json, "installed"), installed_fields,
                                     g_new0 (DwInstalled, 1));
      saved.upstream = read_upstream (json);
      saved.probes = read_command_probes (dw_json_get (json, "weekly.probes"));
      saved.freshness = read_freshness (json);
      saved.n_findings = count_findings (json);
    }

  if (saved.prebump != NULL || !self->is_prebump)
    g_ptr_array_add (self->results, g_memdup2 (&saved, sizeof saved));
}

DwSavedReport *
dw_saved_report_new (const char *path, const DwJson *json)
{
  const DwJson *results = get_object (json, "results");
  DwSavedReport *self;

  g_return_val_if_fail (path != NULL, NULL);

  self = g_new0 (DwSavedReport, 1);
  self->path = g_strdup (path);
  self->timestamp = g_strdup (dw_json_string (json, "timestamp_utc"));
  self->time = dw_json_time (json, "timestamp_utc");
  self->is_weekly = dw_json_equals (json, "mode", "weekly");
  self->is_prebump = dw_json_equals (json, "mode", "prebump");
  self->is_own = results != NULL;
  self->results = g_ptr_array_new_with_free_func (saved_result_free);

  DW_JSON_FOREACH (result, results)
    {
      /* Every result of Driftwood's has this key, and agent_watch never writes it. */
      self->is_own &=
          dw_json_member (result, self->is_prebump ? "failure_class" : "encrypted_files") != NULL;
      if (result->type == DW_JSON_OBJECT)
        read_result (self, result);
    }
  return self;
}

void
dw_saved_report_free (DwSavedReport *self)
{
  g_free (self->path);
  g_free (self->timestamp);
  g_free (self->stamp);
  g_ptr_array_unref (self->results);
  g_free (self);
}
