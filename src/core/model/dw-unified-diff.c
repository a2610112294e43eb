#include "model/dw-unified-diff.h"

#include <string.h>

#define NO_FILE "/dev/null"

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

/* A tab sets off a time stamp. */
static char *
dup_name (const char *line)
{
  line += strlen ("--- ");
  return g_strndup (line, strcspn (line, "\t\r\n"));
}

/* The file that the pair of lines at @line names, without the prefixes that Git gives it. */
static char *
dup_path (const char *line)
{
  g_autofree char *before = dup_name (line);
  g_autofree char *after = dup_name (next_line (line));
  gboolean is_deleted = g_str_equal (after, NO_FILE);
  gboolean has_prefixes = (g_str_has_prefix (before, "a/") || g_str_equal (before, NO_FILE)) &&
                          (g_str_has_prefix (after, "b/") || is_deleted);

  return g_strdup ((is_deleted ? before : after) + (has_prefixes ? strlen ("a/") : 0));
}

static void
file_diff_clear (gpointer data)
{
  g_free (((DwFileDiff *) data)->path);
}

GArray *
dw_unified_diff_split (const char *diff)
{
  GArray *files = g_array_new (FALSE, FALSE, sizeof (DwFileDiff));

  g_array_set_clear_func (files, file_diff_clear);
  for (const char *line = diff, *next; *line != '\0'; line = next)
    {
      DwFileDiff *file;

      next = next_line (line);
      if (names_files (line, files->len == 0))
        {
          next = next_line (next);
          g_array_append_val (files, ((DwFileDiff){ dup_path (line), next }));
          continue;
        }

      /* Lines such as "Index:" and "diff --git" belong to no hunk. */
      if (strchr ("+-@ ", *line) == NULL)
        continue;
      if (files->len == 0)
        g_array_append_val (files, ((DwFileDiff){ NULL, line }));

      file = &g_array_index (files, DwFileDiff, files->len - 1);
      file->length = (gsize) (next - file->hunks);
      file->added += *line == '+';
      file->removed += *line == '-';
    }
  return files;
}
