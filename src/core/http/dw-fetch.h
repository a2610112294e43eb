/* One HTTP request. The helper program driftwood-net makes it, so that no other program pays for
 * loading libsoup, and a request that hangs anywhere can be ended. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#define DW_NET_PROGRAM "driftwood-net"
#define DW_FETCH_SIZE_LIMIT ((gsize) 8 * 1024 * 1024)

/* The helper's exit codes. With the last two it prints the cause on standard error. */
typedef enum
{
  DW_FETCH_OK = 0,
  DW_FETCH_FAILED = 1,
  DW_FETCH_UNREACHABLE = 2, /* No connection, a timeout, a rate limit, a 5xx, or the proxy. */
} DwFetchStatus;

/* Blocks, and returns the body as valid UTF-8. @authorization is that header's value or NULL; it
 * never follows a redirect to another server. A transient failure, as when offline, is
 * G_IO_ERROR_HOST_UNREACHABLE. */
char *dw_fetch (const char *url, const char *authorization, double timeout_seconds,
                GCancellable *cancellable, GError **error);

/* The helper's absolute path. */
char *dw_net_find_program (GError **error);

G_END_DECLS
