/* There are two series of blocks: one for tool calls, which are most of the text, and one for the
 * rest, so that it can be searched alone. A block's id is twice that of its first chunk, plus its
 * series. Its directory lists its chunks and the width of each one's signature. */
#include "index/storage/dw-signature-table-private.h"

#include "base/dw-text.h"
#include "base/dw-zstd.h"
#include "index/storage/dw-chunk-private.h"

#include <string.h>

#define N_SERIES 2

typedef struct
{
  DwChunkKey chunk;
  GBytes *signature;
} Entry;

/* The signatures of one series that are in no block yet. */
typedef struct
{
  GArray *entries;
  guint width;
} Pending;

struct DwSignatureWriter
{
  DwIndex *index;
  Pending pending[N_SERIES];
};

static guint
get_series (DwChunkKey chunk)
{
  return chunk.tier == DW_TIER_TOOL;
}

gboolean
dw_signatures_are_current (DwIndex *index)
{
  return dw_database_get_number (index, "SELECT signature_version FROM state", "") ==
         DW_SIGNATURE_VERSION;
}

/* Reading */

DwSignatureCursor
dw_signature_cursor_init (DwIndex *index)
{
  return (DwSignatureCursor){ .index = index,
                              .stripes = g_malloc_n (DW_N_STRIPES, DW_MAX_BLOCK_WIDTH) };
}

void
dw_signature_cursor_clear (DwSignatureCursor *self)
{
  g_clear_pointer (&self->directory, g_bytes_unref);
  g_clear_pointer (&self->stripes, g_free);
}

/* Opens the first block from @id on. */
static gboolean
open_block (DwSignatureCursor *self, gint64 id)
{
  DwIndex *index = self->index;
  sqlite3_stmt *found = dw_database_query (
      index, "SELECT id, width, directory FROM blocks WHERE id >= ? ORDER BY id LIMIT 1", "l", id);

  g_clear_pointer (&self->directory, g_bytes_unref);
  *self = (DwSignatureCursor){ .index = index, .stripes = self->stripes };
  if (!dw_database_next (index, found))
    return FALSE;

  self->block = sqlite3_column_int64 (found, 0);
  self->block_width = (guint) sqlite3_column_int (found, 1);
  self->directory = dw_database_decompress (index, found, 2);
  sqlite3_reset (found);
  if (self->directory == NULL || self->block < id || self->block_width > DW_MAX_BLOCK_WIDTH)
    {
      dw_database_fail_damaged (index);
      return FALSE;
    }

  self->unread = dw_unpacker_init (g_bytes_get_data (self->directory, NULL),
                                   g_bytes_get_size (self->directory));
  return TRUE;
}

static gboolean
step_in_block (DwSignatureCursor *self)
{
  if (!dw_unpacker_has_more (&self->unread))
    return FALSE;

  dw_unpack_step (&self->unread, &self->chunk.id);
  dw_unpack_step (&self->unread, &self->chunk.reading_id);
  self->chunk.number = (guint32) dw_unpack_number (&self->unread);
  self->chunk.tier = (guint32) dw_unpack_number (&self->unread);
  self->offset += self->width;
  self->width = (guint) dw_unpack_number (&self->unread);
  if (self->width > 0 && self->offset + self->width <= self->block_width)
    return TRUE;

  dw_database_fail_damaged (self->index);
  return FALSE;
}

gboolean
dw_signature_cursor_next (DwSignatureCursor *self)
{
  if (step_in_block (self))
    return TRUE;

  /* No page of stripes is read twice, and memory that is reused is quicker than new. */
  sqlite3_db_release_memory (self->index->db);
  return open_block (self, self->block + 1) && step_in_block (self);
}

static gint64
checksum (const guint8 *bits, gsize width)
{
  return (gint64) dw_hash_bulk (bits, width, 0);
}

