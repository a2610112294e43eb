#include "index/search/dw-passages-private.h"

#include "index/search/dw-weights-private.h"

/* In bytes, from the start of a passage's first word to that of its last. */
#define MAX_SPAN 200

typedef struct
{
  gboolean is_set;
  gsize start;
  gsize end;
} Span;

/* One needle's way through a text. */
typedef struct
{
  guint needle;
  Span next;
  Span latest[DW_FIT_START + 1]; /* By fit. */
} Cursor;

/* Of equal words, the query's first is the one at which a passage opens. */
static int
compare_weights (gconstpointer a, gconstpointer b, gpointer data)
{
  const guint *weights = data;
  guint first = ((const DwChance *) a)->needle;
  guint second = ((const DwChance *) b)->needle;

  if (weights[first] != weights[second])
    return weights[first] > weights[second] ? -1 : 1;
  return (first > second) - (first < second);
}

static void
choose_needles (DwScanner *self, const DwCandidate *candidate)
{
  self->candidate = candidate;
  g_array_set_size (self->sought, 0);
  if (candidate != NULL)
    g_array_append_vals (self->sought, dw_candidates_get_chances (self->candidates, candidate),
                         candidate->n_chances);
  for (guint i = 0; candidate == NULL && i < self->candidates->needles->len; i++)
    g_array_append_val (self->sought, ((DwChance){ i, DW_FIT_START }));
  g_array_sort_with_data (self->sought, compare_weights, self->weights);
}

/* Takes @weights. */
static DwScanner *
scanner_new (DwCandidates *candidates, guint *weights)
{
  DwScanner *self = g_new0 (DwScanner, 1);

  self->candidates = candidates;
  self->weights = weights;
  self->passages = g_array_new (FALSE, FALSE, sizeof (DwPassage));
  self->words = g_array_new (FALSE, FALSE, sizeof (DwChance));
  self->sought = g_array_new (FALSE, FALSE, sizeof (DwChance));
  self->cursors = g_array_new (FALSE, FALSE, sizeof (Cursor));
  choose_needles (self, NULL);
  return self;
}

DwScanner *
dw_scanner_new (DwCandidates *candidates)
{
  return scanner_new (candidates, dw_weights_dup (candidates));
}

DwScanner *
dw_scanner_copy (const DwScanner *self)
{
  return scanner_new (self->candidates,
                      g_memdup2 (self->weights, self->candidates->needles->len * sizeof (guint)));
}

void
dw_scanner_free (DwScanner *self)
{
  g_free (self->weights);
  g_array_unref (self->passages);
  g_array_unref (self->words);
  g_array_unref (self->sought);
  g_array_unref (self->cursors);
  g_free (self);
}

static const DwNeedle *
get_needle (const DwScanner *self, const Cursor *cursor)
{
  return self->candidates->needles->pdata[cursor->needle];
}

static gboolean
advance (DwScanner *self, Cursor *cursor, const char *text, gsize length, gsize from)
{
  cursor->next.is_set =
      dw_index_find_needle (self->candidates->index, get_needle (self, cursor), text, length, from,
                            &cursor->next.start, &cursor->next.end);
  return cursor->next.is_set;
}

static Cursor *
find_earliest (const DwScanner *self)
{
  Cursor *earliest = NULL;

  for (guint i = 0; i < self->cursors->len; i++)
    {
      Cursor *cursor = &g_array_index (self->cursors, Cursor, i);

      if (cursor->next.is_set && (earliest == NULL || cursor->next.start < earliest->next.start))
        earliest = cursor;
    }
  return earliest;
}

/* The best fit among the cursor's latest matches from byte @from on. */
static DwFit
get_fit_since (const Cursor *cursor, gsize from)
{
  DwFit fit = DW_FIT_START;

  while (fit != DW_FIT_NONE && (!cursor->latest[fit].is_set || cursor->latest[fit].start < from))
    fit--;
  return fit;
}

/* The passage whose last word begins at @last. */
static DwPassage
look_back (DwScanner *self, gsize last)
{
  DwPassage passage = { .first = last, .last = last };
  DwTally tally = { 0 };

  for (guint i = 0; i < self->cursors->len; i++)
    {
      const Cursor *cursor = &g_array_index (self->cursors, Cursor, i);
      DwFit fit = get_fit_since (cursor, last - MIN (last, MAX_SPAN));
      guint weight = self->weights[cursor->needle] * fit;

      if (weight > tally.heaviest)
        {
          passage.start = cursor->latest[fit].start;
          passage.end = cursor->latest[fit].end;
        }
      if (weight > 0)
        passage.first = MIN (passage.first, cursor->latest[fit].start);
      dw_tally_add (&tally, weight);
    }

  passage.score = tally.sum;
  self->closeness = MAX (self->closeness, dw_tally_get_company (tally));
  return passage;
}

