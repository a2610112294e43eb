#include "records/dw-pickle.h"

#include "records/dw-records.h"
#include "json/dw-json-writer.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <string.h>

/* What the pickle machine builds, and how that is written. */

typedef enum
{
  VALUE_NONE,
  VALUE_BOOL,
  VALUE_INT,
  VALUE_FLOAT,
  VALUE_TEXT,
  VALUE_BYTES,
  VALUE_CLASS, /* Its items are the module and the name. */
  VALUE_LIST,
  VALUE_MAP,  /* Its items are keys and values in turn. */
  VALUE_CALL, /* A map whose first two pairs are the class and the arguments. */
} ValueType;

/* Values are shared, and all belong to the machine. */
typedef struct
{
  ValueType type;
  gboolean is_open; /* It is being written. */
  union
  {
    gint64 integer;
    double real;
    GPtrArray *items;
    const char *data; /* Points into the pickle. */
  };
  gsize size; /* Of @data. */
} Value;

#define MAX_DEPTH 256
#define DATETIME_SIZE 10
#define DAY_SECONDS 86400

static gboolean append_value (GString *out, Value *value, gsize limit, guint depth);

/* NULL if @value is no container, or has no such item. */
static Value *
value_get (const Value *value, guint position)
{
  if (value == NULL || value->type < VALUE_CLASS || position >= value->items->len)
    return NULL;
  return value->items->pdata[position];
}

static gboolean
value_is_text (const Value *value, const char *text)
{
  return value != NULL && value->type == VALUE_TEXT && value->size == strlen (text) &&
         memcmp (value->data, text, value->size) == 0;
}

/* An argument of @call, if that calls a class of this name. */
static const Value *
get_argument (const Value *call, const char *name, guint position)
{
  if (call == NULL || call->type != VALUE_CALL ||
      !value_is_text (value_get (value_get (call, 1), 1), name))
    return NULL;
  return value_get (value_get (call, 3), position);
}

static gint64
get_small_int (const Value *value)
{
  if (value == NULL || value->type != VALUE_INT)
    return 0;
  return CLAMP (value->integer, -DAY_SECONDS, DAY_SECONDS);
}

/* Python's own zones hold a timedelta, and pydantic's a number of seconds. */
static void
append_zone (GString *out, const Value *zone)
{
  const Value *delta = get_argument (zone, "timezone", 0);
  gint64 seconds = get_small_int (get_argument (delta, "timedelta", 0)) * DAY_SECONDS +
                   get_small_int (get_argument (delta, "timedelta", 1)) +
                   get_small_int (get_argument (zone, "TzInfo", 0));
  int minutes = (int) (ABS (seconds) % DAY_SECONDS / 60);

  if (minutes != 0)
    g_string_append_printf (out, "%c%02d:%02d", seconds < 0 ? '-' : '+', minutes / 60,
                            minutes % 60);
  else if (zone != NULL)
    g_string_append_c (out, 'Z');
}

static gboolean
append_datetime (GString *out, const Value *call)
{
  const Value *packed = get_argument (call, "datetime", 0);
  const guint8 *byte;

  if (packed == NULL || packed->type != VALUE_BYTES || packed->size != DATETIME_SIZE)
    return FALSE;

  /* The month's high bit tells the two passes through a repeated hour apart. */
  byte = (const guint8 *) packed->data;
  g_string_append_printf (out, "\"%04d-%02d-%02dT%02d:%02d:%02d.%06d", byte[0] << 8 | byte[1],
                          byte[2] & 0x7f, byte[3], byte[4], byte[5], byte[6],
                          byte[7] << 16 | byte[8] << 8 | byte[9]);
  append_zone (out, get_argument (call, "datetime", 1));
  g_string_append_c (out, '"');
  return TRUE;
}

