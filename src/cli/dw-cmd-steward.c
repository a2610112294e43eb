/* One agent's check, in plain sentences, with a bug report that is safe to share. */
#include "check/dw-check.h"
#include "check/report/dw-drift-sample.h"
#include "dw-check-summary.h"
#include "dw-cmd-check.h"
#include "dw-output.h"
#include "os/dw-files.h"
#include "json/dw-object-view.h"

#include <math.h>
#include <stdarg.h>

#define EXIT_DRIFT 1
#define EXIT_CANNOT 2
#define SHOWN_FINDINGS 50
#define SHOWN_MISSING 8

typedef struct
{
  DwCommand *command;
  gboolean list_agents;
  char *out;
  gboolean no_sample;
  gboolean verbose;
  DwCheckOptions options;

  const DwAgent *agent;
  JsonObject *report;
  JsonObject *result;
} Steward;

static void
steward_clear (Steward *self)
{
  g_free (self->out);
  g_clear_pointer (&self->report, json_object_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Steward, steward_clear)

/* With --json, standard output is the report alone. */
G_GNUC_PRINTF (2, 3)
static void
say (const Steward *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list values;

  va_start (values, format);
  text = g_strdup_vprintf (format, values);
  va_end (values);
  if (!self->command->json)
    dw_output (DW_STYLE_PLAIN, "%s\n", text);
}

static gboolean
parse (Steward *self)
{
  /* clang-format off */
  const GOptionEntry entries[] = {
    { "list-agents", 0, 0, G_OPTION_ARG_NONE, &self->list_agents, N_("List the agents") },
    { "out", 0, 0, G_OPTION_ARG_FILENAME, &self->out,
      N_("Write the issue text and the sample to FOLDER"), N_("FOLDER") },
    { "no-sample", 0, 0, G_OPTION_ARG_NONE, &self->no_sample, N_("Write no redacted sample") },
    { "offline", 0, 0, G_OPTION_ARG_NONE, &self->options.offline, N_("Fetch nothing") },
    { "timeout", 0, 0, G_OPTION_ARG_DOUBLE, &self->options.timeout_seconds,
      N_("Time limit of each request"), N_("SECONDS") },
    { "verbose", 0, 0, G_OPTION_ARG_NONE, &self->verbose, N_("Also print the verdict’s codes") },
    { NULL },
  };
  /* clang-format on */
  DwCommand *command = self->command;

  if (!dw_command_parse (command, _ ("AGENT"), entries, 0, 1))
    return FALSE;

  if (command->arguments[0] == NULL && !self->list_agents)
    dw_command_fail_usage (command, _ ("Name an agent; --list-agents lists them"));
  else if (!isfinite (self->options.timeout_seconds) || self->options.timeout_seconds < 0)
    dw_command_fail_usage (command, _ ("A time limit is a positive number of seconds"));
  return command->status == DW_EXIT_OK && dw_command_get_context (command) != NULL;
}

static int
list_agents (const DwCommand *command)
{
  g_autoptr (DwTable) table = dw_table_new ("ll");
  g_autoptr (JsonArray) keys = json_array_new ();

  for (guint i = 0; i < command->context->agents->len; i++)
    {
      const DwAgent *agent = command->context->agents->pdata[i];

      json_array_add_string_element (keys, agent->key);
      dw_table_add (table, DW_STYLE_BOLD, "%s", agent->key);
      dw_table_add (table, DW_STYLE_PLAIN, "%s", agent->name);
    }

  if (command->json)
    dw_output_array (keys);
  else
    dw_table_print (table);
  return DW_EXIT_OK;
}

static void
save (const Steward *self, const char *name, const char *text)
{
  const char *folder = self->out != NULL ? self->out : dw_view_string (self->report, "report_dir");
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GError) error = NULL;

  if (dw_files_write_private (path, text, -1, &error))
    say (self, _ ("Saved %s"), path);
  else
    dw_command_fail (self->command, error);
}

static void
save_sample (const Steward *self, JsonArray *findings)
{
  g_autofree char *name =
      g_strdup_printf ("redacted-sample/%s-drift-sample.jsonl", self->agent->key);
  g_autoptr (GError) error = NULL;
  g_autofree char *lines =
      dw_drift_sample_collect (self->command->index, self->agent, findings, &error);

  if (lines == NULL)
    say (self, "%s", error->message);
  else if (*lines != '\0')
    save (self, name, lines);
}

static void
save_issue (const Steward *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = dw_result_dup_bug_report (self->result, self->agent, &error);

  if (text == NULL)
    {
      say (self, "%s", error->message);
      return;
    }

  save (self, "issue.md", text);
  say (self, "\n%s\n\n%s",
       _ ("Nothing was sent. To report this, paste the following into an issue:"), text);
}

