#include "json/dw-mapping.h"

#include <string.h>

static const char *const kind_names[] = {
  [DW_MAPPING_KEY] = "key",
  [DW_MAPPING_KIND] = "kind",
  [DW_MAPPING_TYPE] = "type",
};

DwMapping *
dw_mapping_new (DwMappingKind kind, const char *key, const char *from, const char *to)
{
  DwMapping *self = g_new (DwMapping, 1);

  *self = (DwMapping){ kind, g_strdup (key), g_strdup (from), g_strdup (to),
                       g_ptr_array_new_null_terminated (1, g_free, TRUE) };
  return self;
}

void
dw_mapping_add_holders (DwMapping *self, const DwMapping *other)
{
  for (guint i = 0; i < other->holders->len; i++)
    dw_mapping_add_holder (self, other->holders->pdata[i]);
}

DwMapping *
dw_mapping_copy (const DwMapping *self)
{
  DwMapping *copy = dw_mapping_new (self->kind, self->key, self->from, self->to);

  dw_mapping_add_holders (copy, self);
  return copy;
}

void
dw_mapping_free (DwMapping *self)
{
  if (self == NULL)
    return;

  g_free (self->key);
  g_free (self->from);
  g_free (self->to);
  g_ptr_array_unref (self->holders);
  g_free (self);
}

static gboolean
has_holder (const DwMapping *self, const char *holder)
{
  return g_ptr_array_find_with_equal_func (self->holders, holder, g_str_equal, NULL);
}

gboolean
dw_mapping_add_holder (DwMapping *self, const char *holder)
{
  if (has_holder (self, holder))
    return FALSE;

  g_ptr_array_add (self->holders, g_strdup (holder));
  return TRUE;
}

gboolean
dw_mapping_is_like (const DwMapping *self, const DwMapping *other)
{
  return self->kind == other->kind && g_strcmp0 (self->key, other->key) == 0 &&
         g_str_equal (self->from, other->from) && g_str_equal (self->to, other->to);
}

JsonObject *
dw_mapping_to_json (const DwMapping *self)
{
  JsonObject *object = json_object_new ();

  json_object_set_string_member (object, "kind", kind_names[self->kind]);
  if (self->key != NULL)
    json_object_set_string_member (object, "key", self->key);
  json_object_set_string_member (object, "from", self->from);
  json_object_set_string_member (object, "to", self->to);
  dw_object_set_strv (object, "under", (const char *const *) self->holders->pdata);
  return object;
}

DwMapping *
dw_mapping_new_from_json (const DwJson *json)
{
  const char *key = dw_json_string (json, "key");
  const char *from = dw_json_string (json, "from");
  const char *to = dw_json_string (json, "to");
  DwMappingKind kind = 0;
  DwMapping *self;

  while (kind < G_N_ELEMENTS (kind_names) && !dw_json_equals (json, "kind", kind_names[kind]))
    kind++;
  if (kind == G_N_ELEMENTS (kind_names) || from == NULL || to == NULL ||
      (key == NULL) != (kind == DW_MAPPING_KEY))
    return NULL;

  self = dw_mapping_new (kind, key, from, to);
  DW_JSON_FOREACH (holder, dw_json_member (json, "under"))
    if (holder->type == DW_JSON_STRING)
      dw_mapping_add_holder (self, holder->string);
  return self;
}

GPtrArray *
dw_mappings_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) dw_mapping_free);
}

DwMapping *
dw_mappings_merge (GPtrArray *self, const DwMapping *mapping)
{
  for (guint i = 0; i < self->len; i++)
    if (dw_mapping_is_like (self->pdata[i], mapping))
      {
        dw_mapping_add_holders (self->pdata[i], mapping);
        return self->pdata[i];
      }

  g_ptr_array_add (self, dw_mapping_copy (mapping));
  return self->pdata[self->len - 1];
}

/* Rewriting */

/* A member while mappings change it. Its children, if any, follow @source. */
typedef struct
{
  DwJson head;
  const DwJson *source;
} Member;

