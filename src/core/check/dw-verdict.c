#include "check/dw-verdict.h"

#include "base/dw-version.h"

#define THIN_RECORDS 25

gboolean
dw_verdict_is_thin (guint n_seen, guint n_common, gint64 n_records)
{
  return 2 * n_seen < n_common && n_records < THIN_RECORDS;
}

gboolean
dw_verdict_is_blocked (DwVerdict verdict)
{
  return verdict == DW_VERDICT_BLOCKED_STALE || verdict == DW_VERDICT_BLOCKED_THIN ||
         verdict == DW_VERDICT_BLOCKED_NO_EVIDENCE;
}

gboolean
dw_next_action_is_prebump (DwNextAction action)
{
  return action == DW_ACTION_RUN_PREBUMP || action == DW_ACTION_PREBUMP_LATEST ||
         action == DW_ACTION_PREBUMP_BEFORE_UPDATE;
}

static DwAnswer
answer (gboolean is_known, gboolean value)
{
  if (!is_known)
    return DW_ANSWER_UNKNOWN;
  return value ? DW_ANSWER_YES : DW_ANSWER_NO;
}

static gboolean
latest_is_unknown (const DwVerdictInput *input)
{
  return input->latest_status != DW_LATEST_FETCHED && input->latest_status != DW_LATEST_CACHED;
}

static gboolean
is_broken (const DwVerdictInput *input)
{
  return input->source_failed || input->probe_failed || input->layout_failed || input->read_failed;
}

/* A pass makes up for a stale sample, but never for drift; and more evidence is never thinner. */
static void
weigh_evidence (DwDecision *self, const DwVerdictInput *input)
{
  gboolean has_sample = input->sample_matches != DW_ANSWER_UNKNOWN;

  self->has_prebump_pass = input->prebump_matches == DW_ANSWER_YES;
  self->has_evidence = input->has_sessions || self->has_prebump_pass;
  self->matches =
      answer (has_sample || input->prebump_matches != DW_ANSWER_UNKNOWN,
              input->sample_matches != DW_ANSWER_NO && input->prebump_matches != DW_ANSWER_NO);
  self->is_thin = self->matches == DW_ANSWER_YES && (!has_sample || input->sample_is_thin) &&
                  (!self->has_prebump_pass || input->prebump_is_thin);
  self->is_stale = input->sample_is_stale && !self->has_prebump_pass;
  self->stale_reason = self->has_prebump_pass ? DW_STALE_NONE : input->stale_reason;
  self->failure = self->has_prebump_pass ? DW_FAILURE_NONE : input->failure;
  self->is_fresh = self->matches == DW_ANSWER_YES && !self->is_stale &&
                   self->stale_reason != DW_STALE_NO_PROGRAM;
  self->supports_installed =
      answer (input->installed != NULL, self->is_fresh && !self->is_thin && !is_broken (input));
}

