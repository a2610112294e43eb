#include "index/storage/dw-postings-private.h"

#include "index/storage/dw-segment-private.h"

#include <string.h>

/* About 12 bytes of memory each. Segments are not merged beyond it: a look-up in one more costs
 * microseconds, and a gigabyte of history makes only a handful. */
#define MAX_WEIGHT 2000000

struct DwPostings
{
  DwIndex *index;
  DwTermTable *table; /* NULL while it would be empty. */
  gint64 first_chunk;
  gint64 last_chunk;
};

/* A set of the chunks from one id to another. */
typedef struct
{
  gint64 first;
  gint64 last;
  guint8 *flags;
  DwTermTable *table;
  guint8 round;
} Span;

static Span
span_init (gint64 first, gint64 last)
{
  /* Ids past this can only come from damage. */
  last = CLAMP (last, first, first + G_MAXINT32 / 8);
  return (Span){ first, last, g_new0 (guint8, (gsize) (last - first + 1)) };
}

static void
span_clear (Span *self)
{
  g_free (self->flags);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Span, span_clear)

static guint8 *
span_get (const Span *self, gint64 chunk)
{
  return chunk >= self->first && chunk <= self->last ? &self->flags[chunk - self->first] : NULL;
}

DwPostings *
dw_postings_new (DwIndex *index)
{
  DwPostings *self = g_new0 (DwPostings, 1);

  self->index = index;
  return self;
}

void
dw_postings_free (DwPostings *self)
{
  g_clear_pointer (&self->table, dw_term_table_free);
  g_free (self);
}

gboolean
dw_postings_are_current (DwIndex *index)
{
  return dw_database_get_number (index, "SELECT terms_version FROM state", "") == DW_TERMS_VERSION;
}

static void
absorb_cb (DwTerm term, gint64 chunk, gpointer data)
{
  const Span *live = data;
  const guint8 *is_live = span_get (live, chunk);

  if (is_live != NULL && *is_live)
    dw_term_table_add (live->table, &term, 1, chunk);
}

/* Moves a segment into @table, but for the chunks that are gone. */
static void
absorb (DwIndex *index, gint64 id, DwTermTable *table)
{
  g_auto (Span) live = span_init (
      id, dw_database_get_number (index, "SELECT last_chunk FROM segments WHERE id = ?", "l", id));
  sqlite3_stmt *chunks = dw_database_query (index, "SELECT id FROM chunks WHERE id BETWEEN ? AND ?",
                                            "ll", live.first, live.last);
  DwTermRange all = { 0 };

  while (dw_database_next (index, chunks))
    if (span_get (&live, sqlite3_column_int64 (chunks, 0)) != NULL)
      *span_get (&live, sqlite3_column_int64 (chunks, 0)) = TRUE;

  live.table = table;
  memset (&all.last, 0xff, sizeof all.last);
  dw_segment_foreach (index, id, &all, absorb_cb, &live);
  dw_database_run (index, "DELETE FROM postings WHERE segment = ?", "l", id);
  dw_database_run (index, "DELETE FROM segments WHERE id = ?", "l", id);
}

static void
store (DwIndex *index, DwTermTable *table, gint64 first_chunk, gint64 last_chunk)
{
  if (dw_term_table_get_weight (table) == 0)
    return;

  dw_database_run (index,
                   "INSERT INTO segments SELECT ?1, ?2, ?3, count (*) FROM chunks"
                   " WHERE id BETWEEN ?1 AND ?2",
                   "lli", first_chunk, last_chunk, dw_term_table_get_weight (table));
  dw_term_table_write (table, index, first_chunk);
}

/* Taking in the last segment while it is not much larger keeps their number logarithmic. */
void
dw_postings_flush (DwPostings *self)
{
  g_autoptr (DwTermTable) table = g_steal_pointer (&self->table);
  gint64 id;

  if (table == NULL)
    return;

  while ((id = dw_database_get_number (
              self->index,
              "SELECT id FROM segments WHERE id = (SELECT max (id) FROM segments)"
              " AND weight <= 2 * ?1 AND weight + ?1 <= ?2",
              "ii", dw_term_table_get_weight (table), MAX_WEIGHT / 4)) != 0)
    {
      absorb (self->index, id, table);
      self->first_chunk = id;
    }
  store (self->index, table, self->first_chunk, self->last_chunk);
}

void
dw_postings_add (DwPostings *self, gint64 chunk, GArray *terms)
{
  if (self->table == NULL)
    {
      self->table = dw_term_table_new ();
      self->first_chunk = chunk;
    }

  self->last_chunk = chunk;
  dw_term_table_add (self->table, (const DwTerm *) (gpointer) terms->data, terms->len, chunk);
  if (dw_term_table_get_weight (self->table) > MAX_WEIGHT)
    dw_postings_flush (self);
}

void
dw_postings_sweep (DwIndex *index, gboolean thoroughly)
{
  for (gint64 id = 0; (id = dw_database_get_number (
                           index,
                           "SELECT id FROM segments AS s WHERE id > ? AND (? OR n_chunks > 2 *"
                           " (SELECT count (*) FROM chunks WHERE id BETWEEN s.id AND last_chunk))"
                           " ORDER BY id",
                           "li", id, thoroughly)) != 0;)
    {
      g_autoptr (DwTermTable) table = dw_term_table_new ();
      gint64 last =
          dw_database_get_number (index, "SELECT last_chunk FROM segments WHERE id = ?", "l", id);

      absorb (index, id, table);
      store (index, table, id, last);
    }
}

/* A chunk's flag counts the ranges that it has satisfied, in turn. */
static void
count_cb (DwTerm term, gint64 chunk, gpointer data)
{
  const Span *span = data;
  guint8 *count = span_get (span, chunk);

  if (count != NULL && *count == span->round)
    (*count)++;
}

static void
find_in_segment (DwIndex *index, gint64 id, gint64 last_chunk, GArray *ranges, GArray *chunks)
{
  g_auto (Span) span = span_init (id, last_chunk);

  for (; span.round < MIN (ranges->len, G_MAXUINT8); span.round++)
    dw_segment_foreach (index, id, &g_array_index (ranges, DwTermRange, span.round), count_cb,
                        &span);

  for (gint64 chunk = span.first; chunk <= span.last; chunk++)
    if (span.flags[chunk - span.first] == span.round)
      g_array_append_val (chunks, chunk);
}

GArray *
dw_postings_find (DwIndex *index, GArray *ranges)
{
  GArray *chunks = g_array_new (FALSE, FALSE, sizeof (gint64));
  sqlite3_stmt *segments =
      dw_database_query (index, "SELECT id, last_chunk FROM segments ORDER BY id", "");

  while (dw_database_next (index, segments))
    find_in_segment (index, sqlite3_column_int64 (segments, 0), sqlite3_column_int64 (segments, 1),
                     ranges, chunks);
  return chunks;
}
