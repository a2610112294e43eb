/* A check's results in words. All text is translated plain text, not markup, and may hold names
 * from sessions. Only this and dw-flag-messages.h word a result. */
#pragma once

#include "check/dw-check.h"

G_BEGIN_DECLS

/* Advice for the window names its buttons; for a terminal and a report, commands. */
typedef enum
{
  DW_AUDIENCE_WINDOW,
  DW_AUDIENCE_TERMINAL,
} DwAudience;

/* NULL once the agent is done. */
char *dw_check_describe_step (const DwAgent *agent, DwCheckStep step);

/* Why the sessions say nothing about the installed build. NULL for DW_UNKNOWN_NONE. */
const char *dw_unknown_reason_describe (DwUnknownReason reason, DwAudience audience);

/* What matched, for a result with neither changes nor a reason to be unknown. */
GStrv dw_agent_result_dup_successes (const DwAgentResult *self);

/* A sentence for each part of the layout, each probe and each version source that failed. */
GStrv dw_agent_result_dup_failures (const DwAgentResult *self);

/* The files behind a failed layout check. The strings are not copied. */
GPtrArray *dw_layout_check_list_files (const DwLayoutCheck *self);

GStrv dw_agent_result_dup_blockers (const DwAgentResult *self);
char *dw_agent_result_dup_next_step (const DwAgentResult *self, DwAudience audience);

/* What Driftwood cannot read of this agent, or NULL. */
const char *dw_agent_result_get_limits (const DwAgentResult *self);

/* One phrase, such as "New field “wick” in event_msg". */
char *dw_finding_describe (const DwFinding *finding);

/* A phrase such as "30 replies in 4 sessions", for a loss that has sessions. */
char *dw_loss_describe (const DwLoss *loss);

/* Each is one phrase, such as "Read the field “body” as “content”". */
char *dw_mapping_describe (const DwMapping *mapping);
char *dw_new_root_describe (const DwNewRoot *root);
GStrv dw_repairs_describe (const DwRepairs *repairs);

/* What went wrong, or why a match proves nothing. NULL for a pass that counts. */
const char *dw_prebump_result_get_message (const DwPrebumpResult *self);

/* Whether it is safe to upgrade to the candidate of the agent called @name, what would be lost, or
 * why that is not known. */
char *dw_candidate_dup_answer (const DwPrebumpResult *self, const char *name);

G_END_DECLS
