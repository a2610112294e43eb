/* The Usage page: totals, a chart and a table, for what its filters let through. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_USAGE_PAGE (dw_usage_page_get_type ())
G_DECLARE_FINAL_TYPE (DwUsagePage, dw_usage_page, DW, USAGE_PAGE, AdwBin)

G_END_DECLS