static void
choose_verdict (DwDecision *self, const DwVerdictInput *input)
{
  gboolean changed = self->installed_is_newer || self->latest_is_newer;
  gboolean ahead = self->latest_is_newer;
  gboolean installed = self->supports_installed == DW_ANSWER_YES;
  gboolean current = input->installed != NULL && !input->is_prerelease &&
                     g_strcmp0 (input->installed, input->latest) == 0;
  gboolean proven = current && self->has_prebump_pass && input->latest_status == DW_LATEST_FETCHED;

  /* clang-format off */
  const struct
  {
    gboolean applies;
    DwVerdict verdict;
    DwScope scope;
    DwLevel confidence;
    DwNextAction next_action;
  } rows[] = {
    { is_broken (input),
      DW_VERDICT_MONITORING_BROKEN, DW_SCOPE_NONE, DW_LEVEL_HIGH, DW_ACTION_FIX_MONITORING },
    { self->matches == DW_ANSWER_NO,
      DW_VERDICT_FORMAT_DRIFT, DW_SCOPE_NONE, DW_LEVEL_HIGH, DW_ACTION_TRIAGE_DRIFT },
    { self->is_stale && changed,
      DW_VERDICT_BLOCKED_STALE, DW_SCOPE_NONE, DW_LEVEL_HIGH, DW_ACTION_RUN_PREBUMP },
    { self->is_thin,
      DW_VERDICT_BLOCKED_THIN, DW_SCOPE_NONE, DW_LEVEL_HIGH, DW_ACTION_RECORD_RICHER_SESSION },
    { changed && !self->is_fresh,
      DW_VERDICT_BLOCKED_NO_EVIDENCE, DW_SCOPE_NONE, DW_LEVEL_HIGH,
      DW_ACTION_RECORD_FRESH_SESSION },
    { latest_is_unknown (input),
      DW_VERDICT_LATEST_UNKNOWN, installed ? DW_SCOPE_INSTALLED : DW_SCOPE_NONE, DW_LEVEL_HIGH,
      DW_ACTION_FIX_LATEST_SOURCE },
    { proven,
      DW_VERDICT_SUPPORTS_LATEST, DW_SCOPE_LATEST, DW_LEVEL_HIGH, DW_ACTION_NONE },
    { ahead && current,
      DW_VERDICT_SUPPORTS_INSTALLED, DW_SCOPE_INSTALLED, DW_LEVEL_MEDIUM,
      DW_ACTION_PREBUMP_LATEST },
    { ahead && installed,
      DW_VERDICT_SUPPORTS_INSTALLED, DW_SCOPE_INSTALLED, DW_LEVEL_HIGH,
      DW_ACTION_PREBUMP_BEFORE_UPDATE },
    { ahead,
      DW_VERDICT_BLOCKED_NO_EVIDENCE, DW_SCOPE_NONE, DW_LEVEL_HIGH,
      DW_ACTION_PREBUMP_BEFORE_UPDATE },
    { self->is_fresh,
      DW_VERDICT_SUPPORTS_INSTALLED, DW_SCOPE_INSTALLED, DW_LEVEL_MEDIUM,
      DW_ACTION_PREBUMP_LATEST },
    { TRUE,
      DW_VERDICT_BLOCKED_NO_EVIDENCE, DW_SCOPE_NONE, DW_LEVEL_MEDIUM, DW_ACTION_COLLECT_EVIDENCE },
  }, *row = rows;
  /* clang-format on */

  while (!row->applies)
    row++;

  self->verdict = row->verdict;
  self->scope = row->scope;
  self->confidence = row->confidence;
  self->next_action = row->next_action;
  self->supports_latest =
      answer (input->latest != NULL, row->verdict == DW_VERDICT_SUPPORTS_LATEST);

  if (self->failure == DW_FAILURE_AUTH && !is_broken (input) && self->matches != DW_ANSWER_NO)
    self->next_action = DW_ACTION_RESTORE_AUTH;
}

static DwBlockers
list_blockers (const DwDecision *self, const DwVerdictInput *input)
{
  const struct
  {
    gboolean applies;
    DwBlockers blocker;
  } rows[] = {
    { input->source_failed, DW_BLOCKER_SOURCE_FAILED },
    { input->used_cache && !input->source_failed, DW_BLOCKER_SOURCE_DEGRADED },
    { input->probe_failed || input->layout_failed || input->read_failed,
      DW_BLOCKER_PROBE_OR_LAYOUT },
    { self->matches == DW_ANSWER_NO, DW_BLOCKER_DRIFT },
    { self->matches == DW_ANSWER_UNKNOWN, DW_BLOCKER_NOT_COMPARED },
    { self->is_stale || self->stale_reason == DW_STALE_NO_PROGRAM, DW_BLOCKER_STALE },
    { self->is_thin, DW_BLOCKER_THIN },
    { latest_is_unknown (input), DW_BLOCKER_LATEST_UNKNOWN },
    { !input->has_driver, DW_BLOCKER_NO_DRIVER },
    { self->failure != DW_FAILURE_NONE, DW_BLOCKER_PREBUMP_FAILED },
  };
  DwBlockers blockers = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    if (rows[i].applies)
      blockers |= rows[i].blocker;
  return blockers;
}

