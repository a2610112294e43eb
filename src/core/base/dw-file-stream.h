#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Reads a regular file, and takes its descriptor. GUnixInputStream skips by reading, and GFile can
 * neither refuse a FIFO before it blocks nor be used without loading GIO's modules. */
GInputStream *dw_file_stream_new (int fd);

G_END_DECLS
