#include "usage/dw-usage-summary.h"

#include "base/dw-time.h"

/* Half a year of days. In the narrowest window a bar is then still wider than a pixel. */
#define MAX_BARS 186
#define LEAST_DAYS 7

/* "The last 7 days" are whole ones, and end with today. */
static DwDay
get_first_day (const char *since)
{
  gint64 time = since != NULL ? dw_time_parse_bound (since, FALSE) : DW_TIME_UNKNOWN;

  return time != DW_TIME_UNKNOWN ? dw_day_from_time (time - 1) + 1 : DW_DAY_UNKNOWN;
}

/* With no range, it has every day with usage. */
static DwSeries *
make_series (const DwUsageSummary *self)
{
  GArray *runs = self->report->runs;
  DwDay today = dw_day_from_time (dw_time_now ());
  DwDay first = G_MAXUINT32;
  DwDay last = self->since != DW_DAY_UNKNOWN ? today : DW_DAY_UNKNOWN;

  for (guint i = 0; i < runs->len; i++)
    {
      DwDay day = g_array_index (runs, DwUsageRun, i).day;

      if (day != DW_DAY_UNKNOWN)
        first = MIN (first, day);
      last = MAX (last, day);
    }

  if (last == DW_DAY_UNKNOWN)
    last = today;
  first = self->since != DW_DAY_UNKNOWN ? self->since : MIN (first, last - LEAST_DAYS + 1);
  return dw_series_new (self->report, self->rows[DW_USAGE_BY_AGENT], MIN (first, last), last,
                        MAX_BARS);
}

DwUsageSummary *
dw_usage_summary_load (DwService *service, const DwCriteria *criteria, GError **error)
{
  DwContext *context = dw_service_get_context (service);
  DwDay since = get_first_day (criteria->since);
  g_autofree char *date = dw_day_format (since, "%F");
  DwFilter filter = {
    .agent = criteria->agent,
    .project = criteria->project,
    .machine = criteria->machine,
    .starred = criteria->starred,
    .since = date != NULL ? dw_time_parse_bound (date, FALSE) : 0,
  };
  DwUsageReport *report = dw_service_usage (service, &filter, NULL, NULL, error);
  DwUsageSummary *self;

  if (report == NULL)
    return NULL;

  self = g_atomic_rc_box_new0 (DwUsageSummary);
  self->context = dw_context_ref (context);
  dw_criteria_copy (&self->criteria, criteria);
  self->since = since;
  self->report = report;
  for (guint by = 0; by < DW_USAGE_N_GROUPINGS; by++)
    self->rows[by] = dw_usage_report_group (report, by);
  self->series = make_series (self);
  return self;
}

DwUsageSummary *
dw_usage_summary_ref (DwUsageSummary *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  DwUsageSummary *self = data;

  dw_series_free (self->series);
  for (guint by = 0; by < DW_USAGE_N_GROUPINGS; by++)
    g_ptr_array_unref (self->rows[by]);
  dw_usage_report_free (self->report);
  dw_criteria_clear (&self->criteria);
  dw_context_unref (self->context);
}

void
dw_usage_summary_unref (DwUsageSummary *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

static void
append_condition (GString *query, const char *key, const char *value)
{
  g_autofree char *valid = value != NULL ? g_utf8_make_valid (value, -1) : NULL;

  if (valid == NULL)
    return;

  g_string_append_printf (query, "%s%s:", query->len > 0 ? " " : "", key);
  if (strchr (valid, '"') != NULL)
    g_string_append_printf (query, "“%s”", valid);
  else if (g_regex_match_simple ("[\\s“]|^:", valid, 0, 0))
    g_string_append_printf (query, "\"%s\"", valid);
  else
    g_string_append (query, valid);
}

/* Takes @query. */
static char *
finish_query (const DwUsageSummary *self, GString *query, DwDay first, gboolean has_project)
{
  const DwCriteria *criteria = &self->criteria;
  g_autofree char *after = dw_day_format (first, "%F");

  append_condition (query, "after", after);
  append_condition (query, "agent", criteria->agent);
  append_condition (query, "project", has_project ? NULL : criteria->project);
  append_condition (query, "machine",
                    g_strcmp0 (criteria->machine, "") == 0 ? "local" : criteria->machine);
  append_condition (query, "is", criteria->starred ? "starred" : NULL);
  return g_string_free (query, FALSE);
}

char *
dw_usage_summary_query_days (const DwUsageSummary *self, DwDay first, DwDay last)
{
  g_autofree char *before = dw_day_format (last + 1, "%F");
  GString *query = g_string_new (NULL);

  append_condition (query, "before", before);
  return finish_query (self, query, first, FALSE);
}

char *
dw_usage_summary_query_value (const DwUsageSummary *self, const char *key, const char *value)
{
  GString *query = g_string_new (NULL);

  append_condition (query, key, value);
  return finish_query (self, query, self->since, g_str_equal (key, "project"));
}
