#include "fingerprint/dw-names.h"

#include <string.h>

#define MAX_WORDS 16

typedef struct
{
  const char *start;
  gsize length;
} Word;

static gboolean
is_word_character (char character)
{
  return g_ascii_isalnum (character) || (guchar) character >= 0x80;
}

/* "toolUseID" is "tool", "Use" and "ID"; "URLPath" is "URL" and "Path"; "text2" is "text" and "2",
 * but "v2" is one word. */
static gboolean
begins_word (const char *at, gsize n_before)
{
  if (g_ascii_isdigit (*at))
    return g_ascii_isalpha (at[-1]) && n_before > 1;
  return g_ascii_isupper (*at) && (!g_ascii_isupper (at[-1]) || g_ascii_islower (at[1]));
}

static gboolean
word_equal (Word a, Word b)
{
  return a.length == b.length && g_ascii_strncasecmp (a.start, b.start, a.length) == 0;
}

static gboolean
marks_version (Word word)
{
  gsize n_letters = g_ascii_tolower (word.start[0]) == 'v' && word.length > 1;

  return strspn (word.start + n_letters, G_CSET_DIGITS) >= word.length - n_letters ||
         word_equal (word, (Word){ "new", 3 });
}

/* Leaves out marks of version, and the "s" of a plural. */
static guint
split (const char *name, Word *words)
{
  guint n_words = 0;

  while (*name != '\0' && n_words < MAX_WORDS)
    {
      Word word = { name, 0 };

      while (is_word_character (name[word.length]) &&
             (word.length == 0 || !begins_word (name + word.length, word.length)))
        word.length++;
      name += MAX (word.length, 1);
      if (word.length == 0 || marks_version (word))
        continue;

      word.length -= word.length > 2 && word.start[word.length - 1] == 's';
      words[n_words++] = word;
    }
  return n_words;
}

static guint
count_shared (const Word *a, guint n_a, const Word *b, guint n_b)
{
  guint n_shared = 0;

  for (guint i = 0; i < n_a; i++)
    for (guint j = 0; j < n_b; j++)
      if (word_equal (a[i], b[j]))
        {
          n_shared++;
          break;
        }
  return n_shared;
}

DwLikeness
dw_names_compare (const char *a, const char *b)
{
  Word words_a[MAX_WORDS];
  Word words_b[MAX_WORDS];
  guint n_a = split (a, words_a);
  guint n_b = split (b, words_b);
  gboolean a_in_b = count_shared (words_a, n_a, words_b, n_b) == n_a;
  gboolean b_in_a = count_shared (words_b, n_b, words_a, n_a) == n_b;

  if (n_a == 0 || n_b == 0 || (!a_in_b && !b_in_a))
    return DW_NAMES_UNRELATED;
  return a_in_b && b_in_a ? DW_NAMES_SAME : DW_NAMES_OVERLAP;
}

gboolean
dw_name_has_word (const char *name, const char *words)
{
  Word own[MAX_WORDS];
  guint n_own = split (name, own);

  while (*words != '\0')
    {
      Word word = { words, strcspn (words, " ") };

      words += word.length + (words[word.length] == ' ');
      word.length -= word.length > 2 && word.start[word.length - 1] == 's';
      if (count_shared (&word, 1, own, n_own) > 0)
        return TRUE;
    }
  return FALSE;
}
