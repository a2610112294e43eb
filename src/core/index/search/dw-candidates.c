#include "index/search/dw-candidates-private.h"

/* Tries each chunk in turn, and adds those in which some needle has a chance. */
typedef struct
{
  DwCandidates *candidates;
  GArray *cached;   /* The positions of the needles whose chances are known already. */
  DwProbes *probes; /* For the others. */
  guint n_tried;
} Selector;

static Selector
selector_init (DwCandidates *candidates)
{
  Selector self = { candidates, g_array_new (FALSE, FALSE, sizeof (guint32)) };
  g_autoptr (GPtrArray) others = g_ptr_array_new ();

  for (guint32 i = 0; i < candidates->needles->len; i++)
    {
      const DwCachedWord *word = candidates->words->pdata[i];
      gboolean is_cached = word != NULL && word->has_chances;

      if (is_cached)
        g_array_append_val (self.cached, i);
      g_ptr_array_add (others, is_cached ? NULL : candidates->needles->pdata[i]);
    }
  self.probes = dw_probes_new (others);
  return self;
}

static void
selector_finish (Selector *self)
{
  const GPtrArray *words = self->candidates->words;

  for (guint i = 0; i < words->len && self->candidates->index->failure == NULL; i++)
    if (words->pdata[i] != NULL)
      ((DwCachedWord *) words->pdata[i])->has_chances = TRUE;
  g_array_unref (self->cached);
  dw_probes_free (self->probes);
}

/* With no @signature, every needle has a chance. */
static void
try_chunk (Selector *self, const DwChunkKey *chunk, DwSignatureCursor *signature)
{
  const GPtrArray *words = self->candidates->words;
  GArray *chances = self->candidates->chances;
  DwCandidate candidate = { chunk->reading_id, chunk->tier, chunk->number, chances->len };

  dw_probes_try (self->probes, signature, chances);
  for (guint i = candidate.first_chance; i < chances->len; i++)
    {
      DwChance chance = g_array_index (chances, DwChance, i);

      if (words->pdata[chance.needle] != NULL)
        dw_cached_word_set_chance (words->pdata[chance.needle], self->n_tried, chance.fit);
    }

  for (guint i = 0; i < self->cached->len; i++)
    {
      guint32 needle = g_array_index (self->cached, guint32, i);
      DwChance chance = { needle, dw_cached_word_get_chance (words->pdata[needle], self->n_tried) };

      if (chance.fit != DW_FIT_NONE)
        g_array_append_val (chances, chance);
    }

  self->n_tried++;
  candidate.n_chances = chances->len - candidate.first_chance;
  if (candidate.n_chances > 0)
    g_array_append_val (self->candidates->chunks, candidate);
}

static gboolean
is_among (guint32 tier, guint tiers)
{
  return tier < DW_N_TIERS && (tiers >> tier & 1) != 0;
}

static void
try_signatures (Selector *self, guint tiers)
{
  g_auto (DwSignatureCursor) cursor = dw_signature_cursor_init (self->candidates->index);

  while (dw_signature_cursor_next (&cursor))
    if (is_among (cursor.chunk.tier, tiers))
      try_chunk (self, &cursor.chunk, &cursor);
}

static void
take_all (Selector *self, guint tiers)
{
  DwIndex *index = self->candidates->index;
  sqlite3_stmt *rows = dw_database_query (index, "SELECT reading_id, number, tier FROM chunks", "");

  while (dw_database_next (index, rows))
    {
      DwChunkKey chunk = { 0, sqlite3_column_int64 (rows, 0),
                           (guint32) sqlite3_column_int (rows, 1),
                           (guint32) sqlite3_column_int (rows, 2) };

      if (is_among (chunk.tier, tiers))
        try_chunk (self, &chunk, NULL);
    }
}

static int
compare_candidates (gconstpointer a, gconstpointer b)
{
  const DwCandidate *first = a;
  const DwCandidate *second = b;

  if (first->reading_id != second->reading_id)
    return first->reading_id < second->reading_id ? -1 : 1;
  if (first->tier != second->tier)
    return first->tier < second->tier ? -1 : 1;
  return (first->number > second->number) - (first->number < second->number);
}

DwCandidates *
dw_candidates_find (DwIndex *index, GPtrArray *needles, guint tiers, GCancellable *cancellable)
{
  DwCandidates *self = g_new0 (DwCandidates, 1);
  Selector selector;

  self->needles = g_ptr_array_ref (needles);
  self->words = dw_word_cache_look_up (index, needles, tiers);
  self->cancellable = cancellable;
  self->index = index;
  self->chunks = g_array_new (FALSE, FALSE, sizeof (DwCandidate));
  self->chances = g_array_new (FALSE, FALSE, sizeof (DwChance));
  if (needles->len == 0)
    return self;

  selector = selector_init (self);
  if (dw_signatures_are_current (index))
    try_signatures (&selector, tiers);
  else
    take_all (&selector, tiers);
  selector_finish (&selector);
  g_array_sort (self->chunks, compare_candidates);
  return self;
}

