#include "dw-filter-options.h"

#include "base/dw-time.h"
#include "os/dw-paths.h"

#include <string.h>

const GOptionEntry *
dw_filter_options_get_entries (DwFilterOptions *self, const GOptionEntry *own)
{
  const GOptionEntry common[] = {
    { "agent", 0, 0, G_OPTION_ARG_STRING, &self->agent, N_ ("Only this agent’s sessions"),
      N_ ("AGENT") },
    { "project", 0, 0, G_OPTION_ARG_FILENAME, &self->project,
      N_ ("Only those in this folder, or in one with this in its path"), N_ ("PROJECT") },
    { "machine", 0, 0, G_OPTION_ARG_STRING, &self->machine,
      N_ ("Only those from this machine; “local” is this one"), N_ ("NAME") },
    { "since", 0, 0, G_OPTION_ARG_STRING, &self->since,
      N_ ("From this day, time or age, such as 2026-03-01 or 7d"), N_ ("DATE") },
    { "until", 0, 0, G_OPTION_ARG_STRING, &self->until, N_ ("Up to and including this day or time"),
      N_ ("DATE") },
    { "starred", 0, 0, G_OPTION_ARG_NONE, &self->starred, N_ ("Only starred sessions") },
    { "limit", 0, 0, G_OPTION_ARG_INT, &self->limit, N_ ("At most N; 0 is all"), "N" },
    { NULL },
  };
  gsize count = 0;

  for (; own != NULL && own[count].long_name != NULL; count++)
    {
      g_assert (count + G_N_ELEMENTS (common) < G_N_ELEMENTS (self->entries));
      self->entries[count] = own[count];
    }
  memcpy (self->entries + count, common, sizeof common);
  return self->entries;
}

static gboolean
parse_bound (DwCommand *command, const char *text, gboolean is_end, gint64 *time)
{
  if (text == NULL)
    return TRUE;

  *time = dw_time_parse_bound (text, is_end);
  if (*time == DW_TIME_UNKNOWN)
    dw_command_fail_usage (command, _ ("“%s” is not a date; try 2026-03-01, yesterday or 7d"),
                           text);
  return *time != DW_TIME_UNKNOWN;
}

static void
make_project_absolute (DwFilterOptions *self)
{
  g_autofree char *typed = g_steal_pointer (&self->project);

  if (g_str_has_prefix (typed, "~/"))
    self->project = dw_path_expand_home (typed, NULL);
  else if (g_regex_match_simple ("^\\.\\.?(/|$)", typed, G_REGEX_RAW, 0))
    self->project = g_canonicalize_filename (typed, NULL);
  else
    self->project = g_steal_pointer (&typed);
}

gboolean
dw_filter_options_fill (DwFilterOptions *self, DwCommand *command, DwFilter *filter)
{
  const DwAgent *agent = self->agent != NULL ? dw_command_find_agent (command, self->agent) : NULL;

  if (self->agent != NULL && agent == NULL)
    return FALSE;
  if (self->limit < 0)
    {
      dw_command_fail_usage (command, _ ("The limit cannot be negative"));
      return FALSE;
    }

  if (self->project != NULL)
    make_project_absolute (self);

  *filter = (DwFilter){
    .agent = agent != NULL ? agent->key : NULL,
    .project = self->project,
    .machine = g_strcmp0 (self->machine, "local") == 0 ? "" : self->machine,
    .starred = self->starred,
    .limit = (guint) self->limit,
  };
  return parse_bound (command, self->since, FALSE, &filter->since) &&
         parse_bound (command, self->until, TRUE, &filter->until);
}

void
dw_filter_options_clear (DwFilterOptions *self)
{
  g_free (self->agent);
  g_free (self->project);
  g_free (self->machine);
  g_free (self->since);
  g_free (self->until);
}
