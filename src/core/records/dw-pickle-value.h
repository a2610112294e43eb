/* What the pickle machine builds, and how that is written. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef enum
{
  DW_PICKLE_NONE,
  DW_PICKLE_BOOL,
  DW_PICKLE_INT,
  DW_PICKLE_FLOAT,
  DW_PICKLE_TEXT,
  DW_PICKLE_BYTES,
  DW_PICKLE_CLASS, /* Its items are the module and the name. */
  DW_PICKLE_LIST,
  DW_PICKLE_MAP,  /* Its items are keys and values in turn. */
  DW_PICKLE_CALL, /* A map whose first two pairs are the class and the arguments. */
} DwPickleType;

/* Values are shared, and all belong to the machine. */
typedef struct
{
  DwPickleType type;
  gboolean is_open; /* It is being written. */
  union
  {
    gint64 integer;
    double real;
    GPtrArray *items;
    const char *data; /* Points into the pickle. */
  };
  gsize size; /* Of @data. */
} DwPickleValue;

/* NULL if @value is no container, or has no such item. */
DwPickleValue *dw_pickle_value_get (const DwPickleValue *value, guint position);
gboolean dw_pickle_value_is_text (const DwPickleValue *value, const char *text);

/* FALSE if the value is nested too deeply, or @out grows past @limit. */
gboolean dw_pickle_value_append (GString *out, DwPickleValue *value, gsize limit);

G_END_DECLS
