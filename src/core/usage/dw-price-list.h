/* Prices for each token, from a list in the format of LiteLLM's. */
#pragma once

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

G_END_DECLS
