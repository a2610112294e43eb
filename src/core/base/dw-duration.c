#include "base/dw-duration.h"

#include <glib/gi18n.h>

char *
dw_duration_format (gint64 milliseconds)
{
  guint seconds = (guint) CLAMP (milliseconds / 1000, 0, G_MAXINT);
  guint minutes = seconds / 60;
  guint hours = minutes / 60;

  if (hours >= 24 && hours % 24 == 0)
    return g_strdup_printf (ngettext ("%u day", "%u days", hours / 24), hours / 24);
  if (hours >= 24)
    return g_strdup_printf (_ ("%u d %u h"), hours / 24, hours % 24);
  if (hours > 0)
    return g_strdup_printf (_ ("%u h %u min"), hours, minutes % 60);
  if (minutes > 0)
    return g_strdup_printf (_ ("%u min"), minutes);

  /* Translators: a duration in seconds. */
  return seconds > 0 ? g_strdup_printf (_ ("%u s"), seconds) : NULL;
}
