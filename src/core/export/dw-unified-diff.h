/* Reading the unified diff of an edit. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The values are letters, so that the kinds of a diff's lines make a string. */
typedef enum
{
  DW_DIFF_CONTEXT = ' ',
  DW_DIFF_ADDED = '+',
  DW_DIFF_REMOVED = '-',
  DW_DIFF_HEADER = '@', /* Names a file or starts a hunk. */
} DwDiffLine;

/* A DwDiffLine for each line of @diff. */
char *dw_unified_diff_classify (const char *diff);

void dw_unified_diff_count (const char *diff, guint *added, guint *removed);

G_END_DECLS
