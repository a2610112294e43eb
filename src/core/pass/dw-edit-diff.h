/* Unified diffs of agents' edits. A call does not say where in its file a hunk lies, so hunks open
 * with a bare "@@". */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

void dw_edit_diff_append_header (GString *diff, const char *path);
void dw_edit_diff_append_hunk (GString *diff, const char *old_text, const char *new_text);

/* Converts text that opens with "*** Begin Patch", and adds its files to @paths. Else NULL. */
char *dw_edit_diff_from_patch (const char *patch, GPtrArray *paths);

G_END_DECLS
