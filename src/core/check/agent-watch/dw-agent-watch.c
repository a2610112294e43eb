#include "check/agent-watch/dw-agent-watch.h"

#include "base/dw-text.h"

#define MAX_ERROR_CHARS 2000

typedef struct
{
  const char *name;
  gboolean (*is_ok) (const DwJson *payload);
  gboolean ignores_exit_code;
} Parser;

static gboolean
says_ok (const DwJson *payload)
{
  return dw_json_bool (payload, "ok");
}

/* A reading whose every window is empty says that the screen it was scraped from has changed. */
static gboolean
has_usage (const DwJson *payload)
{
  DW_JSON_FOREACH (window, payload)
    if (dw_json_is_number (dw_json_get (window, "pct_left")))
      return says_ok (payload);
  return FALSE;
}

static gboolean
names_release (const DwJson *payload)
{
  const DwJson *version = dw_json_get (payload, "latestVersion");

  return version != NULL && !dw_json_is (version, DW_JSON_NULL);
}

/* The values of a probe's "parse". Users' configs have these names. */
static const Parser parsers[] = {
  { "codex_status_json", has_usage, FALSE },   { "claude_usage_json", has_usage, FALSE },
  { "claude_status_json", says_ok, FALSE },    { "cursor_sqlite_json", says_ok, FALSE },
  { "grok_update_json", names_release, TRUE },
};

static GStrv
capture_lines (const char *output)
{
  g_autoptr (GStrvBuilder) captured = g_strv_builder_new ();
  g_auto (GStrv) lines = g_strsplit (output, "\n", -1);

  for (GStrv line = lines; *line != NULL; line++)
    if (!dw_text_is_blank (*line))
      g_strv_builder_add (captured, g_strstrip (*line));
  return g_strv_builder_end (captured);
}

void
dw_agent_watch_parse_probe (DwProbeResult *probe, const char *output)
{
  g_return_if_fail (probe != NULL && output != NULL);

  if (g_strcmp0 (probe->parse, "capture_latest_sessions") == 0)
    probe->captured = capture_lines (output);

  for (gsize i = 0; i < G_N_ELEMENTS (parsers); i++)
    if (g_strcmp0 (probe->parse, parsers[i].name) == 0)
      {
        g_autoptr (DwJson) payload = dw_json_parse (output, -1, NULL);

        probe->ok = (probe->ok || parsers[i].ignores_exit_code) && parsers[i].is_ok (payload);
        if (probe->output == NULL && dw_json_is (payload, DW_JSON_OBJECT))
          probe->output = g_steal_pointer (&payload);
      }
}

static const char *
spell (gboolean value)
{
  return value ? "True" : "False";
}

char *
dw_agent_watch_format_prebump (const DwPrebumpResult *result)
{
  g_autofree char *error = NULL;

  g_return_val_if_fail (result != NULL, NULL);

  error = dw_text_to_line (result->error != NULL ? result->error : "None", MAX_ERROR_CHARS);
  return g_strdup_printf (
      "%s: driver=%s ok=%s fresh_matches_baseline=%s error=%s", result->agent,
      result->driver != NULL ? result->driver : "None", spell (result->failure == DW_FAILURE_NONE),
      result->diff != NULL ? spell (dw_diff_matches (result->diff)) : "None", error);
}
