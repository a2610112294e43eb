#include "check/dw-agent-result.h"

DwSampleSummary *
dw_sample_summary_new (void)
{
  DwSampleSummary *self = g_new0 (DwSampleSummary, 1);

  self->counts = g_array_new (FALSE, FALSE, sizeof (DwRecordCount));
  return self;
}

void
dw_sample_summary_free (DwSampleSummary *self)
{
  g_strfreev (self->files);
  g_clear_pointer (&self->shapes, dw_sample_free);
  g_strfreev (self->opaque_keys);
  g_free (self->newest_file);
  g_array_unref (self->counts);
  g_strfreev (self->roots);
  g_free (self->glob);
  g_free (self->kind);
  g_free (self);
}

void
dw_companion_free (DwCompanion *self)
{
  g_free (self->path);
  g_free (self->resolved);
  g_free (self->must_parse);
  g_free (self->note);
  g_free (self->reported_as);
  g_free (self);
}

const char *
dw_companion_state_to_string (DwCompanionState state)
{
  static const char *const codes[] = {
    [DW_COMPANION_MISSING] = "missing",
    [DW_COMPANION_UNREADABLE] = "unreadable",
    [DW_COMPANION_INVALID_JSON] = "invalid_json",
    [DW_COMPANION_NOT_AN_OBJECT] = "not_json_object",
    [DW_COMPANION_UNSUPPORTED_RULE] = "unsupported_must_parse",
    [DW_COMPANION_INVALID_RULE] = "invalid_companion_entry",
  };

  g_return_val_if_fail (state < G_N_ELEMENTS (codes), NULL);
  return codes[state];
}

void
dw_layout_check_free (DwLayoutCheck *self)
{
  g_strfreev (self->patterns);
  g_free (self->description);
  g_free (self->file);
  g_free (self->matched_pattern);
  g_clear_pointer (&self->companions, g_ptr_array_unref);
  g_strfreev (self->moved_files);
  g_clear_pointer (&self->new_roots, g_ptr_array_unref);
  g_clear_pointer (&self->omissions, g_ptr_array_unref);
  g_clear_pointer (&self->unreadable, g_ptr_array_unref);
  g_free (self);
}

gboolean
dw_layout_check_has_failed (const DwLayoutCheck *self)
{
  return self != NULL && self->state != DW_LAYOUT_OK && self->state != DW_LAYOUT_NO_SESSIONS;
}

gboolean
dw_layout_check_is_incomplete (const DwLayoutCheck *self)
{
  return self != NULL && self->unreadable != NULL && self->unreadable->len > 0;
}

DwAgentResult *
dw_agent_result_new (const char *agent)
{
  DwAgentResult *self;

  g_return_val_if_fail (agent != NULL, NULL);

  self = g_atomic_rc_box_new0 (DwAgentResult);
  self->agent = g_intern_string (agent);
  self->probes = dw_probe_result_array_new ();
  self->findings = dw_finding_array_new ();
  return self;
}

