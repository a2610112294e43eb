/* Says which price list is in use, and fetches or chooses another. */
#pragma once

#include "jobs/dw-job-runner.h"
#include "usage/dw-usage-summary.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_PRICE_ROW (dw_price_row_get_type ())
G_DECLARE_FINAL_TYPE (DwPriceRow, dw_price_row, DW, PRICE_ROW, AdwActionRow)

GtkWidget *dw_price_row_new (DwJobRunner *runner);

/* Another button that fetches the list, for elsewhere on the page. */
GtkWidget *dw_price_row_new_fetch_button (DwPriceRow *self);

void dw_price_row_show (DwPriceRow *self, DwUsageSummary *summary);

G_END_DECLS
