/* Verifies one session's candidate chunks against their text, and picks the hits to show. */
#pragma once

#include "index/search/dw-candidates-private.h"
#include "index/search/dw-query-private.h"
#include "index/search/dw-search.h"
#include "index/storage/dw-page-private.h"

G_BEGIN_DECLS

typedef struct
{
  DwPager pager;
  GCancellable *cancellable;
  GPtrArray *chunks; /* DwChunk in which a needle was found. */
} DwVerifier;

DwVerifier dw_verifier_init (DwIndex *index, gint64 reading_id, GCancellable *cancellable);
void dw_verifier_clear (DwVerifier *self);

/* Moves @range on to its first chunk that has the needle, but not past the tier @last. */
gboolean dw_verifier_verify (DwVerifier *self, const DwNeedle *needle, DwCandidateRange *range,
                             DwTier last);

/* DwHit from the verified chunks: events with more of the query's words come first. */
GPtrArray *dw_verifier_list_hits (DwVerifier *self, const DwQuery *query);

/* If PCRE gives up, the work on @index fails. */
gboolean dw_text_has_needle (DwIndex *index, const char *text, gsize length,
                             const DwNeedle *needle);

/* For the match from byte @start up to @end of the piece. */
DwHit *dw_hit_new (const DwPiece *piece, gsize start, gsize end);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DwVerifier, dw_verifier_clear)

G_END_DECLS
