#include "library/dw-archive-frames-private.h"

#include "base/dw-text.h"
#include "base/dw-zstd.h"
#include "library/dw-library-file-private.h"

#include <glib/gi18n.h>
#include <string.h>

#define LEVEL 3

#define DW_TYPE_FRAME_STREAM (dw_frame_stream_get_type ())
G_DECLARE_FINAL_TYPE (DwFrameStream, dw_frame_stream, DW, FRAME_STREAM, GInputStream)

struct _DwFrameStream
{
  GInputStream parent_instance;
  sqlite3 *db;
  GArray *frames;
  gsize size;
  gsize offset;
  GBytes *block;
  gsize block_number;
};

G_DEFINE_FINAL_TYPE (DwFrameStream, dw_frame_stream, G_TYPE_INPUT_STREAM)

static void
set_damaged (sqlite3 *db, GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
               _ ("%s: a part of the kept copy is missing or damaged"),
               sqlite3_db_filename (db, "main"));
}

static GBytes *
unpack (sqlite3_stmt *row, int column)
{
  gconstpointer data = sqlite3_column_blob (row, column);

  return dw_zstd_decompress (data, (gsize) sqlite3_column_bytes (row, column), DW_FRAME_SIZE, NULL);
}

gint64
dw_archive_frames_add (sqlite3 *db, GBytes *block, GError **error)
{
  gsize size;
  gconstpointer data = g_bytes_get_data (block, &size);
  gint64 hash = (gint64) dw_hash (data, size, 0);
  g_autoptr (sqlite3_stmt) equal =
      dw_sqlite_prepare (db, "SELECT id, zstd FROM frames WHERE hash = ?", error);
  g_autoptr (sqlite3_stmt) insert = NULL;
  g_autoptr (GBytes) packed = NULL;

  if (equal == NULL)
    return 0;

  /* The hash only finds candidates. Comparing the bytes also skips a damaged frame. */
  dw_sqlite_bind (equal, "l", hash);
  while (dw_sqlite_next (equal, NULL))
    {
      g_autoptr (GBytes) stored = unpack (equal, 1);

      if (stored != NULL && g_bytes_equal (stored, block))
        return sqlite3_column_int64 (equal, 0);
    }

  insert = dw_sqlite_prepare (db, "INSERT INTO frames (hash, zstd) VALUES (?, ?)", error);
  if (insert == NULL)
    return 0;
  packed = dw_zstd_compress (data, size, LEVEL);
  dw_sqlite_bind (insert, "lb", hash, packed);
  return dw_sqlite_run (insert, error) ? sqlite3_last_insert_rowid (db) : 0;
}

gboolean
dw_archive_frames_has_hash (sqlite3 *db, gint64 frame, GBytes *block)
{
  gsize size;
  gconstpointer data = g_bytes_get_data (block, &size);
  g_autoptr (sqlite3_stmt) row =
      dw_sqlite_prepare (db, "SELECT 1 FROM frames WHERE id = ? AND hash = ?", NULL);

  if (row == NULL)
    return FALSE;
  dw_sqlite_bind (row, "ll", frame, (gint64) dw_hash (data, size, 0));
  return dw_sqlite_next (row, NULL);
}

GBytes *
dw_archive_frames_load (sqlite3 *db, gint64 frame, GError **error)
{
  g_autoptr (sqlite3_stmt) row =
      dw_sqlite_prepare (db, "SELECT zstd FROM frames WHERE id = ?", error);
  GError *failure = NULL;
  GBytes *block;

  if (row == NULL)
    return NULL;

  dw_sqlite_bind (row, "l", frame);
  block = dw_sqlite_next (row, &failure) ? unpack (row, 0) : NULL;
  if (failure != NULL)
    g_propagate_error (error, failure);
  else if (block == NULL)
    set_damaged (db, error);
  return block;
}

