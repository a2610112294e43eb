/* Formats times, numbers, paths and agent names for display. */
#pragma once

#include "driftwood.h"

G_BEGIN_DECLS

/* "Today", "Yesterday", a weekday of the last week, or a date. */
char *dw_wording_day (gint64 time, gint64 now);

/* The time of day; with @with_day, a short date unless it is today. */
char *dw_wording_time (gint64 time, gint64 now, gboolean with_day);

/* A short date with its time, which stays true however long it is shown. */
char *dw_wording_moment (gint64 time);

/* With its digits in groups, also in a locale that has no rule for them, such as C.UTF-8. */
char *dw_wording_number (gint64 number);

/* Valid UTF-8, with "~" for the user's home. */
char *dw_wording_path (const char *path);

/* The base name of a project's folder, whose path may use either separator. */
char *dw_wording_project (const char *path);

/* @key itself for an agent that the registry lacks. */
const char *dw_wording_agent (const DwContext *context, const char *key);

G_END_DECLS
