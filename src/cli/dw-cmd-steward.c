/* One agent's check, in plain sentences, with a bug report that is safe to share. */
#include "dw-cmd-check.h"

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
  DwCheckReport *report;
  const DwAgentResult *result;
} Steward;

static void
steward_clear (Steward *self)
{
  g_free (self->out);
  g_clear_pointer (&self->report, dw_check_report_unref);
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
  const char *folder = self->out != NULL ? self->out : self->report->header.folder;
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GError) error = NULL;

  if (dw_files_write_private (path, text, -1, &error))
    say (self, _ ("Saved %s"), path);
  else
    dw_command_fail (self->command, error);
}

static void
save_sample (const Steward *self)
{
  g_autofree char *name =
      g_strdup_printf ("redacted-sample/%s-drift-sample.jsonl", self->agent->key);
  g_autoptr (GError) error = NULL;
  g_autofree char *lines = dw_service_dup_drift_sample (
      dw_command_get_service (self->command), self->agent, self->result->findings, NULL, &error);

  if (lines == NULL)
    say (self, "%s", error->message);
  else if (*lines != '\0')
    save (self, name, lines);
}

static void
save_issue (const Steward *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = dw_check_dup_bug_report (self->result, &error);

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
  const DwDiff *diff = dw_agent_result_get_deciding_diff (self->result);
  guint n_shown = 0;

  for (guint i = 0; diff != NULL && i < diff->missing->len && n_shown < SHOWN_MISSING; i++)
    {
      const DwShapeName *name = &g_array_index (diff->missing, DwShapeName, i);

      if (name->key != NULL)
        continue;
      if (n_shown++ == 0)
        say (self, "\n%s",
             _ ("These known parts did not occur. That is not drift, as no session uses every "
                "feature:"));
      say (self, "  %s", name->bucket);
    }
}

static void
say_failures (const Steward *self)
{
  g_auto (GStrv) failures = dw_agent_result_dup_failures (self->result);

  for (GStrv failure = failures; *failure != NULL; failure++)
    say (self, "  %s", *failure);
}

static int
report_drift (const Steward *self)
{
  say (self, _ ("The way that %s stores its sessions has changed."), self->agent->name);
  say_failures (self);
  if (!self->command->json)
    dw_summary_print_findings (self->result->findings, SHOWN_FINDINGS);
  explain_missing (self);

  say (self, "%s", "");
  if (!self->no_sample)
    save_sample (self);
  save_issue (self);
  return EXIT_DRIFT;
}

static int
report_match (const Steward *self)
{
  g_auto (GStrv) successes = dw_agent_result_dup_successes (self->result);

  for (GStrv success = successes; *success != NULL; success++)
    say (self, "%s", *success);
  say_failures (self);
  return DW_EXIT_OK;
}

static int
conclude (const Steward *self)
{
  DwUnknownReason reason = self->result->decision.unknown_reason;

  /* A repair hides the drift from its user, but everyone else still needs a new reader. */
  if (dw_agent_result_has_changes (self->result) || !dw_repairs_is_empty (self->result->repairs))
    return report_drift (self);
  if (reason == DW_UNKNOWN_NONE)
    return report_match (self);

  say (self, _ ("%s cannot be checked. %s"), self->agent->name,
       dw_unknown_reason_describe (reason, DW_AUDIENCE_TERMINAL));
  return EXIT_CANNOT;
}

static gboolean
run_check (Steward *self, GError **error)
{
  const char *const agents[] = { self->agent->key, NULL };
  DwCheckOptions options = self->options;

  options.agents = agents;
  options.is_for_steward = TRUE;
  if (self->out != NULL && !dw_files_make_private_folder (self->out, error))
    return FALSE;

  self->report = dw_cmd_check_run (self->command, options, error);
  if (self->report != NULL)
    self->result = dw_check_report_find (self->report, self->agent->key);
  return self->report != NULL;
}

static void
print_json (const DwCheckReport *report)
{
  g_autoptr (JsonObject) json = dw_check_report_to_json (report);

  dw_output_object (json);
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
  if (self.agent == NULL || !dw_command_prepare (command))
    return EXIT_CANNOT;
  if (!run_check (&self, &error))
    {
      dw_command_fail (command, error);
      return EXIT_CANNOT;
    }

  if (command->json)
    print_json (self.report);
  else if (self.verbose)
    dw_summary_print_codes (self.report);
  return conclude (&self);
}
