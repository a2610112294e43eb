/* Plain values out of the paths, addresses and tool results that agents store. */
#pragma once

#include "pass/dw-reader.h"
#include "json/dw-json.h"

G_BEGIN_DECLS

/* The name at @position in @path, or with a negative one from its end. Empty if there is none. */
char *dw_extract_name (const char *path, int position);

/* The last name in @path without its extension. */
char *dw_extract_stem (const char *path);

/* The path in a plain path, a file: URI, or a URI as VS Code serializes it. May give NULL. */
char *dw_extract_path (const DwJson *location);

/* A tool's result as text: the output, where it is wrapped in a usual way, else the JSON. */
char *dw_extract_output (const DwJson *result);

/* Whether a tool's result has an exit code other than 0. */
gboolean dw_extract_has_failed (const DwJson *result);

/* JSON text of @value without the members, at any depth, whose names match one of the
 * NULL-terminated @globs. */
char *dw_extract_without (const DwJson *value, const char *const *globs);

/* @text, which may be NULL, without the blocks that have one of the NULL-terminated XML-like @tags.
 * If there were any, white space is trimmed too. */
char *dw_extract_untagged (const char *text, const char *const *tags);

/* Appends @text on a line of its own, unless it is NULL or empty. */
void dw_extract_join (GString *out, const char *text);

/* Subagents stored as "agent-ID.jsonl", each with an "agent-ID.meta.json" beside it. */

/* The ids of the subagents in @folder, by the id of the call that started each. */
GHashTable *dw_subagents_find (DwPass *pass, const char *folder);

G_END_DECLS
