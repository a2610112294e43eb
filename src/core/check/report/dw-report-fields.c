/* The plain members of a report, in tables that serve both writing and reading. */
#include "check/report/dw-report-private.h"

/* clang-format off */
#define FIELD(key, type, member) { key, DW_REPORT_##type, G_STRUCT_OFFSET (STRUCT, member) }

#define STRUCT DwFinding
const DwReportField dw_finding_fields[] = {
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
const DwReportField dw_finding_place_fields[] = {
  FIELD ("session_id", TEXT, session_id),
  FIELD ("stream", TEXT, stream),
  { NULL },
};
#undef STRUCT

#define STRUCT DwInstalled
const DwReportField dw_installed_fields[] = {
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
const DwReportField dw_binary_fields[] = {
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
const DwReportField dw_release_fields[] = {
  FIELD ("version", TEXT, version),
  FIELD ("url", OPTIONAL_TEXT, url),
  { NULL },
};
const DwReportField dw_release_note_fields[] = {
  FIELD ("html_url", TEXT, html_url),
  FIELD ("tag_name", TEXT, tag_name),
  FIELD ("name", TEXT, name),
  FIELD ("body", TEXT, body),
  FIELD ("published_at", TEXT, published_at),
  { NULL },
};
#undef STRUCT

#define STRUCT DwSourceError
const DwReportField dw_source_error_fields[] = {
  FIELD ("error", TEXT, code),
  FIELD ("kind", TEXT, kind),
  FIELD ("detail", OPTIONAL_TEXT, detail),
  FIELD ("url", OPTIONAL_TEXT, url),
  { NULL },
};
#undef STRUCT

#define STRUCT DwReconciliation
const DwReportField dw_reconciliation_fields[] = {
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
const DwReportField dw_cached_source_fields[] = {
  FIELD ("version", TEXT, source_version),
  FIELD ("report", TEXT, cached_report),
  FIELD ("report_timestamp_utc", TEXT, cached_timestamp),
  { NULL },
};
const DwReportField dw_risk_fields[] = {
  FIELD ("schema_keyword_hits", TEXTS, schema_keywords),
  FIELD ("usage_keyword_hits", TEXTS, usage_keywords),
  FIELD ("monitoring_failed", BOOLEAN, has_failed),
  { NULL },
};
#undef STRUCT

#define STRUCT DwProbeResult
const DwReportField dw_probe_fields[] = {
  FIELD ("label", TEXT, label),
  FIELD ("ok", BOOLEAN, ok),
  FIELD ("passive", FLAG, is_passive),
  FIELD ("explained_by_drift", FLAG, is_explained_by_drift),
  { NULL },
};
const DwReportField dw_command_fields[] = {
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
const DwReportField dw_freshness_fields[] = {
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
const DwReportField dw_companion_fields[] = {
  FIELD ("path", OPTIONAL_TEXT, path),
  FIELD ("resolved", OPTIONAL_TEXT, resolved),
  FIELD ("must_parse", OPTIONAL_TEXT, must_parse),
  FIELD ("note", OPTIONAL_TEXT, note),
  { NULL },
};
#undef STRUCT

#define STRUCT DwPrebumpResult
const DwReportField dw_prebump_outcome_fields[] = {
  FIELD ("error", TEXT, error),
  FIELD ("session_path", TEXT, session_path),
  FIELD ("subscription_session_path", TEXT, subscription_session_path),
  FIELD ("stdout_file", TEXT, stdout_file),
  FIELD ("stderr_file", TEXT, stderr_file),
  { NULL },
};
const DwReportField dw_prebump_fields[] = {
  FIELD ("driver", TEXT, driver),
  FIELD ("binary_changed", FLAG, binary_changed),
  FIELD ("sandbox", OPTIONAL_TEXT, sandbox),
  { NULL },
};
#undef STRUCT
/* clang-format on */

const char *const dw_provenance_names[] = {
  [DW_PROVENANCE_NONE] = "none",         [DW_PROVENANCE_SOURCE] = "upstream_source",
  [DW_PROVENANCE_CACHE] = CACHED_SOURCE, [DW_PROVENANCE_PROBE] = "cli_probe",
  [DW_PROVENANCE_BOTH] = "both_agree",
};

void
dw_report_set_optional_text (JsonObject *json, const char *key, const char *text)
{
  if (text != NULL)
    json_object_set_string_member (json, key, text);
}

void
dw_report_set_texts (JsonObject *json, const char *key, GStrv texts)
{
  dw_object_set_strv (json, key, (const char *const *) texts);
}

void
dw_report_set_text_array (JsonObject *json, const char *key, const GPtrArray *texts)
{
  JsonArray *list = dw_object_add_array (json, key);

  for (guint i = 0; i < texts->len; i++)
    json_array_add_string_element (list, texts->pdata[i]);
}

void
dw_report_set_answer (JsonObject *json, const char *key, DwAnswer answer)
{
  if (answer == DW_ANSWER_UNKNOWN)
    json_object_set_null_member (json, key);
  else
    json_object_set_boolean_member (json, key, answer == DW_ANSWER_YES);
}

static void
write_field (JsonObject *json, const DwReportField *field, gconstpointer member)
{
  switch (field->type)
    {
    case DW_REPORT_TEXT:
      json_object_set_string_member (json, field->key, *(char *const *) member);
      break;
    case DW_REPORT_OPTIONAL_TEXT:
      dw_report_set_optional_text (json, field->key, *(char *const *) member);
      break;
    case DW_REPORT_TEXTS:
      dw_report_set_texts (json, field->key, *(const GStrv *) member);
      break;
    case DW_REPORT_BOOLEAN:
    case DW_REPORT_FLAG:
      if (field->type == DW_REPORT_BOOLEAN || *(const gboolean *) member)
        json_object_set_boolean_member (json, field->key, *(const gboolean *) member);
      break;
    case DW_REPORT_ANSWER:
      dw_report_set_answer (json, field->key, *(const DwAnswer *) member);
      break;
    case DW_REPORT_INT:
      json_object_set_int_member (json, field->key, *(const int *) member);
      break;
    case DW_REPORT_INT64:
      json_object_set_int_member (json, field->key, *(const gint64 *) member);
      break;
    case DW_REPORT_TIME:
      dw_object_set_time (json, field->key, *(const gint64 *) member);
      break;
    }
}

void
dw_report_write_fields (JsonObject *json, const DwReportField *fields, gconstpointer value)
{
  for (; fields->key != NULL; fields++)
    write_field (json, fields, (const char *) value + fields->offset);
}

JsonObject *
dw_report_fields_to_json (const DwReportField *fields, gconstpointer value)
{
  JsonObject *json = value != NULL ? json_object_new () : NULL;

  if (json != NULL)
    dw_report_write_fields (json, fields, value);
  return json;
}

void
dw_report_read_field (const DwJson *value, DwReportFieldType type, gpointer member)
{
  switch (type)
    {
    case DW_REPORT_TEXT:
    case DW_REPORT_OPTIONAL_TEXT:
      g_free (*(char **) member);
      *(char **) member = g_strdup (dw_json_string (value, NULL));
      break;
    case DW_REPORT_TEXTS:
      g_strfreev (*(GStrv *) member);
      *(GStrv *) member = dw_json_is (value, DW_JSON_ARRAY) ? dw_json_dup_strv (value, NULL) : NULL;
      break;
    case DW_REPORT_BOOLEAN:
    case DW_REPORT_FLAG:
      *(gboolean *) member = dw_json_bool (value, NULL);
      break;
    case DW_REPORT_ANSWER:
      if (dw_json_is (value, DW_JSON_BOOL))
        *(DwAnswer *) member = dw_json_bool (value, NULL) ? DW_ANSWER_YES : DW_ANSWER_NO;
      break;
    case DW_REPORT_INT:
      *(int *) member = (int) dw_json_int (value, NULL);
      break;
    case DW_REPORT_INT64:
      *(gint64 *) member = dw_json_int (value, NULL);
      break;
    case DW_REPORT_TIME:
      *(gint64 *) member = dw_json_time (value, NULL);
      break;
    }
}

gpointer
dw_report_read_fields (const DwJson *json, const DwReportField *fields, gpointer value)
{
  for (; fields->key != NULL; fields++)
    dw_report_read_field (dw_json_member (json, fields->key), fields->type,
                          (char *) value + fields->offset);
  return value;
}
