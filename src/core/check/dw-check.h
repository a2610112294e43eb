/* The format check. A report is the JSON of report.json; see data/report.schema.json. Everything
 * that takes an index or a context blocks. None of it refreshes the index. */
#pragma once

#include "fingerprint/dw-finding.h"
#include "index/dw-index.h"
#include "json/dw-json-builder.h"

G_BEGIN_DECLS

typedef enum
{
  DW_CHECK_WEEKLY,
  DW_CHECK_DAILY,

  /* A weekly report from the index alone: it starts no process, fetches nothing and writes nothing.
   * Versions and command probes are those of the last saved report, the installed version only
   * while the program is unchanged. "checked_utc" is the time of that report, or null. */
  DW_CHECK_LOCAL,
} DwCheckMode;

typedef enum
{
  DW_STEP_SESSIONS, /* The agent's sessions are being compared. */
  DW_STEP_VERSIONS, /* Commands and requests run for all at once, and the agent's are not done. */
  DW_STEP_DONE,     /* The agent has its verdict. */
} DwCheckStep;

/* A line for people, or NULL once the agent is done. */
char *dw_check_describe_step (const DwAgent *agent, DwCheckStep step);

/* Zeroed, it is a weekly check of every agent. */
typedef struct
{
  DwCheckMode mode;
  const char *const *agents; /* Keys; NULL for all that the mode covers. */
  gboolean offline;          /* The config's "offline" holds too. */
  gboolean skip_update;
  gboolean force_fresh;
  double timeout_seconds;
  const char *folder_suffix; /* Keeps the report apart from those that later checks recall. */

  /* Called on the checking thread. May be NULL. */
  void (*progress) (const DwAgent *agent, DwCheckStep step, double fraction, gpointer data);
  gpointer data;
} DwCheckOptions;

/* Saves the report, unless the mode is local. Export one with dw_report_export(). */
JsonObject *dw_check_run (DwIndex *index, const DwCheckOptions *options, GCancellable *cancellable,
                          GError **error);

/* Adds to the user's baseline all that the agent's sessions and its last prebump run have and the
 * baseline lacks. Breaking findings are refused with G_IO_ERROR_NOT_SUPPORTED. A result's
 * "accepted_changes" says whether there is something to undo; undoing forgets all of it. */
gboolean dw_check_accept (DwIndex *index, const DwAgent *agent, GError **error);
gboolean dw_check_undo_accept (DwContext *context, const DwAgent *agent, GError **error);

/* The rest takes one agent's member of "results", and does not block. */

/* Markdown for an issue: versions and findings, with no path, id or text of a session, and no name
 * that looks private. If the rest does, this fails with G_IO_ERROR_PERMISSION_DENIED and says why.
 */
char *dw_result_dup_bug_report (JsonObject *result, const DwAgent *agent, GError **error);

/* In order, so that sorting by it puts the worst first. */
typedef enum
{
  DW_HEALTH_BREAKING, /* Drift that loses something, or a store that moved. */
  DW_HEALTH_BROKEN,   /* A probe or a version source failed. */
  DW_HEALTH_ADDITIVE, /* Drift that loses nothing. */
  DW_HEALTH_UNKNOWN,  /* No evidence, or it is stale or thin. */
  DW_HEALTH_GOOD,
  DW_HEALTH_ABSENT, /* The agent is not used here. */
} DwHealth;

DwHealth dw_result_get_health (JsonObject *result);

/* Drift, a moved store, broken monitoring, or an update that no session speaks for yet. */
gboolean dw_result_needs_attention (JsonObject *result);
gboolean dw_result_needs_prebump (JsonObject *result);
gboolean dw_result_is_stale (JsonObject *result);

/* These hold whichever verdict won. */
gboolean dw_result_has_drift (JsonObject *result);
gboolean dw_result_has_breaking_findings (JsonObject *result);
gboolean dw_result_has_failed_contract (JsonObject *result);

/* The verdict is one of the "blocked" ones. */
gboolean dw_result_is_blocked (JsonObject *result);

/* Never NULL; transfers a reference. Each has "kind", "bucket", "impact", "count", "sessions",
 * "file", "line", "session_id" and "first_seen_*", and may have "key", "expected" and "observed".
 */
JsonArray *dw_result_ref_findings (JsonObject *result);

G_END_DECLS
