#include "export/dw-unified-diff.h"

#include <string.h>

static const char *
next_line (const char *line)
{
  line += strcspn (line, "\n");
  return *line == '\n' ? line + 1 : line;
}

/* A removed SQL comment starts with "--- " too. File names come in pairs, before a hunk. */
static gboolean
names_files (const char *line, gboolean is_first)
{
  const char *second = next_line (line);

  return strncmp (line, "--- ", 4) == 0 && strncmp (second, "+++ ", 4) == 0 &&
         (is_first || strncmp (next_line (second), "@@", 2) == 0);
}

char *
dw_unified_diff_classify (const char *diff)
{
  GString *kinds = g_string_new (NULL);

  for (const char *line = diff; *line != '\0'; line = next_line (line))
    {
      if (names_files (line, line == diff))
        {
          g_string_append_c (kinds, DW_DIFF_HEADER);
          g_string_append_c (kinds, DW_DIFF_HEADER);
          line = next_line (line);
        }
      else if (*line == '+' || *line == '-')
        g_string_append_c (kinds, *line);
      else
        g_string_append_c (kinds, *line == ' ' || *line == '\n' ? DW_DIFF_CONTEXT : DW_DIFF_HEADER);
    }
  return g_string_free (kinds, FALSE);
}

void
dw_unified_diff_count (const char *diff, guint *added, guint *removed)
{
  g_autofree char *kinds = dw_unified_diff_classify (diff);

  *added = *removed = 0;
  for (const char *kind = kinds; *kind != '\0'; kind++)
    {
      *added += *kind == DW_DIFF_ADDED;
      *removed += *kind == DW_DIFF_REMOVED;
    }
}
