/* Subagents stored as "agent-ID.jsonl", each with an "agent-ID.meta.json" beside it. */
#pragma once

#include "agents/dw-reader.h"

G_BEGIN_DECLS

/* Gives each call that a sidecar in @folder names its subagent. */
void dw_subagents_link (DwPass *pass, const char *folder);

G_END_DECLS
