/* Reads the unified diffs that events hold. */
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

/* What a diff says of one file. */
typedef struct
{
  char *path;        /* After the change, or before a deletion. NULL if the diff names no file. */
  const char *hunks; /* Points into the diff, and is not terminated. */
  gsize length;
  guint added;
  guint removed;
} DwFileDiff;

/* A DwFileDiff for each file in @diff, which must outlive the result. */
GArray *dw_unified_diff_split (const char *diff);

G_END_DECLS