static void
append_scalar (GString *out, const Value *value)
{
  g_autofree char *base64 = NULL;

  if (value->type == VALUE_BOOL)
    g_string_append (out, value->integer != 0 ? "true" : "false");
  else if (value->type == VALUE_INT)
    g_string_append_printf (out, "%" G_GINT64_FORMAT, value->integer);
  else if (value->type == VALUE_FLOAT)
    dw_json_append_double (out, value->real);
  else if (value->type == VALUE_TEXT)
    dw_json_append_string (out, value->data, (gssize) value->size);
  else if (value->type == VALUE_BYTES)
    {
      base64 = g_base64_encode ((const guint8 *) value->data, value->size);
      dw_json_append_string (out, base64, -1);
    }
  else
    g_string_append (out, "null");
}

/* JSON's keys are strings, so numbers and the like are quoted. */
static void
append_key (GString *out, const Value *key)
{
  const char *quote = key->type == VALUE_TEXT || key->type == VALUE_BYTES ? "" : "\"";

  g_string_append (out, quote);
  append_scalar (out, key);
  g_string_append (out, quote);
  g_string_append_c (out, ':');
}

static gboolean
append_items (GString *out, const Value *value, gsize limit, guint depth)
{
  gboolean is_map = value->type >= VALUE_MAP;

  g_string_append_c (out, is_map ? '{' : '[');
  for (guint i = 0; i < value->items->len; i++)
    {
      if (i > 0)
        g_string_append_c (out, ',');
      if (is_map)
        append_key (out, value->items->pdata[i++]);
      if (!append_value (out, value->items->pdata[i], limit, depth + 1))
        return FALSE;
    }
  g_string_append_c (out, is_map ? '}' : ']');
  return TRUE;
}

static gboolean
append_value (GString *out, Value *value, gsize limit, guint depth)
{
  gboolean is_written = depth <= MAX_DEPTH;

  if (value->type < VALUE_CLASS || value->is_open)
    append_scalar (out, value);
  else if (is_written && !append_datetime (out, value))
    {
      value->is_open = TRUE;
      is_written = append_items (out, value, limit, depth);
      value->is_open = FALSE;
    }
  return is_written && out->len <= limit;
}

/* FALSE if the value is nested too deeply, or @out grows past @limit. */
static gboolean
value_append (GString *out, Value *value, gsize limit)
{
  return append_value (out, value, limit, 0);
}

/* The machine */

/* Opcodes and copied items together. This bounds memory, as no step makes more than one value. */
#define MAX_STEPS (4U << 20)

/* Every request of a conversation names the same long instructions again, at two bytes a time. */
#define MAX_EXPANSION 256
#define MIN_TEXT_LIMIT ((gsize) 4 << 20)

/* The names are those of Python's pickletools. */
typedef enum
{
  OP_MARK = 0x28,
  OP_EMPTY_TUPLE = 0x29,
  OP_STOP = 0x2e,
  OP_POP = 0x30,
  OP_POP_MARK = 0x31,
  OP_BINBYTES = 0x42,
  OP_SHORT_BINBYTES = 0x43,
  OP_BINFLOAT = 0x47,
  OP_BININT = 0x4a,
  OP_BININT1 = 0x4b,
  OP_BININT2 = 0x4d,
  OP_NONE = 0x4e,
  OP_REDUCE = 0x52,
  OP_BINUNICODE = 0x58,
  OP_EMPTY_LIST = 0x5d,
  OP_APPEND = 0x61,
  OP_BUILD = 0x62,
  OP_GLOBAL = 0x63,
  OP_APPENDS = 0x65,
  OP_BINGET = 0x68,
  OP_LONG_BINGET = 0x6a,
  OP_BINPUT = 0x71,
  OP_LONG_BINPUT = 0x72,
  OP_SETITEM = 0x73,
  OP_TUPLE = 0x74,
  OP_SETITEMS = 0x75,
  OP_EMPTY_DICT = 0x7d,
  OP_PROTO = 0x80,
  OP_NEWOBJ = 0x81,
  OP_TUPLE1 = 0x85,
  OP_TUPLE2 = 0x86,
  OP_TUPLE3 = 0x87,
  OP_NEWTRUE = 0x88,
  OP_NEWFALSE = 0x89,
  OP_LONG1 = 0x8a,
  OP_SHORT_BINUNICODE = 0x8c,
  OP_EMPTY_SET = 0x8f,
  OP_ADDITEMS = 0x90,
  OP_FROZENSET = 0x91,
  OP_NEWOBJ_EX = 0x92,
  OP_STACK_GLOBAL = 0x93,
  OP_MEMOIZE = 0x94,
  OP_FRAME = 0x95,
  OP_BYTEARRAY8 = 0x96,
} Opcode;

