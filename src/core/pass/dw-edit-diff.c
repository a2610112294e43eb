#include "pass/dw-edit-diff.h"

#include <string.h>

/* Past this many pairs of lines, a change shows as all old lines and then all new ones. */
#define MAX_PAIRS 65536

typedef struct
{
  const char *text;
  gsize length;
} Line;

static GArray *
split_lines (const char *text)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (Line));

  while (*text != '\0')
    {
      Line line = { text, strcspn (text, "\n") };

      g_array_append_val (lines, line);
      text += line.length + (text[line.length] == '\n');
    }
  return lines;
}

static gboolean
is_same (const Line *a, const Line *b)
{
  return a->length == b->length && memcmp (a->text, b->text, a->length) == 0;
}

static void
append_line (GString *diff, char sign, const Line *line)
{
  g_string_append_c (diff, sign);
  g_string_append_len (diff, line->text, (gssize) line->length);
  g_string_append_c (diff, '\n');
}

/* For each pair of positions, how many lines the two texts have in common from there on. */
static guint16 *
count_common (const Line *old, gsize n_old, const Line *new, gsize n_new)
{
  gsize width = n_new + 1;
  guint16 *common = g_new0 (guint16, (n_old + 1) * width);

  for (gsize i = n_old; i-- > 0;)
    for (gsize j = n_new; j-- > 0;)
      common[i * width + j] = is_same (&old[i], &new[j])
                                  ? common[(i + 1) * width + j + 1] + 1
                                  : MAX (common[(i + 1) * width + j], common[i * width + j + 1]);
  return common;
}

void
dw_edit_diff_append_header (GString *diff, const char *path)
{
  int length = (int) strcspn (path, "\n");

  g_string_append_printf (diff, "--- %.*s\n+++ %.*s\n", length, path, length, path);
}

void
dw_edit_diff_append_hunk (GString *diff, const char *old_text, const char *new_text)
{
  g_autoptr (GArray) old_lines = split_lines (old_text);
  g_autoptr (GArray) new_lines = split_lines (new_text);
  const Line *old = (const Line *) (gpointer) old_lines->data;
  const Line *new = (const Line *) (gpointer) new_lines->data;
  gsize n_old = old_lines->len;
  gsize n_new = new_lines->len;
  g_autofree guint16 *common =
      n_old * n_new <= MAX_PAIRS ? count_common (old, n_old, new, n_new) : NULL;

  g_string_append (diff, "@@\n");
  for (gsize i = 0, j = 0; i < n_old || j < n_new;)
    {
      gsize at = i * (n_new + 1) + j;

      if (i < n_old && j < n_new && is_same (&old[i], &new[j]))
        {
          append_line (diff, ' ', &old[i++]);
          j++;
        }
      else if (i < n_old && (j == n_new || !common || common[at + n_new + 1] >= common[at + 1]))
        append_line (diff, '-', &old[i++]);
      else
        append_line (diff, '+', &new[j++]);
    }
}

static char *
patched_file (const Line *line)
{
  static const char *const openings[] = { "*** Add File: ", "*** Update File: ",
                                          "*** Delete File: " };

  for (gsize i = 0; i < G_N_ELEMENTS (openings); i++)
    if (strncmp (line->text, openings[i], strlen (openings[i])) == 0)
      return g_strchomp (
          g_strndup (line->text + strlen (openings[i]), line->length - strlen (openings[i])));
  return NULL;
}

char *
dw_edit_diff_from_patch (const char *patch, GPtrArray *paths)
{
  static const char opening[] = "*** Begin Patch";
  g_autoptr (GArray) lines = NULL;
  g_autoptr (GString) diff = NULL;

  if (strncmp (patch + strspn (patch, " \r\n"), opening, strlen (opening)) != 0)
    return NULL;

  lines = split_lines (patch);
  diff = g_string_new (NULL);
  for (guint i = 0; i < lines->len; i++)
    {
      const Line *line = &g_array_index (lines, Line, i);
      char *path = patched_file (line);

      if (path != NULL)
        {
          dw_edit_diff_append_header (diff, path);
          g_ptr_array_add (paths, path);
          if (strncmp (line->text + line->length, "\n@@", 3) != 0)
            g_string_append (diff, "@@\n");
        }
      else if (diff->len > 0 && strncmp (line->text, "*** ", 4) != 0)
        g_string_append_c (g_string_append_len (diff, line->text, (gssize) line->length), '\n');
    }
  return diff->len > 0 ? g_string_free (g_steal_pointer (&diff), FALSE) : NULL;
}
