/* A sample against a baseline. */
#pragma once

#include "fingerprint/dw-baseline.h"

G_BEGIN_DECLS

/* A report's "schema_diff". What a build below @old_below wrote too is old news, and goes to
 * "baseline_gaps"; with 0, nothing is. */
JsonObject *dw_diff_new (const DwJson *rules, const DwShapes *sample, const DwBaseline *baseline,
                         guint64 old_below);

/* Takes @finding, which has at least "kind", "bucket", "count", "file", "line" and "impact". */
void dw_diff_add_finding (JsonObject *diff, JsonObject *finding);

/* Any finding is drift. */
gboolean dw_diff_matches (JsonObject *diff);
gboolean dw_diff_is_breaking (JsonObject *diff);

/* Whether @baseline lacks @fact, in a way that counts. */
gboolean dw_diff_is_unknown (const DwBaseline *baseline, const DwFact *fact);

/* Whether @fact of @sample is a finding by itself, and not just a part of something new. */
gboolean dw_diff_is_finding (const DwJson *rules, const DwShapes *sample,
                             const DwBaseline *baseline, const DwFact *fact);

G_END_DECLS