/* Steps do nothing harmful once @is_broken is set, so only the main loop looks at it. */
typedef struct
{
  const guint8 *at;
  const guint8 *end;
  gboolean is_broken;
  gsize steps;
  GPtrArray *values; /* Owns them all. */
  GPtrArray *stack;
  GArray *marks; /* Heights of the stack. */
  GHashTable *memo;
  Value class_key;
  Value args_key;
} Machine;

static void
value_free (gpointer data)
{
  Value *value = data;

  if (value->type >= VALUE_CLASS)
    g_ptr_array_unref (value->items);
  g_free (value);
}

static void
machine_clear (Machine *self)
{
  g_ptr_array_unref (self->values);
  g_ptr_array_unref (self->stack);
  g_array_unref (self->marks);
  g_hash_table_unref (self->memo);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Machine, machine_clear)

static gboolean
require (Machine *self, gboolean condition)
{
  self->is_broken |= !condition;
  return !self->is_broken;
}

static const guint8 *
take_bytes (Machine *self, guint64 size)
{
  if (!require (self, size <= (guint64) (self->end - self->at)))
    return NULL;
  self->at += size;
  return self->at - size;
}

static guint64
take_number (Machine *self, guint64 size)
{
  const guint8 *bytes = take_bytes (self, size);
  guint64 number = 0;

  while (bytes != NULL && size-- > 0)
    number = number << 8 | bytes[size];
  return number;
}

static Value *
value_new (Machine *self, ValueType type)
{
  Value *value = g_new0 (Value, 1);

  value->type = type;
  if (type >= VALUE_CLASS)
    value->items = g_ptr_array_new ();
  g_ptr_array_add (self->values, value);
  return value;
}

static Value *
push (Machine *self, ValueType type)
{
  Value *value = value_new (self, type);

  g_ptr_array_add (self->stack, value);
  return value;
}

static Value *
peek (Machine *self, guint below)
{
  if (!require (self, below < self->stack->len))
    return value_new (self, VALUE_NONE);
  return self->stack->pdata[self->stack->len - 1 - below];
}

/* Moves the top @count values to the end of @items, or drops them if that is NULL. */
static void
pop_into (Machine *self, guint count, GPtrArray *items)
{
  if (!require (self, count <= self->stack->len))
    return;

  for (guint i = self->stack->len - count; items != NULL && i < self->stack->len; i++)
    g_ptr_array_add (items, self->stack->pdata[i]);
  g_ptr_array_set_size (self->stack, (int) (self->stack->len - count));
}

/* How many values lie above the last mark, which is used up. */
static guint
pop_mark (Machine *self)
{
  guint height;

  if (!require (self, self->marks->len > 0))
    return 0;

  height = g_array_index (self->marks, guint, self->marks->len - 1);
  g_array_set_size (self->marks, self->marks->len - 1);
  return require (self, height <= self->stack->len) ? self->stack->len - height : 0;
}

static void
push_data (Machine *self, ValueType type, guint64 size)
{
  Value *value = push (self, type);

  value->data = (const char *) take_bytes (self, size);
  value->size = value->data != NULL ? size : 0;
}

static void
push_line (Machine *self)
{
  const guint8 *newline = memchr (self->at, '\n', (gsize) (self->end - self->at));

  if (require (self, newline != NULL))
    push_data (self, VALUE_TEXT, (guint64) (newline - self->at));
  take_bytes (self, 1);
}

/* One that does not fit in 64 bits becomes None. */
static void
push_signed (Machine *self, guint64 size)
{
  guint64 number = take_number (self, size);

  if (size > 0 && size < 8 && number >> (size * 8 - 1) != 0)
    number |= G_MAXUINT64 << (size * 8);
  push (self, size <= 8 ? VALUE_INT : VALUE_NONE)->integer = (gint64) number;
}

