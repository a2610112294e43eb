#include "index/search/dw-verifier.h"

#include "index/search/dw-hit.h"

#define MAX_HITS 3

typedef struct
{
  const DwChunk *chunk;
  guint position;
  guint n_needles;
} Choice;

DwVerifier
dw_verifier_init (DwIndex *index, gint64 row, GCancellable *cancellable)
{
  return (DwVerifier){ { index, row },
                       cancellable,
                       g_ptr_array_new_with_free_func ((GDestroyNotify) dw_chunk_free) };
}

void
dw_verifier_clear (DwVerifier *self)
{
  dw_pager_clear (&self->pager);
  g_ptr_array_unref (self->chunks);
}

static const DwPiece *
get_piece (const DwChunk *chunk, guint position)
{
  return &g_array_index (chunk->pieces, DwPiece, position);
}

static gboolean
piece_has (const DwPiece *piece, const DwNeedle *needle)
{
  gsize start;
  gsize end;

  return dw_needle_find (needle, piece->text, piece->length, 0, &start, &end);
}

static gboolean
chunk_has (DwVerifier *self, const DwChunk *chunk, const DwNeedle *needle)
{
  for (guint i = 0; i < chunk->pieces->len; i++)
    if (piece_has (get_piece (chunk, i), needle) && dw_pager_is_current (&self->pager, chunk, i))
      return TRUE;
  return FALSE;
}

static gboolean
confirm_in (DwVerifier *self, const DwNeedle *needle, guint32 number)
{
  g_autoptr (DwChunk) chunk = NULL;

  for (guint i = 0; i < self->chunks->len; i++)
    if (((DwChunk *) self->chunks->pdata[i])->number == number)
      return chunk_has (self, self->chunks->pdata[i], needle);

  chunk = dw_chunk_load (self->pager.index, self->pager.row, number);
  if (chunk == NULL || !chunk_has (self, chunk, needle))
    return FALSE;

  g_ptr_array_add (self->chunks, g_steal_pointer (&chunk));
  return TRUE;
}

gboolean
dw_verifier_verify (DwVerifier *self, const DwNeedle *needle, DwCandidateRange *range, DwTier last)
{
  for (; range->at != range->end && range->at->tier <= last; range->at++)
    if (!g_cancellable_is_cancelled (self->cancellable) &&
        confirm_in (self, needle, range->at->number))
      return TRUE;
  return FALSE;
}

static int
compare_choices (gconstpointer a, gconstpointer b)
{
  const Choice *first = a;
  const Choice *second = b;
  const DwPiece *one = get_piece (first->chunk, first->position);
  const DwPiece *other = get_piece (second->chunk, second->position);

  if (first->n_needles != second->n_needles)
    return first->n_needles > second->n_needles ? -1 : 1;
  return (int) dw_tier_of (one->kind, one->field) - (int) dw_tier_of (other->kind, other->field);
}

static void
add_choices (GArray *choices, const DwChunk *chunk, const DwQuery *query)
{
  for (guint position = 0; position < chunk->pieces->len; position++)
    {
      Choice choice = { chunk, position };

      for (guint i = 0; i < query->needles->len; i++)
        choice.n_needles +=
            (guint) piece_has (get_piece (chunk, position), query->needles->pdata[i]);
      if (choice.n_needles > 0)
        g_array_append_val (choices, choice);
    }
}

static gboolean
has_event (GPtrArray *hits, DwEventId event)
{
  for (guint i = 0; i < hits->len; i++)
    if (((DwHit *) hits->pdata[i])->event == event)
      return TRUE;
  return FALSE;
}

GPtrArray *
dw_verifier_list_hits (DwVerifier *self, const DwQuery *query)
{
  GPtrArray *hits = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_hit_free);
  g_autoptr (GArray) choices = g_array_new (FALSE, FALSE, sizeof (Choice));

  for (guint i = 0; i < self->chunks->len; i++)
    add_choices (choices, self->chunks->pdata[i], query);
  g_array_sort (choices, compare_choices);

  for (guint i = 0; i < choices->len && hits->len < MAX_HITS; i++)
    {
      const Choice *choice = &g_array_index (choices, Choice, i);
      const DwPiece *piece = get_piece (choice->chunk, choice->position);
      gsize start;
      gsize end;

      if (!has_event (hits, piece->event) &&
          dw_pager_is_current (&self->pager, choice->chunk, choice->position) &&
          dw_query_match (query, piece->text, piece->length, 0, &start, &end))
        g_ptr_array_add (hits, dw_hit_new (piece, start, end));
    }
  return hits;
}
