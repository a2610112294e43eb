/* Which build of an agent first wrote what, as far as one check can tell: from its findings and
 * baseline gaps, and from the evidence that the baseline rests on. */
#pragma once

#include "check/dw-agent-result.h"

G_BEGIN_DECLS

typedef struct
{
  char *version; /* NULL for what names no build. */
  gboolean is_verified;
  gboolean is_installed;
  gboolean is_latest;

  /* Both have DwFinding, which the sample first has from this build. */
  GPtrArray *findings;
  GPtrArray *gaps;

  GPtrArray *evidence; /* Translated sentences: what is known of this build, and how. */
} DwTimelineEntry;

/* DwTimelineEntry, the newest build first, and last the one that has no version. */
GPtrArray *dw_timeline_new (const DwAgentResult *result);

G_END_DECLS
