/* The flags in words, the same in the window and on a terminal. All text is translated plain text.
 */
#pragma once

#include "check/dw-check-messages.h"

G_BEGIN_DECLS

/* Such as "Stale sample". */
const char *dw_flag_get_label (DwFlag flag);

/* One part of a summary, such as "2 stale". */
char *dw_flag_describe_count (DwFlag flag, guint n_agents);

/* The summary of a report in which no agent needs attention. */
const char *dw_check_report_get_all_clear (const DwCheckReport *self);

/* The labels of its flags, worst first. With none, it is a word or two such as "Readable". */
char *dw_agent_result_dup_headline (const DwAgentResult *self);

/* "30 replies in 4 sessions" or "3 new fields, nothing lost". NULL without drift. */
char *dw_agent_result_dup_drift (const DwAgentResult *self);

/* The versions that explain its flags, as in "1.2.0 → 1.3.0"; else the installed one, or NULL. */
char *dw_agent_result_dup_versions (const DwAgentResult *self);

/* A sentence or two for each flag, or with none for the headline. May be NULL. */
char *dw_agent_result_dup_explanation (const DwAgentResult *self);

/* What to do about the worst flag. With none, it is the verdict's next step. */
char *dw_agent_result_dup_advice (const DwAgentResult *self, DwAudience audience);

G_END_DECLS
