#include "transcript/dw-record-mark-private.h"

#include <string.h>

#define MAX_DEPTH 64

/* The string that starts at *@at, which is moved past it; NULL if none does. */
static char *
take_string (const char **at)
{
  const char *start = *at + 1;
  const char *end = start;

  if (**at != '"')
    return NULL;
  while (*end != '\0' && *end != '"')
    end += *end == '\\' && end[1] != '\0' ? 2 : 1;
  *at = end + (*end == '"');
  return g_strndup (start, end - start);
}

/* A bucket's name is keys and kinds, joined by "." and ":". */
static gboolean
ends_with_part (const char *bucket, const char *part)
{
  if (part == NULL || *part == '\0' || !g_str_has_suffix (bucket, part))
    return FALSE;
  return strlen (part) == strlen (bucket) ||
         strchr (".:", bucket[strlen (bucket) - strlen (part) - 1]) != NULL;
}

static int
find_line (const char *text, const char *bucket, const char *key)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  int fit[MAX_DEPTH + 1] = { 0 }; /* How well the keys that lead to each level fit the bucket. */
  int best_fit = G_MININT;
  int best = -1;

  for (int i = 0; lines[i] != NULL; i++)
    {
      gsize indent = strspn (lines[i], " ");
      gsize depth = MIN (indent / 2, MAX_DEPTH - 1);
      const char *at = lines[i] + indent;
      g_autofree char *name = take_string (&at);
      g_autofree char *value = NULL;

      fit[depth + 1] = fit[depth];
      if (name == NULL || !g_str_has_prefix (at, ": "))
        continue;
      at += 2;
      value = take_string (&at);
      fit[depth + 1] += strstr (bucket, name) != NULL ? 1 : -1;

      if (fit[depth] > best_fit &&
          (*key != '\0' ? g_str_equal (name, key)
                        : ends_with_part (bucket, name) || ends_with_part (bucket, value)))
        {
          best_fit = fit[depth];
          best = i;
        }
    }
  return best;
}

int
dw_record_find_mark (const char *text, const char *bucket, const char *key)
{
  int line = find_line (text, bucket, key);

  return line < 0 && *key != '\0' ? find_line (text, bucket, "") : line;
}
