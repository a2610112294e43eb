/* Every searchable byte passes through here, so ASCII is classed a block at a time, into one bit a
 * byte, and only the places where a term begins are visited. */
#include "index/search/dw-terms-private.h"

#include "index/search/dw-words-private.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define BLOCK_SIZE 64
#define MIN_BASE64 256

typedef guint8 Vector __attribute__ ((vector_size (DW_TERM_SIZE)));

typedef struct
{
  const char *text;
  const char *end;
  DwTerm *slots;
  guint32 n_slots;
  GArray *terms;
} Lister;

typedef struct
{
  guint64 word; /* Letters and digits. */
  guint64 capital;
  guint64 odd; /* Beyond ASCII, or the start of an escape. */
} Classes;

static inline DwTerm *
find_slot (const Lister *self, DwTerm term)
{
  for (guint32 position = dw_term_hash (term);; position++)
    {
      DwTerm *slot = &self->slots[position & (self->n_slots - 1)];

      if (dw_term_equal (*slot, term) || slot->halves[0] == 0)
        return slot;
    }
}

static void
insert (Lister *self, DwTerm *slot, DwTerm term)
{
  *slot = term;
  g_array_append_val (self->terms, term);
  if (self->terms->len * 3 < self->n_slots)
    return;

  g_free (self->slots);
  self->n_slots *= 2;
  self->slots = g_new0 (DwTerm, self->n_slots);
  for (guint i = 0; i < self->terms->len; i++)
    *find_slot (self, g_array_index (self->terms, DwTerm, i)) =
        g_array_index (self->terms, DwTerm, i);
}

static inline void
add (Lister *self, DwTerm term)
{
  DwTerm *slot = find_slot (self, term);

  if (slot->halves[0] == 0)
    insert (self, slot, term);
}

static DwCharClass
class_at (const char *at, const char *end)
{
  return at < end ? dw_char_classify (g_utf8_get_char (at)) : DW_CHAR_OTHER;
}

/* As many whole characters as fit of the word at @at, or of the pair in a script with no spaces.
 * Returns where the term ends in the text. */
static const char *
read_term (const char *at, const char *end, DwTerm *term)
{
  gboolean is_pair = class_at (at, end) == DW_CHAR_UNSPACED;
  gsize length = 0;

  *term = (DwTerm){ 0 };
  for (int count = 0; is_pair ? count < 2 && class_at (at, end) == DW_CHAR_UNSPACED
                              : dw_char_is_spaced (class_at (at, end));
       count++)
    {
      char folded[6];
      gsize size = (gsize) g_unichar_to_utf8 (dw_char_fold (g_utf8_get_char (at)), folded);

      if (length + size > DW_TERM_SIZE)
        break;
      memcpy (term->bytes + length, folded, size);
      length += size;
      at = g_utf8_next_char (at);
    }
  return at;
}

static void
add_any (Lister *self, const char *at)
{
  DwTerm term;

  if (at != NULL && read_term (at, self->end, &term) > at)
    add (self, term);
}

static inline Vector
load (const char *at)
{
  Vector bytes;

  memcpy (&bytes, at, sizeof bytes);
  return bytes;
}

static inline Vector
find_word_bytes (Vector bytes)
{
  return (Vector) ((Vector) ((bytes | 0x20) - 'a') < 26) | (Vector) ((Vector) (bytes - '0') < 10);
}

/* A bit for each byte that is set, the first byte's lowest. */
static inline guint64
gather (Vector bytes)
{
#ifdef __SSE2__
  return (guint64) _mm_movemask_epi8 ((__m128i) bytes);
#else
  DwTerm set;

  memcpy (&set, &bytes, sizeof set);
  return (GUINT64_FROM_LE (set.halves[0]) & 0x8040201008040201) * 0x0101010101010101 >> 56 |
         (GUINT64_FROM_LE (set.halves[1]) & 0x8040201008040201) * 0x0101010101010101 >> 56 << 8;
#endif
}

static inline void
add_ascii (Lister *self, const char *at)
{
  static const Vector positions = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
  Vector bytes = load (at);
  guint8 length = (guint8) __builtin_ctzll (~gather (find_word_bytes (bytes)));
  Vector folded = (bytes | 0x20) & (Vector) (positions < length);
  DwTerm term;

  memcpy (&term, &folded, sizeof term);
  if (G_LIKELY ((guchar) at[length] < 0x80))
    add (self, term);
  else
    add_any (self, at);
}

