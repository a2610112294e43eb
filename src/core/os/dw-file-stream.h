#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Reads a regular file, and takes its descriptor. GUnixInputStream skips by reading, and GFile can
 * neither refuse a FIFO before it blocks nor be used without loading GIO's modules. */
GInputStream *dw_file_stream_new (int fd);

/* Looks ahead without reading into memory: whether more than @limit bytes lie before the end, or
 * with @in_line before the next newline. FALSE for any other kind of stream. */
gboolean dw_file_stream_exceeds (GInputStream *stream, gsize limit, gboolean in_line);

G_END_DECLS
