/* Confirms on one session's text what its terms only nominated, and picks the hits to show. */
#pragma once

#include "index/search/dw-candidates.h"
#include "index/search/dw-query-private.h"
#include "index/storage/dw-page.h"

G_BEGIN_DECLS

typedef struct
{
  DwPager pager;
  GCancellable *cancellable;
  GPtrArray *chunks; /* DwChunk in which a needle was confirmed. */
} DwVerifier;

DwVerifier dw_verifier_init (DwIndex *index, gint64 row, GCancellable *cancellable);
void dw_verifier_clear (DwVerifier *self);

/* Moves @range on to its first chunk that has the needle, but not past the tier @last. */
gboolean dw_verifier_verify (DwVerifier *self, const DwNeedle *needle, DwCandidateRange *range,
                             DwTier last);

/* DwHit from the confirmed chunks: events with more of the query's words come first. */
GPtrArray *dw_verifier_list_hits (DwVerifier *self, const DwQuery *query);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DwVerifier, dw_verifier_clear)

G_END_DECLS
