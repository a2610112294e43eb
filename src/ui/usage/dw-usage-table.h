/* Usage by model, project, session or day. Each row leads to its sessions. */
#pragma once

#include "usage/dw-usage-summary.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_USAGE_TABLE (dw_usage_table_get_type ())
G_DECLARE_FINAL_TYPE (DwUsageTable, dw_usage_table, DW, USAGE_TABLE, GtkBox)

void dw_usage_table_show (DwUsageTable *self, DwUsageSummary *summary);

G_END_DECLS