GArray *
dw_archive_frames_list (sqlite3 *db, gint64 file, gint64 size, GError **error)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (sqlite3_stmt) rows =
      dw_sqlite_prepare (db, "SELECT frame FROM pieces WHERE file = ? ORDER BY position", error);
  GError *failure = NULL;

  if (rows == NULL)
    return NULL;

  dw_sqlite_bind (rows, "l", file);
  while (dw_sqlite_next (rows, &failure))
    g_array_append_vals (frames, &(gint64){ sqlite3_column_int64 (rows, 0) }, 1);

  if (failure != NULL)
    g_propagate_error (error, failure);
  else if (frames->len != ((gsize) size + DW_FRAME_SIZE - 1) / DW_FRAME_SIZE)
    set_damaged (db, error);
  else
    return g_steal_pointer (&frames);
  return NULL;
}

static gssize
dw_frame_stream_read (GInputStream *stream, void *buffer, gsize count, GCancellable *cancellable,
                      GError **error)
{
  DwFrameStream *self = DW_FRAME_STREAM (stream);
  gsize number = self->offset / DW_FRAME_SIZE;
  gsize start = self->offset % DW_FRAME_SIZE;
  const char *data;
  gsize size;

  if (self->offset == self->size)
    return 0;

  if (self->block == NULL || self->block_number != number)
    {
      g_clear_pointer (&self->block, g_bytes_unref);
      self->block =
          dw_archive_frames_load (self->db, g_array_index (self->frames, gint64, number), error);
      self->block_number = number;
      if (self->block == NULL)
        return -1;
    }

  data = g_bytes_get_data (self->block, &size);
  if (size != MIN (DW_FRAME_SIZE, self->size - number * DW_FRAME_SIZE))
    {
      set_damaged (self->db, error);
      return -1;
    }

  count = MIN (count, size - start);
  memcpy (buffer, data + start, count);
  self->offset += count;
  return (gssize) count;
}

static gssize
dw_frame_stream_skip (GInputStream *stream, gsize count, GCancellable *cancellable, GError **error)
{
  DwFrameStream *self = DW_FRAME_STREAM (stream);

  count = MIN (count, self->size - self->offset);
  self->offset += count;
  return (gssize) count;
}

static void
dw_frame_stream_finalize (GObject *object)
{
  DwFrameStream *self = DW_FRAME_STREAM (object);

  g_clear_pointer (&self->block, g_bytes_unref);
  g_clear_pointer (&self->frames, g_array_unref);
  sqlite3_close_v2 (self->db);
  G_OBJECT_CLASS (dw_frame_stream_parent_class)->finalize (object);
}

static void
dw_frame_stream_class_init (DwFrameStreamClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = dw_frame_stream_finalize;
  G_INPUT_STREAM_CLASS (klass)->read_fn = dw_frame_stream_read;
  G_INPUT_STREAM_CLASS (klass)->skip = dw_frame_stream_skip;
}

static void
dw_frame_stream_init (DwFrameStream *self)
{
}

GInputStream *
dw_archive_frames_open (const char *database, gint64 file, gint64 size, GError **error)
{
  g_autoptr (DwFrameStream) self = g_object_new (DW_TYPE_FRAME_STREAM, NULL);

  self->size = (gsize) size;
  self->db = dw_library_file_reopen (database, error);
  if (self->db != NULL)
    self->frames = dw_archive_frames_list (self->db, file, size, error);
  return self->frames != NULL ? G_INPUT_STREAM (g_steal_pointer (&self)) : NULL;
}

GBytes *
dw_archive_frames_read_block (GInputStream *stream, GCancellable *cancellable, GError **error)
{
  g_autofree char *block = g_malloc (DW_FRAME_SIZE);
  gsize size;

  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !g_input_stream_read_all (stream, block, DW_FRAME_SIZE, &size, NULL, error))
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&block), size);
}

gboolean
dw_bytes_has_prefix (GBytes *bytes, GBytes *prefix)
{
  gsize size = g_bytes_get_size (prefix);

  return size == 0 ||
         (g_bytes_get_size (bytes) >= size &&
          memcmp (g_bytes_get_data (bytes, NULL), g_bytes_get_data (prefix, NULL), size) == 0);
}
