/* Passive probes: whether the newest sessions' token and rate-limit records still give numbers. */
#pragma once

#include "fingerprint/dw-shapes.h"

G_BEGIN_DECLS

/* Entries for a report's "weekly.probes". A probe with no records to look at has none. */
JsonArray *dw_usage_probes_run (const DwJson *descriptor, const DwShapes *newest);

G_END_DECLS
