/* The 14 gates that a store can answer. Their thresholds, but for S2 and S3, are Driftwood's. */
#pragma once

#include "session-bench/dw-size-gates.h"
#include "session-bench/dw-store-stats.h"

G_BEGIN_DECLS

/* Fills in those cells, and dates them @today. */
void dw_store_gates_judge (DwCard *card, const DwStoreStats *stats, const DwThresholds *thresholds,
                           const char *today);

/* The format versions that the sample names, sorted. */
GStrv dw_store_gates_dup_versions (const DwStoreStats *stats);

G_END_DECLS