static void
push_float (Machine *self)
{
  guint64 number = take_number (self, 8);
  guint64 bits = GUINT64_SWAP_LE_BE (number);

  memcpy (&push (self, VALUE_FLOAT)->real, &bits, sizeof bits);
}

static void
push_group (Machine *self, ValueType type, guint count)
{
  Value *group = value_new (self, type);

  pop_into (self, count, group->items);
  g_ptr_array_add (self->stack, group);
}

static void
push_call (Machine *self)
{
  Value *call = value_new (self, VALUE_CALL);

  g_ptr_array_add (call->items, &self->class_key);
  g_ptr_array_add (call->items, peek (self, 1));
  g_ptr_array_add (call->items, &self->args_key);
  g_ptr_array_add (call->items, peek (self, 0));
  pop_into (self, 2, NULL);
  g_ptr_array_add (self->stack, call);
}

static void
push_remembered (Machine *self, guint64 key)
{
  Value *value = g_hash_table_lookup (self->memo, GUINT_TO_POINTER (key));

  if (require (self, value != NULL))
    g_ptr_array_add (self->stack, value);
}

static void
remember (Machine *self, guint64 key)
{
  g_hash_table_insert (self->memo, GUINT_TO_POINTER (key), peek (self, 0));
}

/* What is appended to a list of some other class is dropped. */
static void
append (Machine *self, guint count)
{
  Value *list = peek (self, count);

  if (require (self, list->type >= VALUE_LIST))
    pop_into (self, count, list->type == VALUE_LIST ? list->items : NULL);
}

static void
set_items (Machine *self, guint count)
{
  Value *map = peek (self, count);

  if (require (self, map->type >= VALUE_MAP && count % 2 == 0))
    pop_into (self, count, map->items);
}

static void
merge (Machine *self, Value *object, const Value *state)
{
  /* A pydantic model has its attributes one level down, before some bookkeeping. */
  if (value_is_text (value_get (state, 0), "__dict__"))
    state = value_get (state, 1);
  if (state == NULL || state == object || state->type != VALUE_MAP)
    return;

  self->steps += state->items->len;
  g_ptr_array_extend (object->items, state->items, NULL, NULL);
}

static void
build (Machine *self)
{
  Value *object = peek (self, 1);
  Value *state = peek (self, 0);

  if (!require (self, object->type >= VALUE_MAP))
    return;

  /* The state of a class with slots is a pair of maps. */
  merge (self, object, state->type == VALUE_LIST ? value_get (state, 0) : state);
  merge (self, object, state->type == VALUE_LIST ? value_get (state, 1) : NULL);
  pop_into (self, 1, NULL);
}

static gboolean
run_scalar (Machine *self, Opcode op)
{
  if (op == OP_NONE)
    push (self, VALUE_NONE);
  else if (op == OP_NEWTRUE || op == OP_NEWFALSE)
    push (self, VALUE_BOOL)->integer = op == OP_NEWTRUE;
  else if (op == OP_BININT1 || op == OP_BININT2)
    push (self, VALUE_INT)->integer = (gint64) take_number (self, op == OP_BININT1 ? 1 : 2);
  else if (op == OP_BININT || op == OP_LONG1)
    push_signed (self, op == OP_BININT ? 4 : take_number (self, 1));
  else if (op == OP_BINFLOAT)
    push_float (self);
  else if (op == OP_SHORT_BINUNICODE || op == OP_BINUNICODE)
    push_data (self, VALUE_TEXT, take_number (self, op == OP_BINUNICODE ? 4 : 1));
  else if (op == OP_SHORT_BINBYTES || op == OP_BINBYTES)
    push_data (self, VALUE_BYTES, take_number (self, op == OP_BINBYTES ? 4 : 1));
  else if (op == OP_BYTEARRAY8)
    push_data (self, VALUE_BYTES, take_number (self, 8));
  else
    return FALSE;
  return TRUE;
}

