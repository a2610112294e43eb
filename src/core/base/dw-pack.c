#include "base/dw-pack.h"

#include <string.h>

void
dw_pack_string (GString *packed, const char *string)
{
  g_string_append_len (packed, string, (gssize) strlen (string) + 1);
}

DwUnpacker
dw_unpacker_init (gconstpointer data, gsize size)
{
  return (DwUnpacker){ data, data != NULL ? (const guint8 *) data + size : NULL };
}

guint64
dw_unpack_number (DwUnpacker *self)
{
  guint64 number = 0;

  for (guint shift = 0; shift < 64 && self->at < self->end; shift += 7)
    {
      guint8 byte = *self->at++;

      number |= (guint64) (byte & 0x7f) << shift;
      if (byte < 0x80)
        break;
    }
  return number;
}

gint64
dw_unpack_signed (DwUnpacker *self)
{
  guint64 number = dw_unpack_number (self);

  return (gint64) ((number & 1) != 0 ? ~(number >> 1) : number >> 1);
}

const char *
dw_unpack_string (DwUnpacker *self)
{
  const guint8 *start = self->at;
  const guint8 *nul = start < self->end ? memchr (start, 0, (gsize) (self->end - start)) : NULL;

  self->at = nul != NULL ? nul + 1 : self->end;
  return nul != NULL ? (const char *) start : "";
}

gint64
dw_unpack_step (DwUnpacker *self, gint64 *previous)
{
  *previous = (gint64) ((guint64) *previous + (guint64) dw_unpack_signed (self));
  return *previous;
}
