/* What the events of one agent in a Copilot session say. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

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

G_END_DECLS