static gboolean
is_better (const DwPassage *one, const DwPassage *other)
{
  return one->score != other->score ? one->score > other->score
                                    : one->last - one->first < other->last - other->first;
}

/* Of two that overlap, the better stays. */
static void
add_passage (GArray *passages, DwPassage passage)
{
  while (passages->len > 0)
    {
      const DwPassage *previous = &g_array_index (passages, DwPassage, passages->len - 1);

      if (passage.first > previous->last)
        break;
      if (!is_better (&passage, previous))
        return;
      g_array_set_size (passages, passages->len - 1);
    }
  g_array_append_val (passages, passage);
}

static void
list_words (DwScanner *self)
{
  for (guint i = 0; i < self->cursors->len; i++)
    {
      const Cursor *cursor = &g_array_index (self->cursors, Cursor, i);
      DwChance word = { cursor->needle, get_fit_since (cursor, 0) };

      g_array_append_val (self->words, word);
      dw_tally_add (&self->tally, self->weights[word.needle] * word.fit);
    }
  self->closeness += dw_tally_get_company (self->tally);
  self->most = self->tally.sum;
}

/* Whether the words that were found, and all those from @position on, would be of interest. */
static gboolean
may_interest (DwScanner *self, DwTally found, guint position, DwInterest interest)
{
  for (guint i = position; i < self->sought->len; i++)
    {
      const DwChance *chance = &g_array_index (self->sought, DwChance, i);

      dw_tally_add (&found, self->weights[chance->needle] * chance->fit);
    }
  self->most = found.sum;
  return found.sum >= interest.sum || dw_tally_get_closeness_bound (found) > interest.closeness;
}

/* Gives a cursor to each needle that the text has. Most texts lack the rarest, which is enough. */
static gboolean
find_first_matches (DwScanner *self, const char *text, gsize length, DwInterest interest)
{
  DwTally found = { 0 };

  g_array_set_size (self->cursors, 0);
  self->most = 0;
  for (guint i = 0; i < self->sought->len; i++)
    {
      const DwChance *chance = &g_array_index (self->sought, DwChance, i);
      Cursor cursor = { chance->needle };

      if (chance->fit != DW_FIT_NONE && advance (self, &cursor, text, length, 0))
        {
          g_array_append_val (self->cursors, cursor);
          dw_tally_add (&found, self->weights[chance->needle] * chance->fit);
        }
      else if (!may_interest (self, found, i + 1, interest))
        return FALSE;
    }
  return self->cursors->len > 0;
}

gboolean
dw_scanner_scan (DwScanner *self, const DwCandidate *candidate, const char *text, gsize length,
                 DwInterest interest)
{
  if (candidate != self->candidate)
    choose_needles (self, candidate);
  if (!find_first_matches (self, text, length, interest))
    return FALSE;

  g_array_set_size (self->passages, 0);
  g_array_set_size (self->words, 0);
  self->tally = (DwTally){ 0 };
  self->closeness = 0;
  for (Cursor *cursor; (cursor = find_earliest (self)) != NULL;)
    {
      gsize start = cursor->next.start;
      DwFit fit = dw_needle_get_fit (get_needle (self, cursor), text, length, start);

      cursor->latest[fit] = cursor->next;
      add_passage (self->passages, look_back (self, start));
      if (interest.is_only_best && self->cursors->len == 1 && fit == DW_FIT_START)
        break;

      /* A match inside a word may overlap one at a start. */
      advance (self, cursor, text, length, (gsize) (g_utf8_next_char (text + start) - text));
    }
  list_words (self);
  return TRUE;
}

const DwPassage *
dw_scanner_get_best (const DwScanner *self)
{
  const DwPassage *best = &g_array_index (self->passages, DwPassage, 0);

  for (guint i = 1; i < self->passages->len; i++)
    if (is_better (&g_array_index (self->passages, DwPassage, i), best))
      best = &g_array_index (self->passages, DwPassage, i);
  return best;
}

DwTally
dw_scanner_get_bound (const DwScanner *self, const DwCandidate *candidate)
{
  const DwChance *chances = dw_candidates_get_chances (self->candidates, candidate);
  DwTally tally = { 0 };

  for (guint i = 0; i < candidate->n_chances; i++)
    dw_tally_add (&tally, self->weights[chances[i].needle] * chances[i].fit);
  return tally;
}
