/* Every searchable byte passes through here. The text is first folded into a buffer, in which all
 * that parts words is a zero. The words that came before are dropped, which are most. Then the
 * grams at every place in the rest are hashed and marked, with no branch that depends on the text.
 */
#include "index/search/dw-signature-private.h"

#include "index/search/dw-vector-private.h"
#include "index/search/dw-words-private.h"

#define N_GRAMS (DW_N_STRIPES * DW_GRAMS_PER_STRIPE)
#define MAX_WIDTH (DW_GRAMS_PER_STRIPE / 8)
#define BUFFER_SIZE 2048

/* The bytes of a gram that come before its last. */
#define CONTEXT 5

/* For a word's first two, three, four and five bytes. */
#define N_START_GRAMS 4

#define WORD_SLOT_BITS 11
#define START_SLOT_BITS 8

/* About a sixth of a signature's bits are then set. */
#define BITS_PER_GRAM 5

typedef guint16 Pairs __attribute__ ((vector_size (DW_VECTOR_SIZE)));

/* For every other one of sixteen places. */
typedef struct
{
  Pairs of_three;
  Pairs of_four;
  Pairs of_six;
} Grams;

typedef struct
{
  const char *text;
  const char *end;
  guint8 has_gram[N_GRAMS];
  guint64 words[1 << WORD_SLOT_BITS][2]; /* Some short ones that have been marked. */
  guint64 starts[1 << START_SLOT_BITS];  /* And the first bytes of some parts. */
  guint8 folded[BUFFER_SIZE + 6 * DW_VECTOR_SIZE];
  guint8 fresh[CONTEXT + BUFFER_SIZE + 3 * DW_VECTOR_SIZE]; /* The same without those words. */
} Signer;

static inline Pairs
has_no_zero (DwVector bytes)
{
  return (Pairs) ((Pairs) (bytes == 0) == 0);
}

static inline Pairs
mix (Pairs pairs)
{
  pairs *= 0x9e37;
  return pairs ^ pairs >> 7;
}

/* The grams that end at folded[5], folded[7] and so on. A gram may begin with a zero, and one of
 * six bytes may have that zero second, whatever comes before it. */
static inline Grams
hash_grams (const guint8 *folded)
{
  DwVector first = dw_vector_load (folded) & (DwVector) (dw_vector_load (folded + 1) != 0);
  DwVector second = dw_vector_load (folded + 2);
  DwVector overlap = dw_vector_load (folded + 3);
  DwVector last = dw_vector_load (folded + 4);
  Pairs of_two = mix ((Pairs) last);
  Pairs of_four = mix (of_two ^ (Pairs) second * 0x27d5);

  return (Grams){
    mix (of_two ^ (Pairs) overlap * 0x85eb) & has_no_zero (last),
    of_four & has_no_zero (last) & has_no_zero (overlap),
    mix (of_four ^ (Pairs) first * 0xc2b5) & has_no_zero (last) & has_no_zero (second),
  };
}

/* Writes one byte for ASCII and white space, and two of a hash for any other character. */
static guint8 *
fold_character (gunichar character, guint8 *folded)
{
  if (character >= 0x80)
    character = dw_char_fold (character);
  if (character < 0x80 || g_unichar_isspace (character))
    *folded++ = character < 0x80 && g_ascii_isalnum (character) ? (guint8) (character | 0x20) : 0;
  else
    {
      *folded++ = (guint8) (character * 0x9e3779b1 >> 25 | 0x80);
      *folded++ = (guint8) (character | 0x80);
    }
  return folded;
}

/* The grams that begin with the start of a word at @at, the longest first. */
static void
hash_start (const char *at, const char *end, DwGram grams[N_START_GRAMS])
{
  guint8 folded[2 * DW_VECTOR_SIZE] = { 0 };
  guint8 *word = folded + 4;
  Grams even;
  Grams odd;

  for (guint8 *next = word; next < word + CONTEXT && at < end; at = g_utf8_next_char (at))
    next = fold_character ((guchar) *at < 0x80 ? (guchar) *at : g_utf8_get_char (at), next);
  even = hash_grams (folded);
  odd = hash_grams (folded + 1);
  grams[0] = odd.of_six[1];
  grams[1] = even.of_six[1];
  grams[2] = odd.of_four[0];
  grams[3] = even.of_three[0];
}

