/* One model's rates, from its entry in a list in the format of LiteLLM's. */
#pragma once

#include "model/dw-usage.h"
#include "json/dw-json.h"

G_BEGIN_DECLS

typedef struct DwPrice DwPrice;

/* FALSE for an entry with no price by the token, such as an image model's. */
gboolean dw_price_is_in_entry (const DwJson *entry);

/* @entry must have a price, and outlive the result. @implied applies to every response, where the
 * model's name says how it was served. */
DwPrice *dw_price_new (const DwJson *entry, DwRateTier implied);
void dw_price_free (DwPrice *self);

/* What the list calls the model. */
const char *dw_price_get_name (const DwPrice *self);

/* In dollars; DW_COST_UNKNOWN if the entry has no rates for @tier. A long prompt can raise the
 * rates of a whole response. With @is_sum, @tokens are those of several, so they say nothing of a
 * prompt's length. */
double dw_price_estimate (const DwPrice *self, const DwTokens *tokens, DwRateTier tier,
                          gboolean is_sum);

G_END_DECLS