static inline Classes
classify (const char *block)
{
  Classes classes = { 0 };

  for (int i = 0; i < BLOCK_SIZE; i += DW_TERM_SIZE)
    {
      Vector bytes = load (block + i);

      classes.word |= gather (find_word_bytes (bytes)) << i;
      classes.capital |= gather ((Vector) ((Vector) (bytes - 'A') < 26)) << i;
      classes.odd |= gather ((Vector) ((bytes >= 0xc0) | (bytes == '\\') | (bytes == '\033'))) << i;
    }
  return classes;
}

/* This is dw_words_can_begin() for ASCII. Where it is unsure it adds a term, which does no harm. */
static inline guint64
find_starts (Classes classes, Classes previous)
{
  guint64 after_word = classes.word << 1 | previous.word >> (BLOCK_SIZE - 1);
  guint64 after_capital = classes.capital << 1 | previous.capital >> (BLOCK_SIZE - 1);
  guint64 before_small = ((classes.word & ~classes.capital) | classes.odd) >> 1 |
                         G_GUINT64_CONSTANT (1) << (BLOCK_SIZE - 1);

  return (classes.word & ~after_word) | (classes.capital & (~after_capital | before_small));
}

static void
add_odd (Lister *self, const char *at)
{
  if ((guchar) *at < 0x80)
    add_any (self, dw_words_skip_escape (at, self->end));
  else if (dw_words_can_begin (self->text, at, self->end))
    add_any (self, at);
}

/* The length of a long stretch of base64 at @at, else 0. */
static gsize
measure_base64 (const char *at, Classes classes)
{
  gsize length = 0;

  if (classes.odd != 0 || __builtin_popcountll (classes.capital) < BLOCK_SIZE / 8 ||
      __builtin_popcountll (classes.word) < BLOCK_SIZE - 6)
    return 0;

  while (g_ascii_isalnum (at[length]) || at[length] == '+' || at[length] == '/')
    length++;
  return length >= MIN_BASE64 ? length : 0;
}

static void
add_blocks (Lister *self)
{
  Classes previous = { 0 };

  for (const char *block = self->text; block < self->end;)
    {
      Classes classes = classify (block);
      guint64 starts = find_starts (classes, previous);
      gsize base64 =
          (previous.word >> (BLOCK_SIZE - 8)) == 0xff ? measure_base64 (block, classes) : 0;

      for (; starts != 0 && base64 == 0; starts &= starts - 1)
        add_ascii (self, block + __builtin_ctzll (starts));
      for (guint64 odd = classes.odd; odd != 0; odd &= odd - 1)
        add_odd (self, block + __builtin_ctzll (odd));

      block += base64 > 0 ? base64 : BLOCK_SIZE;
      previous = classes;
    }
}

GArray *
dw_terms_list (GString *text)
{
  static const char padding[BLOCK_SIZE + DW_TERM_SIZE] = { 0 };
  gsize length = text->len;
  Lister lister = { .n_slots = 1U << g_bit_storage (MIN (length / 8 + 16, 4096)) };

  g_string_append_len (text, padding, sizeof padding);
  lister.text = text->str;
  lister.end = text->str + length;
  lister.slots = g_new0 (DwTerm, lister.n_slots);
  lister.terms = g_array_sized_new (FALSE, FALSE, sizeof (DwTerm), lister.n_slots / 8);
  add_blocks (&lister);

  g_free (lister.slots);
  g_string_truncate (text, length);
  return lister.terms;
}

GArray *
dw_terms_of_needle (const char *needle)
{
  GArray *ranges = g_array_new (FALSE, FALSE, sizeof (DwTermRange));
  const char *end = needle + strlen (needle);

  for (const char *at = needle; at < end;)
    {
      DwTermRange range;
      const char *term_end = read_term (at, end, &range.first);
      gsize length = strnlen (range.first.bytes, DW_TERM_SIZE);

      /* The last word is a prefix. One letter would make nearly every chunk a candidate. */
      range.last = range.first;
      if (term_end == end)
        memset (range.last.bytes + length, 0xff, DW_TERM_SIZE - length);
      if (length > (term_end == end ? 1U : 0U))
        g_array_append_val (ranges, range);

      if (term_end == end || !dw_char_is_spaced (class_at (at, end)))
        at = term_end == end ? end : g_utf8_next_char (at);
      else
        while (dw_char_is_spaced (class_at (at, end)))
          at = g_utf8_next_char (at);
    }
  return ranges;
}