/* The rows that name a verdict or a match cannot apply to a daily check, which has neither. */
static void
choose_severity (DwDecision *self, const DwVerdictInput *input)
{
  DwVerdict verdict = self->verdict;
  gboolean unknown = verdict == DW_VERDICT_LATEST_UNKNOWN;

  /* clang-format off */
  const struct
  {
    gboolean applies;
    DwLevel severity;
    DwRecommendation recommendation;
  } rows[] = {
    { input->source_failed || verdict == DW_VERDICT_MONITORING_BROKEN,
      DW_LEVEL_HIGH, DW_RECOMMEND_HOTFIX },
    { verdict == DW_VERDICT_FORMAT_DRIFT,
      DW_LEVEL_HIGH, DW_RECOMMEND_HOTFIX },
    { dw_verdict_is_blocked (verdict),
      DW_LEVEL_MEDIUM, DW_RECOMMEND_RUN_PREBUMP },
    { unknown && input->latest_status == DW_LATEST_FETCH_FAILED,
      DW_LEVEL_MEDIUM, DW_RECOMMEND_MONITOR },
    { unknown,
      DW_LEVEL_LOW, DW_RECOMMEND_MONITOR },
    { self->installed_is_newer && self->matches == DW_ANSWER_YES,
      DW_LEVEL_LOW, DW_RECOMMEND_BUMP_VERIFIED },
    { self->installed_is_newer || (self->latest_is_newer && input->has_keywords),
      DW_LEVEL_MEDIUM, DW_RECOMMEND_RUN_WEEKLY },
    { self->latest_is_newer || verdict == DW_VERDICT_SUPPORTS_INSTALLED,
      DW_LEVEL_LOW, DW_RECOMMEND_MONITOR },
    { TRUE,
      DW_LEVEL_NONE, DW_RECOMMEND_IGNORE },
  }, *row = rows;
  /* clang-format on */

  while (!row->applies)
    row++;

  self->severity = row->severity;
  self->recommendation = row->recommendation;
}

static DwUnknownReason
find_unknown_reason (const DwDecision *self, const DwVerdictInput *input)
{
  if (!input->is_present)
    return DW_UNKNOWN_ABSENT;
  if (input->is_daily)
    return DW_UNKNOWN_NOT_SAMPLED;
  if (self->matches == DW_ANSWER_UNKNOWN)
    return input->has_sessions ? DW_UNKNOWN_NO_BASELINE : DW_UNKNOWN_NO_SESSIONS;
  if (self->stale_reason == DW_STALE_OLDER_THAN_PROGRAM)
    return DW_UNKNOWN_OLDER_THAN_PROGRAM;
  if (self->is_stale)
    return DW_UNKNOWN_NOT_RECENT;
  if (self->is_thin)
    return DW_UNKNOWN_THIN;
  if (input->has_program == DW_ANSWER_UNKNOWN)
    return DW_UNKNOWN_PROGRAM_NOT_SOUGHT;
  if (input->has_program == DW_ANSWER_NO)
    return DW_UNKNOWN_NO_PROGRAM;
  return input->installed == NULL ? DW_UNKNOWN_NO_VERSION : DW_UNKNOWN_NONE;
}

static DwHealth
find_health (const DwDecision *self, const DwVerdictInput *input)
{
  if (!input->is_present)
    return DW_HEALTH_ABSENT;
  if (input->layout_failed || input->has_breaking_findings)
    return DW_HEALTH_BREAKING;
  if (self->verdict == DW_VERDICT_MONITORING_BROKEN)
    return DW_HEALTH_BROKEN;
  if (self->matches == DW_ANSWER_NO)
    return DW_HEALTH_ADDITIVE;
  if (dw_verdict_is_blocked (self->verdict) || !self->is_fresh)
    return DW_HEALTH_UNKNOWN;
  return DW_HEALTH_GOOD;
}

/* A pass is a session of the installed build, so it ends staleness. Where no program is installed,
 * there is no build for the sessions to be too old for. */
static void
raise_flags (DwDecision *self, const DwVerdictInput *input)
{
  self->stale_sample = input->has_sessions && self->is_stale && input->has_program != DW_ANSWER_NO;
  self->needs_prebump = input->has_program == DW_ANSWER_YES && input->has_driver &&
                        self->installed_is_newer && !self->has_prebump_pass;
  if (input->layout_failed || input->has_breaking_findings)
    self->format_drift = DW_DRIFT_LOSSY;
  else if (self->matches == DW_ANSWER_NO)
    self->format_drift = DW_DRIFT_HARMLESS;

  self->check_failed =
      input->is_present && (input->source_failed || input->probe_failed || input->read_failed);
  self->needs_attention = self->stale_sample || self->needs_prebump || self->check_failed ||
                          self->format_drift == DW_DRIFT_LOSSY;
}

