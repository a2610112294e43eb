/* Which chunks have which terms. Each commit adds a segment, and small ones are merged. A removed
 * chunk's id stays in its segment until that is next written, and nominates nothing. */
#pragma once

#include "index/search/dw-terms.h"
#include "index/storage/dw-database.h"

G_BEGIN_DECLS

typedef struct DwPostings DwPostings;

DwPostings *dw_postings_new (DwIndex *index);
void dw_postings_free (DwPostings *self);

/* Chunks come in the order of their ids. */
void dw_postings_add (DwPostings *self, gint64 chunk, GArray *terms);

/* Must come before each commit. */
void dw_postings_flush (DwPostings *self);

/* Writes anew the segments that have lost most of their chunks, or with @thoroughly all of them. */
void dw_postings_sweep (DwIndex *index, gboolean thoroughly);

/* The ids, in order, of the chunks that have a term in each DwTermRange, of which there are some.
 */
GArray *dw_postings_find (DwIndex *index, GArray *ranges);

G_END_DECLS
