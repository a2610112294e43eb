/* How Driftwood is installed. Its files are found relative to the running program, so that a build
 * folder, an installed prefix and a moved bundle all work. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The absolute path of one of Driftwood's programs, or NULL. */
char *dw_install_find_program (const char *name);

/* The absolute path of a file or folder below the "share" folder, or NULL. */
char *dw_install_find_data (const char *name);

/* The program that an agent's hook is to start to run `driftwood`. Never NULL. */
char *dw_install_dup_command (void);

/* In a macOS application bundle, points the libraries at the bundle's modules and data. Call it
 * before they are used, and before there is a second thread. */
void dw_install_init_bundle (void);

/* Inside Flatpak, the agents and their stores belong to the host. */
gboolean dw_flatpak_is_inside (void);

/* The environment as the agents see it: this process's, without what Flatpak changed in it. */
GStrv dw_flatpak_dup_host_environment (void);

G_END_DECLS
