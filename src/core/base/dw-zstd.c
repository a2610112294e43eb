#include "base/dw-zstd.h"

#include <glib/gi18n.h>
#include <zstd.h>

#define STEP ((gsize) 128 * 1024)

/* Transcripts shrink tenfold or so. Output above both this size and this ratio is taken for a
 * decompression bomb. */
#define BOMB_SIZE ((guint64) 96 * 1024 * 1024)
#define BOMB_RATIO 1000

#define DW_TYPE_ZSTD_STREAM (dw_zstd_stream_get_type ())
G_DECLARE_FINAL_TYPE (DwZstdStream, dw_zstd_stream, DW, ZSTD_STREAM, GFilterInputStream)

struct _DwZstdStream
{
  GFilterInputStream parent_instance;
  ZSTD_DCtx *context;
  ZSTD_inBuffer input;
  gpointer buffer;
  gboolean in_frame;
  guint64 n_read;
  guint64 n_given;
  gboolean is_log;
  gboolean follows_frame;

  /* Where the last whole frame ended. */
  guint64 stored_size;
  guint64 content_size;
};

G_DEFINE_FINAL_TYPE (DwZstdStream, dw_zstd_stream, G_TYPE_FILTER_INPUT_STREAM)

static void
free_compressor (gpointer context)
{
  ZSTD_freeCCtx (context);
}

static void
free_decompressor (gpointer context)
{
  ZSTD_freeDCtx (context);
}

static GPrivate compressor = G_PRIVATE_INIT (free_compressor);
static GPrivate decompressor = G_PRIVATE_INIT (free_decompressor);

static void
set_damaged (GError **error, size_t code)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("damaged zstd data (%s)"),
               ZSTD_getErrorName (code));
}

static gssize
dw_zstd_stream_read (GInputStream *stream, void *buffer, gsize count, GCancellable *cancellable,
                     GError **error)
{
  DwZstdStream *self = DW_ZSTD_STREAM (stream);
  GInputStream *base = G_FILTER_INPUT_STREAM (stream)->base_stream;
  ZSTD_outBuffer output = { buffer, count, 0 };

  if (self->n_given > BOMB_SIZE &&
      self->n_given / BOMB_RATIO > self->n_read - (self->input.size - self->input.pos))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
                   _ ("the zstd data expands more than %d times over, as no transcript does"),
                   BOMB_RATIO);
      return -1;
    }

  while (output.pos == 0)
    {
      gssize n_read = 1;
      size_t left;

      if (self->input.pos == self->input.size)
        {
          n_read = g_input_stream_read (base, self->buffer, STEP, cancellable, error);
          if (n_read < 0 || (n_read == 0 && !self->in_frame))
            return n_read;
          self->input = (ZSTD_inBuffer){ self->buffer, (gsize) n_read, 0 };
          self->n_read += (guint64) n_read;
        }

      left = ZSTD_decompressStream (self->context, &output, &self->input);
      if (ZSTD_isError (left))
        {
          set_damaged (error, left);
          return -1;
        }

      self->in_frame = left != 0;
      if (!self->in_frame)
        {
          self->follows_frame = TRUE;
          self->stored_size = self->n_read - (self->input.size - self->input.pos);
          self->content_size = self->n_given + output.pos;
        }
      else if (n_read == 0 && output.pos == 0)
        {
          if (self->is_log && self->follows_frame)
            return 0;
          g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                               _ ("the zstd data is cut short"));
          return -1;
        }
    }
  self->n_given += output.pos;
  return (gssize) output.pos;
}

static void
dw_zstd_stream_finalize (GObject *object)
{
  DwZstdStream *self = DW_ZSTD_STREAM (object);

  ZSTD_freeDCtx (self->context);
  g_free (self->buffer);
  G_OBJECT_CLASS (dw_zstd_stream_parent_class)->finalize (object);
}

static void
dw_zstd_stream_class_init (DwZstdStreamClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = dw_zstd_stream_finalize;
  G_INPUT_STREAM_CLASS (klass)->read_fn = dw_zstd_stream_read;

  /* The parent class's skip() would skip compressed bytes. */
  G_INPUT_STREAM_CLASS (klass)->skip =
      G_INPUT_STREAM_CLASS (g_type_class_peek (G_TYPE_INPUT_STREAM))->skip;
}

