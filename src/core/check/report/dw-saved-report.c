/* Reads what later checks use of a saved report, and writes that much for the cache. */
#include "check/report/dw-report-private.h"

static const DwJson *
get_object (const DwJson *json, const char *path)
{
  const DwJson *value = dw_json_get (json, path);

  return dw_json_is (value, DW_JSON_OBJECT) ? value : NULL;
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
  dw_report_read_fields (json, dw_finding_fields, finding);
  dw_report_read_fields (json, dw_finding_place_fields, finding);
  if (dw_json_is (expected, DW_JSON_STRING))
    finding->expected = g_strdupv ((char *[]){ (char *) expected->string, NULL });
  else
    dw_report_read_field (expected, DW_REPORT_TEXTS, &finding->expected);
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
  for (DwProvenance provenance = 0; provenance < G_N_ELEMENTS (dw_provenance_names); provenance++)
    if (dw_json_equals (json, key, dw_provenance_names[provenance]))
      return provenance;
  return DW_PROVENANCE_NONE;
}

static DwRelease *
read_release (const DwJson *json)
{
  DwRelease *release;

  if (!dw_json_bool (json, "ok"))
    return NULL;

  release = dw_report_read_fields (json, dw_release_fields, dw_release_new ());
  release->has_notes = dw_json_member (json, "tag_name") != NULL;
  return dw_report_read_fields (json, dw_release_note_fields, release);
}

static DwUpstream *
read_upstream (const DwJson *result)
{
  const DwJson *json = dw_json_member (result, "upstream");
  const DwJson *source = dw_json_member (json, "source_used");
  const DwJson *reconciliation = get_object (json, "reconciliation");
  DwUpstream *upstream = dw_upstream_new ();

  dw_report_read_fields (dw_json_member (result, "risk"), dw_risk_fields, upstream);
  dw_report_read_fields (source, dw_cached_source_fields, upstream);
  upstream->version = g_strdup (dw_json_string (json, "parsed_version"));
  upstream->provenance = read_provenance (json, "parsed_version_provenance");
  upstream->is_cached = dw_json_equals (json, "source_status", CACHED_SOURCE) ||
                        dw_json_equals (source, "kind", CACHED_SOURCE);
  upstream->release =
      read_release (upstream->is_cached ? dw_json_member (source, "cached_source_used") : source);

  DW_JSON_FOREACH (error, dw_json_member (json, "errors"))
    g_ptr_array_add (upstream->errors, dw_report_read_fields (error, dw_source_error_fields,
                                                              g_new0 (DwSourceError, 1)));

  if (reconciliation != NULL)
    {
      upstream->reconciliation = dw_report_read_fields (reconciliation, dw_reconciliation_fields,
                                                        g_new0 (DwReconciliation, 1));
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
        DwProbeResult *probe =
            dw_report_read_fields (json, dw_probe_fields, g_new0 (DwProbeResult, 1));
        const DwJson *output = get_object (json, "parsed");

        probe->output = output != NULL ? dw_json_copy (output) : NULL;
        g_ptr_array_add (probes, dw_report_read_fields (json, dw_command_fields, probe));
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

  freshness = dw_report_read_fields (json, dw_freshness_fields, g_new0 (DwFreshness, 1));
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

  dw_report_read_fields (json, dw_prebump_fields, prebump);
  dw_report_read_fields (json, dw_prebump_outcome_fields, prebump);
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

  prebump->binary = dw_report_read_fields (dw_json_member (json, "binary"), dw_binary_fields,
                                           g_new0 (DwBinary, 1));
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
      saved.installed = dw_report_read_fields (dw_json_member (json, "installed"),
                                               dw_installed_fields, g_new0 (DwInstalled, 1));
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

static JsonObject *
saved_result_to_json (const DwSavedResult *saved)
{
  JsonObject *json;

  if (saved->prebump != NULL)
    return dw_report_prebump_to_json (saved->prebump);

  json = json_object_new ();
  dw_report_write_versions (json, saved->installed, saved->upstream);
  dw_report_write_probes (dw_object_add_object (json, "weekly"), saved->probes);
  json_object_set_object_member (dw_object_add_object (json, "evidence"), "sample_freshness",
                                 dw_report_freshness_to_json (saved->freshness, "normal"));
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
  results = dw_report_write_header (json, &(DwReportHeader){ self->timestamp },
                                    self->is_prebump ? "prebump" : mode);
  for (guint i = 0; i < self->results->len; i++)
    {
      const DwSavedResult *saved = self->results->pdata[i];

      json_object_set_object_member (results, saved->agent, saved_result_to_json (saved));
    }
  return json;
}
