/* A set of well-mixed 64-bit keys other than 0, with a flag for each, in nine bytes a slot. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  guint64 *keys;
  guint8 *flags;
  gsize n_slots;
  gsize n_keys;
} DwKeySet;

void dw_key_set_clear (DwKeySet *self);
void dw_key_set_add (DwKeySet *self, guint64 key);

/* The key's flag, at first 0; NULL if the key is absent. */
guint8 *dw_key_set_find (const DwKeySet *self, guint64 key);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DwKeySet, dw_key_set_clear)

G_END_DECLS
