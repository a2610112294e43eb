/* A passage is a place where words of a query are near each other. Its score is the sum of their
 * weights, each times its DwFit. */
#pragma once

#include "index/search/dw-candidates-private.h"

G_BEGIN_DECLS

typedef struct
{
  guint score;
  gsize first; /* Where its first and its last word begin. */
  gsize last;
  gsize start; /* Its heaviest word. */
  gsize end;
} DwPassage;

/* Adds up weighted words. */
typedef struct
{
  guint sum;
  guint heaviest;
} DwTally;

static inline void
dw_tally_add (DwTally *self, guint weight)
{
  self->sum += weight;
  self->heaviest = MAX (self->heaviest, weight);
}

/* What the words gain from being together: a word alone gains nothing. */
static inline guint
dw_tally_get_company (DwTally self)
{
  return self.sum - self.heaviest;
}

/* The closeness of a text that has these words in one passage. */
static inline guint
dw_tally_get_closeness_bound (DwTally self)
{
  return 2 * dw_tally_get_company (self);
}

/* Scans one text after another for the needles of some candidates, on one thread. */
typedef struct
{
  DwCandidates *candidates;
  guint *weights; /* For each needle. A rare word weighs more. */

  /* Of the text that was scanned last. */
  guint most;       /* No less than its words add up to. Only this is set after any scan. */
  GArray *passages; /* DwPassage, in order, and none overlapping. */
  GArray *words;    /* DwChance, with the best fit of each needle that it has. */
  DwTally tally;    /* Of those words. */
  guint closeness;  /* Their company in the text, plus the best in any passage. */

  /* Private. */
  const DwCandidate *candidate;
  GArray *sought; /* DwChance: the needles of that candidate, the heaviest first. */
  GArray *cursors;
} DwScanner;

DwScanner *dw_scanner_new (DwCandidates *candidates);
DwScanner *dw_scanner_copy (const DwScanner *self);
void dw_scanner_free (DwScanner *self);

/* A text is of interest if its words add up to @sum, or its closeness is above @closeness. */
typedef struct
{
  guint sum;
  guint closeness;
  gboolean is_only_best; /* Passages that cannot be a text's best may be left out. */
} DwInterest;

/* Looks for the needles that have a chance in @candidate, or with NULL for all. Returns whether
 * there is a passage. For a text of no interest it may stop early, and then returns FALSE. */
gboolean dw_scanner_scan (DwScanner *self, const DwCandidate *candidate, const char *text,
                          gsize length, DwInterest interest);

/* The one with the highest score; of those, the tightest and then the first. */
const DwPassage *dw_scanner_get_best (const DwScanner *self);

/* The most that the words of any text in @candidate can add up to. */
DwTally dw_scanner_get_bound (const DwScanner *self, const DwCandidate *candidate);

/* The least score of a passage that is worth showing beside the best of its session. */
static inline guint
dw_score_get_least_shown (guint best)
{
  return (best + 2) / 3;
}

static inline gboolean
dw_score_is_worth_showing (guint score, guint best)
{
  return score >= dw_score_get_least_shown (best);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwScanner, dw_scanner_free)

G_END_DECLS
