/* All that the Usage page shows, worked out away from the main thread. */
#pragma once

#include "common/dw-criteria.h"
#include "index/dw-catalog.h"
#include "service/dw-service.h"
#include "usage/dw-usage-series.h"

G_BEGIN_DECLS

/* Immutable and reference counted. */
typedef struct
{
  DwContext *context;
  DwCriteria criteria;
  DwDay since; /* DW_DAY_UNKNOWN for any time. */
  DwUsageReport *report;
  GPtrArray *rows[DW_USAGE_N_GROUPINGS]; /* DwUsageRow. */
  DwSeries *series;
} DwUsageSummary;

/* Blocks. */
DwUsageSummary *dw_usage_summary_load (DwService *service, const DwCriteria *criteria,
                                       GError **error);
DwUsageSummary *dw_usage_summary_ref (DwUsageSummary *self);
void dw_usage_summary_unref (DwUsageSummary *self);

/* Searches for the sessions behind some days, and behind a model or a project. */
char *dw_usage_summary_query_days (const DwUsageSummary *self, DwDay first, DwDay last);
char *dw_usage_summary_query_value (const DwUsageSummary *self, const char *key, const char *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwUsageSummary, dw_usage_summary_unref)

G_END_DECLS
