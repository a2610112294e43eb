/* The price list on disk: the one that the user points to, else the one that was fetched. */
#pragma once

#include "config/dw-config.h"
#include "usage/dw-price-list.h"

G_BEGIN_DECLS

typedef struct
{
  char *path;
  gboolean is_fetched; /* Rather than the user's own. */
  gint64 updated_at;
  DwPriceList *list; /* NULL if none was fetched yet, or there is an error. */
  GError *error;     /* It names the file. */
} DwPriceFile;

/* A @path that is not NULL takes the place of the config's "price_list". Never NULL. */
DwPriceFile *dw_price_file_load (const DwConfig *config, const char *path);
void dw_price_file_free (DwPriceFile *self);

/* Blocks. The stored list is replaced only by a whole one that prices some model. */
gboolean dw_price_file_fetch (const DwConfig *config, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwPriceFile, dw_price_file_free)

G_END_DECLS
