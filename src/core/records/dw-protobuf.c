#include "records/dw-protobuf.h"

#include "records/dw-records.h"
#include "json/dw-json-writer.h"

#include <glib/gi18n.h>
#include <string.h>

#define MAX_FIELD_NUMBER ((1U << 29) - 1)

/* Of one message. Two bytes of input make a field, so this bounds the memory that sorting takes. */
#define MAX_FIELDS (1U << 20)

typedef enum
{
  WIRE_VARINT = 0,
  WIRE_FIXED64 = 1,
  WIRE_BYTES = 2,
  WIRE_FIXED32 = 5,
} Wire;

typedef struct
{
  const guint8 *at;
  const guint8 *end;
} Input;

typedef struct
{
  guint32 number;
  Wire wire;
  guint64 value; /* A varint, or the size of @data. */
  const guint8 *data;
} Field;

static gboolean append_message (GString *out, const Field *message, const DwProtoField *known,
                                guint depth);
static void append_value (GString *out, const Field *value, guint depth);

static gboolean
read_varint (Input *input, guint64 *value)
{
  *value = 0;
  for (guint shift = 0; shift < 64 && input->at < input->end; shift += 7)
    {
      guint8 byte = *input->at++;

      *value |= (guint64) (byte & 0x7f) << shift;
      if (byte < 0x80)
        return TRUE;
    }
  return FALSE;
}

static gboolean
read_field (Input *input, Field *field)
{
  guint64 tag;

  if (!read_varint (input, &tag) || tag >> 3 == 0 || tag >> 3 > MAX_FIELD_NUMBER)
    return FALSE;

  *field = (Field){ (guint32) (tag >> 3), (Wire) (tag & 7), 0, NULL };
  if (field->wire == WIRE_VARINT)
    return read_varint (input, &field->value);

  if (field->wire == WIRE_FIXED64 || field->wire == WIRE_FIXED32)
    field->value = field->wire == WIRE_FIXED64 ? 8 : 4;
  else if (field->wire != WIRE_BYTES || !read_varint (input, &field->value))
    return FALSE;

  if (field->value > (guint64) (input->end - input->at))
    return FALSE;
  field->data = input->at;
  input->at += field->value;
  return TRUE;
}

static int
compare_fields (gconstpointer a, gconstpointer b)
{
  const Field *left = a;
  const Field *right = b;

  if (left->number != right->number)
    return left->number < right->number ? -1 : 1;
  return (int) left->wire - (int) right->wire;
}

/* The fields by number, with repeated ones in their order. NULL if @message is none. */
static GArray *
split_message (const Field *message, guint depth)
{
  g_autoptr (GArray) fields = g_array_new (FALSE, FALSE, sizeof (Field));
  Input input = { 0 };
  Field field;

  if (message->wire != WIRE_BYTES || depth > DW_PROTO_MAX_DEPTH)
    return NULL;

  if (message->value > 0)
    input = (Input){ message->data, message->data + message->value };
  while (input.at != input.end)
    {
      if (fields->len == MAX_FIELDS || !read_field (&input, &field))
        return NULL;
      g_array_append_val (fields, field);
    }
  g_array_sort (fields, compare_fields);
  return g_steal_pointer (&fields);
}

static void
append_comma (GString *out)
{
  if (out->str[out->len - 1] != '[' && out->str[out->len - 1] != '{')
    g_string_append_c (out, ',');
}

static void
append_text (GString *out, const Field *field)
{
  dw_json_append_string (out, (const char *) field->data, (gssize) field->value);
}

static void
append_entry (GString *out, const Field *entry, guint depth)
{
  g_autoptr (GArray) fields = split_message (entry, depth);
  const Field *pair = fields != NULL && fields->len == 2 ? &g_array_index (fields, Field, 0) : NULL;

  if (pair == NULL || pair[0].wire != WIRE_BYTES)
    return;

  append_comma (out);
  append_text (out, &pair[0]);
  g_string_append_c (out, ':');
  append_value (out, &pair[1], depth + 1);
}

/* A google.protobuf.Struct or ListValue. */
static void
append_collection (GString *out, const Field *collection, gboolean is_struct, guint depth)
{
  g_autoptr (GArray) fields = split_message (collection, depth);

  g_string_append_c (out, is_struct ? '{' : '[');
  for (guint i = 0; fields != NULL && i < fields->len; i++)
    {
      if (is_struct)
        append_entry (out, &g_array_index (fields, Field, i), depth + 1);
      else
        {
          append_comma (out);
          append_value (out, &g_array_index (fields, Field, i), depth + 1);
        }
    }
  g_string_append_c (out, is_struct ? '}' : ']');
}

static void
append_double (GString *out, const guint8 *data)
{
  guint64 bits;
  double number;

  memcpy (&bits, data, sizeof bits);
  bits = GUINT64_FROM_LE (bits);
  memcpy (&number, &bits, sizeof number);
  dw_json_append_double (out, number);
}

