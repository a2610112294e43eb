/* YAML sidecars, as JSON text for dw_pass_submit(). */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* The first document of @yaml. Every scalar becomes a string, so that a title such as "404" keeps
 * its type, except that a plain null and an alias become null. */
char *dw_yaml_to_json (GBytes *yaml, GError **error);

G_END_DECLS
