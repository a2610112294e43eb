/* Candidates: the chunks whose signatures do not rule out some needles, by session. */
#pragma once

#include "index/search/dw-probes-private.h"
#include "index/search/dw-word-cache-private.h"
#include "index/storage/dw-page-private.h"

G_BEGIN_DECLS

typedef struct
{
  gint64 reading_id;
  guint32 tier;
  guint32 number;
  guint32 first_chance;
  guint32 n_chances;
} DwCandidate;

typedef struct
{
  GPtrArray *needles;
  GPtrArray *words; /* For each needle, its DwCachedWord or NULL. */
  GCancellable *cancellable;
  DwIndex *index;
  GArray *chunks;  /* DwCandidate, sorted by reading id, tier and number. */
  GArray *chances; /* DwChance. */
} DwCandidates;

/* @tiers has bit (1 << tier) for each tier. The result is good until the transaction ends. */
DwCandidates *dw_candidates_find (DwIndex *index, GPtrArray *needles, guint tiers,
                                  GCancellable *cancellable);
void dw_candidates_free (DwCandidates *self);

typedef struct
{
  const DwCandidate *first;
  const DwCandidate *end;
} DwCandidateRange;

DwCandidateRange dw_candidates_of_reading (const DwCandidates *self, gint64 reading_id);

/* Whoever reads the candidate may lower them to what its text has. */
static inline DwChance *
dw_candidates_get_chances (const DwCandidates *self, const DwCandidate *candidate)
{
  return &g_array_index (self->chances, DwChance, candidate->first_chance);
}

DwFit dw_candidates_get_chance (const DwCandidates *self, const DwCandidate *candidate,
                                guint needle);

/* The text of a candidate. Several threads may each have one. */
typedef struct
{
  const DwCandidates *candidates;
  DwChunk *chunk;
  DwPager pager;
} DwCandidateText;

/* NULL once the work has failed or is cancelled. */
DwCandidateText *dw_candidate_text_load (const DwCandidates *candidates,
                                         const DwCandidate *candidate);
void dw_candidate_text_free (DwCandidateText *self);

/* Whether no later piece has replaced this one. */
gboolean dw_candidate_text_is_current (DwCandidateText *self, guint position);

/* How many current pieces have the needle, up to @limit. */
guint dw_candidate_text_count (DwCandidateText *self, guint needle, guint limit);

/* The needle's best in any current piece. */
DwFit dw_candidate_text_get_fit (DwCandidateText *self, guint needle);

/* How many current pieces of a whole reading have the needle, up to @limit. */
guint dw_candidates_count (const DwCandidates *self, gint64 reading_id, guint needle, guint limit);

/* dw_needle_find(), but if PCRE gives up, the work on @index fails. */
gboolean dw_index_find_needle (DwIndex *index, const DwNeedle *needle, const char *text,
                               gsize length, gsize from, gsize *start, gsize *end);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwCandidates, dw_candidates_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwCandidateText, dw_candidate_text_free)

G_END_DECLS
