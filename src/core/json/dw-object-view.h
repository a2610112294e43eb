/* Reading a json-glib tree, such as a report. An earlier version or another program may have
 * written it, so these follow a dotted path and give NULL, 0 or FALSE for what is not there. */
#pragma once

#include "json/dw-json-builder.h"

G_BEGIN_DECLS

JsonObject *dw_view_object (JsonObject *object, const char *path);
JsonArray *dw_view_array (JsonObject *object, const char *path);
const char *dw_view_string (JsonObject *object, const char *path);
gboolean dw_view_bool (JsonObject *object, const char *path);
double dw_view_number (JsonObject *object, const char *path);
gboolean dw_view_equals (JsonObject *object, const char *path, const char *string);

/* Whether the array at @path holds @string. */
gboolean dw_view_contains (JsonObject *object, const char *path, const char *string);

/* @array may be NULL. */
guint dw_view_length (JsonArray *array);

/* A new tree for @value if that is an object, else NULL. */
JsonObject *dw_view_copy_object (const DwJson *value);

G_END_DECLS
