/* The three gates that are computed from a number, alike on both boards. */
#pragma once

#include "session-bench/dw-card.h"

G_BEGIN_DECLS

typedef struct
{
  double max_probe_bytes;
  double min_content_share; /* In percent. */
  double max_fixed_record_bytes;
} DwThresholds;

void dw_size_gates_judge_probe (DwCard *card, const DwThresholds *thresholds, double bytes);
void dw_size_gates_judge_share (DwCard *card, const DwThresholds *thresholds, double percent);

/* Negative @bytes mean that a search found no bookkeeping. */
void dw_size_gates_judge_dump (DwCard *card, const DwThresholds *thresholds, double bytes);

/* With the locale's separators. */
char *dw_size_gates_format_bytes (double bytes);

G_END_DECLS