/* For a word or a part of one that no zero comes before. */
static void
mark_start (Signer *self, const char *at)
{
  DwGram grams[N_START_GRAMS];

  hash_start (at, self->end, grams);
  for (int i = 0; i < N_START_GRAMS; i++)
    self->has_gram[grams[i]] = G_MAXUINT8;
}

/* The same for one in ASCII text, where most have come before. */
static inline void
mark_new_start (Signer *self, const char *at)
{
  guint64 bytes = G_MAXUINT64;
  guint64 *slot;

  if (self->end - at >= (gssize) sizeof bytes)
    memcpy (&bytes, at, sizeof bytes);
  bytes = GUINT64_FROM_LE (bytes) << 8 * (sizeof bytes - CONTEXT);
  slot = &self->starts[bytes * 0x9e3779b97f4a7c15 >> (64 - START_SLOT_BITS)];
  if (*slot != bytes || (bytes & 0x8080808080808080) != 0)
    mark_start (self, at);
  *slot = bytes;
}

static void
mark_start_after_escape (Signer *self, const char *at)
{
  const char *start = dw_words_skip_escape (at, self->end);

  if (start != NULL)
    mark_start (self, start);
}

static inline DwVector
is_word_byte (DwVector bytes)
{
  return dw_vector_is_within (bytes | 0x20, 'a', 26) | dw_vector_is_within (bytes, '0', 10);
}

/* Folds the ASCII among the next sixteen bytes, up to the first other byte, and returns how many
 * that is. It reads one byte more on each side. */
static inline guint
fold_ascii (Signer *self, const char *at, guint8 *folded)
{
  DwVector bytes = dw_vector_load (at);
  DwVector before = dw_vector_load (at - 1);
  DwVector after = dw_vector_load (at + 1);
  DwVector outcome = (bytes | 0x20) & is_word_byte (bytes);

  /* This is dw_char_begins_part(). Where it is unsure it adds a start, which does no harm. */
  DwVector begins_part = dw_vector_is_within (bytes, 'A', 26) & is_word_byte (before) &
                         (~dw_vector_is_within (before, 'A', 26) | (DwVector) (after >= 'a'));
  guint others = dw_vector_to_bits ((DwVector) (bytes >= 0x80));
  guint starts = dw_vector_to_bits (begins_part | (DwVector) ((bytes == '\\') | (bytes == '\033')));
  guint length = DW_VECTOR_SIZE;

  memcpy (folded, &outcome, sizeof outcome);
  if (G_LIKELY ((others | starts) == 0))
    return length;

  length = (guint) __builtin_ctz (others | 1U << DW_VECTOR_SIZE);
  for (starts &= (1U << length) - 1; starts != 0; starts &= starts - 1)
    {
      const char *start = at + __builtin_ctz (starts);

      if (g_ascii_isupper (*start))
        mark_new_start (self, start);
      else
        mark_start_after_escape (self, start);
    }
  return length;
}

static gboolean
begins_spaced_word (const char *text, const char *at, const char *end)
{
  return at < end && dw_char_is_spaced (dw_char_classify (g_utf8_get_char (at))) &&
         dw_words_can_begin (text, at, end);
}

static guint8 *
fold_any (Signer *self, const char *at, guint8 *folded)
{
  const char *next = g_utf8_next_char (at);

  mark_start_after_escape (self, at);
  if (begins_spaced_word (self->text, at, self->end))
    mark_start (self, at);

  /* fold_ascii() cannot tell what kind of character this one is. */
  if (next < self->end && g_ascii_isalnum (*next) &&
      dw_words_can_begin (self->text, next, self->end))
    mark_start (self, next);
  return fold_character (g_utf8_get_char (at), folded);
}

