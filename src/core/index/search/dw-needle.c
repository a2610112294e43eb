#include "index/search/dw-needle-private.h"

#include "index/search/dw-literals-private.h"
#include "index/search/dw-vector-private.h"
#include "index/search/dw-words-private.h"

#include <glib/gi18n.h>
#include <string.h>

#define PATTERN_FLAGS (G_REGEX_CASELESS | G_REGEX_MULTILINE)

/* In KiB. PCRE's own limit is 20 GB. */
#define HEAP_LIMIT "(*LIMIT_HEAP=262144)"

#define ASCII_CASE_BIT 0x20

/* Text is tested this many places at a time, and a mark lies less than a vector further on. */
#define BLOCK_SIZE (4 * DW_VECTOR_SIZE)

static void
choose_marks (DwNeedle *self)
{
  char bytes[DW_VECTOR_SIZE] = { 0 };
  guint length = 0;

  self->mask = (guint8) ~ASCII_CASE_BIT;
  for (; length < sizeof bytes && self->folded[length] > ' ' && self->folded[length] < 0x80;
       length++)
    bytes[length] = (char) self->folded[length];

  /* These fold into ASCII: the dotted and dotless I, the long S, and the Kelvin. */
  for (guint i = 0; i < length; i++)
    self->has_stand_ins |= strchr ("isk", bytes[i]) != NULL;

  if (dw_char_classify (self->folded[0]) == DW_CHAR_UNSPACED)
    {
      /* These have no cases. */
      length = (guint) g_unichar_to_utf8 (self->folded[0], bytes);
      self->mask = 0xff;
    }
  else if (length == 0)
    {
      /* Any first byte of a longer character will do, or for white space any at all. */
      length = 1;
      bytes[0] = '\xc0';
      self->mask = self->folded[0] >= 0x80 ? 0xc0 : 0;
    }

  self->offsets[1] = (guint8) (length / 2);
  self->offsets[2] = (guint8) (length - 1);
  for (gsize i = 0; i < sizeof self->marks; i++)
    self->marks[i] = (guint8) bytes[self->offsets[i]];
}

DwNeedle *
dw_needle_new (const char *text, DwNeedleMode mode)
{
  DwNeedle *self = g_atomic_rc_box_new0 (DwNeedle);

  self->text = g_utf8_make_valid (text, -1);
  self->folded = g_new0 (gunichar, strlen (self->text) + 1);
  self->mode = mode;
  for (const char *at = self->text; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar character = g_utf8_get_char (at);

      if (!g_unichar_isspace (character))
        self->folded[self->n_chars++] = dw_char_fold (character);
      else if (self->n_chars == 0 || self->folded[self->n_chars - 1] != ' ')
        self->folded[self->n_chars++] = ' ';
    }
  choose_marks (self);
  return self;
}

static GPtrArray *
list_branches (const char *pattern)
{
  g_autoptr (GPtrArray) literals = dw_literals_of_pattern (pattern);
  GPtrArray *branches = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);

  for (guint i = 0; i < literals->len; i++)
    {
      const GPtrArray *strings = literals->pdata[i];
      GPtrArray *needles = dw_needles_new ();

      for (guint j = 0; j < strings->len; j++)
        g_ptr_array_add (needles, dw_needle_new (strings->pdata[j], DW_NEEDLE_ANYWHERE));
      g_ptr_array_add (branches, needles);
    }
  return branches;
}

DwNeedle *
dw_needle_new_regex (const char *pattern, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (pattern, -1);
  g_autofree char *limited = g_strconcat (HEAP_LIMIT, valid, NULL);
  g_autoptr (DwNeedle) self = g_atomic_rc_box_new0 (DwNeedle);

  self->regex =
      g_regex_new (valid, PATTERN_FLAGS | G_REGEX_OPTIMIZE, G_REGEX_MATCH_NOTEMPTY, error);
  if (self->regex != NULL)
    self->slow_regex = g_regex_new (limited, PATTERN_FLAGS, G_REGEX_MATCH_NOTEMPTY, error);
  if (self->slow_regex == NULL)
    return NULL;

  self->branches = list_branches (valid);
  return g_steal_pointer (&self);
}

DwNeedle *
dw_needle_ref (DwNeedle *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  DwNeedle *self = data;

  g_free (self->text);
  g_free (self->folded);
  g_clear_pointer (&self->regex, g_regex_unref);
  g_clear_pointer (&self->slow_regex, g_regex_unref);
  g_clear_pointer (&self->branches, g_ptr_array_unref);
}

void
dw_needle_unref (DwNeedle *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

GPtrArray *
dw_needles_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) dw_needle_unref);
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
        at += (gunichar) (*at | (g_ascii_isupper (*at) ? ASCII_CASE_BIT : 0)) == *wanted;
      else if (at < end && dw_char_fold (g_utf8_get_char (at)) == *wanted)
        at = g_utf8_next_char (at);

      if (at == first)
        return NULL;
    }
  return at;
}

