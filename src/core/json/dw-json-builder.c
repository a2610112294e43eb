#include "json/dw-json-builder.h"

#include "base/dw-time.h"
#include "json/dw-json-writer.h"

#include <string.h>

JsonObject *
dw_object_add_object (JsonObject *parent, const char *key)
{
  JsonObject *child = json_object_new ();

  json_object_set_object_member (parent, key, child);
  return child;
}

JsonArray *
dw_object_add_array (JsonObject *parent, const char *key)
{
  JsonArray *child = json_array_new ();

  json_object_set_array_member (parent, key, child);
  return child;
}

JsonObject *
dw_array_add_object (JsonArray *parent)
{
  JsonObject *child = json_object_new ();

  json_array_add_object_element (parent, child);
  return child;
}

void
dw_object_set_strv (JsonObject *self, const char *key, const char *const *strings)
{
  JsonArray *array;

  if (strings == NULL)
    {
      json_object_set_null_member (self, key);
      return;
    }

  array = dw_object_add_array (self, key);
  for (; *strings != NULL; strings++)
    json_array_add_string_element (array, *strings);
}

void
dw_object_set_time (JsonObject *self, const char *key, gint64 time)
{
  g_autofree char *text = dw_time_format (time);

  json_object_set_string_member (self, key, text);
}

void
dw_object_set_amount (JsonObject *self, const char *key, double amount)
{
  if (amount < 0)
    json_object_set_null_member (self, key);
  else
    json_object_set_double_member (self, key, amount);
}

void
dw_array_ensure_string (JsonArray *array, const char *text)
{
  for (guint i = 0; i < json_array_get_length (array); i++)
    if (g_str_equal (json_array_get_string_element (array, i), text))
      return;
  json_array_add_string_element (array, text);
}

JsonNode *
dw_json_to_node (const DwJson *value)
{
  JsonNode *node = json_node_alloc ();

  if (value == NULL || value->type == DW_JSON_NULL)
    return json_node_init_null (node);
  if (value->type == DW_JSON_BOOL)
    return json_node_init_boolean (node, value->integer != 0);
  if (value->type == DW_JSON_INT)
    return json_node_init_int (node, value->integer);
  if (value->type == DW_JSON_DOUBLE)
    return json_node_init_double (node, value->real);
  if (value->type == DW_JSON_STRING)
    return json_node_init_string (node, value->string);

  if (value->type == DW_JSON_ARRAY)
    {
      g_autoptr (JsonArray) array = json_array_new ();

      DW_JSON_FOREACH (element, value)
        json_array_add_element (array, dw_json_to_node (element));
      return json_node_init_array (node, array);
    }

  g_autoptr (JsonObject) object = json_object_new ();

  DW_JSON_FOREACH (member, value)
    json_object_set_member (object, member->key, dw_json_to_node (member));
  return json_node_init_object (node, object);
}

static void append_node (GString *out, JsonNode *node, guint depth);

static void
append_line (GString *out, guint depth)
{
  g_string_append_c (out, '\n');
  while (depth-- > 0)
    g_string_append (out, "  ");
}

static void
append_object (GString *out, JsonObject *object, guint depth)
{
  g_autoptr (GList) keys = g_list_sort (json_object_get_members (object), (GCompareFunc) g_strcmp0);

  g_string_append_c (out, '{');
  for (GList *key = keys; key != NULL; key = key->next)
    {
      append_line (out, depth + 1);
      dw_json_append_string (out, key->data, -1);
      g_string_append (out, ": ");
      append_node (out, json_object_get_member (object, key->data), depth + 1);
      if (key->next != NULL)
        g_string_append_c (out, ',');
      else
        append_line (out, depth);
    }
  g_string_append_c (out, '}');
}

static void
append_array (GString *out, JsonArray *array, guint depth)
{
  guint length = json_array_get_length (array);

  g_string_append_c (out, '[');
  for (guint i = 0; i < length; i++)
    {
      append_line (out, depth + 1);
      append_node (out, json_array_get_element (array, i), depth + 1);
      if (i + 1 < length)
        g_string_append_c (out, ',');
      else
        append_line (out, depth);
    }
  g_string_append_c (out, ']');
}

static void
append_node (GString *out, JsonNode *node, guint depth)
{
  if (JSON_NODE_HOLDS_NULL (node))
    g_string_append (out, "null");
  else if (JSON_NODE_HOLDS_OBJECT (node))
    append_object (out, json_node_get_object (node), depth);
  else if (JSON_NODE_HOLDS_ARRAY (node))
    append_array (out, json_node_get_array (node), depth);
  else if (json_node_get_value_type (node) == G_TYPE_STRING)
    dw_json_append_string (out, json_node_get_string (node), -1);
  else if (json_node_get_value_type (node) == G_TYPE_BOOLEAN)
    g_string_append (out, json_node_get_boolean (node) ? "true" : "false");
  else if (json_node_get_value_type (node) == G_TYPE_DOUBLE)
    dw_json_append_double (out, json_node_get_double (node));
  else
    g_string_append_printf (out, "%" G_GINT64_FORMAT, json_node_get_int (node));
}

char *
dw_node_to_text (JsonNode *node)
{
  g_autoptr (GString) out = g_string_new (NULL);

  append_node (out, node, 0);
  g_string_append_c (out, '\n');

  /* File names need not be UTF-8, but JSON must be. */
  return g_utf8_make_valid (out->str, (gssize) out->len);
}

char *
dw_object_to_nested_text (JsonObject *object, guint depth)
{
  g_autoptr (GString) out = g_string_new (NULL);

  append_line (out, depth);
  append_object (out, object, depth);
  return g_utf8_make_valid (out->str, (gssize) out->len);
}

char *
dw_object_to_text (JsonObject *object)
{
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), object);

  return dw_node_to_text (node);
}

char *
dw_array_to_text (JsonArray *array)
{
  g_autoptr (JsonNode) node = json_node_init_array (json_node_alloc (), array);

  return dw_node_to_text (node);
}
