#include "index/search/dw-needle-private.h"

#include "index/search/dw-words-private.h"

#include <glib/gi18n.h>
#include <string.h>

#define PATTERN_FLAGS (G_REGEX_CASELESS | G_REGEX_MULTILINE)

/* In KiB. PCRE's own limit is 20 GB. */
#define HEAP_LIMIT "(*LIMIT_HEAP=262144)"

DwNeedle *
dw_needle_new (const char *text, gboolean is_anywhere)
{
  DwNeedle *self = g_new0 (DwNeedle, 1);
  gsize length = 0;

  self->text = g_utf8_make_valid (text, -1);
  self->folded = g_new0 (gunichar, strlen (self->text) + 1);
  self->is_anywhere = is_anywhere;
  for (const char *at = self->text; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar character = g_utf8_get_char (at);

      if (!g_unichar_isspace (character))
        self->folded[length++] = dw_char_fold (character);
      else if (length == 0 || self->folded[length - 1] != ' ')
        self->folded[length++] = ' ';
    }
  return self;
}

DwNeedle *
dw_needle_new_regex (const char *pattern, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (pattern, -1);
  g_autofree char *limited = g_strconcat (HEAP_LIMIT, valid, NULL);
  g_autoptr (GRegex) regex =
      g_regex_new (valid, PATTERN_FLAGS | G_REGEX_OPTIMIZE, G_REGEX_MATCH_NOTEMPTY, error);
  DwNeedle needle = { 0 };

  if (regex != NULL)
    needle.slow_regex = g_regex_new (limited, PATTERN_FLAGS, G_REGEX_MATCH_NOTEMPTY, error);
  if (needle.slow_regex == NULL)
    return NULL;

  needle.regex = g_steal_pointer (&regex);
  return g_memdup2 (&needle, sizeof needle);
}

void
dw_needle_free (DwNeedle *self)
{
  g_free (self->text);
  g_free (self->folded);
  g_clear_pointer (&self->regex, g_regex_unref);
  g_clear_pointer (&self->slow_regex, g_regex_unref);
  g_free (self);
}

/* The end of a match that begins at @at, else NULL. */
static const char *
match_at (const gunichar *wanted, const char *at, const char *end)
{
  for (; *wanted != 0; wanted++)
    {
      const char *first = at;

      if (*wanted == ' ')
        while (at < end && g_unichar_isspace (g_utf8_get_char (at)))
          at = g_utf8_next_char (at);
      else if (at < end && (guchar) *at < 0x80)
        at += (gunichar) g_ascii_tolower (*at) == *wanted;
      else if (at < end && dw_char_fold (g_utf8_get_char (at)) == *wanted)
        at = g_utf8_next_char (at);

      if (at == first)
        return NULL;
    }
  return at;
}

static const char *
find_byte (const char *at, const char *end, char byte)
{
  const char *found = memchr (at, byte, (gsize) (end - at));

  return found != NULL ? found : end;
}

/* The next place where the first character may stand. @cases remembers where each of its forms
 * is next, so that memchr() does the walking. */
static const char *
find_candidate (gunichar first, const char *at, const char *end, const char *cases[3])
{
  /* "İstanbul" folds to "istanbul". */
  char forms[3] = { (char) first, g_ascii_toupper ((char) first), first == 'i' ? '\xc4' : 0 };
  const char *nearest = end;

  if (first >= 0x80 || first == ' ')
    {
      while (at < end && (first == ' ' ? (*at & 0xc0) == 0x80 : (guchar) *at < 0xc0))
        at++;
      return at;
    }

  for (int i = 0; i < 3 && forms[i] != 0; i++)
    {
      if (cases[i] == NULL || cases[i] < at)
        cases[i] = find_byte (at, end, forms[i]);
      nearest = MIN (nearest, cases[i]);
    }
  return nearest;
}

static gboolean
match_regex (GRegex *regex, const char *text, gsize length, gsize from, gsize *start, gsize *end,
             GError **error)
{
  g_autoptr (GMatchInfo) match = NULL;
  int first;
  int last;

  if (!g_regex_match_full (regex, text, (gssize) length, (int) from, 0, &match, error) ||
      !g_match_info_fetch_pos (match, 0, &first, &last) || last <= first)
    return FALSE;

  *start = (gsize) first;
  *end = (gsize) last;
  return TRUE;
}

static gboolean
find_pattern (const DwNeedle *self, const char *text, gsize length, gsize from, gsize *start,
              gsize *end, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gboolean is_found = match_regex (self->regex, text, length, from, start, end, &failure);

  if (failure != NULL)
    {
      g_clear_error (&failure);
      is_found = match_regex (self->slow_regex, text, length, from, start, end, &failure);
    }
  if (failure != NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                 _ ("The regular expression “%s” takes too many steps on a long text. Simplify "
                    "its repeated groups."),
                 g_regex_get_pattern (self->regex));
  return is_found;
}

gboolean
dw_needle_find (const DwNeedle *self, const char *text, gsize length, gsize from, gsize *start,
                gsize *end, GError **error)
{
  const char *limit = text + length;
  const char *cases[3] = { NULL };

  if (from >= length || (self->regex == NULL && self->folded[0] == 0))
    return FALSE;
  if (self->regex != NULL)
    return find_pattern (self, text, length, from, start, end, error);

  for (const char *at = text + from;
       (at = find_candidate (self->folded[0], at, limit, cases)) < limit; at++)
    {
      const char *match_end = match_at (self->folded, at, limit);

      if (match_end != NULL && (self->is_anywhere || dw_words_can_begin (text, at, limit)))
        {
          *start = (gsize) (at - text);
          *end = (gsize) (match_end - text);
          return TRUE;
        }
    }
  return FALSE;
}
