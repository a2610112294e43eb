#include "check/dw-verdict.h"

#include "base/dw-version.h"

#define THIN_COVERAGE 0.5
#define THIN_EVENTS 25

static const char *const latest_status_names[] = {
  [DW_LATEST_FETCHED] = "current_fetch_known",
  [DW_LATEST_CACHED] = "cached_latest",
  [DW_LATEST_NOT_CONFIGURED] = "unknown_not_configured",
  [DW_LATEST_FETCH_FAILED] = "unknown_fetch_failed",
  [DW_LATEST_NO_VERSION] = "unknown_no_version",
};

gboolean
dw_verdict_is_thin (double coverage_ratio, gint64 n_events)
{
  return coverage_ratio < THIN_COVERAGE && n_events < THIN_EVENTS;
}

static gboolean
is (const char *code, const char *expected)
{
  return g_strcmp0 (code, expected) == 0;
}

static DwAnswer
answer (gboolean is_known, gboolean value)
{
  if (!is_known)
    return DW_ANSWER_UNKNOWN;
  return value ? DW_ANSWER_YES : DW_ANSWER_NO;
}

static gboolean
latest_is_unknown (const DwVerdictInput *facts)
{
  return facts->latest_status != DW_LATEST_FETCHED && facts->latest_status != DW_LATEST_CACHED;
}

static gboolean
is_broken (const DwVerdictInput *facts)
{
  return facts->monitoring_failed || facts->probe_failed;
}

static const char *
name_evidence (const DwVerdict *self)
{
  if (self->has_prebump_pass)
    return "latest_prebump_report";
  if (self->is_stale)
    return "stale_local_sample";
  return self->matches == DW_ANSWER_UNKNOWN ? "fresh_sample_without_baseline"
                                            : "fresh_local_sample";
}

/* A pass makes up for a stale sample, but never for drift; and more evidence is never thinner. */
static void
weigh_evidence (DwVerdict *self, const DwVerdictInput *facts)
{
  gboolean has_sample = facts->sample_matches != DW_ANSWER_UNKNOWN;

  self->has_prebump_pass = facts->prebump_matches == DW_ANSWER_YES;
  self->matches =
      answer (has_sample || facts->prebump_matches != DW_ANSWER_UNKNOWN,
              facts->sample_matches != DW_ANSWER_NO && facts->prebump_matches != DW_ANSWER_NO);
  self->is_thin = self->matches == DW_ANSWER_YES && (!has_sample || facts->sample_is_thin) &&
                  (!self->has_prebump_pass || facts->prebump_is_thin);
  self->is_stale = facts->sample_is_stale && !self->has_prebump_pass;
  self->stale_reason = self->has_prebump_pass ? NULL : g_intern_string (facts->stale_reason);
  self->is_fresh = self->matches == DW_ANSWER_YES && !self->is_stale &&
                   !is (self->stale_reason, "cli_binary_unresolved");
  self->evidence_source = name_evidence (self);
  self->supports_installed =
      answer (facts->installed != NULL, self->is_fresh && !self->is_thin && !is_broken (facts));
}

static void
choose_verdict (DwVerdict *self, const DwVerdictInput *facts)
{
  gboolean changed = self->installed_is_newer || self->latest_is_newer;
  gboolean ahead = self->latest_is_newer;
  gboolean unknown = latest_is_unknown (facts);
  gboolean installed = self->supports_installed == DW_ANSWER_YES;
  gboolean current =
      facts->installed != NULL && !facts->is_prerelease && is (facts->installed, facts->latest);
  gboolean proven = current && self->has_prebump_pass && facts->latest_status == DW_LATEST_FETCHED;

  /* clang-format off */
  const struct
  {
    gboolean applies;
    const char *verdict, *scope, *confidence, *next_action;
  } rows[] = {
    { is_broken (facts), "monitoring_broken", "none", "high", "fix_monitoring" },
    { self->matches == DW_ANSWER_NO, "format_drift_detected", "none", "high", "triage_drift" },
    { self->is_stale && changed, "blocked_stale_sample", "none", "high", "run_prebump" },
    { self->is_thin, "blocked_thin_sample", "none", "high", "record_richer_session" },
    { changed && !self->is_fresh,
      "blocked_no_fresh_evidence", "none", "high", "record_fresh_session" },
    { unknown, "latest_unknown", installed ? "installed" : "none", "high", "fix_latest_source" },
    { proven, "supports_latest", "latest", "high", "none" },
    { ahead && current,
      "supports_installed_only", "installed", "medium", "prebump_before_latest_claim" },
    { ahead && installed, "supports_installed_only", "installed", "high", "prebump_before_bump" },
    { ahead, "blocked_no_fresh_evidence", "none", "high", "prebump_before_bump" },
    { self->is_fresh,
      "supports_installed_only", "installed", "medium", "prebump_before_latest_claim" },
    { TRUE, "blocked_no_fresh_evidence", "none", "medium", "collect_evidence" },
  }, *row = rows;
  /* clang-format on */

  while (!row->applies)
    row++;

  self->verdict = row->verdict;
  self->scope = row->scope;
  self->confidence = row->confidence;
  self->next_action = row->next_action;
  self->supports_latest = answer (facts->latest != NULL, is (row->verdict, "supports_latest"));

  if (is (facts->failure_class, "auth_failed") && !self->has_prebump_pass && !is_broken (facts) &&
      self->matches != DW_ANSWER_NO)
    self->next_action = "restore_auth";
}

