#include "check/dw-prebump-evidence.h"

#include "base/dw-time.h"
#include "check/report/dw-report-json.h"
#include "check/sessions/dw-freshness.h"
#include "fingerprint/dw-diff.h"
#include "fingerprint/dw-finding.h"
#include "fingerprint/dw-sample.h"
#include "json/dw-object-view.h"

static void
copy_members (JsonObject *to, const DwJson *from, const char *const *keys)
{
  for (; *keys != NULL; keys++)
    json_object_set_member (to, *keys, dw_json_to_node (dw_json_member (from, *keys)));
}

/* A stored fingerprint has no places, but the findings of its own day do. */
static void
restore_finding (JsonObject *diff, const DwJson *stored)
{
  static const char *const place[] = {
    "count", "file", "line", "stream", "first_seen_utc", "first_seen_version", NULL,
  };
  JsonArray *findings = json_object_get_array_member (diff, "findings");
  g_autoptr (JsonObject) old = dw_view_copy_object (stored);

  if (dw_json_equals (stored, "kind", "readback_mismatch"))
    dw_diff_json_add_finding (diff, g_steal_pointer (&old));

  for (guint i = 0; old != NULL && i < json_array_get_length (findings); i++)
    if (dw_finding_json_compare (json_array_get_object_element (findings, i), old) == 0)
      copy_members (json_array_get_object_element (findings, i), stored, place);
}

/* Against today's baseline, so that accepting a change clears the alarm. */
static JsonObject *
diff_again (const DwAgent *agent, const DwJson *evidence, const DwBaseline *baseline)
{
  const DwJson *rules = dw_json_member (agent->descriptor, "fingerprint");
  g_autoptr (DwSample) sample =
      dw_sample_new_from_json (rules, dw_json_member (evidence, "fingerprint"));
  JsonObject *diff = dw_diff_json_new (rules, dw_sample_get_shapes (sample), baseline, 0);

  DW_JSON_FOREACH (stored, dw_json_get (evidence, "schema_diff.findings"))
    restore_finding (diff, stored);
  return diff;
}

static void
weigh_run (DwPrebumpEvidence *self, const DwSavedReport *report, const DwAgent *agent,
           const DwBaseline *baseline)
{
  static const char *const facts[] = { "session_path", "model_source", "binary", NULL };
  const DwJson *entry = dw_saved_report_get_result (report, agent->key);
  const DwJson *stored = dw_json_member (entry, "evidence");
  gboolean matches = dw_json_bool (stored, "fresh_session_matches_baseline");
  g_autoptr (JsonObject) evidence = dw_view_copy_object (stored);

  if (dw_json_is (dw_json_get (stored, "fingerprint.buckets"), DW_JSON_OBJECT))
    {
      JsonObject *diff = diff_again (agent, stored, baseline);

      matches = dw_diff_json_matches (diff);
      json_object_set_object_member (evidence, "schema_diff", diff);
    }
  if (matches && dw_json_bool (stored, "sample_freshness.is_stale"))
    return;

  json_object_set_boolean_member (evidence, "fresh_session_matches_baseline", matches);
  json_object_set_boolean_member (evidence, "schema_matches_baseline", matches);
  json_object_set_boolean_member (evidence, "fresh_evidence_available", matches);
  json_object_set_string_member (evidence, "source", "latest_prebump_report");
  json_object_set_string_member (evidence, "report", report->path);
  dw_object_set_time (evidence, "timestamp_utc", report->time);
  copy_members (evidence, entry, facts);
  self->matches = matches ? DW_ANSWER_YES : DW_ANSWER_NO;
  self->evidence = g_steal_pointer (&evidence);
}

static JsonObject *
describe_failure (const DwSavedReport *report, const DwJson *entry)
{
  static const char *const facts[] = { "error", "session_path", "stdout_file", "stderr_file",
                                       NULL };
  g_autofree char *class = g_strdup (dw_json_string (entry, "failure_class"));
  JsonObject *failure = json_object_new ();

  json_object_set_string_member (failure, "source", "latest_failed_prebump_report");
  json_object_set_string_member (failure, "report", report->path);
  json_object_set_string_member (failure, "failure_class", class != NULL ? class : "driver_failed");
  copy_members (failure, entry, facts);
  return failure;
}

DwPrebumpEvidence *
dw_prebump_evidence_find (GPtrArray *prebump_reports, const DwAgent *agent, DwInstalled *installed,
                          const DwBaseline *baseline, GCancellable *cancellable)
{
  DwPrebumpEvidence *self = g_new0 (DwPrebumpEvidence, 1);
  gint64 window = dw_freshness_get_window (agent->descriptor);
  gint64 installed_at =
      installed->program != NULL ? dw_stamp_get_time (&installed->program->stamp) : 0;

  for (guint i = 0; i < prebump_reports->len; i++)
    {
      const DwSavedReport *report = prebump_reports->pdata[i];
      const DwJson *entry = dw_saved_report_get_result (report, agent->key);
      gint64 age = dw_time_now () - report->time;

      if (entry == NULL || age < -DW_TIME_DAY)
        continue;

      if (!dw_json_bool (entry, "ok"))
        {
          if (self->failure == NULL && report->time >= installed_at)
            self->failure = describe_failure (report, entry);
        }
      else if (self->evidence == NULL && age <= window && baseline->is_usable &&
               dw_json_is (dw_json_get (entry, "evidence.schema_diff"), DW_JSON_OBJECT) &&
               !dw_json_bool (entry, "binary_changed") &&
               dw_installed_is_binary (installed, dw_json_member (entry, "binary"), cancellable))
        weigh_run (self, report, agent, baseline);
    }

  if (self->matches == DW_ANSWER_YES)
    g_clear_pointer (&self->failure, json_object_unref);
  return self;
}

void
dw_prebump_evidence_free (DwPrebumpEvidence *self)
{
  g_clear_pointer (&self->evidence, json_object_unref);
  g_clear_pointer (&self->failure, json_object_unref);
  g_free (self);
}
