/* Prices for each token, from a list in the format of LiteLLM's, and the file that holds it. */
#pragma once

#include "config/dw-config.h"
#include "model/dw-usage.h"

G_BEGIN_DECLS

/* One thread at a time may use it. */
typedef struct DwPriceList DwPriceList;

/* One model's rates. It belongs to its list. */
typedef struct DwPrice DwPrice;

/* Takes @root. It fails unless the list prices at least one model. */
DwPriceList *dw_price_list_new (DwJson *root, GError **error);
void dw_price_list_free (DwPriceList *self);

guint dw_price_list_count_models (const DwPriceList *self);

/* NULL if the list has no price for @model, which may be NULL. */
const DwPrice *dw_price_list_find (DwPriceList *self, const char *model);

/* What the list calls the model. */
const char *dw_price_get_name (const DwPrice *self);

/* In dollars. A long prompt can raise the rates of a whole response. With @is_sum, @tokens are
 * those of several, so they say nothing of a prompt's length. */
double dw_price_estimate (const DwPrice *self, const DwTokens *tokens, gboolean is_sum);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwPriceList, dw_price_list_free)

/* The price list on disk: the one that the user names, else the one that was fetched. */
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
