/* Which chunks have which terms. Each commit adds a segment, and small ones are merged. A removed
 * chunk's id stays in its segment until that is next written, and yields no candidate. */
#pragma once

#include "index/search/dw-terms-private.h"
#include "index/storage/dw-database-private.h"

G_BEGIN_DECLS

typedef struct DwPostings DwPostings;

DwPostings *dw_postings_new (DwIndex *index);
void dw_postings_free (DwPostings *self);

/* Chunks come in the order of their ids. */
void dw_postings_add (DwPostings *self, gint64 chunk, GArray *terms);

/* Whether the postings were made with this DW_TERMS_VERSION. If not, they cannot be used. */
gboolean dw_postings_are_current (DwIndex *index);

/* Must come before each commit. */
void dw_postings_flush (DwPostings *self);

/* Rewrites the segments that have lost most of their chunks, or with @thoroughly all of them. */
void dw_postings_sweep (DwIndex *index, gboolean thoroughly);

/* The sorted ids of the chunks that have a term in each DwTermRange. @ranges is not empty. */
GArray *dw_postings_find (DwIndex *index, GArray *ranges);

G_END_DECLS
