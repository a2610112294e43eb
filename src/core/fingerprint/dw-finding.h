/* The findings of a diff, as they stand in a report. */
#pragma once

#include "fingerprint/dw-baseline.h"

G_BEGIN_DECLS

/* What it means that a sample has @fact, and @baseline does not. */
JsonObject *dw_finding_new (const DwJson *rules, const DwBaseline *baseline, const DwFact *fact);

gboolean dw_finding_is_breaking (JsonObject *finding);

/* Breaking ones first. 0 for two findings of the same change. */
int dw_finding_compare (JsonObject *a, JsonObject *b);

/* One translated phrase, such as "New field “wick” in event_msg". Not markup. */
char *dw_finding_describe (JsonObject *finding);

G_END_DECLS
