#include "common/dw-wording.h"

#include <glib/gi18n.h>
#include <locale.h>

static gint64
get_day_number (GDateTime *time)
{
  gint64 offset = g_date_time_get_utc_offset (time) / G_TIME_SPAN_SECOND;

  return (g_date_time_to_unix (time) + offset) / (DW_TIME_DAY / 1000);
}

char *
dw_wording_day (gint64 time, gint64 now)
{
  g_autoptr (GDateTime) then = dw_time_to_local (time);
  g_autoptr (GDateTime) today = dw_time_to_local (now);
  gint64 days;

  if (then == NULL)
    return g_strdup (_ ("Undated"));

  days = get_day_number (today) - get_day_number (then);
  if (days == 0)
    return g_strdup (_ ("Today"));
  if (days == 1)
    return g_strdup (_ ("Yesterday"));
  if (days > 1 && days < 7)
    return g_date_time_format (then, "%A");
  if (g_date_time_get_year (then) == g_date_time_get_year (today))
    /* Translators: a day of this year, as in "Monday, March 2". */
    return g_date_time_format (then, _ ("%A, %B %-d"));
  /* Translators: a day of another year, as in "March 2, 2025". */
  return g_date_time_format (then, _ ("%B %-d, %Y"));
}

char *
dw_wording_time (gint64 time, gint64 now, gboolean with_day)
{
  g_autoptr (GDateTime) then = dw_time_to_local (time);
  g_autoptr (GDateTime) today = dw_time_to_local (now);

  if (then == NULL)
    return g_strdup ("");
  if (!with_day || get_day_number (then) == get_day_number (today))
    /* Translators: a time of day, as in "14:02". */
    return g_date_time_format (then, _ ("%H:%M"));
  if (g_date_time_get_year (then) == g_date_time_get_year (today))
    /* Translators: a short date, as in "Mar 2". */
    return g_date_time_format (then, _ ("%b %-d"));
  /* Translators: a short date, as in "Mar 2, 2025". */
  return g_date_time_format (then, _ ("%b %-d, %Y"));
}

char *
dw_wording_moment (gint64 time)
{
  /* Translators: a date and time, as in "Mar 2, 2026, 14:02". */
  return dw_time_format_local (time, _ ("%b %-d, %Y, %H:%M"));
}

char *
dw_wording_number (gint64 number)
{
  const struct lconv *rules = localeconv ();
  GString *text = g_string_new (NULL);

  /* A narrow space cannot be taken for a decimal comma. */
  const char *separator = g_str_equal (rules->decimal_point, ".") ? "," : "\u202f";

  g_string_printf (text, "%'lld", (long long) number);
  if (*rules->thousands_sep == '\0')
    for (gssize at = (gssize) text->len - 3; at > (number < 0); at -= 3)
      g_string_insert (text, at, separator);
  return g_string_free (text, FALSE);
}

char *
dw_wording_path (const char *path)
{
  g_autofree char *shortened = dw_path_abbreviate_home (path, NULL);

  return g_utf8_make_valid (shortened, -1);
}

char *
dw_wording_project (const char *path)
{
  g_autofree char *slashed = g_strdelimit (g_strdup (path), "\\", '/');
  g_autofree char *name = g_path_get_basename (slashed);

  return g_utf8_make_valid (name, -1);
}

const char *
dw_wording_agent (const DwContext *context, const char *key)
{
  const DwAgent *agent = dw_context_find_agent (context, key);

  return agent != NULL ? agent->name : key;
}
