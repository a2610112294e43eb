#pragma once

#include "index/dw-condition.h"
#include "index/dw-needle.h"
#include "index/dw-query.h"

G_BEGIN_DECLS

struct DwQuery
{
  GPtrArray *needles;    /* DwNeedle that a session must have. */
  GPtrArray *excluded;   /* DwNeedle that it must not. */
  GPtrArray *conditions; /* DwCondition. */
  guint tiers;           /* Has bit (1 << tier) for each DwTier that is searched. */
};

G_END_DECLS
