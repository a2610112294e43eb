/* Shared by the files of Copilot's reader. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

/* What the events of one agent in a Copilot session say. */

typedef struct
{
  DwPass *pass;
  gboolean is_subagent;
  GHashTable *assets;
  guint64 reasoning_hash; /* Of the latest reasoning, which some builds write twice. */
  guint64 command_hash;   /* Of the call id of the latest command that the person ran. */
  DwEventId command;
} DwCopilotEvents;

void dw_copilot_events_init (DwCopilotEvents *self, DwPass *pass, gboolean is_subagent);
void dw_copilot_events_clear (DwCopilotEvents *self);

/* For every agent's "session.binary_asset": a file is stored once, whoever uses it later. */
void dw_copilot_events_note_asset (DwCopilotEvents *self, const DwJson *data);

void dw_copilot_events_add (DwCopilotEvents *self, const DwJson *event);

/* Copilot's builds keep token counts in three places, and each response must count once. */

typedef struct DwCopilotUsage DwCopilotUsage;

/* @subagent is NULL for the main agent. */
DwCopilotUsage *dw_copilot_usage_new (DwPass *pass, const char *subagent);

/* Takes every event of the file. @is_own is false for another agent's. */
void dw_copilot_usage_add_event (DwCopilotUsage *self, const DwJson *event, gboolean is_own);

/* Counts the responses that had no record of their own, and frees @self. */
void dw_copilot_usage_finish (DwCopilotUsage *self);

G_END_DECLS
