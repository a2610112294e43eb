#include "agents/dw-retention.h"

#include "os/dw-files.h"

#include <string.h>

#define MAX_DAYS 100000

gboolean
dw_agent_has_retention (const DwAgent *agent)
{
  return agent->spec->retention.days > 0 || agent->spec->retention.count > 0;
}

/* A number of days, or a text such as "12h", "30d", "4w" or "2m". Negative if it is neither. */
static double
parse_days (const DwJson *value)
{
  static const char units[] = "hdwm";
  static const double days[] = { 1.0 / 24, 1, 7, 30 };
  const char *text = dw_json_string (value, NULL);
  const char *unit;
  char *end;
  double number;

  if (text == NULL)
    return dw_json_is_number (value) ? dw_json_double (value, NULL) : -1;

  number = g_ascii_strtod (text, &end);
  unit = end != text && strlen (end) == 1 ? strchr (units, *end) : NULL;
  return unit != NULL ? number * days[unit - units] : -1;
}

static const DwJson *
get_setting (const DwJson *settings, const char *key)
{
  return key != NULL ? dw_json_get (settings, key) : NULL;
}

DwRetention
dw_retention_load (const DwAgent *agent, const char *root)
{
  const DwRetentionSpec *spec = &agent->spec->retention;
  DwRetention self = { DW_NEVER_DUE, spec->count, spec->by_last_event };
  double days = spec->days > 0 ? (double) spec->days : -1;
  gboolean is_enabled = TRUE;

  for (const char *const *name = spec->files; *name != NULL; name++)
    {
      g_autofree char *path = g_canonicalize_filename (*name, root);
      g_autoptr (DwJson) settings = dw_agent_load_settings (path);
      const DwJson *age = get_setting (settings, spec->age_key);
      const DwJson *count = get_setting (settings, spec->count_key);
      const DwJson *enabled = get_setting (settings, spec->enabled_key);

      if ((settings == NULL && dw_files_exists (path)) || (age != NULL && !(parse_days (age) >= 0)))
        self.is_guess = TRUE;
      else if (age != NULL)
        days = parse_days (age);
      if (dw_json_int (count, NULL) > 0)
        self.max_count = (guint) MIN (dw_json_int (count, NULL), G_MAXINT32);
      if (dw_json_is (enabled, DW_JSON_BOOL))
        is_enabled = dw_json_bool (enabled, NULL);
    }

  if (!is_enabled)
    self.max_count = 0;
  else if (days >= 0 && days < MAX_DAYS)
    self.max_age = (gint64) (days * (double) DW_TIME_DAY);
  return self;
}

gboolean
dw_retention_deletes (const DwRetention *self)
{
  return self->max_age != DW_NEVER_DUE || self->max_count > 0;
}

gint64
dw_retention_get_due (const DwRetention *self, gint64 changed_at, gint64 updated_at)
{
  gint64 time = self->by_last_event && updated_at > 0 ? MIN (updated_at, changed_at) : changed_at;

  return self->max_age != DW_NEVER_DUE ? MAX (time, 1) + self->max_age : DW_NEVER_DUE;
}
