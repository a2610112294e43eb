#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* From now on, large blocks go back to the system when they are freed. Left to itself, glibc moves
 * them into its heaps, which then grow for as long as a refresh lasts. */
void dw_memory_return_large_blocks (void);

G_END_DECLS
