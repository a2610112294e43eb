/* Diffs and findings as report.json has them. */
#pragma once

#include "fingerprint/dw-diff.h"

G_BEGIN_DECLS

JsonObject *dw_diff_to_json (const DwDiff *diff);

JsonObject *dw_diff_json_new (const DwJson *rules, const DwShapes *sample,
                              const DwBaseline *baseline, guint64 old_below);
void dw_diff_json_add_finding (JsonObject *diff, JsonObject *finding);
gboolean dw_diff_json_matches (JsonObject *diff);
gboolean dw_diff_json_is_breaking (JsonObject *diff);
gboolean dw_finding_json_is_breaking (JsonObject *finding);
int dw_finding_json_compare (JsonObject *a, JsonObject *b);
char *dw_finding_json_describe (JsonObject *finding);

G_END_DECLS
