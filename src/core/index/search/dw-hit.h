#pragma once

#include "index/search/dw-search.h"
#include "index/storage/dw-chunk.h"

G_BEGIN_DECLS

/* For the match from byte @start up to @end of the piece. */
DwHit *dw_hit_new (const DwPiece *piece, gsize start, gsize end);
void dw_hit_free (DwHit *self);

G_END_DECLS
