#include "index/storage/dw-segment.h"

#include "base/dw-zstd.h"

#include <string.h>

#define BLOCK_SIZE 12000

DwSegmentWriter
dw_segment_begin (DwIndex *index, gint64 id)
{
  return (DwSegmentWriter){ index, id, g_string_new (NULL), g_string_new (NULL) };
}

static void
store_block (DwSegmentWriter *self)
{
  g_autoptr (GBytes) first = g_bytes_new_static (&self->first, sizeof self->first);
  g_autoptr (GBytes) block = dw_zstd_compress (self->block->str, self->block->len, 1);

  dw_database_run (self->index, "INSERT INTO postings VALUES (?, ?, ?)", "lbb", self->id, first,
                   block);
  g_string_truncate (self->block, 0);
  self->previous = (DwTerm){ 0 };
}

/* An entry is how many bytes the term shares with the one before, its other bytes, and its list. */
void
dw_segment_add (DwSegmentWriter *self, DwTerm term, const guint32 *offsets, guint n_offsets)
{
  gsize length = strnlen (term.bytes, DW_TERM_SIZE);
  gsize shared = 0;
  gint64 previous = 0;

  if (self->block->len == 0)
    self->first = term;
  while (shared < length && term.bytes[shared] == self->previous.bytes[shared])
    shared++;

  g_string_truncate (self->list, 0);
  for (guint i = 0; i < n_offsets; i++)
    dw_pack_step (self->list, &previous, offsets[i]);

  dw_pack_number (self->block, shared);
  dw_pack_number (self->block, length - shared);
  dw_pack_number (self->block, self->list->len);
  g_string_append_len (self->block, term.bytes + shared, (gssize) (length - shared));
  g_string_append_len (self->block, self->list->str, (gssize) self->list->len);

  self->previous = term;
  if (self->block->len >= BLOCK_SIZE)
    store_block (self);
}

void
dw_segment_end (DwSegmentWriter *self)
{
  if (self->block->len > 0)
    store_block (self);
  g_string_free (self->block, TRUE);
  g_string_free (self->list, TRUE);
}

/* The frame's checksum has vouched for the block. */
static void
read_block (GBytes *bytes, gint64 id, const DwTermRange *range, DwPostingFunc func, gpointer data)
{
  DwUnpacker block = dw_unpacker_init (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  DwTerm term = { 0 };

  while (dw_unpacker_has_more (&block))
    {
      gsize shared = dw_unpack_number (&block);
      gsize rest = dw_unpack_number (&block);
      gsize list_size = dw_unpack_number (&block);
      DwUnpacker list = dw_unpacker_init (block.at + rest, list_size);
      gint64 chunk = id;

      memset (term.bytes + shared, 0, DW_TERM_SIZE - shared);
      memcpy (term.bytes + shared, block.at, rest);
      block.at = list.end;
      if (memcmp (term.bytes, range->last.bytes, DW_TERM_SIZE) > 0)
        return;

      if (memcmp (term.bytes, range->first.bytes, DW_TERM_SIZE) >= 0)
        while (dw_unpacker_has_more (&list))
          func (term, dw_unpack_step (&list, &chunk), data);
    }
}

void
dw_segment_foreach (DwIndex *index, gint64 id, const DwTermRange *range, DwPostingFunc func,
                    gpointer data)
{
  g_autoptr (GBytes) first = g_bytes_new_static (&range->first, sizeof range->first);
  g_autoptr (GBytes) last = g_bytes_new_static (&range->last, sizeof range->last);
  sqlite3_stmt *blocks = dw_database_query (
      index,
      "SELECT block FROM postings WHERE segment = ?1 AND term <= ?3 AND term >= coalesce ((SELECT"
      " max (term) FROM postings WHERE segment = ?1 AND term <= ?2), ?2)",
      "lbb", id, first, last);

  while (dw_database_next (index, blocks))
    {
      g_autoptr (GBytes) block = dw_database_decompress (index, blocks, 0);

      if (block != NULL)
        read_block (block, id, range, func, data);
    }
}