static void
dw_zstd_stream_init (DwZstdStream *self)
{
  self->context = ZSTD_createDCtx ();
  self->buffer = g_malloc (STEP);
}

GInputStream *
dw_zstd_stream_new (GInputStream *compressed)
{
  return g_object_new (DW_TYPE_ZSTD_STREAM, "base-stream", compressed, NULL);
}

GInputStream *
dw_zstd_stream_new_for_log (GInputStream *compressed, gboolean follows_frame)
{
  GInputStream *stream = dw_zstd_stream_new (compressed);

  DW_ZSTD_STREAM (stream)->is_log = TRUE;
  DW_ZSTD_STREAM (stream)->follows_frame = follows_frame;
  return stream;
}

gint64
dw_zstd_stream_get_stored_size (GInputStream *stream, gint64 size)
{
  DwZstdStream *self = DW_ZSTD_STREAM (stream);

  return self->content_size == (guint64) size ? (gint64) self->stored_size : -1;
}

gboolean
dw_zstd_is_named (const char *path)
{
  return g_str_has_suffix (path, ".zst") || g_str_has_suffix (path, ".zstd");
}

GBytes *
dw_zstd_compress (gconstpointer data, gsize size, int level)
{
  gsize bound = ZSTD_compressBound (size);
  gpointer frame = g_malloc (bound);
  ZSTD_CCtx *context = g_private_get (&compressor);
  size_t length;

  if (context == NULL)
    {
      context = ZSTD_createCCtx ();
      g_private_set (&compressor, context);
    }

  /* Zero is the level's own value. */
  ZSTD_CCtx_setParameter (context, ZSTD_c_compressionLevel, MAX (level, 1));
  ZSTD_CCtx_setParameter (context, ZSTD_c_minMatch, level == DW_ZSTD_QUICK ? 7 : 0);
  ZSTD_CCtx_setParameter (context, ZSTD_c_hashLog, level == DW_ZSTD_QUICK ? 12 : 0);
  ZSTD_CCtx_setParameter (context, ZSTD_c_checksumFlag, 1);
  length = ZSTD_compress2 (context, frame, bound, data, size);
  if (ZSTD_isError (length))
    g_error ("Cannot compress: %s", ZSTD_getErrorName (length));
  return g_bytes_new_take (g_realloc (frame, length), length);
}

static GBytes *
decompress_frame (gconstpointer data, gsize size, gsize content_size, GError **error)
{
  g_autofree char *content = g_malloc (content_size + 1);
  ZSTD_DCtx *context = g_private_get (&decompressor);
  size_t length;

  if (context == NULL)
    {
      context = ZSTD_createDCtx ();
      g_private_set (&decompressor, context);
    }

  length = ZSTD_decompressDCtx (context, content, content_size, data, size);
  if (ZSTD_isError (length))
    {
      set_damaged (error, length);
      return NULL;
    }

  content[length] = '\0';
  return g_bytes_new_take (g_steal_pointer (&content), length);
}

static GBytes *
decompress_stream (gconstpointer data, gsize size, gsize limit, GError **error)
{
  g_autoptr (GInputStream) frames = g_memory_input_stream_new_from_data (data, (gssize) size, NULL);
  g_autoptr (GInputStream) stream = dw_zstd_stream_new (frames);
  g_autoptr (GString) content = g_string_new (NULL);
  g_autofree char *step = g_malloc (STEP);
  gssize n_read;

  while ((n_read = g_input_stream_read (stream, step, STEP, NULL, error)) > 0)
    {
      if (content->len + (gsize) n_read > limit)
        {
          g_autofree char *most = g_format_size_full (limit, G_FORMAT_SIZE_IEC_UNITS);

          g_set_error (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
                       _ ("the zstd data expands to more than %s"), most);
          return NULL;
        }
      g_string_append_len (content, step, n_read);
    }
  return n_read == 0 ? g_string_free_to_bytes (g_steal_pointer (&content)) : NULL;
}

GBytes *
dw_zstd_decompress (gconstpointer data, gsize size, gsize limit, GError **error)
{
  unsigned long long content_size = ZSTD_getFrameContentSize (data, size);

  if (content_size < ZSTD_CONTENTSIZE_ERROR && content_size <= limit &&
      ZSTD_findFrameCompressedSize (data, size) == size)
    return decompress_frame (data, size, (gsize) content_size, error);
  return decompress_stream (data, size, limit, error);
}
