/* Has the installed build of an agent, or a candidate, write one session, and judges that session.
 */
#pragma once

#include "agents/dw-context.h"
#include "check/dw-prebump-result.h"
#include "prebump/dw-candidate.h"

G_BEGIN_DECLS

/* In order. An agent that fails goes straight to the last. */
typedef enum
{
  DW_PREBUMP_STEP_DOWNLOAD, /* Only for a candidate that is not a path. */
  DW_PREBUMP_STEP_IDENTIFY,
  DW_PREBUMP_STEP_SANDBOX,
  DW_PREBUMP_STEP_RUN,
  DW_PREBUMP_STEP_COMPARE,
  DW_PREBUMP_STEP_DONE,
} DwPrebumpStep;

typedef struct
{
  /* Names of agents, ending in NULL. NULL means every one that is installed and can be run. */
  const char *const *agents;
  gboolean live; /* Uses the user's account, and spends its quota, in place of the stub model. */
  gboolean keep_sandbox;
  gboolean allow_real_home;
  gboolean force_fresh;
  int timeout_seconds; /* 0 for the agent's own. */

  /* Called on the thread of the run; either may be NULL. A line is plain text with secrets masked.
   */
  void (*on_step) (const DwAgent *agent, DwPrebumpStep step, gpointer data);
  void (*on_log) (const DwAgent *agent, const char *line, gpointer data);
  gpointer data;

  /* See dw-candidate.h. It needs exactly one agent, and never runs in the real home. */
  const char *candidate;
  gboolean may_download; /* The user has agreed to dw_candidate_dup_question(). */
} DwPrebumpOptions;

/* Blocks. An agent's failure is in the report. This fails when cancelled, when an agent is unknown
 * or has no driver, when a candidate cannot be had, and when the report cannot be written. */
DwPrebumpReport *dw_prebump_run (const DwContext *context, const DwPrebumpOptions *options,
                                 GCancellable *cancellable, GError **error);

/* Fails as that would before it starts or downloads anything, but for the lack of consent. */
gboolean dw_prebump_check_options (const DwContext *context, const DwPrebumpOptions *options,
                                   GError **error);

/* Whether the agent has a driver for the stub model, or with @live for a real account. */
gboolean dw_prebump_can_run (const DwAgent *agent, gboolean live);

/* Translated, such as "Running the agent". */
const char *dw_prebump_step_get_label (DwPrebumpStep step);

G_END_DECLS
