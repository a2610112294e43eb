#include "check/dw-agent-check.h"

#include "agents/dw-discovery.h"
#include "check/dw-prebump-evidence.h"
#include "check/report/dw-report-json.h"
#include "check/sessions/dw-freshness.h"
#include "check/sessions/dw-layout-check.h"
#include "check/versions/dw-version-cache.h"
#include "fingerprint/dw-diff.h"
#include "json/dw-object-view.h"

/* The index has no trace of these, so the folders of an agent that writes any are listed. */
static guint
count_sealed_files (const DwAgent *agent, const DwHome *home)
{
  g_autoptr (DwDiscovery) discovery = dw_discovery_new ();

  if (dw_agent_has_role (agent, DW_ROLE_SEALED))
    dw_discover_home (discovery, agent, home);
  return discovery->n_sealed;
}

DwAgentCheck *
dw_agent_check_new (DwIndex *index, const DwAgent *agent, DwCheckMode mode,
                    GCancellable *cancellable, GError **error)
{
  DwContext *context = dw_index_get_context (index);
  g_autoptr (DwAgentCheck) self = g_new0 (DwAgentCheck, 1);

  self->agent = agent;
  self->n_sealed = count_sealed_files (agent, context->homes->pdata[0]);
  self->versions = dw_version_check_new (agent, self->n_sealed > 0);
  if (mode == DW_CHECK_DAILY)
    {
      self->inventory = dw_inventory_new_empty (agent, context->homes->pdata[0]);
      dw_inventory_add_home (self->inventory, self->inventory->home);
      self->versions->has_history |= self->inventory->entries->len > 0;
      return g_steal_pointer (&self);
    }

  self->inventory = dw_inventory_new (index, agent, cancellable, error);
  if (self->inventory == NULL)
    return NULL;

  self->baseline =
      dw_baseline_load (agent->key, context->config->data_folder, &self->baseline_error);
  if (self->baseline == NULL)
    self->baseline = dw_baseline_load (agent->key, NULL, NULL);
  self->sampling = dw_sampling_new (self->inventory, self->baseline);
  self->contract = dw_layout_check_run (self->sampling);
  self->versions->has_history |=
      self->sampling->newest != NULL || dw_layout_check_has_failed (self->contract);
  for (guint i = 0; i < self->inventory->entries->len; i++)
    self->versions->has_history |=
        ((DwInventoryEntry *) self->inventory->entries->pdata[i])->session_id != NULL;
  return g_steal_pointer (&self);
}

void
dw_agent_check_free (DwAgentCheck *self)
{
  g_clear_pointer (&self->versions, dw_version_check_free);
  g_clear_pointer (&self->sampling, dw_sampling_free);
  g_clear_pointer (&self->inventory, dw_inventory_free);
  g_clear_pointer (&self->baseline, dw_baseline_free);
  g_clear_error (&self->baseline_error);
  g_clear_pointer (&self->contract, json_object_unref);
  g_free (self);
}

static gboolean
is_thin (JsonObject *diff)
{
  JsonNode *ratio = diff != NULL ? json_object_get_member (diff, "coverage_ratio") : NULL;

  return ratio != NULL && JSON_NODE_HOLDS_VALUE (ratio) &&
         dw_verdict_is_thin (json_node_get_double (ratio),
                             (gint64) dw_view_number (diff, "observed_event_count"));
}

static DwVerdictInput
get_version_facts (const DwAgentCheck *self)
{
  const DwJson *descriptor = self->agent->descriptor;
  const DwUpstream *upstream = self->versions->upstream;

  return (DwVerdictInput){
    .is_daily = self->sampling == NULL,
    .verified = dw_json_string (descriptor, "max_verified_version"),
    .installed = self->versions->installed->version,
    .is_prerelease = self->versions->installed->prerelease != NULL,
    .latest = upstream->version,
    .latest_status = dw_upstream_get_status (upstream),
    .used_cache = upstream->is_cached,
    .monitoring_failed = upstream->monitoring_failed,
    .has_keywords = dw_upstream_has_keywords (upstream, descriptor),
    .has_driver = dw_json_is (dw_json_member (descriptor, "prebump"), DW_JSON_OBJECT),
  };
}

