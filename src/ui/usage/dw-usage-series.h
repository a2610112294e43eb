/* Tokens over time for each agent, in as many bars as a chart has room for. */
#pragma once

#include "usage/dw-usage-report.h"

G_BEGIN_DECLS

typedef enum
{
  DW_PERIOD_DAY,
  DW_PERIOD_WEEK,
  DW_PERIOD_MONTH,
  DW_PERIOD_YEAR,
} DwPeriod;

typedef struct
{
  DwDay first;
  DwDay last;
  gint64 total;
  gint64 *tokens; /* For each of the series' agents. */
} DwBar;

typedef struct
{
  DwPeriod period;
  GArray *bars;      /* DwBar, with no gaps; at least one. */
  GPtrArray *agents; /* Interned keys, the one with the most tokens first. */
  DwBar whole;       /* The sum of the bars. */
  gint64 peak;
} DwSeries;

/* From @first to @last, in the shortest periods that make at most @max_bars. @agents are the
 * rows of @report by agent. */
DwSeries *dw_series_new (const DwUsageReport *report, GPtrArray *agents, DwDay first, DwDay last,
                         guint max_bars);
void dw_series_free (DwSeries *self);

/* A day with its weekday, or two dates. */
char *dw_series_word_days (DwDay first, DwDay last);

/* For the axis. */
char *dw_series_word_tick (const DwSeries *self, const DwBar *bar);

G_END_DECLS