static inline DwVector
test_marks (const DwNeedle *self, const char *at)
{
  DwVector differences = (dw_vector_load (at) ^ self->marks[0]) |
                         (dw_vector_load (at + self->offsets[1]) ^ self->marks[1]) |
                         (dw_vector_load (at + self->offsets[2]) ^ self->marks[2]);

  return (DwVector) ((differences & self->mask) == 0);
}

/* Where a stand-in may have moved the marks, only the first byte tells anything. It is the first
 * mark, or begins a stand-in itself. */
static inline DwVector
test_first_byte (const DwNeedle *self, const char *at)
{
  DwVector first = dw_vector_load (at);

  return (DwVector) ((((first ^ self->marks[0]) & self->mask) == 0) | (first == 0xc4) |
                     (first == 0xc5) | (first == 0xe2));
}

/* A bit for each place in the block at @at where a match may begin. */
static inline guint64
find_heads (const DwNeedle *self, const char *at)
{
  DwVector all_bytes = dw_vector_load (at + BLOCK_SIZE);
  DwVector any_marks = { 0 };
  gboolean may_stand_in;
  guint64 heads = 0;

#pragma GCC unroll 4
  for (int i = 0; i < BLOCK_SIZE; i += DW_VECTOR_SIZE)
    {
      all_bytes |= dw_vector_load (at + i);
      any_marks |= test_marks (self, at + i);
    }

  /* Any byte beyond ASCII has its top bit set. */
  may_stand_in = self->has_stand_ins && dw_vector_to_bits (all_bytes) != 0;
  if (G_LIKELY (!may_stand_in && dw_vector_to_bits (any_marks) == 0))
    return 0;

#pragma GCC unroll 4
  for (int i = 0; i < BLOCK_SIZE; i += DW_VECTOR_SIZE)
    heads |= (guint64) dw_vector_to_bits (may_stand_in ? test_first_byte (self, at + i)
                                                       : test_marks (self, at + i))
             << i;
  return heads;
}

static gboolean
suits_mode (const DwNeedle *self, const char *text, const char *start, const char *end,
            const char *limit)
{
  return self->mode == DW_NEEDLE_ANYWHERE ||
         (dw_words_can_begin (text, start, limit) &&
          (self->mode != DW_NEEDLE_WHOLE || end == limit || dw_words_can_begin (text, end, limit)));
}

static gboolean
find_text (const DwNeedle *self, const char *text, gsize length, DwByteRange range, gsize *start,
           gsize *end)
{
  const DwNeedle needle = *self;
  const char *limit = text + length;

  for (gsize offset = range.from; offset < range.until; offset += BLOCK_SIZE)
    {
      const char *block = text + offset;
      char padded[BLOCK_SIZE + DW_VECTOR_SIZE];

      if (length - offset < sizeof padded)
        block = memcpy (memset (padded, 0, sizeof padded), block, length - offset);

      for (guint64 heads = find_heads (&needle, block); G_UNLIKELY (heads != 0); heads &= heads - 1)
        {
          gsize place = offset + (gsize) __builtin_ctzll (heads);
          const char *match_end = place < range.until && (text[place] & 0xc0) != 0x80
                                      ? match_at (self->folded, text + place, limit)
                                      : NULL;

          if (match_end != NULL && suits_mode (self, text, text + place, match_end, limit))
            {
              *start = place;
              *end = (gsize) (match_end - text);
              return TRUE;
            }
        }
    }
  return FALSE;
}

/* Far quicker than the pattern itself. */
static gboolean
has_literals (const DwNeedle *self, const char *text, gsize length)
{
  for (guint i = 0; i < self->branches->len; i++)
    {
      const GPtrArray *literals = self->branches->pdata[i];
      guint n_found = 0;
      gsize start;
      gsize end;

      while (n_found < literals->len && find_text (literals->pdata[n_found], text, length,
                                                   (DwByteRange){ 0, length }, &start, &end))
        n_found++;
      if (n_found == literals->len)
        return TRUE;
    }
  return FALSE;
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
dw_needle_find_within (const DwNeedle *self, const char *text, gsize length, DwByteRange range,
                       gsize *start, gsize *end, GError **error)
{
  if (range.from >= length)
    return FALSE;
  if (self->regex == NULL)
    return self->n_chars > 0 && find_text (self, text, length, range, start, end);
  return (range.from > 0 || has_literals (self, text, length)) &&
         find_pattern (self, text, length, range.from, start, end, error);
}

gboolean
dw_needle_find (const DwNeedle *self, const char *text, gsize length, gsize from, gsize *start,
                gsize *end, GError **error)
{
  return dw_needle_find_within (self, text, length, (DwByteRange){ from, length }, start, end,
                                error);
}

DwFit
dw_needle_get_fit (const DwNeedle *self, const char *text, gsize length, gsize start)
{
  return self->regex != NULL || dw_words_can_begin (text, text + start, text + length)
             ? DW_FIT_START
             : DW_FIT_INNER;
}
