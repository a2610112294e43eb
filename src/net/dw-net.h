/* The commands of driftwood-net, the one program that links libsoup. Each returns an exit code. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Reads a request from standard input, and prints the answer's body; see check/dw-fetch.h. */
int dw_net_fetch (void);

G_END_DECLS
