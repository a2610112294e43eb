#include "usage/dw-usage-series.h"

#include <glib/gi18n.h>

static DwDay
get_period_end (DwDay day, DwPeriod period)
{
  GDate date;

  g_date_clear (&date, 1);
  g_date_set_julian (&date, day);
  if (period == DW_PERIOD_WEEK)
    return day + (G_DATE_SUNDAY - g_date_get_weekday (&date));

  if (period == DW_PERIOD_YEAR)
    g_date_set_dmy (&date, 1, G_DATE_DECEMBER, g_date_get_year (&date));
  if (period != DW_PERIOD_DAY)
    g_date_set_day (&date,
                    g_date_get_days_in_month (g_date_get_month (&date), g_date_get_year (&date)));
  return g_date_get_julian (&date);
}

static DwPeriod
choose_period (guint n_days, guint max_bars)
{
  static const guint lengths[] = { 1, 7, 30 };
  DwPeriod period = DW_PERIOD_DAY;

  while (period < DW_PERIOD_YEAR && n_days > max_bars * lengths[period])
    period++;
  return period;
}

static void
bar_clear (gpointer bar)
{
  g_free (((DwBar *) bar)->tokens);
}

static int
compare_day_with_bar (gconstpointer day, gconstpointer data)
{
  const DwBar *bar = data;

  return (*(const DwDay *) day > bar->last) - (*(const DwDay *) day < bar->first);
}

static void
add_run (DwSeries *self, const DwUsageRun *run)
{
  DwBar *bar =
      bsearch (&run->day, self->bars->data, self->bars->len, sizeof *bar, compare_day_with_bar);
  gint64 tokens = dw_tokens_get_total (&run->sum.tokens);
  guint agent;

  if (bar == NULL || !g_ptr_array_find (self->agents, run->session->agent, &agent))
    return;

  bar->tokens[agent] += tokens;
  bar->total += tokens;
  self->whole.tokens[agent] += tokens;
  self->whole.total += tokens;
  self->peak = MAX (self->peak, bar->total);
}

DwSeries *
dw_series_new (const DwUsageReport *report, GPtrArray *agents, DwDay first, DwDay last,
               guint max_bars)
{
  DwSeries *self = g_new0 (DwSeries, 1);

  self->period = choose_period (last - first + 1, max_bars);
  self->whole = (DwBar){ first, last, 0, g_new0 (gint64, agents->len) };
  self->agents = g_ptr_array_new ();
  for (guint i = 0; i < agents->len; i++)
    g_ptr_array_add (self->agents,
                     (gpointer) ((const DwUsageRow *) agents->pdata[i])->run->session->agent);

  self->bars = g_array_new (FALSE, FALSE, sizeof (DwBar));
  g_array_set_clear_func (self->bars, bar_clear);
  for (DwDay day = first; day <= last;)
    {
      DwDay end = get_period_end (day, self->period);
      DwBar bar = { day, MIN (end, last), 0, g_new0 (gint64, agents->len) };

      g_array_append_val (self->bars, bar);
      day = end + 1;
    }

  for (guint i = 0; i < report->runs->len; i++)
    add_run (self, &g_array_index (report->runs, DwUsageRun, i));
  return self;
}

void
dw_series_free (DwSeries *self)
{
  bar_clear (&self->whole);
  g_array_unref (self->bars);
  g_ptr_array_unref (self->agents);
  g_free (self);
}

char *
dw_series_word_days (DwDay first, DwDay last)
{
  gboolean is_one_year = get_period_end (first, DW_PERIOD_YEAR) >= last;
  g_autofree char *from = dw_day_format (first, is_one_year ? _ ("%b %-d") : _ ("%b %-d, %Y"));
  g_autofree char *to = dw_day_format (last, _ ("%b %-d, %Y"));

  if (first == last)
    /* Translators: a day, as in "Mon, Mar 2, 2026". */
    return dw_day_format (first, _ ("%a, %b %-d, %Y"));
  /* Translators: from one date to another. */
  return g_strdup_printf (_ ("%s – %s"), from, to);
}

char *
dw_series_word_tick (const DwSeries *self, const DwBar *bar)
{
  if (self->period == DW_PERIOD_YEAR)
    return dw_day_format (bar->first, "%Y");
  if (self->period == DW_PERIOD_MONTH || self->whole.last - self->whole.first > 365)
    /* Translators: a month, as in "Mar 2026". */
    return dw_day_format (bar->first, _ ("%b %Y"));
  return dw_day_format (bar->first, _ ("%b %-d"));
}
