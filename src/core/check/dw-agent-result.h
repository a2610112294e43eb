/* What a check measured and decided. A finished report is immutable and refers to no context or
 * index, so any thread may keep it. dw-check-messages.h words it, and report/dw-report-json.h
 * writes it. */
#pragma once

#include "agents/dw-repairs.h"
#include "check/dw-prebump-result.h"
#include "check/versions/dw-upstream.h"
#include "model/dw-omission.h"

G_BEGIN_DECLS

typedef struct
{
  const char *name; /* Interned. */
  gint64 count;
} DwRecordCount;

/* The sessions that were sampled. */
typedef struct
{
  guint n_sessions;

  /* With sessions. */
  GStrv files;
  DwSample *shapes;
  GStrv opaque_keys;
  char *newest_file; /* The rest of this group is about the newest session. */
  gint64 newest_time;
  gint64 n_records;
  gint64 n_bad_records;
  GArray *counts; /* DwRecordCount, for each of the fingerprint's "counts". */

  /* Without: where they were looked for. */
  GStrv roots;
  char *glob;
  char *kind;
} DwSampleSummary;

DwSampleSummary *dw_sample_summary_new (void);
void dw_sample_summary_free (DwSampleSummary *self);

typedef enum
{
  DW_COMPANION_OK,
  DW_COMPANION_MISSING,
  DW_COMPANION_UNREADABLE,
  DW_COMPANION_INVALID_JSON,
  DW_COMPANION_NOT_AN_OBJECT,
  DW_COMPANION_UNSUPPORTED_RULE,
  DW_COMPANION_INVALID_RULE,
} DwCompanionState;

/* A file that must lie beside a session. Strings may be NULL. */
typedef struct
{
  DwCompanionState state;
  char *path; /* As the rule has it. */
  char *resolved;
  char *must_parse;
  char *note;
  char *reported_as; /* Only for the newest session's. */
} DwCompanion;

void dw_companion_free (DwCompanion *self);

/* The untranslated code, or NULL for DW_COMPANION_OK. */
const char *dw_companion_state_to_string (DwCompanionState state);

typedef enum
{
  DW_LAYOUT_OK,
  DW_LAYOUT_NO_SESSIONS,

  /* The rest are failures. */
  DW_LAYOUT_NO_PATTERNS,
  DW_LAYOUT_MISMATCH, /* The newest session fits no pattern, or a companion is unsound. */
  DW_LAYOUT_STORE_MOVED,
} DwLayoutState;

/* Whether sessions lie where the reader looks, with the files that it needs beside them. */
typedef struct
{
  DwLayoutState state;
  GStrv patterns;
  char *description;
  char *file;            /* The newest session's, or NULL. */
  char *matched_pattern; /* NULL if none fits. */
  GPtrArray *companions; /* DwCompanion; NULL if none is required. */
  GStrv moved_files;     /* New sessions that fit no layout. */
  GPtrArray *new_roots;  /* DwNewRoot, under which some of them would. */
  GPtrArray *omissions;  /* DwOmission: history in tables that are not read. May be NULL. */
  GPtrArray *unreadable; /* DwOmission: places that could not be read. May be NULL. */
} DwLayoutCheck;

void dw_layout_check_free (DwLayoutCheck *self);

/* @self may be NULL. */
gboolean dw_layout_check_has_failed (const DwLayoutCheck *self);

/* Whether some of the store could not be read, so that nothing is known of it. @self may be NULL.
 */
gboolean dw_layout_check_is_incomplete (const DwLayoutCheck *self);

/* Reference counted. */
typedef struct
{
  const char *agent; /* The key; interned. */
  char *name;
  char *limits; /* What cannot be read of this agent, in English; may be NULL. */
  char *verified_version;
  gboolean is_present; /* It has a program or history here. */
  gboolean has_driver; /* For prebump. */
  guint n_encrypted_files;

  DwInstalled *installed;
  DwUpstream *upstream;
  GPtrArray *probes; /* DwProbeResult */

  /* The user's own sessions. All are NULL in a daily check. */
  DwSampleSummary *sample;
  DwLayoutCheck *layout;
  DwFreshness *freshness;
  DwBaseline *baseline; /* Also NULL if there was nothing to compare with it. */
  char *baseline_error; /* Why the user's accepted changes could not be read, or NULL. */
  DwRepairs *repairs;   /* Those that the user has applied. */
  DwDiff *diff;         /* NULL without both sessions and a usable baseline. */

  /* The installed binary's newest pass or mismatch, with its diff against today's baseline. */
  DwPrebumpResult *prebump;
  DwDiff *prebump_diff;
  char *prebump_report;
  gint64 prebump_time;

  /* The newest failed run, unless there is a pass. */
  DwPrebumpResult *failed_prebump;
  char *failed_prebump_report;

  GPtrArray *findings; /* DwFinding: those of both diffs, deduplicated. */
  DwDecision decision;
} DwAgentResult;

DwAgentResult *dw_agent_result_new (const char *agent);
DwAgentResult *dw_agent_result_ref (DwAgentResult *self);
void dw_agent_result_unref (DwAgentResult *self);

/* Fills in the findings and the decision from the rest. */
void dw_agent_result_decide (DwAgentResult *self);

/* The diff that the verdict rests on: the prebump run's, unless the user's own sessions have
 * drifted. May be NULL. */
const DwDiff *dw_agent_result_get_deciding_diff (const DwAgentResult *self);

/* Likewise: a passed prebump run's, else the sample's. NULL in a daily check. */
const DwFreshness *dw_agent_result_get_deciding_freshness (const DwAgentResult *self);

/* Whether the format or the layout has changed, whichever verdict won. */
gboolean dw_agent_result_has_changes (const DwAgentResult *self);

/* Whether something is lost: by a finding, or because sessions lie where they are not read. */
gboolean dw_agent_result_has_loss (const DwAgentResult *self);

/* What the findings cost the user's own sessions, or else the session of a prebump run. */
DwLoss dw_agent_result_get_loss (const DwAgentResult *self);

/* Whether `driftwood repair` is likely to have something to propose. */
gboolean dw_agent_result_can_repair (const DwAgentResult *self);

/* Whether the user has a file of accepted changes, readable or not. */
gboolean dw_agent_result_has_accepted (const DwAgentResult *self);

typedef enum
{
  DW_CHECK_WEEKLY,
  DW_CHECK_DAILY,

  /* A weekly check from the index alone: it starts no process, fetches nothing and saves no report.
   * Versions and command probes come from saved reports, the installed version only while the
   * program is unchanged. */
  DW_CHECK_LOCAL,
} DwCheckMode;

/* Reference counted. */
typedef struct
{
  DwReportHeader header;
  DwCheckMode mode;
  gboolean skipped_update;
  char *config_path;
  gint64 checked_at;  /* In a local check, the time of the oldest weekly one used, if any. */
  GPtrArray *results; /* DwAgentResult, in the context's order. */
} DwCheckReport;

DwCheckReport *dw_check_report_new (DwCheckMode mode);
DwCheckReport *dw_check_report_ref (DwCheckReport *self);
void dw_check_report_unref (DwCheckReport *self);

/* NULL if the check did not cover the agent. */
DwAgentResult *dw_check_report_find (const DwCheckReport *self, const char *agent);

/* How many agents have @flag. */
guint dw_check_report_count_flag (const DwCheckReport *self, DwFlag flag);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwCompanion, dw_companion_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwAgentResult, dw_agent_result_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwCheckReport, dw_check_report_unref)

G_END_DECLS