/* A bit for each of the 64 bytes from @at on that is zero. */
static inline guint64
find_zeros (const guint8 *at)
{
  guint64 zeros = 0;

#pragma GCC unroll 4
  for (int i = 0; i < 64; i += DW_VECTOR_SIZE)
    zeros |= (guint64) dw_vector_to_bits ((DwVector) (dw_vector_load (at + i) == 0)) << i;
  return zeros;
}

/* Copies a word and the zero after it to @out, and moves on unless the word is known. */
static inline guint8 *
add_word (Signer *self, const guint8 *word, guint8 *out)
{
  static const guint8 masks[2 * DW_VECTOR_SIZE] = { 255, 255, 255, 255, 255, 255, 255, 255,
                                                    255, 255, 255, 255, 255, 255, 255, 255 };
  DwVector bytes = dw_vector_load (word);
  guint zeros = dw_vector_to_bits ((DwVector) (bytes == 0));
  guint64 halves[2];
  guint64 *slot;
  gsize length;

  if (G_UNLIKELY (zeros == 0))
    return (guint8 *) g_stpcpy ((char *) out, (const char *) word) + 1;

  length = (gsize) __builtin_ctz (zeros);
  bytes &= dw_vector_load (masks + DW_VECTOR_SIZE - length);
  memcpy (out, &bytes, sizeof bytes);
  memcpy (halves, &bytes, sizeof halves);
  slot = self->words[(halves[0] + halves[1]) * 0x9e3779b97f4a7c15 >> (64 - WORD_SLOT_BITS)];
  out += (length + 1) & -(gsize) (((slot[0] ^ halves[0]) | (slot[1] ^ halves[1])) != 0);
  memcpy (slot, halves, sizeof halves);
  return out;
}

/* Fills the second buffer from @length bytes of the first, and gives its length. The words at the
 * two ends may go on in another buffer, so they always stay. */
static gsize
drop_known_words (Signer *self, gsize length)
{
  const guint8 *folded = self->folded;
  guint8 *out = self->fresh + CONTEXT;
  gsize first;
  gsize last = length;

  self->folded[length] = 0;
  first = MIN (strlen ((const char *) folded) + 1, length);
  while (last > first && folded[last - 1] != 0)
    last--;

  memcpy (out, folded, first);
  out += first;
  for (gsize block = first; block < last; block += 64)
    {
      guint64 zeros = find_zeros (folded + block);
      guint64 starts = ~zeros & (zeros << 1 | (folded[block - 1] == 0));

      if (last - block < 64)
        starts &= (G_GUINT64_CONSTANT (1) << (last - block)) - 1;
      for (; starts != 0; starts &= starts - 1)
        out = add_word (self, folded + block + __builtin_ctzll (starts), out);
    }
  memcpy (out, folded + last, length - last);
  return (gsize) (out - self->fresh) - CONTEXT + length - last;
}

/* Marks the grams that end in the first @length bytes after the context, and begins the buffer
 * again with the context of what follows. */
static void
mark_grams (Signer *self, gsize length)
{
  guint8 *has_gram = self->has_gram;

  memset (self->fresh + CONTEXT + length, 0, DW_VECTOR_SIZE + 1);
  for (const guint8 *at = self->fresh; at < self->fresh + length; at += DW_VECTOR_SIZE)
    {
      Grams hashed[] = { hash_grams (at), hash_grams (at + 1) };
      DwGram grams[3 * DW_VECTOR_SIZE];

      memcpy (grams, hashed, sizeof grams);
#pragma GCC unroll 8
      for (gsize i = 0; i < G_N_ELEMENTS (grams); i++)
        has_gram[grams[i]] = G_MAXUINT8;
    }
  memmove (self->fresh, self->fresh + length, CONTEXT);
}

