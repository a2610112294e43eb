/* Three cards: tokens, recorded dollars and estimated ones. */
#pragma once

#include "usage/dw-price-row.h"
#include "usage/dw-usage-summary.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_USAGE_TOTALS (dw_usage_totals_get_type ())
G_DECLARE_FINAL_TYPE (DwUsageTotals, dw_usage_totals, DW, USAGE_TOTALS, AdwBin)

GtkWidget *dw_usage_totals_new (DwPriceRow *price_row);
void dw_usage_totals_show (DwUsageTotals *self, DwUsageSummary *summary);

G_END_DECLS