gboolean
dw_decision_has_flag (const DwDecision *self, DwFlag flag)
{
  const gboolean flags[] = {
    [DW_FLAG_LOSS] = self->format_drift == DW_DRIFT_LOSSY,
    [DW_FLAG_FAILURE] = self->check_failed,
    [DW_FLAG_STALE] = self->stale_sample,
    [DW_FLAG_PREBUMP] = self->needs_prebump,
    [DW_FLAG_HARMLESS] = self->format_drift == DW_DRIFT_HARMLESS,
  };

  g_return_val_if_fail (flag < DW_N_FLAGS, FALSE);
  return flags[flag];
}

DwDecision
dw_verdict_decide (const DwVerdictInput *input)
{
  DwDecision self = { .verdict = DW_VERDICT_NOT_EVALUATED, .next_action = DW_ACTION_RUN_WEEKLY };

  g_return_val_if_fail (input != NULL, self);

  self.latest_status = input->latest_status;
  self.installed_is_newer = dw_version_is_newer (input->installed, input->verified);
  self.latest_is_newer = dw_version_is_newer (input->latest, input->verified);
  self.has_upgrade = dw_version_is_newer (input->latest, input->installed);
  if (!input->is_daily)
    {
      weigh_evidence (&self, input);
      choose_verdict (&self, input);
      self.blockers = list_blockers (&self, input);
      raise_flags (&self, input);
    }
  else if (input->latest_status == DW_LATEST_NO_VERSION)
    self.latest_status = DW_LATEST_NOT_CONFIGURED;

  choose_severity (&self, input);
  self.health = find_health (&self, input);
  self.unknown_reason = find_unknown_reason (&self, input);
  return self;
}

const char *
dw_verdict_to_string (DwVerdict verdict)
{
  static const char *const codes[] = {
    [DW_VERDICT_MONITORING_BROKEN] = "monitoring_broken",
    [DW_VERDICT_FORMAT_DRIFT] = "format_drift_detected",
    [DW_VERDICT_BLOCKED_STALE] = "blocked_stale_sample",
    [DW_VERDICT_BLOCKED_THIN] = "blocked_thin_sample",
    [DW_VERDICT_BLOCKED_NO_EVIDENCE] = "blocked_no_fresh_evidence",
    [DW_VERDICT_LATEST_UNKNOWN] = "latest_unknown",
    [DW_VERDICT_SUPPORTS_LATEST] = "supports_latest",
    [DW_VERDICT_SUPPORTS_INSTALLED] = "supports_installed_only",
    [DW_VERDICT_NOT_EVALUATED] = "not_evaluated_daily",
  };

  g_return_val_if_fail (verdict < G_N_ELEMENTS (codes), NULL);
  return codes[verdict];
}

const char *
dw_drift_to_string (DwDrift drift)
{
  static const char *const codes[] = {
    [DW_DRIFT_NONE] = "none",
    [DW_DRIFT_HARMLESS] = "harmless",
    [DW_DRIFT_LOSSY] = "lossy",
  };

  g_return_val_if_fail (drift < G_N_ELEMENTS (codes), NULL);
  return codes[drift];
}

const char *
dw_scope_to_string (DwScope scope)
{
  static const char *const codes[] = {
    [DW_SCOPE_NONE] = "none",
    [DW_SCOPE_INSTALLED] = "installed",
    [DW_SCOPE_LATEST] = "latest",
  };

  g_return_val_if_fail (scope < G_N_ELEMENTS (codes), NULL);
  return codes[scope];
}

const char *
dw_level_to_string (DwLevel level)
{
  static const char *const codes[] = {
    [DW_LEVEL_NONE] = "none",
    [DW_LEVEL_LOW] = "low",
    [DW_LEVEL_MEDIUM] = "medium",
    [DW_LEVEL_HIGH] = "high",
  };

  g_return_val_if_fail (level < G_N_ELEMENTS (codes), NULL);
  return codes[level];
}

const char *
dw_next_action_to_string (DwNextAction action)
{
  static const char *const codes[] = {
    [DW_ACTION_NONE] = "none",
    [DW_ACTION_FIX_MONITORING] = "fix_monitoring",
    [DW_ACTION_TRIAGE_DRIFT] = "triage_drift",
    [DW_ACTION_RUN_PREBUMP] = "run_prebump",
    [DW_ACTION_RECORD_RICHER_SESSION] = "record_richer_session",
    [DW_ACTION_RECORD_FRESH_SESSION] = "record_fresh_session",
    [DW_ACTION_FIX_LATEST_SOURCE] = "fix_latest_source",
    [DW_ACTION_PREBUMP_LATEST] = "prebump_before_latest_claim",
    [DW_ACTION_PREBUMP_BEFORE_UPDATE] = "prebump_before_bump",
    [DW_ACTION_COLLECT_EVIDENCE] = "collect_evidence",
    [DW_ACTION_RESTORE_AUTH] = "restore_auth",
    [DW_ACTION_RUN_WEEKLY] = "run_weekly",
  };

  g_return_val_if_fail (action < G_N_ELEMENTS (codes), NULL);
  return codes[action];
}

