/* A read-only view of parsed JSON.
 *
 * Every accessor accepts NULL and a value of the wrong type, and then answers NULL, 0 or FALSE, so
 * readers can chain look-ups over data whose shape is not promised.
 */
#pragma once

#include "base/dw-time.h"

#include <gio/gio.h>

G_BEGIN_DECLS

#define DW_JSON_MAX_DEPTH 1024
#define DW_JSON_PADDING 64

typedef enum
{
  DW_JSON_NULL,
  DW_JSON_BOOL,
  DW_JSON_INT,
  DW_JSON_DOUBLE,
  DW_JSON_STRING,
  DW_JSON_ARRAY,
  DW_JSON_OBJECT,
} DwJsonType;

/* Values lie in one array in document order: the first child follows its parent, and the next
 * sibling is @span values on. Strings and keys are valid UTF-8 and end in a NUL. */
typedef struct
{
  const char *key; /* NULL unless this is a member of an object. */
  union
  {
    const char *string;
    gint64 integer; /* Also a boolean. */
    double real;
  };
  guint32 key_length;
  guint32 length; /* Bytes of a string, or children of a container. */
  guint32 span;
  DwJsonType type;
} DwJson;

#define DW_JSON_FOREACH(child, parent)                                                             \
  for (const DwJson *child##_parent = (parent), *(child) = dw_json_first (child##_parent);         \
       (child) != NULL; (child) = dw_json_next (child##_parent, child))

/* A parser owns the values of its latest parse. One thread at a time may use it. */
typedef struct DwJsonParser DwJsonParser;

DwJsonParser *dw_json_parser_new (void);
void dw_json_parser_free (DwJsonParser *self);

/* Skips a byte order mark, and mends lone surrogates and invalid UTF-8 to U+FFFD. A NUL in a
 * string becomes a tab. @length may be -1. The result does not point into @text. */
const DwJson *dw_json_parser_parse (DwJsonParser *self, const char *text, gssize length,
                                    GError **error);

/* The same without a copy, for text that is followed by DW_JSON_PADDING readable bytes. */
const DwJson *dw_json_parser_parse_padded (DwJsonParser *self, const char *text, gsize length,
                                           GError **error);

/* Copies a value with all that it holds into one block, to be freed with g_free(). */
DwJson *dw_json_copy (const DwJson *value);

/* Parse into such a block. */
DwJson *dw_json_parse (const char *text, gssize length, GError **error);
DwJson *dw_json_load (const char *path, GError **error);

static inline gboolean
dw_json_is (const DwJson *value, DwJsonType type)
{
  return value != NULL && value->type == type;
}

static inline gboolean
dw_json_is_number (const DwJson *value)
{
  return dw_json_is (value, DW_JSON_INT) || dw_json_is (value, DW_JSON_DOUBLE);
}

static inline const DwJson *
dw_json_first (const DwJson *parent)
{
  return parent != NULL && parent->span > 1 ? parent + 1 : NULL;
}

static inline const DwJson *
dw_json_next (const DwJson *parent, const DwJson *child)
{
  return child + child->span < parent + parent->span ? child + child->span : NULL;
}

/* "string", "number" and so on. Integers and fractions are one type. */
const char *dw_json_get_type_name (DwJsonType type);

/* Sees each look-up of a member of an object. @member is NULL if there is none; @key is not
 * terminated. Look-ups that the function makes itself are not traced. */
typedef struct
{
  void (*func) (const DwJson *object, const char *key, gsize length, const DwJson *member,
                gpointer data);
  gpointer data;
} DwJsonTracer;

/* Sets this thread's tracer, or with NULL removes it. Returns the one before. */
const DwJsonTracer *dw_json_set_tracer (const DwJsonTracer *tracer);

/* One member, whose name is taken literally. */
const DwJson *dw_json_member (const DwJson *object, const char *key);
const DwJson *dw_json_element (const DwJson *array, guint position);

/* These follow a dotted path such as "message.usage.input". A NULL path means the value itself. */
const DwJson *dw_json_get (const DwJson *value, const char *path);
const char *dw_json_string (const DwJson *value, const char *path);
gint64 dw_json_int (const DwJson *value, const char *path);
double dw_json_double (const DwJson *value, const char *path);
gboolean dw_json_bool (const DwJson *value, const char *path);
gboolean dw_json_equals (const DwJson *value, const char *path, const char *string);

/* ISO 8601 text, or a number of seconds, milliseconds, microseconds or nanoseconds. */
gint64 dw_json_time (const DwJson *value, const char *path);

/* Whether the array at @path holds @string. */
gboolean dw_json_contains (const DwJson *value, const char *path, const char *string);

/* The strings of the array at @path; never NULL. */
GStrv dw_json_dup_strv (const DwJson *value, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwJsonParser, dw_json_parser_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwJson, g_free)

G_END_DECLS
