/* A segment lists, for each term of a run of chunks, the chunks that have it. It is stored as
 * compressed blocks of sorted terms, and named by the id of its first chunk. */
#pragma once

#include "index/search/dw-terms.h"
#include "index/storage/dw-database.h"

G_BEGIN_DECLS

typedef struct
{
  DwIndex *index;
  gint64 id;
  GString *block;
  GString *list;
  DwTerm first;
  DwTerm previous;
} DwSegmentWriter;

DwSegmentWriter dw_segment_begin (DwIndex *index, gint64 id);

/* Terms come in order. @offsets are the chunks' ids less the segment's. */
void dw_segment_add (DwSegmentWriter *self, DwTerm term, const guint32 *offsets, guint n_offsets);
void dw_segment_end (DwSegmentWriter *self);

typedef void (*DwPostingFunc) (DwTerm term, gint64 chunk, gpointer data);

/* The chunks may have been removed since. */
void dw_segment_foreach (DwIndex *index, gint64 id, const DwTermRange *range, DwPostingFunc func,
                         gpointer data);

G_END_DECLS
