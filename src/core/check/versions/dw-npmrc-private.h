/* The user's npm settings, as far as a request to a registry needs them. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* The settings in ~/.npmrc, or in the file that npm_config_userconfig names, by key. Empty if there
 * is no such file. */
GHashTable *dw_npmrc_load (void);

/* The registry that is set for the scope of @package, as in "@scope/name", or NULL. */
const char *dw_npmrc_get_scope_registry (GHashTable *npmrc, const char *package);

/* The Authorization header for @url, or NULL. A login applies only to the host, port and path that
 * its key names. The result is a secret. */
char *dw_npmrc_dup_authorization (GHashTable *npmrc, const char *url);

G_END_DECLS
