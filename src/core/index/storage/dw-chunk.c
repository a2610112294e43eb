#include "index/storage/dw-chunk-private.h"

#include "base/dw-zstd.h"

#include <string.h>

#define CHUNK_SIZE ((gsize) 64 * 1024)

DwTier
dw_tier_of (DwEventKind kind, DwField field)
{
  if (kind == DW_EVENT_CONTEXT)
    return DW_TIER_UNSEARCHED;
  if (field == DW_FIELD_INPUT || field == DW_FIELD_OUTPUT)
    return DW_TIER_TOOL;

  /* A tool's summary and diff only repeat its input. */
  if (field != DW_FIELD_TEXT || kind == DW_EVENT_TOOL)
    return DW_TIER_UNSEARCHED;
  if (kind == DW_EVENT_UNREAD_CONTEXT)
    return DW_TIER_TOOL;
  return kind == DW_EVENT_USER || kind == DW_EVENT_COMMAND ? DW_TIER_PROMPT : DW_TIER_REPLY;
}

DwChunkBuilder *
dw_chunk_builder_new (guint32 number, DwTier tier)
{
  DwChunkBuilder *self = g_new0 (DwChunkBuilder, 1);

  self->number = number;
  self->tier = tier;
  self->text = g_string_sized_new (CHUNK_SIZE / 4);
  self->directory = g_string_new (NULL);
  return self;
}

static void
clear_string (GString **string)
{
  if (*string != NULL)
    g_string_free (g_steal_pointer (string), TRUE);
}

void
dw_chunk_builder_free (DwChunkBuilder *self)
{
  clear_string (&self->text);
  clear_string (&self->directory);
  g_clear_pointer (&self->signature, g_bytes_unref);
  g_clear_pointer (&self->compressed, g_bytes_unref);
  g_free (self);
}

gboolean
dw_chunk_builder_has_room (const DwChunkBuilder *self, gsize length)
{
  /* A small chunk compresses badly, so one that is less than half full takes any piece. */
  return self->text->len < CHUNK_SIZE / 2 || self->text->len + length <= CHUNK_SIZE * 3 / 2;
}

void
dw_chunk_builder_add (DwChunkBuilder *self, const DwPiece *piece)
{
  g_string_append_len (self->text, piece->text, (gssize) piece->length);
  g_string_append_c (self->text, '\0');
  dw_pack_number (self->directory, piece->event);
  dw_pack_number (self->directory, (guint64) piece->kind * DW_N_FIELDS + piece->field);
  dw_pack_number (self->directory, piece->length);
  self->n_pieces++;
}

void
dw_chunk_builder_finish (DwChunkBuilder *self)
{
  guint32 text_length = (guint32) self->text->len;

  if (self->tier != DW_TIER_UNSEARCHED)
    self->signature = dw_signature_new (self->text->str, self->text->len);

  g_string_append_len (self->text, self->directory->str, (gssize) self->directory->len);
  g_string_append_len (self->text, (const char *) &text_length, sizeof text_length);
  self->compressed = dw_zstd_compress (self->text->str, self->text->len, DW_ZSTD_QUICK);
  clear_string (&self->text);
  clear_string (&self->directory);
}

void
dw_chunk_builder_store (DwChunkBuilder *self, DwIndex *index, DwSignatureWriter *signatures,
                        gint64 reading_id, gint64 id)
{
  dw_database_run (index, "INSERT INTO chunks VALUES (?, ?, ?, ?)", "llii", id, reading_id,
                   self->number, self->tier);
  dw_database_run (index, "INSERT INTO texts VALUES (?, ?)", "lb", id, self->compressed);
  if (self->signature != NULL)
    dw_signature_writer_add (signatures, (DwChunkKey){ id, reading_id, self->number, self->tier },
                             self->signature);
}

/* A chunk is its texts, its directory, and the length of the texts. zstd has verified its checksum,
 * so the lengths in it can be trusted. */
static gsize
get_text_length (GBytes *content)
{
  gsize size;
  const char *data = g_bytes_get_data (content, &size);
  guint32 length;

  memcpy (&length, data + size - sizeof length, sizeof length);
  return length;
}

