/* Prices for each token, from a list in the format of LiteLLM's, and the file that holds it. */
#pragma once

#include "config/dw-config.h"
#include "usage/dw-price.h"

G_BEGIN_DECLS

/* One thread at a time may use it. */
typedef struct DwPriceList DwPriceList;

/* Takes @root. It fails unless the list prices at least one model. */
DwPriceList *dw_price_list_new (DwJson *root, GError **error);
void dw_price_list_free (DwPriceList *self);

guint dw_price_list_count_models (const DwPriceList *self);

/* NULL if the list has no price for @model, which may be NULL. The price belongs to the list. */
const DwPrice *dw_price_list_find (DwPriceList *self, const char *model);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwPriceList, dw_price_list_free)

/* The price list on disk: the one that the user names, else the one that was fetched. The built-in
 * list prices what that one does not. */
typedef struct
{
  char *path;
  gboolean is_fetched; /* Rather than the user's own. */
  gint64 updated_at;
  DwPriceList *list; /* NULL if none was fetched yet, or there is an error. */
  GError *error;     /* It names the file. */
  DwPriceList *built_in;
  gint64 built_in_date; /* The start of its day in UTC. */
} DwPriceFile;

/* A @path that is not NULL takes the place of the config's "price_list". Never NULL. */
DwPriceFile *dw_price_file_load (const DwConfig *config, const char *path);
void dw_price_file_free (DwPriceFile *self);

/* Blocks. The stored list is replaced only by a whole one that prices some model. */
gboolean dw_price_file_fetch (const DwConfig *config, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwPriceFile, dw_price_file_free)

G_END_DECLS
