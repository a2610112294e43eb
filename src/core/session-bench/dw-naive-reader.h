/* Reads a session the obvious way, and compares the messages with the real reader's. */
#pragma once

#include "session-bench/dw-traits.h"

G_BEGIN_DECLS

typedef struct
{
  gboolean is_judged; /* FALSE if no obvious way is declared. */
  guint n_repeated;
  guint n_abandoned;
  guint n_missed;
} DwNaiveResult;

/* What a pass said of one event. */
typedef struct
{
  DwPlace place;
  guint64 text; /* See dw_naive_reader_hash(). */
} DwTrace;

typedef struct DwNaiveReader DwNaiveReader;

DwNaiveReader *dw_naive_reader_new (const DwTraits *traits);
void dw_naive_reader_free (DwNaiveReader *self);
void dw_naive_reader_read (DwNaiveReader *self, const DwRecord *record);

/* @traces has a DwTrace for each DwOutlineItem of @outline. */
DwNaiveResult dw_naive_reader_compare (const DwNaiveReader *self, const GArray *outline,
                                       const GArray *traces);

/* Ignores white space at both ends. */
guint64 dw_naive_reader_hash (const char *text, gsize length);

/* Tells a record from every other of its pass. */
guint64 dw_place_get_key (DwPlace place);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwNaiveReader, dw_naive_reader_free)

G_END_DECLS
