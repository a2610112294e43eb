/* A chunk's signature is a bitmap of its grams: the runs of three, four and six bytes in its words,
 * case-folded and hashed. The start of a word counts as one byte, and in a run of six also as two.
 * Text that has a needle has all of the needle's grams, so a signature that lacks one rules its
 * chunk out. The runs of six tell "allocation" from "alloc" and "location". */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Increase it when a text gets another signature (here or in dw-words.c), or signatures are stored
 * in another way. The next refresh then makes them again from the stored texts. */
#define DW_SIGNATURE_VERSION 2

/* A signature is this many stripes of one width. A gram's upper bits choose its stripe. */
#define DW_N_STRIPES 128
#define DW_GRAMS_PER_STRIPE 512

/* 0 is no gram. */
typedef guint16 DwGram;

static inline guint
dw_gram_get_stripe (DwGram self)
{
  return self / DW_GRAMS_PER_STRIPE;
}

/* A stripe's bits are wrapped around to fit in its @width bytes. */
static inline gboolean
dw_stripe_has (const guint8 *stripe, guint width, DwGram gram)
{
  return stripe[gram % DW_GRAMS_PER_STRIPE / 8 % width] >> gram % 8 & 1;
}

/* @text is valid UTF-8, and may hold NULs. */
GBytes *dw_signature_new (const char *text, gsize length);

/* FALSE if its text cannot have @needle. */
gboolean dw_signature_admits (GBytes *signature, const char *needle);

/* Appends the DwGram that any text with @needle in it has. There may be none. */
void dw_grams_add_inner (GArray *grams, const char *needle);

/* Appends those that it also has if @needle is at the start of a word. */
void dw_grams_add_start (GArray *grams, const char *needle);

G_END_DECLS