/* Counts that stopped being numbers are drift, and a finding says so more exactly than a probe. */
static void
add_probes (const DwAgentCheck *self, JsonObject *weekly, DwVerdictInput *facts)
{
  const DwSampling *sampling = self->sampling;
  gboolean is_explained = sampling->diff != NULL && dw_diff_json_is_breaking (sampling->diff);
  JsonArray *lists[] = { self->versions->probes, sampling->probes };
  g_autoptr (JsonArray) all = json_array_new ();

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    for (guint j = 0; j < json_array_get_length (lists[i]); j++)
      {
        JsonObject *probe = json_array_get_object_element (lists[i], j);

        json_array_add_object_element (all, json_object_ref (probe));
        if (!dw_view_bool (probe, "ok") && lists[i] == sampling->probes && is_explained)
          json_object_set_boolean_member (probe, "explained_by_drift", TRUE);
        else
          facts->probe_failed |= !dw_view_bool (probe, "ok");
      }

  if (json_array_get_length (all) > 0)
    json_object_set_array_member (weekly, "probes", g_steal_pointer (&all));
}

static void
add_baseline (const DwBaseline *baseline, JsonObject *json)
{
  dw_object_set_strv (json, "fixtures", (const char *const *) baseline->sources->pdata);
  json_object_set_object_member (json, "type_keys", dw_shapes_get_type_keys (baseline->shapes));
  json_object_set_array_member (json, "evidence", json_array_ref (baseline->evidence));
  dw_object_set_time (json, "made_utc", baseline->made_at);
}

static void
add_weekly (const DwAgentCheck *self, JsonObject *weekly, DwVerdictInput *facts)
{
  JsonObject *diff = self->sampling->diff;

  dw_object_share (weekly, "local_schema", self->sampling->schema);
  dw_object_share (weekly, "discovery_path_contract", self->contract);
  facts->probe_failed = dw_layout_check_has_failed (self->contract);
  add_probes (self, weekly, facts);
  if (self->versions->upstream->reconciliation != NULL)
    dw_object_share (weekly, "latest_version_reconciliation",
                     self->versions->upstream->reconciliation);
  if (self->baseline_error != NULL)
    json_object_set_string_member (weekly, "baseline_error", self->baseline_error->message);
  if (diff == NULL)
    return;

  add_baseline (self->baseline, dw_object_add_object (weekly, "baseline_schema"));
  dw_object_share (weekly, "schema_diff", diff);
  facts->sample_matches = dw_diff_json_matches (diff) ? DW_ANSWER_YES : DW_ANSWER_NO;
  facts->sample_is_thin = is_thin (diff);
}

static JsonObject *
measure_freshness (const DwAgentCheck *self, const DwCheckOptions *options)
{
  const DwFreshnessInput input = {
    .sample_time = self->sampling->time,
    .writer_version = self->sampling->writer_version,
    .force_fresh = options->force_fresh,
    .mode_context = options->skip_update ? "skip_update" : NULL,
  };

  return dw_freshness_new (self->agent->descriptor, self->versions->installed, &input);
}

static JsonObject *
copy_proven_freshness (JsonObject *pass)
{
  JsonObject *stored = dw_view_object (pass, "sample_freshness");
  JsonObject *copy = json_object_new ();
  g_autoptr (GList) keys = stored != NULL ? json_object_get_members (stored) : NULL;

  for (GList *key = keys; key != NULL; key = key->next)
    json_object_set_member (copy, key->data, json_object_dup_member (stored, key->data));
  json_object_set_string_member (copy, "mode_context", "latest_prebump_report");
  return copy;
}