static void
mark_text (Signer *self)
{
  for (const char *at = self->text; at < self->end;)
    {
      guint8 *folded = self->folded;

      while (at < self->end && folded < self->folded + BUFFER_SIZE)
        if (at > self->text && self->end - at > DW_VECTOR_SIZE && (guchar) *at < 0x80)
          {
            guint length = fold_ascii (self, at, folded);

            at += length;
            folded += length;
          }
        else
          {
            folded = fold_any (self, at, folded);
            at = g_utf8_next_char (at);
          }
      mark_grams (self, drop_known_words (self, (gsize) (folded - self->folded)));
    }
  self->has_gram[0] = 0;
}

GBytes *
dw_signature_new (const char *text, gsize length)
{
  g_autofree Signer *self = g_new0 (Signer, 1);
  guint8 marks[N_GRAMS / 8];
  guint n_grams = 0;
  guint width;
  guint8 *bits;

  self->text = text;
  self->end = text + length;
  mark_text (self);

  for (guint i = 0; i < N_GRAMS; i += DW_VECTOR_SIZE)
    {
      guint16 pair = GUINT16_TO_LE (dw_vector_to_bits (dw_vector_load (self->has_gram + i)));

      memcpy (marks + i / 8, &pair, sizeof pair);
    }
  for (gsize i = 0; i < sizeof marks; i += sizeof (guint64))
    {
      guint64 eight;

      memcpy (&eight, marks + i, sizeof eight);
      n_grams += (guint) __builtin_popcountll (eight);
    }

  width = MIN (n_grams * BITS_PER_GRAM / 8 / DW_N_STRIPES + 1, MAX_WIDTH);
  bits = g_malloc0_n (DW_N_STRIPES, width);
  for (gsize byte = 0; byte < MAX_WIDTH; byte++)
    for (gsize stripe = 0; stripe < DW_N_STRIPES; stripe++)
      bits[stripe * width + byte % width] |= marks[stripe * MAX_WIDTH + byte];
  return g_bytes_new_take (bits, (gsize) DW_N_STRIPES * width);
}

static void
add_gram (GArray *grams, DwGram gram)
{
  if (gram != 0)
    g_array_append_val (grams, gram);
}

void
dw_grams_add_inner (GArray *grams, const char *needle)
{
  g_autofree guint8 *folded = g_malloc0 (2 * (strlen (needle) + DW_VECTOR_SIZE));
  guint8 *end = folded + CONTEXT;

  for (const char *at = needle; *at != '\0'; at = g_utf8_next_char (at))
    end = fold_character (g_utf8_get_char (at), end);

  /* The longer grams rule out more, so they come first. None may begin before the needle. */
  for (const guint8 *at = folded + CONTEXT; at + CONTEXT < end; at++)
    add_gram (grams, hash_grams (at).of_six[0]);
  for (const guint8 *at = folded + CONTEXT - 2; at + CONTEXT < end; at++)
    add_gram (grams, hash_grams (at).of_four[0]);
  for (const guint8 *at = folded + CONTEXT - 3; at + CONTEXT < end; at++)
    add_gram (grams, hash_grams (at).of_three[0]);
}

void
dw_grams_add_start (GArray *grams, const char *needle)
{
  const char *end = needle + strlen (needle);
  DwGram start[N_START_GRAMS];

  if (!begins_spaced_word (needle, needle, end))
    return;

  hash_start (needle, end, start);
  for (int i = 0; i < N_START_GRAMS; i++)
    add_gram (grams, start[i]);
}

gboolean
dw_signature_admits (GBytes *signature, const char *needle)
{
  g_autoptr (GArray) grams = g_array_new (FALSE, FALSE, sizeof (DwGram));
  const guint8 *bits = g_bytes_get_data (signature, NULL);
  gsize width = g_bytes_get_size (signature) / DW_N_STRIPES;

  dw_grams_add_inner (grams, needle);
  for (guint i = 0; i < grams->len; i++)
    {
      DwGram gram = g_array_index (grams, DwGram, i);

      if (!dw_stripe_has (bits + dw_gram_get_stripe (gram) * width, (guint) width, gram))
        return FALSE;
    }
  return TRUE;
}