static gboolean
run_container (Machine *self, Opcode op)
{
  if (op == OP_EMPTY_LIST || op == OP_EMPTY_TUPLE || op == OP_EMPTY_SET || op == OP_EMPTY_DICT)
    push (self, op == OP_EMPTY_DICT ? VALUE_MAP : VALUE_LIST);
  else if (op >= OP_TUPLE1 && op <= OP_TUPLE3)
    push_group (self, VALUE_LIST, op - OP_TUPLE1 + 1);
  else if (op == OP_TUPLE || op == OP_FROZENSET)
    push_group (self, VALUE_LIST, pop_mark (self));
  else if (op == OP_APPEND || op == OP_APPENDS || op == OP_ADDITEMS)
    append (self, op == OP_APPEND ? 1 : pop_mark (self));
  else if (op == OP_SETITEM || op == OP_SETITEMS)
    set_items (self, op == OP_SETITEM ? 2 : pop_mark (self));
  else
    return FALSE;
  return TRUE;
}

static gboolean
run_object (Machine *self, Opcode op)
{
  if (op == OP_GLOBAL)
    {
      push_line (self);
      push_line (self);
    }

  if (op == OP_GLOBAL || op == OP_STACK_GLOBAL)
    push_group (self, VALUE_CLASS, 2);
  else if (op == OP_NEWOBJ || op == OP_NEWOBJ_EX)
    {
      pop_into (self, op == OP_NEWOBJ ? 2 : 3, NULL);
      push (self, VALUE_MAP);
    }
  else if (op == OP_REDUCE)
    push_call (self);
  else if (op == OP_BUILD)
    build (self);
  else
    return FALSE;
  return TRUE;
}

static gboolean
run_control (Machine *self, Opcode op)
{
  if (op == OP_MEMOIZE)
    remember (self, g_hash_table_size (self->memo));
  else if (op == OP_BINPUT || op == OP_LONG_BINPUT)
    remember (self, take_number (self, op == OP_BINPUT ? 1 : 4));
  else if (op == OP_BINGET || op == OP_LONG_BINGET)
    push_remembered (self, take_number (self, op == OP_BINGET ? 1 : 4));
  else if (op == OP_MARK)
    g_array_append_val (self->marks, self->stack->len);
  else if (op == OP_POP || op == OP_POP_MARK)
    pop_into (self, op == OP_POP ? 1 : pop_mark (self), NULL);
  else if (op == OP_PROTO || op == OP_FRAME)
    take_bytes (self, op == OP_PROTO ? 1 : 8);
  else
    return FALSE;
  return TRUE;
}

/* The value that the pickle ends with, or NULL if it breaks off or is too large. */
static Value *
run (Machine *self)
{
  while (!self->is_broken && self->steps++ < MAX_STEPS)
    {
      Opcode op = (Opcode) take_number (self, 1);

      if (op == OP_STOP)
        return require (self, self->stack->len > 0) ? peek (self, 0) : NULL;
      require (self, run_control (self, op) || run_scalar (self, op) || run_container (self, op) ||
                         run_object (self, op));
    }
  return NULL;
}

GString *
dw_pickle_to_json (const guint8 *data, gsize size, GError **error)
{
  g_auto (Machine) machine = {
    .at = data,
    .end = data + size,
    .values = g_ptr_array_new_with_free_func (value_free),
    .stack = g_ptr_array_new (),
    .marks = g_array_new (FALSE, FALSE, sizeof (guint)),
    .memo = g_hash_table_new (NULL, NULL),
    .class_key = { .type = VALUE_TEXT, .data = "class", .size = strlen ("class") },
    .args_key = { .type = VALUE_TEXT, .data = "args", .size = strlen ("args") },
  };
  g_autoptr (GString) out = g_string_new (NULL);
  gsize limit = MIN (MIN_TEXT_LIMIT + size * MAX_EXPANSION, DW_RECORD_MAX_SIZE);
  Value *value = run (&machine);

  if (machine.is_broken)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                 _ ("The pickle is damaged, or holds more than data, near byte %zu"),
                 (gsize) (machine.at - data));
  else if (value == NULL || !value_append (out, value, limit))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
                         _ ("The pickle is too large or too deeply nested"));
  else
    return g_steal_pointer (&out);
  return NULL;
}
