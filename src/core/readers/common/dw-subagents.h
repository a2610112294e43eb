/* Subagents stored as "agent-ID.jsonl", each with an "agent-ID.meta.json" beside it. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

/* The ids of the subagents in @folder, by the id of the call that started each. */
GHashTable *dw_subagents_find (DwPass *pass, const char *folder);

G_END_DECLS
