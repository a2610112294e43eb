/* A segment lists, for each term of a run of chunks, the chunks that have it. It is stored as
 * compressed blocks of sorted terms, and named by the id of its first chunk. */
#pragma once

#include "index/search/dw-terms-private.h"
#include "index/storage/dw-database-private.h"

G_BEGIN_DECLS

/* Pairs of a term and a chunk, gathered in memory to become a segment. */
typedef struct DwTermTable DwTermTable;

DwTermTable *dw_term_table_new (void);
void dw_term_table_free (DwTermTable *self);

/* The chunks of one table are fewer than 2^31 ids apart. */
void dw_term_table_add (DwTermTable *self, const DwTerm *terms, guint n_terms, gint64 chunk);

/* Its weight in memory, counted in pairs. */
guint dw_term_table_get_weight (const DwTermTable *self);

/* Writes the segment @id, which is no later than any of its chunks. Then the table can only be
 * freed. */
void dw_term_table_write (DwTermTable *self, DwIndex *index, gint64 id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwTermTable, dw_term_table_free)

typedef void (*DwPostingFunc) (DwTerm term, gint64 chunk, gpointer data);

/* The chunks may have been removed since. */
void dw_segment_foreach (DwIndex *index, gint64 id, const DwTermRange *range, DwPostingFunc func,
                         gpointer data);

G_END_DECLS
