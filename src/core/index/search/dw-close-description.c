/* Tells people what a close query changed. */
#include "index/search/dw-close.h"

#include "base/dw-text.h"

#include <glib/gi18n.h>

#define MAX_SHOWN_CHARS 48
#define MAX_SHOWN_WORDS 5

static char *
quote (const char *word)
{
  g_autofree char *line = dw_text_to_line (word, MAX_SHOWN_CHARS);

  /* Translators: a word of a search. */
  return g_strdup_printf (_ ("“%s”"), line);
}

/* The words that were left out, of the absent ones, the others or both. NULL for none. */
static char *
list_left_out (const DwCloseQuery *self, gboolean with_absent, gboolean with_present)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  for (guint i = 0; i < self->changes->len && words->len <= MAX_SHOWN_WORDS; i++)
    {
      const DwWordChange *change = self->changes->pdata[i];

      if (change->to == NULL && (change->is_absent ? with_absent : with_present))
        g_ptr_array_add (words,
                         words->len < MAX_SHOWN_WORDS ? quote (change->from) : g_strdup ("…"));
    }
  return words->len > 0 ? g_strjoinv (", ", (char **) words->pdata) : NULL;
}

char *
dw_close_query_describe (const DwCloseQuery *self, gboolean is_used)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  g_autofree char *left_out = is_used ? list_left_out (self, TRUE, TRUE) : NULL;
  g_autofree char *absent = is_used ? NULL : list_left_out (self, TRUE, FALSE);
  g_autofree char *apart = is_used ? NULL : list_left_out (self, FALSE, TRUE);

  for (guint i = 0; i < self->changes->len; i++)
    {
      const DwWordChange *change = self->changes->pdata[i];
      g_autofree char *from = change->to != NULL ? quote (change->from) : NULL;
      g_autofree char *to = change->to != NULL ? quote (change->to) : NULL;

      if (to != NULL)
        g_ptr_array_add (lines,
                         g_strdup_printf (_ ("Searched for %1$s instead of %2$s."), to, from));
    }
  if (left_out != NULL)
    g_ptr_array_add (lines, g_strdup_printf (_ ("Left out %s."), left_out));
  if (absent != NULL)
    g_ptr_array_add (lines, g_strdup_printf (_ ("Not found: %s."), absent));
  if (apart != NULL)
    g_ptr_array_add (lines, g_strdup_printf (_ ("Not found with the other words: %s."), apart));
  return g_strjoinv ("\n", (char **) lines->pdata);
}