static gboolean
has_type (const DwJson *value, const char *type)
{
  return g_str_equal (dw_json_get_type_name (value->type), type);
}

gboolean
dw_mapping_fits (const DwMapping *self, const DwJson *object, const DwJson *member)
{
  if (strcmp (member->key, self->kind == DW_MAPPING_KEY ? self->from : self->key) != 0)
    return FALSE;
  if (self->kind == DW_MAPPING_KEY)
    return dw_json_member (object, self->to) == NULL;
  if (self->kind == DW_MAPPING_KIND)
    return dw_json_equals (member, NULL, self->from);
  return has_type (member, self->from);
}

/* What a wrapper holds: its only value of the wanted type, at any depth. A string under "type"
 * only says what the wrapper is. */
static const DwJson *
find_wrapped (const DwJson *wrapper, const char *type)
{
  const DwJson *found = NULL;

  for (const DwJson *value = wrapper + 1; value < wrapper + wrapper->span; value++)
    {
      if (!has_type (value, type) || g_strcmp0 (value->key, "type") == 0)
        continue;
      if (found != NULL)
        return NULL;
      found = value;
      value += value->span - 1;
    }
  return found;
}

/* A number or a boolean that is now written as a string, or a boolean as a number. */
static void
convert_scalar (DwJson *value, const char *type)
{
  const char *text = dw_json_string (value, NULL);
  char *end = NULL;
  double number = text != NULL ? g_ascii_strtod (text, &end) : dw_json_double (value, NULL);
  gboolean is_number = text == NULL || (end != text && *end == '\0');

  if (g_str_equal (type, "number") && text != NULL && is_number)
    *value = (DwJson){ .real = number, .span = 1, .type = DW_JSON_DOUBLE };
  else if (g_str_equal (type, "boolean"))
    *value = (DwJson){
      .integer = is_number ? number != 0 : g_ascii_strcasecmp (text, "true") == 0,
      .span = 1,
      .type = DW_JSON_BOOL,
    };
}

static void
change_member (const DwMapping *mapping, Member *member)
{
  const char *key = mapping->kind == DW_MAPPING_KEY ? mapping->to : member->head.key;
  const DwJson *wrapped;

  if (mapping->kind == DW_MAPPING_KIND)
    {
      member->head.string = mapping->to;
      member->head.length = (guint32) strlen (mapping->to);
    }
  else if (mapping->kind == DW_MAPPING_TYPE && member->head.type < DW_JSON_ARRAY)
    convert_scalar (&member->head, mapping->to);
  else if (mapping->kind == DW_MAPPING_TYPE &&
           (wrapped = find_wrapped (member->source, mapping->to)) != NULL)
    *member = (Member){ *wrapped, wrapped };

  member->head.key = key;
  member->head.key_length = (guint32) strlen (key);
}

static void
append_mapped (const GPtrArray *mappings, const Member *value, const char *holder, GArray *buffer)
{
  guint position = buffer->len;

  g_array_append_val (buffer, value->head);
  DW_JSON_FOREACH (child, value->source)
    {
      Member member = { *child, child };

      for (guint i = 0; child->key != NULL && i < mappings->len; i++)
        if (dw_mapping_fits (mappings->pdata[i], value->source, &member.head) &&
            has_holder (mappings->pdata[i], holder))
          change_member (mappings->pdata[i], &member);
      append_mapped (mappings, &member, child->key != NULL ? member.head.key : holder, buffer);
    }
  g_array_index (buffer, DwJson, position).span = buffer->len - position;
}

const DwJson *
dw_mappings_apply (const GPtrArray *mappings, const DwJson *record, GArray *buffer)
{
  if (mappings == NULL || mappings->len == 0)
    return record;

  g_array_set_size (buffer, 0);
  append_mapped (mappings, &(Member){ *record, record }, DW_HOLDER_RECORD, buffer);
  return &g_array_index (buffer, DwJson, 0);
}
