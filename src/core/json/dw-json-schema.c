#include "json/dw-json-schema.h"

#include "json/dw-json-writer.h"

#include <glib/gi18n.h>
#include <string.h>

#define MAX_COMPARED_LENGTH 64

typedef struct
{
  const DwValidation *validation;
  GString *place; /* Of the value that is being validated. */
  GString *accepted;
} Walk;

/* Levenshtein distance, ignoring case, between the first MAX_COMPARED_LENGTH bytes. */
static guint
edit_distance (const char *a, const char *b)
{
  guint length = (guint) MIN (strlen (b), MAX_COMPARED_LENGTH);
  guint row[MAX_COMPARED_LENGTH + 1];

  for (guint j = 0; j <= MAX_COMPARED_LENGTH; j++)
    row[j] = j;
  for (guint i = 0; a[i] != '\0' && i < MAX_COMPARED_LENGTH; i++)
    {
      guint diagonal = row[0]++;

      for (guint j = 0; j < length; j++)
        {
          guint replaced = diagonal + (g_ascii_tolower (a[i]) != g_ascii_tolower (b[j]));

          diagonal = row[j + 1];
          row[j + 1] = MIN (replaced, MIN (row[j], diagonal) + 1);
        }
    }
  return row[length];
}

const char *
dw_find_nearest_word (const char *word, const GPtrArray *candidates)
{
  const char *nearest = NULL;
  double least = G_MAXDOUBLE;

  g_return_val_if_fail (word != NULL && candidates != NULL, NULL);

  for (guint i = 0; i < candidates->len; i++)
    {
      const char *candidate = candidates->pdata[i];

      /* Relative to the length, or short candidates would be near everything. */
      double distance =
          edit_distance (word, candidate) / (double) (MAX (strlen (word), strlen (candidate)) + 1);

      if (distance < least)
        {
          nearest = candidate;
          least = distance;
        }
    }
  return nearest;
}

/* The keys of an object, or the strings of an array. */
static const char *
find_nearest_in (const char *word, const DwJson *container)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  DW_JSON_FOREACH (child, container)
    if (child->key != NULL || child->type == DW_JSON_STRING)
      g_ptr_array_add (names, (gpointer) (child->key != NULL ? child->key : child->string));
  return dw_find_nearest_word (word, names);
}

static const DwJson *
follow_pointer (const DwJson *document, const char *pointer)
{
  g_autofree char *path = pointer != NULL ? g_strdup (pointer + strlen ("#/")) : NULL;
  const DwJson *schema =
      dw_json_get (document, path != NULL ? g_strdelimit (path, "/", '.') : NULL);

  g_assert (schema != NULL);
  return schema;
}

static const char *
get_type_name (const DwJson *value)
{
  static const char *const names[] = {
    [DW_JSON_NULL] = "null",     [DW_JSON_BOOL] = "boolean",  [DW_JSON_INT] = "number",
    [DW_JSON_DOUBLE] = "number", [DW_JSON_STRING] = "string", [DW_JSON_ARRAY] = "array",
    [DW_JSON_OBJECT] = "object",
  };

  return names[value->type];
}

static const char *
get_type_message (const char *type)
{
  if (g_str_equal (type, "boolean"))
    return _ ("It must be true or false, without quotes.");
  if (g_str_equal (type, "number"))
    return _ ("It must be a number, without quotes.");
  if (g_str_equal (type, "string"))
    return _ ("It must be text in double quotes.");
  if (g_str_equal (type, "array"))
    return _ ("It must be a list in square brackets.");
  return _ ("It must be an object in braces.");
}

/* Of several allowed types the message names the first, which is the usual one. */
static gboolean
check_type (const Walk *self, const DwJson *value, const DwJson *schema, GError **error)
{
  const DwJson *types = dw_json_member (schema, "type");
  const char *name = get_type_name (value);

  if (types == NULL || dw_json_equals (types, NULL, name) || dw_json_contains (types, NULL, name))
    return TRUE;

  name = dw_json_string (types->type == DW_JSON_ARRAY ? dw_json_first (types) : types, NULL);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("%s: “%s” has the wrong type. %s"),
               self->validation->file, self->place->str, get_type_message (name));
  return FALSE;
}

