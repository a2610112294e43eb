/* The format check. Everything that takes an index or a context blocks. None of it refreshes the
 * index. */
#pragma once

#include "check/dw-agent-result.h"
#include "index/dw-index.h"

G_BEGIN_DECLS

typedef enum
{
  DW_STEP_SESSIONS, /* The agent's sessions are being compared. */
  DW_STEP_VERSIONS, /* Commands and requests run for all at once, and the agent's are not done. */
  DW_STEP_DONE,     /* The agent has its verdict. */
} DwCheckStep;

/* Zeroed, it is a weekly check of every agent. */
typedef struct
{
  DwCheckMode mode;
  const char *const *agents; /* Keys; NULL for all that the mode covers. */
  gboolean offline;          /* The config's "offline" holds too. */
  gboolean skip_update;
  gboolean force_fresh;
  double timeout_seconds;
  gboolean is_for_steward; /* Local checks do not take its report for the agent's last check. */

  /* Called on the checking thread. May be NULL. */
  void (*progress) (const DwAgent *agent, DwCheckStep step, double fraction, gpointer data);
  gpointer data;
} DwCheckOptions;

/* Unless the mode is local, it saves the report and prunes old ones. */
DwCheckReport *dw_check_run (DwIndex *index, const DwCheckOptions *options,
                             GCancellable *cancellable, GError **error);

/* Adds to the user's baseline all that the agent's sessions and its last prebump run have and the
 * baseline lacks. Breaking findings are refused with G_IO_ERROR_NOT_SUPPORTED. Undoing forgets all
 * that was ever accepted. */
gboolean dw_check_accept (DwIndex *index, const DwAgent *agent, GError **error);
gboolean dw_check_undo_accept (DwContext *context, const DwAgent *agent, GError **error);

/* Markdown for an issue: versions and findings, with no path, id or text of a session, and no name
 * that looks private. If the rest does, this fails with G_IO_ERROR_PERMISSION_DENIED and says why.
 */
char *dw_check_dup_bug_report (const DwAgentResult *result, GError **error);

/* Redacted JSON lines: the first record of each of @findings, up to twenty; perhaps none. It fails
 * in the same way if anything in them looks private. */
char *dw_check_dup_drift_sample (DwIndex *index, const DwAgent *agent, const GPtrArray *findings,
                                 GError **error);

G_END_DECLS
