#include "index/dw-terms.h"

#include "index/dw-words.h"

#include <string.h>

#define TERM_SIZE 16

/* A word this long is looked at for being the start of so much base64, which has no terms. */
#define SUSPECT_WORD 40
#define MIN_BASE64 256

typedef union
{
  char bytes[TERM_SIZE]; /* Padded with NULs. */
  guint64 halves[2];
} Term;

typedef struct
{
  Term *slots;
  gsize n_slots;
  gsize n_terms;
  GString *list;
} TermSet;

enum
{
  BYTE_SMALL = 1, /* A lower-case letter or a digit. */
  BYTE_CAPITAL = 2,
  BYTE_WIDE = 4,
  BYTE_ESCAPE = 8,
};

static const guint8 byte_classes[256] = {
  ['0' ... '9'] = BYTE_SMALL,  ['a' ... 'z'] = BYTE_SMALL, ['A' ... 'Z'] = BYTE_CAPITAL,
  [0x80 ... 0xff] = BYTE_WIDE, ['\033'] = BYTE_ESCAPE,     ['\\'] = BYTE_ESCAPE,
};

static inline Term *
find_slot (const TermSet *self, Term term)
{
  guint64 hash = (term.halves[0] ^ (term.halves[1] * 0xc2b2ae3d27d4eb4f)) * 0x9e3779b97f4a7c15;

  for (gsize position = hash >> 36;; position++)
    {
      Term *slot = &self->slots[position & (self->n_slots - 1)];

      if ((slot->halves[0] == term.halves[0] && slot->halves[1] == term.halves[1]) ||
          slot->halves[0] == 0)
        return slot;
    }
}

static void
grow (TermSet *self)
{
  g_autofree Term *slots = self->slots;

  self->n_slots *= 2;
  self->slots = g_new0 (Term, self->n_slots);
  for (gsize i = 0; i < self->n_slots / 2; i++)
    if (slots[i].halves[0] != 0)
      *find_slot (self, slots[i]) = slots[i];
}

static void
insert (TermSet *self, Term *slot, Term term)
{
  *slot = term;
  g_string_append_len (self->list, term.bytes, (gssize) strnlen (term.bytes, TERM_SIZE));
  g_string_append_c (self->list, ' ');
  if (++self->n_terms * 2 > self->n_slots)
    grow (self);
}

static inline void
add (TermSet *self, Term term)
{
  Term *slot = find_slot (self, term);

  if (slot->halves[0] == 0)
    insert (self, slot, term);
}

/* As many whole characters as fit. */
static Term
fold_term (const char *at, const char *end)
{
  Term term = { 0 };

  for (gsize length = 0; at < end; at = g_utf8_next_char (at))
    {
      char folded[6];
      gsize size = (gsize) g_unichar_to_utf8 (dw_char_fold (g_utf8_get_char (at)), folded);

      if (length + size > TERM_SIZE)
        break;
      memcpy (term.bytes + length, folded, size);
      length += size;
    }
  return term;
}

/* The same for ASCII letters and digits, where TERM_SIZE bytes can be read. */
static inline Term
fold_ascii_term (const char *at, gsize length)
{
  static const guint8 masks[2 * TERM_SIZE] = { [0 ... TERM_SIZE - 1] = 0xff };
  Term term;
  Term mask;

  memcpy (&term, at, TERM_SIZE);
  memcpy (&mask, masks + TERM_SIZE - MIN (length, TERM_SIZE), TERM_SIZE);
  for (int i = 0; i < 2; i++)
    term.halves[i] = (term.halves[i] | 0x2020202020202020) & mask.halves[i];
  return term;
}

static DwCharClass
class_at (const char *at, const char *end)
{
  return at < end ? dw_char_classify (g_utf8_get_char (at)) : DW_CHAR_OTHER;
}

/* The end of the word at @at; for a script with no spaces, of the pair there. */
static const char *
find_word_end (const char *at, const char *end)
{
  if (class_at (at, end) == DW_CHAR_UNSPACED)
    {
      at = g_utf8_next_char (at);
      return class_at (at, end) == DW_CHAR_UNSPACED ? g_utf8_next_char (at) : at;
    }

  while (dw_char_is_spaced (class_at (at, end)))
    at = g_utf8_next_char (at);
  return at;
}