static void
check_range (const Walk *self, const DwJson *value, const DwJson *schema)
{
  const DwValidation *validation = self->validation;
  const DwJson *choices = dw_json_member (schema, "enum");
  const DwJson *minimum = dw_json_member (schema, "exclusiveMinimum");

  if (choices != NULL && value->type == DW_JSON_STRING &&
      !dw_json_contains (choices, NULL, value->string))
    g_ptr_array_add (
        validation->warnings,
        g_strdup_printf (_ ("%s: “%s” has the unknown value “%s”; the nearest known one is “%s”"),
                         validation->file, self->place->str, value->string,
                         find_nearest_in (value->string, choices)));

  if (minimum != NULL && dw_json_is_number (value) &&
      dw_json_double (value, NULL) <= dw_json_double (minimum, NULL))
    g_ptr_array_add (validation->warnings,
                     g_strdup_printf (_ ("%s: “%s” must be more than %g, so the default applies"),
                                      validation->file, self->place->str,
                                      dw_json_double (minimum, NULL)));
}

static gboolean validate (Walk *self, const DwJson *value, const DwJson *schema, GError **error);

static gboolean
validate_array (Walk *self, const DwJson *array, const DwJson *schema, GError **error)
{
  gsize length = self->place->len;
  guint position = 0;

  g_string_append_c (self->accepted, '[');
  DW_JSON_FOREACH (element, array)
    {
      if (position > 0)
        g_string_append_c (self->accepted, ',');
      g_string_append_printf (self->place, "[%u]", position++);
      if (!validate (self, element, dw_json_member (schema, "items"), error))
        return FALSE;
      g_string_truncate (self->place, length);
    }
  g_string_append_c (self->accepted, ']');
  return TRUE;
}

static gboolean
validate_member (Walk *self, const DwJson *object, const DwJson *member, const DwJson *schema,
                 GError **error)
{
  const DwValidation *validation = self->validation;
  const DwJson *properties = dw_json_member (schema, "properties");
  const DwJson *own = dw_json_member (properties, member->key);
  const DwJson *others = dw_json_member (schema, "additionalProperties");

  if (own == NULL && dw_json_is (others, DW_JSON_BOOL) && !dw_json_bool (others, NULL))
    g_ptr_array_add (
        validation->warnings,
        g_strdup_printf (_ ("%s: the unknown key “%s” is ignored; the nearest known one is “%s”"),
                         validation->file, self->place->str,
                         find_nearest_in (member->key, properties)));
  else if (dw_json_member (object, member->key) != member)
    g_ptr_array_add (
        validation->warnings,
        g_strdup_printf (_ ("%s: “%s” is given more than once; only the first is used"),
                         validation->file, self->place->str));
  else
    {
      dw_json_append_key (self->accepted, member->key);
      return validate (self, member, own != NULL ? own : others, error);
    }
  return TRUE;
}

static gboolean
validate_object (Walk *self, const DwJson *object, const DwJson *schema, GError **error)
{
  gsize length = self->place->len;

  DW_JSON_FOREACH (key, dw_json_member (schema, "required"))
    if (dw_json_member (object, key->string) == NULL)
      {
        g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("%s: “%s%s%s” is missing"),
                     self->validation->file, self->place->str, length > 0 ? "." : "", key->string);
        return FALSE;
      }

  g_string_append_c (self->accepted, '{');
  DW_JSON_FOREACH (member, object)
    {
      g_string_append_printf (self->place, length > 0 ? ".%s" : "%s", member->key);
      if (!validate_member (self, object, member, schema, error))
        return FALSE;
      g_string_truncate (self->place, length);
    }
  g_string_append_c (self->accepted, '}');
  return TRUE;
}

/* A NULL @schema accepts anything. */
static gboolean
validate (Walk *self, const DwJson *value, const DwJson *schema, GError **error)
{
  while (dw_json_string (schema, "$ref") != NULL)
    schema = follow_pointer (self->validation->document, dw_json_string (schema, "$ref"));

  if (!check_type (self, value, schema, error))
    return FALSE;
  if (schema != NULL && value->type == DW_JSON_ARRAY)
    return validate_array (self, value, schema, error);
  if (schema != NULL && value->type == DW_JSON_OBJECT)
    return validate_object (self, value, schema, error);

  check_range (self, value, schema);
  dw_json_append (self->accepted, value);
  return TRUE;
}

DwJson *
dw_json_validate (const DwJson *value, const DwValidation *validation, GError **error)
{
  g_autoptr (GString) place = NULL;
  g_autoptr (GString) accepted = NULL;
  Walk walk = { .validation = validation };

  g_return_val_if_fail (value != NULL, NULL);
  g_return_val_if_fail (validation != NULL && validation->warnings != NULL, NULL);

  walk.place = place = g_string_new (validation->place);
  walk.accepted = accepted = g_string_new (NULL);
  if (!validate (&walk, value, follow_pointer (validation->document, validation->pointer), error))
    return NULL;
  return dw_json_parse (accepted->str, (gssize) accepted->len, error);
}
