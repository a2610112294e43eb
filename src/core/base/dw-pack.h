/* Varints and strings: the binary encoding that the index stores. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

static inline void
dw_pack_number (GString *packed, guint64 number)
{
  for (; number >= 0x80; number >>= 7)
    g_string_append_c (packed, (char) (number | 0x80));
  g_string_append_c (packed, (char) number);
}

/* Zigzag encoding: short for numbers near zero, of either sign. */
static inline void
dw_pack_signed (GString *packed, gint64 number)
{
  dw_pack_number (packed, number < 0 ? ~((guint64) number << 1) : (guint64) number << 1);
}

/* Delta encoding: stores @number minus @previous, then sets @previous to @number. */
static inline void
dw_pack_step (GString *packed, gint64 *previous, gint64 number)
{
  dw_pack_signed (packed, (gint64) ((guint64) number - (guint64) *previous));
  *previous = number;
}

void dw_pack_string (GString *packed, const char *string);

/* Safe on any bytes: past the end, numbers are 0 and strings are empty. */
typedef struct
{
  const guint8 *at;
  const guint8 *end;
} DwUnpacker;

DwUnpacker dw_unpacker_init (gconstpointer data, gsize size);
const char *dw_unpack_string (DwUnpacker *self);

static inline guint64
dw_unpack_number (DwUnpacker *self)
{
  guint64 number = 0;

  if (G_LIKELY (self->at < self->end && *self->at < 0x80))
    return *self->at++;

  for (guint shift = 0; shift < 64 && self->at < self->end; shift += 7)
    {
      guint8 byte = *self->at++;

      number |= (guint64) (byte & 0x7f) << shift;
      if (byte < 0x80)
        break;
    }
  return number;
}

static inline gint64
dw_unpack_signed (DwUnpacker *self)
{
  guint64 number = dw_unpack_number (self);

  return (gint64) ((number & 1) != 0 ? ~(number >> 1) : number >> 1);
}

static inline gint64
dw_unpack_step (DwUnpacker *self, gint64 *previous)
{
  *previous = (gint64) ((guint64) *previous + (guint64) dw_unpack_signed (self));
  return *previous;
}

static inline gboolean
dw_unpacker_has_more (const DwUnpacker *self)
{
  return self->at < self->end;
}

G_END_DECLS
