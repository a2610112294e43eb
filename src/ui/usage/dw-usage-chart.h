/* The plot, with a heading and a legend that give the figures of the picked bar. */
#pragma once

#include "usage/dw-usage-summary.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_USAGE_CHART (dw_usage_chart_get_type ())
G_DECLARE_FINAL_TYPE (DwUsageChart, dw_usage_chart, DW, USAGE_CHART, GtkBox)

void dw_usage_chart_show (DwUsageChart *self, DwUsageSummary *summary);

G_END_DECLS
