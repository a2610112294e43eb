#pragma once

#include "index/search/dw-filter.h"
#include "index/search/dw-needle-private.h"
#include "index/search/dw-query.h"

G_BEGIN_DECLS

struct DwQuery
{
  GPtrArray *needles;  /* DwNeedle that a session must have. */
  GPtrArray *excluded; /* DwNeedle that it must not. */
  DwFilter *filter;
  guint tiers; /* Has bit (1 << tier) for each DwTier that is searched. */
};

G_END_DECLS