static void
explain_missing (const Steward *self)
{
  JsonArray *missing = dw_view_array (self->result, "evidence.schema_diff.missing_types");

  if (dw_view_length (missing) > 0)
    say (self, "\n%s",
         _ ("These known parts did not occur. That is not drift, as no session uses every "
            "feature:"));
  for (guint i = 0; i < MIN (dw_view_length (missing), SHOWN_MISSING); i++)
    say (self, "  %s", json_array_get_string_element (missing, i));
}

static int
report_drift (const Steward *self)
{
  g_autoptr (JsonArray) findings = dw_result_ref_findings (self->result);
  g_auto (GStrv) failures = dw_summary_list_failures (self->result);

  say (self, _ ("The way that %s stores its sessions has changed."), self->agent->name);
  for (GStrv failure = failures; *failure != NULL; failure++)
    say (self, "  %s", *failure);
  if (!self->command->json)
    dw_summary_print_findings (findings, SHOWN_FINDINGS);
  explain_missing (self);

  say (self, "%s", "");
  if (!self->no_sample)
    save_sample (self, findings);
  save_issue (self);
  return EXIT_DRIFT;
}

/* Why a lack of drift proves nothing, or NULL. */
static const char *
find_obstacle (JsonObject *result)
{
  gboolean has_proof = dw_view_bool (result, "evidence.fresh_evidence_available");

  if (dw_view_string (result, "evidence.sample_freshness.cli_binary_path") == NULL)
    return _ ("Its command-line program is not installed.");
  if (dw_view_string (result, "installed.parsed_version") == NULL)
    return _ ("Its command-line program did not give its version.");
  if (dw_view_string (result, "weekly.local_schema.error") != NULL && !has_proof)
    return _ ("It has no sessions on this computer. Use it for a task, then check again.");
  if (!dw_view_bool (result, "evidence.schema_matches_baseline"))
    return _ ("Driftwood has no baseline to compare its sessions with.");
  if (dw_view_equals (result, "evidence.sample_freshness.stale_reason", "sample_older_than_cli"))
    return _ ("The sample is stale: its sessions are older than the installed build. Start a new "
              "one, then check again.");
  if (dw_result_is_stale (result))
    return _ ("The sample is stale: it has no recent session. Start a new one, then check again.");
  if (dw_view_contains (result, "compatibility.blockers", "sample_coverage_too_thin"))
    return _ ("The sample is too thin. Use it for a task with tool calls, then check again.");
  return NULL;
}

static int
report_match (const Steward *self)
{
  guint n_sessions = (guint) dw_view_number (self->result, "weekly.local_schema.sampled_sessions");
  const char *installed = dw_view_string (self->result, "installed.parsed_version");
  g_auto (GStrv) failures = dw_summary_list_failures (self->result);

  if (n_sessions > 0)
    say (self,
         ngettext ("%s: the %u session that was sampled matches the known format.",
                   "%s: all %u sessions that were sampled match the known format.", n_sessions),
         self->agent->name, n_sessions);
  if (dw_view_bool (self->result, "evidence.fresh_evidence_available"))
    say (self, _ ("The session that prebump had %s write matches the known format."), installed);
  if (dw_view_bool (self->result, "diff.installed_newer_than_verified"))
    say (self, _ ("The verified version can be raised from %s to %s."),
         dw_view_string (self->result, "verified_version"), installed);
  for (GStrv failure = failures; *failure != NULL; failure++)
    say (self, "  %s", *failure);
  return DW_EXIT_OK;
}

static int
conclude (const Steward *self)
{
  const char *obstacle = find_obstacle (self->result);

  if (dw_result_has_drift (self->result) || dw_result_has_failed_contract (self->result))
    return report_drift (self);
  if (obstacle == NULL)
    return report_match (self);

  say (self, _ ("%s cannot be checked. %s"), self->agent->name, obstacle);
  return EXIT_CANNOT;
}

static gboolean
run_check (Steward *self, GError **error)
{
  const char *const agents[] = { self->agent->key, NULL };
  DwCheckOptions options = self->options;

  options.agents = agents;
  options.folder_suffix = "-steward";
  if (self->out != NULL && !dw_files_make_private_folder (self->out, error))
    return FALSE;

  self->report = dw_cmd_check_run (self->command, options, error);
  self->result = dw_view_object (dw_view_object (self->report, "results"), self->agent->key);
  return self->report != NULL;
}

int
dw_cmd_steward (DwCommand *command)
{
  g_auto (Steward) self = { command };
  g_autoptr (GError) error = NULL;

  if (!parse (&self))
    return command->status;
  if (self.list_agents)
    return list_agents (command);

  self.agent = dw_command_find_agent (command, command->arguments[0]);
  if (self.agent == NULL || dw_command_get_index (command) == NULL)
    return EXIT_CANNOT;
  if (!run_check (&self, &error))
    {
      dw_command_fail (command, error);
      return EXIT_CANNOT;
    }

  if (command->json)
    dw_output_object (self.report);
  else if (self.verbose)
    dw_summary_print_codes (self.report);
  return conclude (&self);
}
