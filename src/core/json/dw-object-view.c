#include "json/dw-object-view.h"

static JsonNode *
follow (JsonObject *object, const char *path, JsonNodeType type)
{
  g_auto (GStrv) keys = g_strsplit (path, ".", -1);
  JsonNode *node = NULL;

  for (GStrv key = keys; *key != NULL; key++)
    {
      node = object != NULL ? json_object_get_member (object, *key) : NULL;
      object = node != NULL && JSON_NODE_HOLDS_OBJECT (node) ? json_node_get_object (node) : NULL;
    }
  return node != NULL && JSON_NODE_TYPE (node) == type ? node : NULL;
}

JsonObject *
dw_view_object (JsonObject *object, const char *path)
{
  JsonNode *node = follow (object, path, JSON_NODE_OBJECT);

  return node != NULL ? json_node_get_object (node) : NULL;
}

JsonArray *
dw_view_array (JsonObject *object, const char *path)
{
  JsonNode *node = follow (object, path, JSON_NODE_ARRAY);

  return node != NULL ? json_node_get_array (node) : NULL;
}

const char *
dw_view_string (JsonObject *object, const char *path)
{
  JsonNode *node = follow (object, path, JSON_NODE_VALUE);

  return node != NULL ? json_node_get_string (node) : NULL;
}

gboolean
dw_view_bool (JsonObject *object, const char *path)
{
  JsonNode *node = follow (object, path, JSON_NODE_VALUE);

  return node != NULL && json_node_get_boolean (node);
}

double
dw_view_number (JsonObject *object, const char *path)
{
  JsonNode *node = follow (object, path, JSON_NODE_VALUE);

  return node != NULL ? json_node_get_double (node) : 0;
}

gboolean
dw_view_equals (JsonObject *object, const char *path, const char *string)
{
  return g_strcmp0 (dw_view_string (object, path), string) == 0;
}

guint
dw_view_length (JsonArray *array)
{
  return array != NULL ? json_array_get_length (array) : 0;
}

gboolean
dw_view_contains (JsonObject *object, const char *path, const char *string)
{
  JsonArray *array = dw_view_array (object, path);

  for (guint i = 0; i < dw_view_length (array); i++)
    {
      JsonNode *node = json_array_get_element (array, i);

      if (JSON_NODE_HOLDS_VALUE (node) && g_strcmp0 (json_node_get_string (node), string) == 0)
        return TRUE;
    }
  return FALSE;
}

JsonObject *
dw_view_copy_object (const DwJson *value)
{
  g_autoptr (JsonNode) node = dw_json_is (value, DW_JSON_OBJECT) ? dw_json_to_node (value) : NULL;

  return node != NULL ? json_node_dup_object (node) : NULL;
}
