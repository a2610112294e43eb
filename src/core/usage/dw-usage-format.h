/* Usage for programs. The keys and columns are public. */
#pragma once

#include "usage/dw-usage-report.h"

G_BEGIN_DECLS

/* @rows are DwUsageRow of @report, grouped @by. */
JsonObject *dw_usage_to_json (const DwUsageReport *report, GPtrArray *rows, DwUsageGrouping by);

/* With a heading. A spreadsheet takes no cell for a formula. */
char *dw_usage_to_csv (GPtrArray *rows, DwUsageGrouping by);

G_END_DECLS
