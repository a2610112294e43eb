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

const char *
dw_unpack_string (DwUnpacker *self)
{
  const guint8 *start = self->at;
  const guint8 *nul = start < self->end ? memchr (start, 0, (gsize) (self->end - start)) : NULL;

  self->at = nul != NULL ? nul + 1 : self->end;
  return nul != NULL ? (const char *) start : "";
}
