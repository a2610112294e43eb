/* Candidates: the chunks in which a needle may be, by session. */
#pragma once

#include "index/search/dw-needle-private.h"
#include "index/storage/dw-chunk-private.h"

G_BEGIN_DECLS

typedef struct
{
  gint64 reading_id;
  guint32 tier;
  guint32 number;
} DwCandidate;

/* DwCandidate, sorted by reading id, tier and number. @tiers has bit (1 << tier) for each tier. */
GArray *dw_candidates_find (DwIndex *index, const DwNeedle *needle, guint tiers);

typedef struct
{
  const DwCandidate *at;
  const DwCandidate *end;
} DwCandidateRange;

DwCandidateRange dw_candidates_of_reading (GArray *candidates, gint64 reading_id);

G_END_DECLS
