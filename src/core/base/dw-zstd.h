#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* A level below 1: it takes a tenth less time, for a twentieth more bytes. */
#define DW_ZSTD_QUICK 0

/* One frame, with a checksum. Any thread may call these. */
GBytes *dw_zstd_compress (gconstpointer data, gsize size, int level);

/* Any number of frames. More than @limit bytes of output is G_IO_ERROR_MESSAGE_TOO_LARGE. The data
 * is followed by a NUL that is not counted. */
GBytes *dw_zstd_decompress (gconstpointer data, gsize size, gsize limit, GError **error);

/* Reads the frames of @compressed. One that is cut short is G_IO_ERROR_PARTIAL_INPUT, and
 * a decompression bomb is G_IO_ERROR_MESSAGE_TOO_LARGE. */
GInputStream *dw_zstd_stream_new (GInputStream *compressed);

/* The same for a file that grows by a frame at a time, from its start or, with @follows_frame, from
 * the end of one. A frame that is cut short after a whole one is like a torn line, and no error. */
GInputStream *dw_zstd_stream_new_for_log (GInputStream *compressed, gboolean follows_frame);

/* The stored size of the whole frames that were read, if they hold exactly @size bytes. Else -1. */
gint64 dw_zstd_stream_get_stored_size (GInputStream *stream, gint64 size);

/* Whether the name of @path says that the file is compressed. */
gboolean dw_zstd_is_named (const char *path);

G_END_DECLS
