#include "index/storage/dw-key-set.h"

#define FIRST_SLOTS 1024

void
dw_key_set_clear (DwKeySet *self)
{
  g_free (self->keys);
  g_free (self->flags);
  *self = (DwKeySet){ 0 };
}

static gsize
find_slot (const DwKeySet *self, guint64 key)
{
  gsize slot = (key * 0x9e3779b97f4a7c15 >> 32) & (self->n_slots - 1);

  while (self->keys[slot] != 0 && self->keys[slot] != key)
    slot = (slot + 1) & (self->n_slots - 1);
  return slot;
}

static void
grow (DwKeySet *self)
{
  g_auto (DwKeySet) old = *self;

  self->n_slots = MAX (old.n_slots * 2, FIRST_SLOTS);
  self->keys = g_new0 (guint64, self->n_slots);
  self->flags = g_new0 (guint8, self->n_slots);
  for (gsize i = 0; i < old.n_slots; i++)
    if (old.keys[i] != 0)
      {
        gsize slot = find_slot (self, old.keys[i]);

        self->keys[slot] = old.keys[i];
        self->flags[slot] = old.flags[i];
      }
}

void
dw_key_set_add (DwKeySet *self, guint64 key)
{
  gsize slot;

  if (self->n_keys * 3 >= self->n_slots * 2)
    grow (self);

  slot = find_slot (self, key);
  self->n_keys += self->keys[slot] == 0;
  self->keys[slot] = key;
}

guint8 *
dw_key_set_find (const DwKeySet *self, guint64 key)
{
  gsize slot;

  if (self->n_keys == 0)
    return NULL;

  slot = find_slot (self, key);
  return self->keys[slot] != 0 ? &self->flags[slot] : NULL;
}
