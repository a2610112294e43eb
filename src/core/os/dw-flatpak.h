/* What differs inside Flatpak, where the agents and their stores belong to the host. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

gboolean dw_flatpak_is_inside (void);

/* The environment as the agents know it: this process's, without what Flatpak changed in it. */
GStrv dw_flatpak_dup_host_environment (void);

G_END_DECLS
