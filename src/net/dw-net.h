/* The commands of driftwood-net, the one program that links libsoup. Each returns an exit code. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Reads a request from standard input, and prints the response body; see http/dw-fetch.h. */
int dw_net_fetch (void);

/* Serves the stub model on loopback while @command runs, and exits as that does. */
int dw_net_stub (const char *port, const char *marker, const char *script_path,
                 const char *log_path, const char *const *command);

G_END_DECLS