static void
append_value (GString *out, const Field *value, guint depth)
{
  g_autoptr (GArray) fields = split_message (value, depth);
  Field kind = fields != NULL && fields->len > 0 ? g_array_index (fields, Field, 0) : (Field){ 0 };

  if (kind.number == 2 && kind.wire == WIRE_FIXED64)
    append_double (out, kind.data);
  else if (kind.number == 3 && kind.wire == WIRE_BYTES)
    append_text (out, &kind);
  else if (kind.number == 4 && kind.wire == WIRE_VARINT)
    g_string_append (out, kind.value != 0 ? "true" : "false");
  else if (kind.number == 5 || kind.number == 6)
    append_collection (out, &kind, kind.number == 5, depth + 1);
  else
    g_string_append (out, "null");
}

static void
append_int (GString *out, guint64 value)
{
  g_string_append_printf (out, "%" G_GINT64_FORMAT, (gint64) value);
}

static gboolean
append_packed (GString *out, const Field *field)
{
  Input input = { field->data, field->data + field->value };
  guint64 value;

  while (input.at < input.end)
    {
      if (!read_varint (&input, &value))
        return FALSE;
      append_comma (out);
      append_int (out, value);
    }
  return TRUE;
}

static void
append_base64 (GString *out, const Field *field)
{
  g_autofree char *text = g_base64_encode (field->data, field->value);

  dw_json_append_string (out, text, -1);
}

static gboolean
append_one (GString *out, const Field *field, const DwProtoField *known, guint depth)
{
  gboolean is_varint = known->type == DW_PROTO_INT || known->type == DW_PROTO_BOOL;

  if (known->type == DW_PROTO_UNREAD)
    g_string_append (out, "true");
  else if (field->wire != (is_varint ? WIRE_VARINT : WIRE_BYTES))
    return FALSE;
  else if (known->type == DW_PROTO_INT)
    append_int (out, field->value);
  else if (known->type == DW_PROTO_BOOL)
    g_string_append (out, field->value != 0 ? "true" : "false");
  else if (known->type == DW_PROTO_STRING)
    append_text (out, field);
  else if (known->type == DW_PROTO_BYTES)
    append_base64 (out, field);
  else if (known->type == DW_PROTO_VALUE)
    append_value (out, field, depth + 1);
  else
    return append_message (out, field, known->fields, depth + 1);
  return TRUE;
}

static gboolean
append_known (GString *out, const Field *run, guint length, const DwProtoField *known, guint depth)
{
  gboolean is_map = known->type == DW_PROTO_MAP;

  dw_json_append_key (out, known->name);
  if (!known->is_repeated && !is_map)
    return append_one (out, &run[length - 1], known, depth);

  g_string_append_c (out, is_map ? '{' : '[');
  for (const Field *field = run; field < run + length; field++)
    {
      if (is_map)
        append_entry (out, field, depth + 1);
      else if (known->type == DW_PROTO_INT && field->wire == WIRE_BYTES)
        {
          if (!append_packed (out, field))
            return FALSE;
        }
      else
        {
          append_comma (out);
          if (!append_one (out, field, known, depth))
            return FALSE;
        }
    }
  g_string_append_c (out, is_map ? '}' : ']');
  return TRUE;
}

/* @run is all the fields that have one number and one wire type. */
static void
append_run (GString *out, const Field *run, guint length, const DwProtoField *known, guint depth)
{
  static const char *const wire_names[] = {
    [WIRE_VARINT] = "varint",
    [WIRE_FIXED64] = "fixed64",
    [WIRE_BYTES] = "bytes",
    [WIRE_FIXED32] = "fixed32",
  };
  gsize start = out->len;

  while (known->name != NULL && known->number != run->number)
    known++;
  if (known->name != NULL ? append_known (out, run, length, known, depth)
                          : run->number <= known->number)
    return;

  g_string_truncate (out, start);
  append_comma (out);
  g_string_append_printf (out, "\"%u:%s\":%u", run->number, wire_names[run->wire], length);
}

static gboolean
append_message (GString *out, const Field *message, const DwProtoField *known, guint depth)
{
  g_autoptr (GArray) fields = split_message (message, depth);

  if (fields == NULL)
    return FALSE;

  g_string_append_c (out, '{');
  for (guint first = 0, end = 0; first < fields->len && out->len <= DW_RECORD_MAX_SIZE; first = end)
    {
      const Field *run = &g_array_index (fields, Field, first);

      while (end < fields->len && compare_fields (run, &g_array_index (fields, Field, end)) == 0)
        end++;
      append_run (out, run, end - first, known, depth);
    }
  g_string_append_c (out, '}');
  return TRUE;
}

GString *
dw_protobuf_to_json (const guint8 *data, gsize size, const DwProtoField *fields, GError **error)
{
  g_autoptr (GString) out = g_string_new (NULL);
  Field message = { 0, WIRE_BYTES, size, data };

  if (!append_message (out, &message, fields, 0))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                         _ ("The data is not a Protocol Buffers message"));
  else if (out->len > DW_RECORD_MAX_SIZE)
    dw_records_set_too_large (error);
  else
    return g_steal_pointer (&out);
  return NULL;
}
