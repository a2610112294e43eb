/* The terms that make a chunk a candidate: the first bytes from the start of each word and of each
 * part of one, folded, and the pairs of characters in scripts that have no spaces. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Increase it when a text gets other terms (here or in dw-words.c), or segments another encoding.
 * The next refresh then rebuilds the postings from the stored texts, without reading the stores. */
#define DW_TERMS_VERSION 1

#define DW_TERM_SIZE 16

/* Not empty, and padded with NULs. */
typedef union
{
  char bytes[DW_TERM_SIZE];
  guint64 halves[2];
} DwTerm;

static inline gboolean
dw_term_equal (DwTerm a, DwTerm b)
{
  return ((a.halves[0] ^ b.halves[0]) | (a.halves[1] ^ b.halves[1])) == 0;
}

static inline guint32
dw_term_hash (DwTerm self)
{
  guint64 mixed = (self.halves[0] + self.halves[1] * 0xc2b2ae3d27d4eb4f) * 0x9e3779b97f4a7c15;

  return (guint32) (((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15) >> 32);
}

/* The distinct DwTerm of valid UTF-8, which may hold NULs. @text is padded and then restored. */
GArray *dw_terms_list (GString *text);

/* The terms from @first to @last, in the order of their bytes. */
typedef struct
{
  DwTerm first;
  DwTerm last;
} DwTermRange;

/* DwTermRange: a chunk with a match of @needle has a term in each. There may be none. */
GArray *dw_terms_of_needle (const char *needle);

G_END_DECLS
