/* The event that a filter is about, so that a result with no words to show still opens there. */
#pragma once

#include "index/search/dw-search.h"

G_BEGIN_DECLS

/* The first edit of the file that @filter names, else the first image if it asks for images. NULL
 * for any other filter. */
DwHit *dw_filter_find_hit (DwIndex *index, const DwFilter *filter, const DwSession *session);

G_END_DECLS