/* A changed bit would silently hide a session, so each stripe is checked. */
void
dw_signature_cursor_load_stripe (DwSignatureCursor *self, guint stripe)
{
  sqlite3_stmt *found =
      dw_database_query (self->index, "SELECT checksum, bits FROM stripes WHERE id = ? * ? + ?",
                         "lii", self->block, DW_N_STRIPES, stripe);
  const guint8 *stored =
      dw_database_next (self->index, found) ? sqlite3_column_blob (found, 1) : NULL;
  guint8 *bits = self->stripes + (gsize) stripe * DW_MAX_BLOCK_WIDTH;

  if (stored != NULL && (guint) sqlite3_column_bytes (found, 1) == self->block_width &&
      checksum (stored, self->block_width) == sqlite3_column_int64 (found, 0))
    memcpy (bits, stored, self->block_width);
  else
    {
      memset (bits, 0, self->block_width);
      dw_database_fail_damaged (self->index);
    }
  sqlite3_reset (found);
  self->is_loaded[stripe] = TRUE;
}

GBytes *
dw_signature_cursor_dup (DwSignatureCursor *self)
{
  guint8 *bits = g_malloc_n (DW_N_STRIPES, self->width);

  for (guint stripe = 0; stripe < DW_N_STRIPES; stripe++)
    memcpy (bits + (gsize) stripe * self->width, dw_signature_cursor_get_stripe (self, stripe),
            self->width);
  return g_bytes_new_take (bits, (gsize) DW_N_STRIPES * self->width);
}

/* Writing */

static void
entry_clear (gpointer entry)
{
  g_bytes_unref (((Entry *) entry)->signature);
}

static GArray *
entries_new (void)
{
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  g_array_set_clear_func (entries, entry_clear);
  return entries;
}

static guint
get_width (GBytes *signature)
{
  return (guint) (g_bytes_get_size (signature) / DW_N_STRIPES);
}

/* Deletes a block, and puts its entries before @entries. */
static void
take_block (DwIndex *index, gint64 id, GArray *entries)
{
  g_auto (DwSignatureCursor) cursor = dw_signature_cursor_init (index);
  g_autoptr (GArray) taken = g_array_new (FALSE, FALSE, sizeof (Entry));

  for (open_block (&cursor, id); step_in_block (&cursor);)
    g_array_append_val (taken, ((Entry){ cursor.chunk, dw_signature_cursor_dup (&cursor) }));
  g_array_prepend_vals (entries, taken->data, taken->len);

  dw_database_run (index, "DELETE FROM blocks WHERE id = ?", "l", id);
  dw_database_run (index, "DELETE FROM stripes WHERE id >= ?1 * ?2 AND id < (?1 + 1) * ?2", "li",
                   id, DW_N_STRIPES);
}

static void
drop_deleted_chunks (DwIndex *index, GArray *entries)
{
  for (guint i = entries->len; i-- > 0;)
    if (!dw_database_get_number (index, "SELECT 1 FROM chunks WHERE id = ?", "l",
                                 g_array_index (entries, Entry, i).chunk.id))
      g_array_remove_index (entries, i);
}

static void
store_stripe (DwIndex *index, gint64 block, guint stripe, const GArray *entries, guint block_width)
{
  guint8 *bits = g_malloc (block_width);
  g_autoptr (GBytes) stored = g_bytes_new_take (bits, block_width);

  for (guint i = 0, offset = 0; i < entries->len; i++)
    {
      gsize size;
      const guint8 *signature =
          g_bytes_get_data (g_array_index (entries, Entry, i).signature, &size);
      gsize width = size / DW_N_STRIPES;

      memcpy (bits + offset, signature + stripe * width, width);
      offset += (guint) width;
    }
  dw_database_run (index, "INSERT INTO stripes VALUES (? * ? + ?, ?, ?)", "liilb", block,
                   DW_N_STRIPES, stripe, checksum (bits, block_width), stored);
}