static void
list_blockers (DwVerdict *self, const DwVerdictInput *facts)
{
  const char **next = self->blockers;

  if (facts->monitoring_failed)
    *next++ = "latest_source_failed";
  else if (facts->used_cache)
    *next++ = "latest_source_degraded";

  if (facts->probe_failed)
    *next++ = "probe_or_discovery_failed";

  if (self->matches == DW_ANSWER_NO)
    *next++ = "schema_unknowns_detected";
  else if (self->matches == DW_ANSWER_UNKNOWN)
    *next++ = "schema_baseline_not_checked";

  if (self->stale_reason != NULL &&
      (self->is_stale || is (self->stale_reason, "cli_binary_unresolved")))
    *next++ = self->stale_reason;
  if (self->is_thin)
    *next++ = "sample_coverage_too_thin";
  if (latest_is_unknown (facts))
    *next++ = self->latest_status;
  if (!facts->has_driver)
    *next++ = "no_real_session_driver_configured";

  if (facts->failure_class != NULL && !self->has_prebump_pass)
    {
      g_autofree char *blocker = g_strconcat ("real_session_", facts->failure_class, NULL);

      *next = g_intern_string (blocker);
    }
}

/* The rows that name a verdict or a match cannot apply to a daily check, which has neither. */
static void
choose_severity (DwVerdict *self, const DwVerdictInput *facts)
{
  const char *verdict = self->verdict;
  gboolean unknown = is (verdict, "latest_unknown");
  const struct
  {
    gboolean applies;
    const char *severity, *recommendation;
  } rows[] = {
    { facts->monitoring_failed || is (verdict, "monitoring_broken"), "high", "prepare_hotfix" },
    { is (verdict, "format_drift_detected"), "high", "prepare_hotfix" },
    { g_str_has_prefix (verdict, "blocked_"), "medium", "run_prebump_validator" },
    { unknown && facts->latest_status == DW_LATEST_FETCH_FAILED, "medium", "monitor" },
    { unknown, "low", "monitor" },
    { self->installed_is_newer && self->matches == DW_ANSWER_YES, "low", "bump_verified_version" },
    { self->installed_is_newer, "medium", "run_weekly_now" },
    { self->latest_is_newer && facts->has_keywords, "medium", "run_weekly_now" },
    { self->latest_is_newer || is (verdict, "supports_installed_only"), "low", "monitor" },
    { TRUE, "none", "ignore" },
  }, *row = rows;

  while (!row->applies)
    row++;

  self->severity = row->severity;
  self->recommendation = row->recommendation;
}

static void
decline_to_judge (DwVerdict *self, const DwVerdictInput *facts)
{
  self->verdict = "not_evaluated_daily";
  self->scope = "none";
  self->confidence = "none";
  self->next_action = "run_weekly";
  self->evidence_source = "not_collected_daily";
  if (facts->latest_status == DW_LATEST_NO_VERSION)
    self->latest_status = latest_status_names[DW_LATEST_NOT_CONFIGURED];
}

DwVerdict
dw_verdict_decide (const DwVerdictInput *facts)
{
  DwVerdict self = {
    .latest_status = latest_status_names[facts->latest_status],
    .installed_is_newer = dw_version_is_newer (facts->installed, facts->verified),
    .latest_is_newer = dw_version_is_newer (facts->latest, facts->verified),
  };

  if (facts->is_daily)
    decline_to_judge (&self, facts);
  else
    {
      weigh_evidence (&self, facts);
      choose_verdict (&self, facts);
      list_blockers (&self, facts);
    }
  choose_severity (&self, facts);
  return self;
}
