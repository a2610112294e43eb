/* Times are milliseconds since the Unix epoch. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define DW_TIME_UNKNOWN 0
#define DW_TIME_DAY (G_GINT64_CONSTANT (24) * 60 * 60 * 1000)
/* The end of the year 9999, the last that GDateTime holds. */
#define DW_TIME_LAST G_GINT64_CONSTANT (253402300799999)

gint64 dw_time_now (void);

/* Stops that clock at @time, for the demo. DW_TIME_UNKNOWN starts it again. */
void dw_time_fix (gint64 time);

/* ISO 8601, with a "T" or a space. Text with no zone is UTC for the first, local for the second. */
gint64 dw_time_parse (const char *text);
gint64 dw_time_parse_local (const char *text);

/* What a user types: a local day, an ISO 8601 time, "today", "yesterday", or an age such as "36h",
 * "7d" or "2w". A day gives its start, or with @end_of_day its last millisecond. */
gint64 dw_time_parse_bound (const char *text, gboolean end_of_day);

/* "2026-12-25T17:21:37.711Z". These return NULL for an unknown time. */
char *dw_time_format (gint64 time);
GDateTime *dw_time_to_local (gint64 time);
char *dw_time_format_local (gint64 time, const char *format);

G_END_DECLS