/* Stores the entries whose chunks are still there as one block, and empties @entries. */
static void
store_block (DwIndex *index, GArray *entries)
{
  g_autoptr (GString) directory = g_string_new (NULL);
  g_autoptr (GBytes) compressed = NULL;
  DwChunkKey previous = { 0 };
  guint width = 0;
  gint64 id;

  drop_deleted_chunks (index, entries);
  if (entries->len == 0)
    return;

  for (guint i = 0; i < entries->len; i++)
    {
      const Entry *entry = &g_array_index (entries, Entry, i);

      dw_pack_step (directory, &previous.id, entry->chunk.id);
      dw_pack_step (directory, &previous.reading_id, entry->chunk.reading_id);
      dw_pack_number (directory, entry->chunk.number);
      dw_pack_number (directory, entry->chunk.tier);
      dw_pack_number (directory, get_width (entry->signature));
      width += get_width (entry->signature);
    }

  id = g_array_index (entries, Entry, 0).chunk.id * N_SERIES +
       get_series (g_array_index (entries, Entry, 0).chunk);
  compressed = dw_zstd_compress (directory->str, directory->len, 1);
  dw_database_run (index, "INSERT INTO blocks VALUES (?, 0, ?, ?)", "lib", id, width, compressed);
  for (guint stripe = 0; stripe < DW_N_STRIPES; stripe++)
    store_stripe (index, id, stripe, entries, width);
  g_array_set_size (entries, 0);
}

void
dw_signatures_mark_stale (DwIndex *index, gint64 reading_id, guint32 first)
{
  dw_database_run (index,
                   "UPDATE blocks SET is_stale = 1 WHERE id IN (SELECT (SELECT max (id) FROM blocks"
                   " WHERE id <= 2 * c.id + 1 AND id % 2 = (c.tier = ?)) FROM chunks AS c"
                   " WHERE reading_id = ? AND number >= ?)",
                   "ili", DW_TIER_TOOL, reading_id, first);
}

DwSignatureWriter *
dw_signature_writer_new (DwIndex *index)
{
  DwSignatureWriter *self = g_new0 (DwSignatureWriter, 1);

  self->index = index;
  for (guint series = 0; series < N_SERIES; series++)
    self->pending[series].entries = entries_new ();
  return self;
}

void
dw_signature_writer_free (DwSignatureWriter *self)
{
  for (guint series = 0; series < N_SERIES; series++)
    g_array_unref (self->pending[series].entries);
  g_free (self);
}

/* Taking in the last block while it is not much larger keeps the small ones few. */
static void
store_pending (DwSignatureWriter *self, guint series)
{
  Pending *pending = &self->pending[series];

  while (pending->width > 0)
    {
      sqlite3_stmt *last = dw_database_query (
          self->index,
          "SELECT id, width FROM blocks WHERE id = (SELECT max (id) FROM blocks WHERE id % 2 = ?3)"
          " AND width <= 2 * ?1 AND width + ?1 <= ?2",
          "iii", pending->width, DW_MAX_BLOCK_WIDTH, series);

      if (!dw_database_next (self->index, last))
        break;
      pending->width += (guint) sqlite3_column_int (last, 1);
      take_block (self->index, sqlite3_column_int64 (last, 0), pending->entries);
    }
  store_block (self->index, pending->entries);
  pending->width = 0;
}

void
dw_signature_writer_add (DwSignatureWriter *self, DwChunkKey chunk, GBytes *signature)
{
  Pending *pending = &self->pending[get_series (chunk)];

  if (pending->width + get_width (signature) > DW_MAX_BLOCK_WIDTH)
    store_pending (self, get_series (chunk));
  g_array_append_val (pending->entries, ((Entry){ chunk, g_bytes_ref (signature) }));
  pending->width += get_width (signature);
}

void
dw_signature_writer_flush (DwSignatureWriter *self)
{
  g_autoptr (GArray) entries = entries_new ();
  gint64 id;

  while ((id = dw_database_get_number (self->index, "SELECT id FROM blocks WHERE is_stale", "")) !=
         0)
    {
      take_block (self->index, id, entries);
      store_block (self->index, entries);
    }
  for (guint series = 0; series < N_SERIES; series++)
    store_pending (self, series);
}
