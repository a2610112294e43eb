/* A Bloom filter of hashes, held in plain bytes. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Sized so that with @n_hashes in it, the false positive rate is about 1 in 300. */
GByteArray *dw_bloom_new (guint n_hashes);

void dw_bloom_add (GByteArray *self, guint64 hash);
gboolean dw_bloom_may_contain (const GByteArray *self, guint64 hash);

G_END_DECLS
