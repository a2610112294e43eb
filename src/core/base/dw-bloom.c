#include "base/dw-bloom.h"

#define BITS_PER_HASH 12
#define N_PROBES 8
#define MIN_SIZE 2048

GByteArray *
dw_bloom_new (guint n_hashes)
{
  gsize size = MAX ((gsize) n_hashes * BITS_PER_HASH / 8, MIN_SIZE);

  return g_byte_array_new_take (g_malloc0 (size), size);
}

static guint64
get_bit (const GByteArray *self, guint64 hash, guint probe)
{
  return ((hash >> 32) + probe * (hash & G_MAXUINT32)) % ((guint64) self->len * 8);
}

void
dw_bloom_add (GByteArray *self, guint64 hash)
{
  for (guint i = 0; i < N_PROBES; i++)
    {
      guint64 bit = get_bit (self, hash, i);

      self->data[bit / 8] |= 1U << bit % 8;
    }
}

gboolean
dw_bloom_may_contain (const GByteArray *self, guint64 hash)
{
  for (guint i = 0; i < N_PROBES; i++)
    {
      guint64 bit = get_bit (self, hash, i);

      if ((self->data[bit / 8] & 1U << bit % 8) == 0)
        return FALSE;
    }
  return TRUE;
}