DwAgentResult *
dw_agent_result_ref (DwAgentResult *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
result_clear (gpointer data)
{
  DwAgentResult *self = data;

  g_free (self->name);
  g_free (self->limits);
  g_free (self->verified_version);
  g_clear_pointer (&self->installed, dw_installed_free);
  g_clear_pointer (&self->upstream, dw_upstream_free);
  g_ptr_array_unref (self->probes);
  g_clear_pointer (&self->sample, dw_sample_summary_free);
  g_clear_pointer (&self->layout, dw_layout_check_free);
  g_clear_pointer (&self->freshness, dw_freshness_free);
  g_clear_pointer (&self->baseline, dw_baseline_free);
  g_free (self->baseline_error);
  g_clear_pointer (&self->repairs, dw_repairs_free);
  g_clear_pointer (&self->diff, dw_diff_free);
  g_clear_pointer (&self->prebump, dw_prebump_result_unref);
  g_clear_pointer (&self->prebump_diff, dw_diff_free);
  g_free (self->prebump_report);
  g_clear_pointer (&self->failed_prebump, dw_prebump_result_unref);
  g_free (self->failed_prebump_report);
  g_ptr_array_unref (self->findings);
}

void
dw_agent_result_unref (DwAgentResult *self)
{
  g_atomic_rc_box_release_full (self, result_clear);
}

static gboolean
is_same_change (gconstpointer a, gconstpointer b)
{
  return dw_finding_compare (a, b) == 0;
}

static void
add_findings (DwAgentResult *self, const DwDiff *diff)
{
  for (guint i = 0; diff != NULL && i < diff->findings->len; i++)
    if (!g_ptr_array_find_with_equal_func (self->findings, diff->findings->pdata[i], is_same_change,
                                           NULL))
      g_ptr_array_add (self->findings, dw_finding_ref (diff->findings->pdata[i]));
}

static DwAnswer
get_match (const DwDiff *diff)
{
  if (diff == NULL)
    return DW_ANSWER_UNKNOWN;
  return dw_diff_matches (diff) ? DW_ANSWER_YES : DW_ANSWER_NO;
}

static gboolean
is_thin (const DwDiff *diff)
{
  return diff != NULL &&
         dw_verdict_is_thin (diff->n_seen_buckets, diff->n_common_buckets, diff->n_records);
}

static DwAnswer
has_program (const DwInstalled *installed)
{
  if (installed->program != NULL)
    return DW_ANSWER_YES;
  return installed->search == DW_PROGRAM_NOT_SOUGHT ? DW_ANSWER_UNKNOWN : DW_ANSWER_NO;
}

static gboolean
has_failed_probe (const DwAgentResult *self)
{
  for (guint i = 0; i < self->probes->len; i++)
    {
      const DwProbeResult *probe = self->probes->pdata[i];

      if (!probe->ok && !probe->is_explained_by_drift)
        return TRUE;
    }
  return FALSE;
}

static DwVerdictInput
get_input (const DwAgentResult *self)
{
  const DwUpstream *upstream = self->upstream;

  return (DwVerdictInput){
    .is_daily = self->sample == NULL,
    .is_present = self->is_present,
    .has_program = has_program (self->installed),
    .verified = self->verified_version,
    .installed = self->installed->version,
    .is_prerelease = self->installed->prerelease != NULL,
    .latest = upstream->version,
    .latest_status = dw_upstream_get_status (upstream),
    .used_cache = upstream->is_cached,
    .source_failed = upstream->has_failed,
    .has_keywords = upstream->schema_keywords[0] != NULL || upstream->usage_keywords[0] != NULL,
    .has_driver = self->has_driver,
    .has_sessions = self->sample != NULL && self->sample->n_sessions > 0,
    .sample_matches = get_match (self->diff),
    .sample_is_thin = is_thin (self->diff),
    .sample_is_stale = self->freshness != NULL && self->freshness->is_stale,
    .stale_reason = self->freshness != NULL ? self->freshness->reason : DW_STALE_NONE,
    .layout_failed = dw_layout_check_has_failed (self->layout),
    .read_failed = dw_layout_check_is_incomplete (self->layout) &&
                   !dw_finding_array_has_breaking (self->findings),
    .probe_failed = has_failed_probe (self),
    .prebump_matches = get_match (self->prebump_diff),
    .prebump_is_thin = is_thin (self->prebump_diff),
    .failure = self->failed_prebump != NULL ? self->failed_prebump->failure : DW_FAILURE_NONE,
    .has_breaking_findings = dw_finding_array_has_breaking (self->findings),
  };
}

void
dw_agent_result_decide (DwAgentResult *self)
{
  DwVerdictInput input;

  g_return_if_fail (self != NULL && self->installed != NULL && self->upstream != NULL);

  add_findings (self, self->diff);
  add_findings (self, self->prebump_diff);
  input = get_input (self);
  self->decision = dw_verdict_decide (&input);
}

const DwDiff *
dw_agent_result_get_deciding_diff (const DwAgentResult *self)
{
  g_return_val_if_fail (self != NULL, NULL);
  return self->prebump_diff != NULL && get_match (self->diff) != DW_ANSWER_NO ? self->prebump_diff
                                                                              : self->diff;
}

const DwFreshness *
dw_agent_result_get_deciding_freshness (const DwAgentResult *self)
{
  g_return_val_if_fail (self != NULL, NULL);
  return self->decision.has_prebump_pass ? self->prebump->freshness : self->freshness;
}

gboolean
dw_agent_result_has_changes (const DwAgentResult *self)
{
  g_return_val_if_fail (self != NULL, FALSE);
  return self->findings->len > 0 || dw_layout_check_has_failed (self->layout);
}

gboolean
dw_agent_result_has_loss (const DwAgentResult *self)
{
  g_return_val_if_fail (self != NULL, FALSE);
  return dw_finding_array_has_breaking (self->findings) ||
         dw_layout_check_has_failed (self->layout);
}

DwLoss
dw_agent_result_get_loss (const DwAgentResult *self)
{
  g_return_val_if_fail (self != NULL, (DwLoss){ 0 });

  if (self->diff != NULL && self->diff->lost.sessions > 0)
    return self->diff->lost;
  return self->prebump_diff != NULL ? self->prebump_diff->lost : (DwLoss){ 0 };
}

gboolean
dw_agent_result_can_repair (const DwAgentResult *self)
{
  g_return_val_if_fail (self != NULL, FALSE);
  return (self->diff != NULL && self->diff->repairs->len > 0) ||
         (self->layout != NULL && self->layout->new_roots->len > 0);
}

gboolean
dw_agent_result_has_accepted (const DwAgentResult *self)
{
  g_return_val_if_fail (self != NULL, FALSE);
  return self->baseline_error != NULL || (self->baseline != NULL && self->baseline->has_accepted);
}

DwCheckReport *
dw_check_report_new (DwCheckMode mode)
{
  DwCheckReport *self = g_atomic_rc_box_new0 (DwCheckReport);

  self->mode = mode;
  self->results = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_agent_result_unref);
  return self;
}

DwCheckReport *
dw_check_report_ref (DwCheckReport *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
report_clear (gpointer data)
{
  DwCheckReport *self = data;

  dw_report_header_clear (&self->header);
  g_free (self->config_path);
  g_ptr_array_unref (self->results);
}

void
dw_check_report_unref (DwCheckReport *self)
{
  g_atomic_rc_box_release_full (self, report_clear);
}

DwAgentResult *
dw_check_report_find (const DwCheckReport *self, const char *agent)
{
  g_return_val_if_fail (self != NULL && agent != NULL, NULL);

  for (guint i = 0; i < self->results->len; i++)
    if (g_str_equal (((DwAgentResult *) self->results->pdata[i])->agent, agent))
      return self->results->pdata[i];
  return NULL;
}

guint
dw_check_report_count_flag (const DwCheckReport *self, DwFlag flag)
{
  guint count = 0;

  g_return_val_if_fail (self != NULL, 0);

  for (guint i = 0; i < self->results->len; i++)
    count += dw_decision_has_flag (&((DwAgentResult *) self->results->pdata[i])->decision, flag);
  return count;
}
