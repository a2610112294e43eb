/* A sample against a baseline. */
#pragma once

#include "fingerprint/dw-finding.h"

G_BEGIN_DECLS

/* A bucket, or one of its keys. */
typedef struct
{
  char *bucket;
  char *key; /* NULL for the bucket itself. */
} DwShapeName;

typedef struct
{
  /* Both have DwFinding, breaking ones first. Beyond 200, the rest are only counted. */
  GPtrArray *findings;
  GPtrArray *baseline_gaps; /* Not drift: an older build wrote these too. */
  guint n_omitted_findings;
  guint n_omitted_gaps;

  DwLoss lost;        /* By all findings together. Several may tell of one loss. */
  GPtrArray *repairs; /* DwRepair, in the order in which they apply. */

  /* Both have DwShapeName, sorted. */
  GArray *unknown; /* In the sample, but not in the baseline. */
  GArray *missing; /* Common in the baseline, but not in the sample. */

  guint n_common_buckets; /* Of the baseline. */
  guint n_seen_buckets;   /* Those of them that the sample has. */
  gint64 n_records;
} DwDiff;

/* A change that loses nothing is a gap in the baseline if a build below @old_below wrote it too, or
 * if it is dated long before the baseline. With 0, nothing is. See dw_version_pack(). */
DwDiff *dw_diff_new (const DwJson *rules, const DwShapes *sample, const DwBaseline *baseline,
                     guint64 old_below);
DwDiff *dw_diff_new_empty (void);
void dw_diff_free (DwDiff *self);

/* Any finding is drift. */
gboolean dw_diff_matches (const DwDiff *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwDiff, dw_diff_free)

G_END_DECLS
