/* Pairs of a term and a chunk, gathered in memory to become a segment. */
#pragma once

#include "index/storage/dw-segment.h"

G_BEGIN_DECLS

typedef struct DwTermTable DwTermTable;

DwTermTable *dw_term_table_new (void);
void dw_term_table_free (DwTermTable *self);

/* The chunks of one table are fewer than 2^31 ids apart. */
void dw_term_table_add (DwTermTable *self, const DwTerm *terms, guint n_terms, gint64 chunk);

/* Its weight in memory, counted in pairs. */
guint dw_term_table_get_weight (const DwTermTable *self);

/* Writes the segment @id, which is no later than any of its chunks. Then the table is spent. */
void dw_term_table_write (DwTermTable *self, DwIndex *index, gint64 id);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwTermTable, dw_term_table_free)

G_END_DECLS