void
dw_candidates_free (DwCandidates *self)
{
  g_ptr_array_unref (self->needles);
  g_ptr_array_unref (self->words);
  g_array_unref (self->chunks);
  g_array_unref (self->chances);
  g_free (self);
}

DwCandidateRange
dw_candidates_of_reading (const DwCandidates *self, gint64 reading_id)
{
  const DwCandidate *chunks = (const DwCandidate *) (gconstpointer) self->chunks->data;
  guint low = 0;
  guint high = self->chunks->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (chunks[middle].reading_id < reading_id)
        low = middle + 1;
      else
        high = middle;
    }
  while (high < self->chunks->len && chunks[high].reading_id == reading_id)
    high++;
  return low < high ? (DwCandidateRange){ chunks + low, chunks + high } : (DwCandidateRange){ 0 };
}

DwFit
dw_candidates_get_chance (const DwCandidates *self, const DwCandidate *candidate, guint needle)
{
  const DwChance *chances = dw_candidates_get_chances (self, candidate);

  for (guint i = 0; i < candidate->n_chances; i++)
    if (chances[i].needle == needle)
      return chances[i].fit;
  return DW_FIT_NONE;
}

DwCandidateText *
dw_candidate_text_load (const DwCandidates *candidates, const DwCandidate *candidate)
{
  DwCandidateText text = { candidates, NULL, { candidates->index, candidate->reading_id } };

  if (!g_cancellable_is_cancelled (candidates->cancellable))
    text.chunk = dw_chunk_load (candidates->index, candidate->reading_id, candidate->number);
  return text.chunk != NULL ? g_memdup2 (&text, sizeof text) : NULL;
}

void
dw_candidate_text_free (DwCandidateText *self)
{
  dw_chunk_free (self->chunk);
  dw_pager_clear (&self->pager);
  g_free (self);
}

gboolean
dw_candidate_text_is_current (DwCandidateText *self, guint position)
{
  DW_INDEX_MUTEX_BLOCK (self->candidates->index);

  return dw_pager_is_current (&self->pager, self->chunk, position);
}

gboolean
dw_index_find_needle (DwIndex *index, const DwNeedle *needle, const char *text, gsize length,
                      gsize from, gsize *start, gsize *end)
{
  GError *error = NULL;
  gboolean is_found = (needle->regex == NULL || index->failure == NULL) &&
                      dw_needle_find (needle, text, length, from, start, end, &error);

  if (error != NULL)
    dw_database_fail (index, error);
  return is_found;
}

/* The best fit in one piece, but none better than @enough is looked for. */
static DwFit
find_in_piece (const DwCandidateText *self, guint position, guint needle, DwFit enough)
{
  const DwPiece *piece = &g_array_index (self->chunk->pieces, DwPiece, position);
  const DwNeedle *sought = self->candidates->needles->pdata[needle];
  DwFit fit = DW_FIT_NONE;
  gsize start;
  gsize end;

  for (gsize from = 0;
       fit < enough && dw_index_find_needle (self->candidates->index, sought, piece->text,
                                             piece->length, from, &start, &end);
       from = (gsize) (g_utf8_next_char (piece->text + start) - piece->text))
    fit = dw_needle_get_fit (sought, piece->text, piece->length, start);
  return fit;
}

guint
dw_candidate_text_count (DwCandidateText *self, guint needle, guint limit)
{
  guint count = 0;

  for (guint i = 0; i < self->chunk->pieces->len && count < limit; i++)
    count += find_in_piece (self, i, needle, DW_FIT_INNER) != DW_FIT_NONE &&
             dw_candidate_text_is_current (self, i);
  return count;
}

DwFit
dw_candidate_text_get_fit (DwCandidateText *self, guint needle)
{
  DwFit best = DW_FIT_NONE;

  for (guint i = 0; i < self->chunk->pieces->len && best < DW_FIT_START; i++)
    {
      DwFit fit = find_in_piece (self, i, needle, DW_FIT_START);

      if (fit > best && dw_candidate_text_is_current (self, i))
        best = fit;
    }
  return best;
}

guint
dw_candidates_count (const DwCandidates *self, gint64 reading_id, guint needle, guint limit)
{
  DwCandidateRange range = dw_candidates_of_reading (self, reading_id);
  guint count = 0;

  for (const DwCandidate *at = range.first; at != range.end && count < limit; at++)
    {
      g_autoptr (DwCandidateText) text = dw_candidates_get_chance (self, at, needle) != DW_FIT_NONE
                                             ? dw_candidate_text_load (self, at)
                                             : NULL;

      if (text != NULL)
        count += dw_candidate_text_count (text, needle, limit - count);
    }
  return count;
}
