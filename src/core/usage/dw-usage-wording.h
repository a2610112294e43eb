/* Usage for people, in the same words on the command line and in the window. */
#pragma once

#include "usage/dw-usage-report.h"

G_BEGIN_DECLS

/* To three digits: "950", "12.5k", "1.2B". */
char *dw_usage_word_count (gint64 count);

/* "$12.30". What is more than nothing never reads as zero. */
char *dw_usage_word_dollars (double dollars);

/* "$1.20 + ~$3.40 + unknown", with only the parts that @sum has. The tilde marks the estimate. */
char *dw_usage_word_cost (const DwUsageSum *sum);

/* Sentences on what the report's dollars, and its tokens, leave out. NULL if that is nothing. */
char *dw_usage_word_unpriced (const DwUsageReport *report);
char *dw_usage_word_uncounted (const DwUsageReport *report);

G_END_DECLS
