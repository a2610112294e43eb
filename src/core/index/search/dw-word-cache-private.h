/* What searches have learnt about their words, kept until the index changes. Each key that is
 * typed, a close match and Find all ask about much the same words as the search before. */
#pragma once

#include "index/search/dw-needle-private.h"
#include "index/storage/dw-database-private.h"

G_BEGIN_DECLS

/* It has a reference count. */
typedef struct
{
  gboolean has_chances;
  GArray *chances; /* A DwFit in a byte for each chunk, in the order in which they are tried. */
  guint weight;    /* 0 until it has been measured. */
} DwCachedWord;

/* A DwCachedWord for each of @needles, as far as @tiers go. A pattern gets NULL, and so does a
 * whole word: those are variants, which come in hundreds and seldom again. */
GPtrArray *dw_word_cache_look_up (DwIndex *index, GPtrArray *needles, guint tiers);

static inline DwFit
dw_cached_word_get_chance (const DwCachedWord *self, guint chunk)
{
  return chunk < self->chances->len ? g_array_index (self->chances, guint8, chunk) : DW_FIT_NONE;
}

void dw_cached_word_set_chance (DwCachedWord *self, guint chunk, DwFit fit);

G_END_DECLS