/* Takes any character or word, and gives the place to go on from. */
static const char *
add_any (TermSet *self, const char *word, const char *end)
{
  const char *word_end = find_word_end (word, end);

  if (word_end > word)
    add (self, fold_term (word, word_end));
  if (!dw_char_is_spaced (class_at (word, end)))
    return g_utf8_next_char (word);

  for (const char *at = g_utf8_next_char (word); at < word_end; at = g_utf8_next_char (at))
    if (dw_words_can_begin (word, at, word_end))
      add (self, fold_term (at, word_end));
  return word_end;
}

static inline DwCharClass
ascii_class (char byte)
{
  return byte >= 'a' ? DW_CHAR_LOWER : (byte >= 'A' ? DW_CHAR_UPPER : DW_CHAR_DIGIT);
}

static void
add_ascii_parts (TermSet *self, const char *word, const char *end)
{
  for (const char *at = word + 1; at < end; at++)
    if (dw_char_begins_part (ascii_class (at[-1]), ascii_class (*at),
                             at + 1 < end ? ascii_class (at[1]) : DW_CHAR_OTHER))
      add (self, fold_ascii_term (at, (gsize) (end - at)));
}

static const char *
find_base64_end (const char *at, const char *end)
{
  while (at < end && (g_ascii_isalnum (*at) || *at == '+' || *at == '/'))
    at++;
  return at;
}

static const char *
add_word (TermSet *self, const char *word, const char *end)
{
  const char *last = end - TERM_SIZE;
  const char *at = word + 1;
  guint8 classes = 0;
  guint8 class = 0;

  while (at < last && ((class = byte_classes[(guint8) *at]) & (BYTE_SMALL | BYTE_CAPITAL)) != 0)
    {
      classes |= class;
      at++;
    }
  if (at >= last || class == BYTE_WIDE)
    return add_any (self, word, end);

  add (self, fold_ascii_term (word, (gsize) (at - word)));
  if (at - word >= SUSPECT_WORD && classes == (BYTE_SMALL | BYTE_CAPITAL) &&
      find_base64_end (at, MIN (end, word + MIN_BASE64)) - word == MIN_BASE64)
    return find_base64_end (at, end);

  if ((classes & BYTE_CAPITAL) != 0)
    add_ascii_parts (self, word, at);
  return at;
}

static void
add_after_escape (TermSet *self, const char *at, const char *end)
{
  const char *word = dw_words_skip_escape (at, end);

  if (word != NULL && dw_char_is_spaced (class_at (word, end)))
    add (self, fold_term (word, find_word_end (word, end)));
}

GString *
dw_terms_list (const char *text, gsize length)
{
  TermSet set = { .n_slots = (gsize) 1 << g_bit_storage (MIN (length / 16 + 16, 4096)) };
  const char *end = text + length;

  set.slots = g_new0 (Term, set.n_slots);
  set.list = g_string_sized_new (set.n_slots * 2);
  for (const char *at = text; at < end;)
    {
      guint8 class = byte_classes[(guint8) *at];

      if (class == 0)
        at++;
      else if (class == BYTE_ESCAPE)
        add_after_escape (&set, at++, end);
      else if (class == BYTE_WIDE || end - at <= TERM_SIZE)
        at = add_any (&set, at, end);
      else
        at = add_word (&set, at, end);
    }

  g_free (set.slots);
  return set.list;
}

char *
dw_terms_dup_expression (const char *needle)
{
  g_autoptr (GString) expression = g_string_new (NULL);
  const char *end = needle + strlen (needle);

  for (const char *at = needle; at < end;)
    {
      const char *word_end = find_word_end (at, end);
      gboolean is_spaced = dw_char_is_spaced (class_at (at, end));
      Term term = fold_term (at, word_end);

      /* The last word may go on in the text. One letter would then nominate nearly every chunk. */
      if (word_end > at && (word_end < end || word_end - at > 1))
        g_string_append_printf (expression, "\"%.*s\"%s ", TERM_SIZE, term.bytes,
                                word_end == end ? "*" : "");
      at = is_spaced || word_end == end ? word_end : g_utf8_next_char (at);
    }
  return expression->len > 0 ? g_strdup (expression->str) : NULL;
}
