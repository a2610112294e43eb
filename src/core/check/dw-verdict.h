/* From what was measured to what it means. Nothing here reads a disk or a clock. */
#pragma once

#include "check/versions/dw-upstream.h"

G_BEGIN_DECLS

typedef enum
{
  DW_ANSWER_UNKNOWN,
  DW_ANSWER_NO,
  DW_ANSWER_YES,
} DwAnswer;

/* Strings may be NULL. A daily check fills in only the first group. */
typedef struct
{
  gboolean is_daily;
  const char *verified;
  const char *installed;
  gboolean is_prerelease;
  const char *latest;
  DwLatestStatus latest_status;
  gboolean used_cache; /* DwUpstream.is_cached. */
  gboolean monitoring_failed;
  gboolean has_keywords;
  gboolean has_driver;

  /* The user's own sessions. */
  DwAnswer sample_matches; /* Unknown with no sample or no baseline. */
  gboolean sample_is_thin;
  gboolean sample_is_stale;
  const char *stale_reason;
  gboolean probe_failed; /* Or the discovery contract. */

  /* The newest pass or mismatch of the installed binary, against today's baseline. */
  DwAnswer prebump_matches;
  gboolean prebump_is_thin;
  const char *failure_class; /* Of the newest failed prebump; a pass overrules it. */
} DwVerdictInput;

/* Strings are static or interned, and are the codes of report.json. */
typedef struct
{
  const char *verdict;
  const char *scope;
  const char *confidence;
  const char *next_action;
  const char *blockers[10]; /* Ends in NULL. */
  const char *latest_status;
  const char *evidence_source;
  const char *severity;
  const char *recommendation;
  DwAnswer supports_installed;
  DwAnswer supports_latest;
  gboolean installed_is_newer; /* Than the verified version. */
  gboolean latest_is_newer;

  /* The evidence as a whole: the sample and the prebump run together. */
  DwAnswer matches;
  gboolean has_prebump_pass;
  gboolean is_fresh;
  gboolean is_thin;
  gboolean is_stale;
  const char *stale_reason;
} DwVerdict;

DwVerdict dw_verdict_decide (const DwVerdictInput *facts);

/* Whether a diff saw too little to mean much. */
gboolean dw_verdict_is_thin (double coverage_ratio, gint64 n_events);

/* Adds "compatibility", "diff", "severity" and "recommendation" to an agent's @result. @failure is
 * the failed prebump's evidence, or NULL; a reference is added. */
void dw_verdict_add_to_json (const DwVerdict *self, const DwVerdictInput *facts,
                             const DwJson *descriptor, const char *agent, JsonObject *failure,
                             JsonObject *result);

/* Unknown becomes null. */
void dw_object_set_answer (JsonObject *object, const char *key, DwAnswer answer);

G_END_DECLS
