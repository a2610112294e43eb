/* A Bloom filter of hashes, held in plain bytes. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* With @n_hashes in it, it mistakes about one other hash in 300 for one of them. */
GByteArray *dw_bloom_new (guint n_hashes);

void dw_bloom_add (GByteArray *self, guint64 hash);
gboolean dw_bloom_may_contain (const GByteArray *self, guint64 hash);

G_END_DECLS
