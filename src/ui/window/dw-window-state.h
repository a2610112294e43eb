#pragma once

#include "config/dw-config.h"

G_BEGIN_DECLS

/* The window's size and panes. They lie in the config's state folder, so the demo has its own and
 * no session bus is needed. NULL if the schema is not installed: nothing is remembered then. */
GSettings *dw_window_state_open (const DwConfig *config);

G_END_DECLS
