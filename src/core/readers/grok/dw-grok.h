/* The two logs of a Grok session. */
#pragma once

#include "pass/dw-reader.h"

G_BEGIN_DECLS

/* updates.jsonl. A fork begins with a copy of what its parent had before @forked_at. */
void dw_grok_read_updates (DwPass *pass, DwRecordIter *iter, gint64 forked_at);

const DwJson *dw_grok_get_update (const DwJson *line, gint64 *time);

/* chat_history.jsonl, of which the first @n_inherited items came from a parent. */
void dw_grok_read_history (DwPass *pass, DwRecordIter *iter, gint64 n_inherited);

/* Adds what was typed, without the wrappers that the model is given. */
void dw_grok_add_prompt (DwPass *pass, const char *text);

G_END_DECLS
