/* What the events of one agent in a Copilot session say. */
#pragma once

#include "agents/dw-reader.h"

G_BEGIN_DECLS

/* Starts zeroed but for @pass and @is_subagent. */
typedef struct
{
  DwPass *pass;
  gboolean is_subagent;
  guint64 reasoning_hash; /* Of the latest reasoning, which some builds write twice. */
  guint64 command_hash;   /* Of the call id of the latest command that the person ran. */
  DwEventId command;
} DwCopilotEvents;

void dw_copilot_events_add (DwCopilotEvents *self, const DwJson *event);

G_END_DECLS
