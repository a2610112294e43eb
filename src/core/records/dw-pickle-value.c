#include "records/dw-pickle-value.h"

#include "json/dw-json-writer.h"

#include <string.h>

#define MAX_DEPTH 256
#define DATETIME_SIZE 10
#define DAY_SECONDS 86400

static gboolean append_value (GString *out, DwPickleValue *value, gsize limit, guint depth);

DwPickleValue *
dw_pickle_value_get (const DwPickleValue *value, guint position)
{
  if (value == NULL || value->type < DW_PICKLE_CLASS || position >= value->items->len)
    return NULL;
  return value->items->pdata[position];
}

gboolean
dw_pickle_value_is_text (const DwPickleValue *value, const char *text)
{
  return value != NULL && value->type == DW_PICKLE_TEXT && value->size == strlen (text) &&
         memcmp (value->data, text, value->size) == 0;
}

/* An argument of @call, if that calls a class of this name. */
static const DwPickleValue *
get_argument (const DwPickleValue *call, const char *name, guint position)
{
  if (call == NULL || call->type != DW_PICKLE_CALL ||
      !dw_pickle_value_is_text (dw_pickle_value_get (dw_pickle_value_get (call, 1), 1), name))
    return NULL;
  return dw_pickle_value_get (dw_pickle_value_get (call, 3), position);
}

static gint64
get_small_int (const DwPickleValue *value)
{
  if (value == NULL || value->type != DW_PICKLE_INT)
    return 0;
  return CLAMP (value->integer, -DAY_SECONDS, DAY_SECONDS);
}

/* Python's own zones hold a timedelta, and pydantic's a number of seconds. */
static void
append_zone (GString *out, const DwPickleValue *zone)
{
  const DwPickleValue *delta = get_argument (zone, "timezone", 0);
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
append_datetime (GString *out, const DwPickleValue *call)
{
  const DwPickleValue *packed = get_argument (call, "datetime", 0);
  const guint8 *byte;

  if (packed == NULL || packed->type != DW_PICKLE_BYTES || packed->size != DATETIME_SIZE)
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
append_scalar (GString *out, const DwPickleValue *value)
{
  g_autofree char *base64 = NULL;

  if (value->type == DW_PICKLE_BOOL)
    g_string_append (out, value->integer != 0 ? "true" : "false");
  else if (value->type == DW_PICKLE_INT)
    g_string_append_printf (out, "%" G_GINT64_FORMAT, value->integer);
  else if (value->type == DW_PICKLE_FLOAT)
    dw_json_append_double (out, value->real);
  else if (value->type == DW_PICKLE_TEXT)
    dw_json_append_string (out, value->data, (gssize) value->size);
  else if (value->type == DW_PICKLE_BYTES)
    {
      base64 = g_base64_encode ((const guint8 *) value->data, value->size);
      dw_json_append_string (out, base64, -1);
    }
  else
    g_string_append (out, "null");
}

/* JSON's keys are strings, so numbers and the like are quoted. */
static void
append_key (GString *out, const DwPickleValue *key)
{
  const char *quote = key->type == DW_PICKLE_TEXT || key->type == DW_PICKLE_BYTES ? "" : "\"";

  g_string_append (out, quote);
  append_scalar (out, key);
  g_string_append (out, quote);
  g_string_append_c (out, ':');
}

static gboolean
append_items (GString *out, const DwPickleValue *value, gsize limit, guint depth)
{
  gboolean is_map = value->type >= DW_PICKLE_MAP;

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
append_value (GString *out, DwPickleValue *value, gsize limit, guint depth)
{
  gboolean is_written = depth <= MAX_DEPTH;

  if (value->type < DW_PICKLE_CLASS || value->is_open)
    append_scalar (out, value);
  else if (is_written && !append_datetime (out, value))
    {
      value->is_open = TRUE;
      is_written = append_items (out, value, limit, depth);
      value->is_open = FALSE;
    }
  return is_written && out->len <= limit;
}

gboolean
dw_pickle_value_append (GString *out, DwPickleValue *value, gsize limit)
{
  return append_value (out, value, limit, 0);
}
