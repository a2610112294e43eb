/* This process's standard input, output and error. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef enum
{
  DW_STDIN,
  DW_STDOUT,
  DW_STDERR,
} DwStdio;

gboolean dw_stdio_is_terminal (DwStdio stream);

/* The columns of the terminal on standard output, or 0 if there is none. */
guint dw_stdio_get_width (void);

/* These bypass the buffers of <stdio.h>. Closing one leaves the standard stream open. */
GInputStream *dw_stdio_open_input (void);
GOutputStream *dw_stdio_open_output (void);

/* Reads up to @size bytes of standard input, as soon as there are any. Returns 0 at its end, on an
 * error, or if none come within @timeout_ms. */
gsize dw_stdio_read (char *buffer, gsize size, gint64 timeout_ms);

G_END_DECLS
