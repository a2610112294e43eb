/* Changes to the FTS5 table, saved up. FTS5 writes a new segment whenever its row ids go backwards
 * or another statement needs a savepoint, and every segment has to be merged later. */
#pragma once

#include "index/dw-database.h"

G_BEGIN_DECLS

typedef struct DwPostings DwPostings;

DwPostings *dw_postings_new (DwIndex *index);
void dw_postings_free (DwPostings *self);

/* Both take @terms. */
void dw_postings_add (DwPostings *self, gint64 chunk, GString *terms);
void dw_postings_remove (DwPostings *self, gint64 chunk, GString *terms);

/* Must come before each commit. */
void dw_postings_flush (DwPostings *self);

G_END_DECLS