static void
read_directory (DwChunk *self)
{
  gsize size;
  const char *text = g_bytes_get_data (self->content, &size);
  gsize text_length = get_text_length (self->content);
  DwUnpacker directory =
      dw_unpacker_init (text + text_length, size - text_length - sizeof (guint32));

  while (dw_unpacker_has_more (&directory))
    {
      DwEventId event = (DwEventId) dw_unpack_number (&directory);
      guint64 tag = dw_unpack_number (&directory);
      DwPiece piece = { event, (DwEventKind) (tag / DW_N_FIELDS), (DwField) (tag % DW_N_FIELDS),
                        text, dw_unpack_number (&directory) };

      g_array_append_val (self->pieces, piece);
      text += piece.length + 1;
    }
}

static GBytes *
fetch (DwIndex *index, gint64 reading_id, guint32 number)
{
  DW_INDEX_MUTEX_BLOCK (index);
  sqlite3_stmt *found = dw_database_query (
      index, "SELECT text FROM chunks JOIN texts USING (id) WHERE reading_id = ? AND number = ?",
      "li", reading_id, number);
  GBytes *compressed = dw_database_next (index, found) ? dw_sqlite_bytes (found, 0) : NULL;

  sqlite3_reset (found);
  return compressed;
}

/* NULL for a damaged chunk. */
static DwChunk *
unpack (GBytes *compressed, gint64 reading_id, guint32 number)
{
  GBytes *content = dw_zstd_decompress (g_bytes_get_data (compressed, NULL),
                                        g_bytes_get_size (compressed), G_MAXINT32, NULL);
  DwChunk *self;

  if (content == NULL || g_bytes_get_size (content) < sizeof (guint32))
    {
      g_clear_pointer (&content, g_bytes_unref);
      return NULL;
    }

  self = g_new (DwChunk, 1);
  *self = (DwChunk){ reading_id, number, content, g_array_new (FALSE, FALSE, sizeof (DwPiece)) };
  read_directory (self);
  return self;
}

DwChunk *
dw_chunk_load (DwIndex *index, gint64 reading_id, guint32 number)
{
  g_autoptr (GBytes) compressed = fetch (index, reading_id, number);
  DwChunk *self = compressed != NULL ? unpack (compressed, reading_id, number) : NULL;

  if (compressed != NULL && self == NULL)
    {
      DW_INDEX_MUTEX_BLOCK (index);

      dw_database_fail_damaged (index);
    }
  return self;
}

void
dw_chunk_free (DwChunk *self)
{
  g_bytes_unref (self->content);
  g_array_unref (self->pieces);
  g_free (self);
}

void
dw_chunks_remove (DwIndex *index, gint64 reading_id, guint32 first)
{
  dw_signatures_mark_stale (index, reading_id, first);
  dw_database_run (
      index,
      "DELETE FROM texts WHERE id IN (SELECT id FROM chunks WHERE reading_id = ? AND number >= ?)",
      "li", reading_id, first);
  dw_database_run (index, "DELETE FROM chunks WHERE reading_id = ? AND number >= ?", "li",
                   reading_id, first);
}

void
dw_chunks_rebuild_signatures (DwIndex *index, GCancellable *cancellable)
{
  DwSignatureWriter *signatures = dw_signature_writer_new (index);
  sqlite3_stmt *chunks;

  dw_database_run (index, "DELETE FROM stripes", "");
  dw_database_run (index, "DELETE FROM blocks", "");
  chunks = dw_database_query (index,
                              "SELECT id, reading_id, number, tier, text FROM chunks"
                              " JOIN texts USING (id) WHERE tier != ? ORDER BY id",
                              "i", DW_TIER_UNSEARCHED);
  while (dw_database_next (index, chunks))
    {
      DwChunkKey key = { sqlite3_column_int64 (chunks, 0), sqlite3_column_int64 (chunks, 1),
                         (guint32) sqlite3_column_int (chunks, 2),
                         (guint32) sqlite3_column_int (chunks, 3) };
      g_autoptr (GBytes) content = dw_database_decompress (index, chunks, 4);
      g_autoptr (GBytes) signature =
          content != NULL
              ? dw_signature_new (g_bytes_get_data (content, NULL), get_text_length (content))
              : NULL;
      GError *cancelled = NULL;

      if (signature != NULL)
        dw_signature_writer_add (signatures, key, signature);
      if (g_cancellable_set_error_if_cancelled (cancellable, &cancelled))
        dw_database_fail (index, cancelled);
    }

  dw_signature_writer_flush (signatures);
  dw_signature_writer_free (signatures);
  dw_database_run (index, "UPDATE state SET signature_version = ?", "i", DW_SIGNATURE_VERSION);
}