const char *
dw_recommendation_to_string (DwRecommendation recommendation)
{
  static const char *const codes[] = {
    [DW_RECOMMEND_IGNORE] = "ignore",
    [DW_RECOMMEND_MONITOR] = "monitor",
    [DW_RECOMMEND_RUN_WEEKLY] = "run_weekly_now",
    [DW_RECOMMEND_BUMP_VERIFIED] = "bump_verified_version",
    [DW_RECOMMEND_RUN_PREBUMP] = "run_prebump_validator",
    [DW_RECOMMEND_HOTFIX] = "prepare_hotfix",
  };

  g_return_val_if_fail (recommendation < G_N_ELEMENTS (codes), NULL);
  return codes[recommendation];
}

const char *
dw_latest_status_to_string (DwLatestStatus status)
{
  static const char *const codes[] = {
    [DW_LATEST_FETCHED] = "current_fetch_known",
    [DW_LATEST_CACHED] = "cached_latest",
    [DW_LATEST_NOT_CONFIGURED] = "unknown_not_configured",
    [DW_LATEST_FETCH_FAILED] = "unknown_fetch_failed",
    [DW_LATEST_NO_VERSION] = "unknown_no_version",
  };

  g_return_val_if_fail (status < G_N_ELEMENTS (codes), NULL);
  return codes[status];
}

const char *
dw_stale_reason_to_string (DwStaleReason reason)
{
  static const char *const codes[] = {
    [DW_STALE_FORCED_FRESH] = "forced_fresh",
    [DW_STALE_OLDER_THAN_PROGRAM] = "sample_older_than_cli",
    [DW_STALE_NO_PROGRAM] = "cli_binary_unresolved",
    [DW_STALE_OLDER_THAN_WINDOW] = "sample_older_than_window",
  };

  g_return_val_if_fail (reason < G_N_ELEMENTS (codes), NULL);
  return codes[reason];
}

const char *
dw_failure_to_string (DwFailure failure)
{
  static const char *const codes[] = {
    [DW_FAILURE_DRIVER] = "driver_failed",
    [DW_FAILURE_AUTH] = "auth_failed",
    [DW_FAILURE_TIMEOUT] = "timeout",
    [DW_FAILURE_CLI_MISSING] = "cli_missing",
    [DW_FAILURE_DISCOVERY] = "discovery_contract_failed",
    [DW_FAILURE_CONFIG] = "config_error",
    [DW_FAILURE_BREACH] = "sandbox_breach",
  };

  g_return_val_if_fail (failure < G_N_ELEMENTS (codes), NULL);
  return codes[failure];
}

GStrv
dw_decision_dup_blocker_codes (const DwDecision *self)
{
  g_autoptr (GStrvBuilder) list = g_strv_builder_new ();
  g_autofree char *failure =
      g_strconcat ("real_session_", dw_failure_to_string (self->failure), NULL);
  const struct
  {
    DwBlockers blocker;
    const char *code;
  } rows[] = {
    { DW_BLOCKER_SOURCE_FAILED, "latest_source_failed" },
    { DW_BLOCKER_SOURCE_DEGRADED, "latest_source_degraded" },
    { DW_BLOCKER_PROBE_OR_LAYOUT, "probe_or_discovery_failed" },
    { DW_BLOCKER_DRIFT, "schema_unknowns_detected" },
    { DW_BLOCKER_NOT_COMPARED, "schema_baseline_not_checked" },
    { DW_BLOCKER_STALE, dw_stale_reason_to_string (self->stale_reason) },
    { DW_BLOCKER_THIN, "sample_coverage_too_thin" },
    { DW_BLOCKER_LATEST_UNKNOWN, dw_latest_status_to_string (self->latest_status) },
    { DW_BLOCKER_NO_DRIVER, "no_real_session_driver_configured" },
    { DW_BLOCKER_PREBUMP_FAILED, failure },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    if (self->blockers & rows[i].blocker)
      g_strv_builder_add (list, rows[i].code);
  return g_strv_builder_end (list);
}
