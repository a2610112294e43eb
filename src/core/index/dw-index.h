/* The index: a disposable SQLite catalog of every session, with its text, shapes and usage.
 *
 * A DwIndex is one connection, and everything on it blocks. One thread at a time may use it, with
 * the transcripts that were opened from it. Any number may be open, in any number of processes.
 */
#pragma once

#include "agents/dw-context.h"

G_BEGIN_DECLS

typedef struct DwIndex DwIndex;

/* Migrates an older index, and makes a new one in place of one that is missing, damaged or has no
 * version. One from a later Driftwood is left as it is, and is G_IO_ERROR_NOT_SUPPORTED: here, in
 * a refresh and in any query. */
DwIndex *dw_index_open (DwContext *context, GError **error);
void dw_index_free (DwIndex *self);
DwContext *dw_index_get_context (DwIndex *self);

/* Grows whenever anyone commits a change, so a caller can tell that its results are old. */
gint64 dw_index_get_revision (DwIndex *self);

/* Queries between these two see one state of the index. They nest. */
void dw_index_begin_read (DwIndex *self);
gboolean dw_index_end_read (DwIndex *self, GError **error);

/* Whether a query has met damage. The next refresh then rebuilds the index. */
gboolean dw_index_is_damaged (DwIndex *self);

/* Whether opening it threw away an index that was damaged or had no version. */
gboolean dw_index_was_replaced (DwIndex *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwIndex, dw_index_free)

G_END_DECLS
