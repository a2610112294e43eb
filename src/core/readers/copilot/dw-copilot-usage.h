/* Copilot's builds keep token counts in three places, and each response must count once. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

typedef struct DwCopilotUsage DwCopilotUsage;

/* @subagent is NULL for the main agent. */
DwCopilotUsage *dw_copilot_usage_new (DwPass *pass, const char *subagent);

/* Takes every event of the file. @is_own is false for another agent's. */
void dw_copilot_usage_add_event (DwCopilotUsage *self, const DwJson *event, gboolean is_own);

/* Counts the responses that had no record of their own, and frees @self. */
void dw_copilot_usage_finish (DwCopilotUsage *self);

G_END_DECLS
