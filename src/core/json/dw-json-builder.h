/* Building reports and command output as json-glib trees. */
#pragma once

#include "json/dw-json.h"

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

/* Add an empty container to @parent, which owns it. */
JsonObject *dw_object_add_object (JsonObject *parent, const char *key);
JsonArray *dw_object_add_array (JsonObject *parent, const char *key);
JsonObject *dw_array_add_object (JsonArray *parent);

/* NULL and DW_TIME_UNKNOWN become null. */
void dw_object_set_strv (JsonObject *self, const char *key, const char *const *strings);
void dw_object_set_time (JsonObject *self, const char *key, gint64 time);

/* A negative @amount is unknown, and becomes null. */
void dw_object_set_amount (JsonObject *self, const char *key, double amount);

/* Adds @text to an array of strings, unless it is there. */
void dw_array_ensure_string (JsonArray *array, const char *text);

JsonNode *dw_json_to_node (const DwJson *value);

/* Valid UTF-8 with sorted keys, a two-space indent and a final newline. */
char *dw_node_to_text (JsonNode *node);
char *dw_object_to_text (JsonObject *object);
char *dw_array_to_text (JsonArray *array);

/* For an object @depth levels down in other text: it begins with a newline, and ends with none. */
char *dw_object_to_nested_text (JsonObject *object, guint depth);

G_END_DECLS
