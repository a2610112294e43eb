/* Decides what a check's measurements mean. Nothing here reads a disk or a clock, and no other code
 * judges a result. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  DW_ANSWER_UNKNOWN,
  DW_ANSWER_NO,
  DW_ANSWER_YES,
} DwAnswer;

typedef enum
{
  DW_LATEST_FETCHED,
  DW_LATEST_CACHED,
  DW_LATEST_NOT_CONFIGURED,
  DW_LATEST_FETCH_FAILED,
  DW_LATEST_NO_VERSION,
} DwLatestStatus;

typedef enum
{
  DW_STALE_NONE,
  DW_STALE_FORCED_FRESH,
  DW_STALE_OLDER_THAN_PROGRAM,
  DW_STALE_NO_PROGRAM, /* So only the freshness window could be tested. */
  DW_STALE_OLDER_THAN_WINDOW,
  DW_N_STALE_REASONS,
} DwStaleReason;

/* Why a prebump run gave no session to compare. */
typedef enum
{
  DW_FAILURE_NONE,
  DW_FAILURE_DRIVER,
  DW_FAILURE_AUTH,
  DW_FAILURE_TIMEOUT,
  DW_FAILURE_CLI_MISSING,
  DW_FAILURE_DISCOVERY,
  DW_FAILURE_CONFIG,
  DW_FAILURE_BREACH,
  DW_N_FAILURES,
} DwFailure;

typedef enum
{
  DW_VERDICT_MONITORING_BROKEN,
  DW_VERDICT_FORMAT_DRIFT,
  DW_VERDICT_BLOCKED_STALE,
  DW_VERDICT_BLOCKED_THIN,
  DW_VERDICT_BLOCKED_NO_EVIDENCE,
  DW_VERDICT_LATEST_UNKNOWN,
  DW_VERDICT_SUPPORTS_LATEST,
  DW_VERDICT_SUPPORTS_INSTALLED,
  DW_VERDICT_NOT_EVALUATED,
} DwVerdict;

typedef enum
{
  DW_SCOPE_NONE,
  DW_SCOPE_INSTALLED,
  DW_SCOPE_LATEST,
} DwScope;

/* Of confidence, and of severity. */
typedef enum
{
  DW_LEVEL_NONE,
  DW_LEVEL_LOW,
  DW_LEVEL_MEDIUM,
  DW_LEVEL_HIGH,
} DwLevel;

typedef enum
{
  DW_ACTION_NONE,
  DW_ACTION_FIX_MONITORING,
  DW_ACTION_TRIAGE_DRIFT,
  DW_ACTION_RUN_PREBUMP,
  DW_ACTION_RECORD_RICHER_SESSION,
  DW_ACTION_RECORD_FRESH_SESSION,
  DW_ACTION_FIX_LATEST_SOURCE,
  DW_ACTION_PREBUMP_LATEST,
  DW_ACTION_PREBUMP_BEFORE_UPDATE,
  DW_ACTION_COLLECT_EVIDENCE,
  DW_ACTION_RESTORE_AUTH,
  DW_ACTION_RUN_WEEKLY,
} DwNextAction;

typedef enum
{
  DW_RECOMMEND_IGNORE,
  DW_RECOMMEND_MONITOR,
  DW_RECOMMEND_RUN_WEEKLY,
  DW_RECOMMEND_BUMP_VERIFIED,
  DW_RECOMMEND_RUN_PREBUMP,
  DW_RECOMMEND_HOTFIX,
} DwRecommendation;

/* Everything that stands in the way of a better verdict, in the order in which it is listed. */
typedef enum
{
  DW_BLOCKER_SOURCE_FAILED = 1 << 0,
  DW_BLOCKER_SOURCE_DEGRADED = 1 << 1,
  DW_BLOCKER_PROBE_OR_LAYOUT = 1 << 2,
  DW_BLOCKER_DRIFT = 1 << 3,
  DW_BLOCKER_NOT_COMPARED = 1 << 4,
  DW_BLOCKER_STALE = 1 << 5, /* DwDecision.stale_reason says how. */
  DW_BLOCKER_THIN = 1 << 6,
  DW_BLOCKER_LATEST_UNKNOWN = 1 << 7, /* DwDecision.latest_status says why. */
  DW_BLOCKER_NO_DRIVER = 1 << 8,
  DW_BLOCKER_PREBUMP_FAILED = 1 << 9, /* DwDecision.failure says how. */
} DwBlockers;

/* The result in one word. Sorting by it puts the worst first. */
typedef enum
{
  DW_HEALTH_BREAKING, /* Drift that loses something, or a store that moved. */
  DW_HEALTH_BROKEN,   /* A probe or a version source failed. */
  DW_HEALTH_ADDITIVE, /* Drift that loses nothing. */
  DW_HEALTH_UNKNOWN,  /* DwDecision.unknown_reason says why. */
  DW_HEALTH_GOOD,
  DW_HEALTH_ABSENT, /* The agent is not used here. */
} DwHealth;

