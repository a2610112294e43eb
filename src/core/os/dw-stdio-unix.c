#include "os/dw-stdio.h"

#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

G_STATIC_ASSERT (DW_STDIN == STDIN_FILENO && DW_STDOUT == STDOUT_FILENO &&
                 DW_STDERR == STDERR_FILENO);

gboolean
dw_stdio_is_terminal (DwStdio stream)
{
  return isatty ((int) stream) == 1;
}

guint
dw_stdio_get_width (void)
{
  struct winsize size;

  return ioctl (STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

GInputStream *
dw_stdio_open_input (void)
{
  return g_unix_input_stream_new (STDIN_FILENO, FALSE);
}

GOutputStream *
dw_stdio_open_output (void)
{
  return g_unix_output_stream_new (STDOUT_FILENO, FALSE);
}

gsize
dw_stdio_read (char *buffer, gsize size, gint64 timeout_ms)
{
  struct pollfd input = { STDIN_FILENO, POLLIN, 0 };
  gssize count;

  if (timeout_ms < 0 || poll (&input, 1, (int) timeout_ms) <= 0)
    return 0;
  count = read (STDIN_FILENO, buffer, size);
  return (gsize) MAX (count, 0);
}