/* A prebump run speaks for the build, unless the user's own sessions have drifted. */
static void
add_evidence (JsonObject *evidence, JsonObject *local_diff, JsonObject *freshness,
              const DwPrebumpEvidence *prebump, const DwVerdict *verdict)
{
  JsonObject *pass = prebump->matches == DW_ANSWER_YES ? prebump->evidence : NULL;
  gboolean has_local_drift = local_diff != NULL && !dw_diff_json_matches (local_diff);

  dw_object_set_answer (evidence, "schema_matches_baseline", verdict->matches);
  dw_object_share (evidence, "schema_diff",
                   prebump->evidence != NULL && !has_local_drift
                       ? dw_view_object (prebump->evidence, "schema_diff")
                       : local_diff);
  if (pass != NULL)
    json_object_set_object_member (evidence, "sample_freshness", copy_proven_freshness (pass));
  else
    dw_object_share (evidence, "sample_freshness", freshness);

  json_object_set_boolean_member (evidence, "fresh_evidence_available", pass != NULL);
  json_object_set_string_member (evidence, "fresh_evidence_source",
                                 pass != NULL ? "latest_prebump_report" : NULL);
  dw_object_share (evidence, "prebump_evidence", pass);
  dw_object_share (evidence, "prebump_mismatch", pass == NULL ? prebump->evidence : NULL);
  dw_object_share (evidence, "failed_prebump_evidence", prebump->failure);
}

static void
add_versions (const DwAgentCheck *self, const DwVerdictInput *facts, JsonObject *result)
{
  const DwVersionCheck *versions = self->versions;
  JsonObject *installed = dw_installed_to_json (versions->installed);
  g_autofree char *stamp = dw_installed_dup_stamp (versions->installed);

  json_object_set_string_member (installed, "stamp", stamp);
  json_object_set_object_member (result, "installed", installed);
  json_object_set_string_member (result, "verified_version", facts->verified);
  json_object_set_object_member (result, "upstream", dw_upstream_to_json (versions->upstream));
  json_object_set_object_member (
      result, "risk", dw_upstream_risk_to_json (versions->upstream, self->agent->descriptor));
  json_object_set_boolean_member (result, "present", versions->is_present);
}

JsonObject *
dw_agent_check_conclude (DwAgentCheck *self, const DwCheckOptions *options,
                         GPtrArray *prebump_reports, GCancellable *cancellable)
{
  JsonObject *result = json_object_new ();
  DwVerdictInput facts = get_version_facts (self);
  g_autoptr (JsonObject) freshness = NULL;
  g_autoptr (DwPrebumpEvidence) prebump = NULL;
  DwVerdict verdict;

  add_versions (self, &facts, result);
  json_object_set_string_member (result, "limits",
                                 dw_json_string (self->agent->descriptor, "limits"));
  json_object_set_int_member (result, "encrypted_files", self->n_sealed);
  json_object_set_null_member (result, "weekly");
  if (!facts.is_daily)
    {
      freshness = measure_freshness (self, options);
      facts.sample_is_stale = dw_view_bool (freshness, "is_stale");
      facts.stale_reason = dw_view_string (freshness, "stale_reason");
      add_weekly (self, dw_object_add_object (result, "weekly"), &facts);
      json_object_set_boolean_member (result, "accepted_changes",
                                      self->baseline->has_accepted || self->baseline_error != NULL);
    }

  prebump = facts.has_driver && !facts.is_daily
                ? dw_prebump_evidence_find (prebump_reports, self->agent, self->versions->installed,
                                            self->baseline, cancellable)
                : g_new0 (DwPrebumpEvidence, 1);
  facts.prebump_matches = prebump->matches;
  facts.prebump_is_thin = is_thin (dw_view_object (prebump->evidence, "schema_diff"));
  facts.failure_class = dw_view_string (prebump->failure, "failure_class");

  verdict = dw_verdict_decide (&facts);
  add_evidence (dw_object_add_object (result, "evidence"),
                facts.is_daily ? NULL : self->sampling->diff, freshness, prebump, &verdict);
  dw_verdict_add_to_json (&verdict, &facts, self->agent->descriptor, self->agent->key,
                          prebump->failure, result);
  return result;
}
