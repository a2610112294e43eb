#include "index/search/dw-find-private.h"

#include "index/search/dw-passages-private.h"
#include "index/search/dw-query-private.h"

typedef struct
{
  DwMatch match;
  guint score;
} Stop;

typedef struct
{
  const DwQuery *query;
  DwScanner *scanner;
  GArray *stops;
  guint n_events;
  guint best;
} Finder;

/* For the piece that was just scanned. */
static void
add_stops (Finder *self, const DwPiece *piece)
{
  DwMatchCounter counter = { self->query, piece->text, piece->length };

  for (guint i = 0; i < self->scanner->passages->len; i++)
    {
      const DwPassage *passage = &g_array_index (self->scanner->passages, DwPassage, i);
      Stop stop = { { piece->event, piece->field, (guint32) passage->start,
                      (guint32) passage->end },
                    passage->score };

      if (!dw_score_is_worth_showing (passage->score, self->best))
        continue;
      stop.match.nth = dw_match_counter_count_before (&counter, passage->start);
      g_array_append_val (self->stops, stop);
      self->best = MAX (self->best, passage->score);
    }
}

static void
read_chunk (Finder *self, const DwCandidate *candidate)
{
  g_autoptr (DwCandidateText) text = dw_candidate_text_load (self->scanner->candidates, candidate);

  for (guint i = 0; text != NULL && i < text->chunk->pieces->len; i++)
    {
      const DwPiece *piece = &g_array_index (text->chunk->pieces, DwPiece, i);
      DwInterest interest = { dw_score_get_least_shown (self->best), G_MAXUINT };

      if (piece->event < self->n_events &&
          dw_scanner_scan (self->scanner, candidate, piece->text, piece->length, interest) &&
          dw_candidate_text_is_current (text, i))
        add_stops (self, piece);
    }
}

void
dw_find_passages (DwIndex *index, gint64 reading_id, guint n_events, const DwQuery *query,
                  GArray *matches, GCancellable *cancellable)
{
  g_autoptr (DwCandidates) candidates =
      dw_candidates_find (index, query->needles, query->tiers, cancellable);
  g_autoptr (DwScanner) scanner = dw_scanner_new (candidates);
  g_autoptr (GArray) stops = g_array_new (FALSE, FALSE, sizeof (Stop));
  DwCandidateRange range = dw_candidates_of_reading (candidates, reading_id);
  Finder finder = { query, scanner, stops, n_events };

  for (const DwCandidate *at = range.first; at != range.end; at++)
    if (dw_score_is_worth_showing (dw_scanner_get_bound (scanner, at).sum, finder.best))
      read_chunk (&finder, at);

  for (guint i = 0; i < stops->len; i++)
    if (dw_score_is_worth_showing (g_array_index (stops, Stop, i).score, finder.best))
      g_array_append_val (matches, g_array_index (stops, Stop, i).match);
}