typedef enum
{
  DW_DRIFT_NONE,
  DW_DRIFT_HARMLESS,
  DW_DRIFT_LOSSY, /* Also where sessions lie in a place that is not read. */
} DwDrift;

/* What an agent can be flagged for, worst first. All but the last need attention. */
typedef enum
{
  DW_FLAG_LOSS,
  DW_FLAG_FAILURE,
  DW_FLAG_STALE,
  DW_FLAG_PREBUMP,
  DW_FLAG_HARMLESS,
  DW_N_FLAGS,
} DwFlag;

/* Why a lack of drift says nothing about the installed build. The first that applies is given. */
typedef enum
{
  DW_UNKNOWN_NONE,
  DW_UNKNOWN_ABSENT,
  DW_UNKNOWN_NOT_SAMPLED, /* A daily check. */
  DW_UNKNOWN_NO_SESSIONS,
  DW_UNKNOWN_NO_BASELINE,
  DW_UNKNOWN_OLDER_THAN_PROGRAM,
  DW_UNKNOWN_NOT_RECENT,
  DW_UNKNOWN_THIN,
  DW_UNKNOWN_PROGRAM_NOT_SOUGHT,
  DW_UNKNOWN_NO_PROGRAM,
  DW_UNKNOWN_NO_VERSION,
} DwUnknownReason;

/* Strings may be NULL. A daily check fills in only the first group. */
typedef struct
{
  gboolean is_daily;
  gboolean is_present; /* The agent has a program or history here. */
  DwAnswer has_program;
  const char *verified;
  const char *installed;
  gboolean is_prerelease;
  const char *latest;
  DwLatestStatus latest_status;
  gboolean used_cache;
  gboolean source_failed;
  gboolean has_keywords;
  gboolean has_driver;

  /* The user's own sessions. */
  gboolean has_sessions;
  DwAnswer sample_matches; /* Unknown with no sessions or no baseline. */
  gboolean sample_is_thin;
  gboolean sample_is_stale;
  DwStaleReason stale_reason;
  gboolean layout_failed;
  gboolean read_failed; /* Some of the store could not be read. */
  gboolean probe_failed;

  /* The newest pass or mismatch of the installed binary, against today's baseline. */
  DwAnswer prebump_matches;
  gboolean prebump_is_thin;
  DwFailure failure; /* Of the newest failed prebump; a pass overrules it. */

  gboolean has_breaking_findings; /* In either. */
} DwVerdictInput;

typedef struct
{
  DwVerdict verdict;
  DwScope scope;
  DwLevel confidence;
  DwBlockers blockers;
  DwNextAction next_action;
  DwLevel severity;
  DwRecommendation recommendation;
  DwLatestStatus latest_status;
  DwAnswer supports_installed;
  DwAnswer supports_latest;
  gboolean installed_is_newer; /* Than the verified version. */
  gboolean latest_is_newer;
  gboolean has_upgrade; /* The latest version is newer than the installed one. */

  /* The evidence as a whole: the sample and the prebump run together. */
  DwAnswer matches;
  gboolean has_evidence; /* The agent has written a session, for the user or in a passed prebump. */
  gboolean has_prebump_pass;
  gboolean is_fresh;
  gboolean is_thin;
  gboolean is_stale;
  DwStaleReason stale_reason;
  DwFailure failure;

  /* For people. The reason is given whatever the health. */
  DwHealth health;
  DwUnknownReason unknown_reason;

  /* The flags, which depend neither on the verdict nor on each other. A daily check has none. */
  gboolean stale_sample; /* There are sessions, but none can speak for the installed build. */
  DwDrift format_drift;
  gboolean needs_prebump; /* The installed build is newer than the verified one, with no pass. */

  gboolean check_failed;    /* A probe or a version source. */
  gboolean needs_attention; /* Any of these four, but for harmless drift. */
} DwDecision;

DwDecision dw_verdict_decide (const DwVerdictInput *input);

gboolean dw_decision_has_flag (const DwDecision *self, DwFlag flag);

/* Whether a sample with @n_seen of the baseline's @n_common buckets shows too little. */
gboolean dw_verdict_is_thin (guint n_seen, guint n_common, gint64 n_records);

gboolean dw_verdict_is_blocked (DwVerdict verdict);
gboolean dw_next_action_is_prebump (DwNextAction action);

/* The codes that reports and scripts use. They are never translated. "None" is NULL for the last
 * two. */
const char *dw_verdict_to_string (DwVerdict verdict);
const char *dw_drift_to_string (DwDrift drift);
const char *dw_scope_to_string (DwScope scope);
const char *dw_level_to_string (DwLevel level);
const char *dw_next_action_to_string (DwNextAction action);
const char *dw_recommendation_to_string (DwRecommendation recommendation);
const char *dw_latest_status_to_string (DwLatestStatus status);
const char *dw_stale_reason_to_string (DwStaleReason reason);
const char *dw_failure_to_string (DwFailure failure);
GStrv dw_decision_dup_blocker_codes (const DwDecision *self);

G_END_DECLS
