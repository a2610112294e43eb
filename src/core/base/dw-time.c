#include "base/dw-time.h"

#include <string.h>

static _Atomic gint64 fixed_time;

void
dw_time_fix (gint64 time)
{
  fixed_time = time;
}

gint64
dw_time_now (void)
{
  gint64 fixed = fixed_time;

  return fixed != DW_TIME_UNKNOWN ? fixed : g_get_real_time () / 1000;
}

static gint64
from_date_time (GDateTime *time)
{
  gint64 ms;

  if (time == NULL)
    return DW_TIME_UNKNOWN;

  ms = g_date_time_to_unix (time) * 1000 + g_date_time_get_microsecond (time) / 1000;
  return ms > 0 && ms <= DW_TIME_LAST ? ms : DW_TIME_UNKNOWN;
}

static gint64
parse_in_zone (const char *text, GTimeZone *zone)
{
  g_autoptr (GDateTime) time = text != NULL ? g_date_time_new_from_iso8601 (text, zone) : NULL;

  return from_date_time (time);
}

static int
number_at (const char *text, int length)
{
  int number = 0;

  for (int i = 0; i < length; i++)
    number = number * 10 + (text[i] - '0');
  return number;
}

/* Nearly every record has a time as JavaScript writes it, and GDateTime takes a global lock. */
static gint64
parse_javascript (const char *text)
{
  static const char shape[] = "0000-00-00T00:00:00.000Z";
  static const guint32 epoch_day = 719163;
  GDate date;

  for (gsize i = 0; i < sizeof shape; i++)
    if (shape[i] == '0' ? !g_ascii_isdigit (text[i]) : text[i] != shape[i])
      return DW_TIME_UNKNOWN;

  GDateYear year = (GDateYear) number_at (text, 4);
  GDateMonth month = (GDateMonth) number_at (text + 5, 2);
  GDateDay day = (GDateDay) number_at (text + 8, 2);
  gint64 seconds =
      (number_at (text + 11, 2) * 60 + number_at (text + 14, 2)) * 60 + number_at (text + 17, 2);

  if (year < 1970 || !g_date_valid_dmy (day, month, year) || seconds * 1000 >= DW_TIME_DAY)
    return DW_TIME_UNKNOWN;

  g_date_clear (&date, 1);
  g_date_set_dmy (&date, day, month, year);
  return (g_date_get_julian (&date) - epoch_day) * DW_TIME_DAY + seconds * 1000 +
         number_at (text + 20, 3);
}

gint64
dw_time_parse (const char *text)
{
  g_autoptr (GTimeZone) zone = NULL;
  gint64 time;

  if (text == NULL)
    return DW_TIME_UNKNOWN;

  time = parse_javascript (text);
  if (time != DW_TIME_UNKNOWN)
    return time;

  zone = g_time_zone_new_utc ();
  return parse_in_zone (text, zone);
}

gint64
dw_time_parse_local (const char *text)
{
  g_autoptr (GTimeZone) zone = g_time_zone_new_local ();

  return parse_in_zone (text, zone);
}

static gint64
parse_age (const char *text)
{
  char *unit;
  gint64 count = g_ascii_strtoll (text, &unit, 10);
  gint64 hours = 0;

  if (g_str_equal (unit, "h"))
    hours = 1;
  else if (g_str_equal (unit, "d"))
    hours = 24;
  else if (g_str_equal (unit, "w"))
    hours = 168;

  if (hours == 0 || !g_ascii_isdigit (text[0]) || count > 1000000)
    return DW_TIME_UNKNOWN;
  return MAX (dw_time_now () - count * hours * (DW_TIME_DAY / 24), 1);
}

static char *
day_named (const char *text)
{
  g_autoptr (GDateTime) now = dw_time_to_local (dw_time_now ());
  g_autoptr (GDateTime) yesterday = g_date_time_add_days (now, -1);

  if (g_ascii_strcasecmp (text, "today") == 0)
    return g_date_time_format (now, "%F");
  if (g_ascii_strcasecmp (text, "yesterday") == 0)
    return g_date_time_format (yesterday, "%F");
  return g_strdup (text);
}

gint64
dw_time_parse_bound (const char *text, gboolean end_of_day)
{
  g_autofree char *day = day_named (text);
  g_autofree char *moment = g_strconcat (day, end_of_day ? "T23:59:59" : "T00:00:00", NULL);
  gint64 time = dw_time_parse_local (moment);

  if (time != DW_TIME_UNKNOWN)
    return end_of_day ? time + 999 : time;

  time = dw_time_parse_local (text);
  return time != DW_TIME_UNKNOWN ? time : parse_age (text);
}

char *
dw_time_format (gint64 time)
{
  g_autoptr (GDateTime) utc = time > 0 ? g_date_time_new_from_unix_utc (time / 1000) : NULL;

  if (utc == NULL)
    return NULL;
  return g_strdup_printf ("%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", g_date_time_get_year (utc),
                          g_date_time_get_month (utc), g_date_time_get_day_of_month (utc),
                          g_date_time_get_hour (utc), g_date_time_get_minute (utc),
                          g_date_time_get_second (utc), (int) (time % 1000));
}

GDateTime *
dw_time_to_local (gint64 time)
{
  return time > 0 ? g_date_time_new_from_unix_local (time / 1000) : NULL;
}

char *
dw_time_format_local (gint64 time, const char *format)
{
  g_autoptr (GDateTime) local = dw_time_to_local (time);

  return local != NULL ? g_date_time_format (local, format) : NULL;
}
