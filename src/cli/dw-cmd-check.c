#include "dw-cmd-check.h"

#include <math.h>

#define EXIT_FAILED_ON 2

typedef struct
{
  char *mode;
  GStrv agents;
  char *output;
  char *fail_on;
  gboolean verbose;
  DwCheckOptions check;
  DwPrebumpOptions prebump;
} Flags;

static void
flags_clear (Flags *self)
{
  g_free (self->mode);
  g_strfreev (self->agents);
  g_free (self->output);
  g_free (self->fail_on);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Flags, flags_clear)

static gboolean
is_one_of (const char *word, const char *const *choices)
{
  return word == NULL || g_strv_contains (choices, word);
}

static gboolean
validate (DwCommand *command, const Flags *flags)
{
  const DwPrebumpOptions *prebump = &flags->prebump;

  if (!is_one_of (flags->mode, (const char *const[]){ "daily", "weekly", "prebump", NULL }))
    dw_command_fail_usage (command, _ ("--mode is daily, weekly or prebump, not “%s”"),
                           flags->mode);
  else if (!is_one_of (flags->fail_on, (const char *const[]){ "loss", "drift", "blocked", NULL }))
    dw_command_fail_usage (command, _ ("--fail-on is loss, drift or blocked, not “%s”"),
                           flags->fail_on);
  else if (!isfinite (flags->check.timeout_seconds) || flags->check.timeout_seconds < 0 ||
           prebump->timeout_seconds < 0)
    dw_command_fail_usage (command, _ ("A time limit is a positive number of seconds"));
  else if (prebump->live && g_strcmp0 (flags->mode, "prebump") != 0)
    dw_command_fail_usage (command, _ ("--live needs --mode prebump"));
  return command->status == DW_EXIT_OK;
}

static gboolean
parse (DwCommand *command, Flags *flags)
{
  DwCheckOptions *check = &flags->check;
  DwPrebumpOptions *prebump = &flags->prebump;

  /* clang-format off */
  const GOptionEntry entries[] = {
    { "mode", 0, 0, G_OPTION_ARG_STRING, &flags->mode,
      N_ ("weekly is the default; daily checks versions only"), "weekly|daily|prebump" },
    { "agent", 0, 0, G_OPTION_ARG_STRING_ARRAY, &flags->agents,
      N_("Check only this agent; may be repeated"), N_("AGENT") },
    { "output", 0, 0, G_OPTION_ARG_FILENAME, &flags->output,
      N_("Also write the report to FILE"), N_("FILE") },
    { "fail-on", 0, 0, G_OPTION_ARG_STRING, &flags->fail_on,
      N_("Exit with 2 on a loss, on any drift, or on a blocked verdict too"), "loss|drift|blocked" },
    { "offline", 0, 0, G_OPTION_ARG_NONE, &check->offline, N_("Fetch nothing") },
    { "skip-update", 0, 0, G_OPTION_ARG_NONE, &check->skip_update,
      N_("Fetch nothing, and run no version command") },
    { "force-fresh", 0, 0, G_OPTION_ARG_NONE, &check->force_fresh,
      N_("Treat the sessions as fresh, however old") },
    { "timeout", 0, 0, G_OPTION_ARG_DOUBLE, &check->timeout_seconds,
      N_("Time limit of each request"), N_("SECONDS") },
    { "verbose", 0, 0, G_OPTION_ARG_NONE, &flags->verbose,
      N_("Name failed probes and findings on standard error") },
    { "live", 0, 0, G_OPTION_ARG_NONE, &prebump->live,
      N_("Prebump: use your account, and spend its quota") },
    { "keep-sandbox", 0, 0, G_OPTION_ARG_NONE, &prebump->keep_sandbox,
      N_("Prebump: keep the agent’s temporary home") },
    { "allow-real-home", 0, 0, G_OPTION_ARG_NONE, &prebump->allow_real_home,
      N_("Prebump: let an agent that needs it run in your home") },
    { "timeout-seconds", 0, 0, G_OPTION_ARG_INT, &prebump->timeout_seconds,
      N_("Prebump: time limit of each agent"), N_("SECONDS") },
    { NULL },
  };
  /* clang-format on */

  return dw_command_parse (command, NULL, entries, 0, 0) && validate (command, flags);
}

/* Turns names and aliases into keys. */
static gboolean
resolve_agents (DwCommand *command, GStrv names)
{
  for (; names != NULL && *names != NULL; names++)
    if (!dw_command_resolve_agent (command, names))
      return FALSE;
  return TRUE;
}

static void
progress_cb (const DwAgent *agent, DwCheckStep step, double fraction, gpointer data)
{
  g_autofree char *text = dw_check_describe_step (agent, step);

  dw_output_progress (text);
}

DwCheckReport *
dw_cmd_check_run (DwCommand *command, DwCheckOptions options, GError **error)
{
  g_autoptr (DwInterrupt) interrupt = dw_interrupt_new ();
  DwCheckReport *report;

  options.progress = progress_cb;
  report = dw_service_check (dw_command_get_service (command), &options,
                             dw_interrupt_get_cancellable (interrupt), error);
  dw_output_progress (NULL);
  return report;
}

static void
print_aside (const char *agent, const char *text)
{
  g_autofree char *line = dw_text_to_line (text, 1000);

  g_printerr ("%s: %s\n", agent, line);
}

static void
explain (const DwAgentResult *result, gboolean verbose)
{
  g_auto (GStrv) failures = dw_agent_result_dup_failures (result);

  if (result->baseline_error != NULL)
    print_aside (result->agent, result->baseline_error);
  for (GStrv failure = failures; verbose && *failure != NULL; failure++)
    print_aside (result->agent, *failure);
  for (guint i = 0; verbose && i < result->findings->len; i++)
    {
      g_autofree char *text = dw_finding_describe (result->findings->pdata[i]);

      print_aside (result->agent, text);
    }
}

static gboolean
fails (const DwAgentResult *result, const char *fail_on)
{
  if (g_strcmp0 (fail_on, "loss") == 0)
    return dw_agent_result_has_loss (result);
  return fail_on != NULL && result->is_present &&
         (dw_agent_result_has_changes (result) ||
          (g_str_equal (fail_on, "blocked") && dw_verdict_is_blocked (result->decision.verdict)));
}

static int
present (DwCommand *command, const Flags *flags, const DwCheckReport *report, JsonObject *json)
{
  int status = DW_EXIT_OK;

  if (command->json)
    dw_output_object (json);
  else if (report->mode == DW_CHECK_WEEKLY && dw_stdio_is_terminal (DW_STDOUT))
    dw_summary_print_words (report);
  else
    dw_summary_print_codes (report);

  for (guint i = 0; i < report->results->len; i++)
    {
      explain (report->results->pdata[i], flags->verbose);
      if (fails (report->results->pdata[i], flags->fail_on))
        status = EXIT_FAILED_ON;
    }
  return status;
}

int
dw_cmd_check (DwCommand *command)
{
  g_auto (Flags) flags = { 0 };
  g_autoptr (DwCheckReport) report = NULL;
  g_autoptr (JsonObject) json = NULL;
  g_autoptr (GError) error = NULL;
  int status;

  if (!parse (command, &flags) || !resolve_agents (command, flags.agents))
    return command->status;

  flags.check.agents = flags.prebump.agents = (const char *const *) flags.agents;
  flags.prebump.force_fresh = flags.check.force_fresh;
  if (g_strcmp0 (flags.mode, "prebump") == 0)
    return dw_cmd_prebump_run (command, &flags.prebump, flags.output, flags.verbose);

  /* A daily check reads no session. */
  flags.check.mode = g_strcmp0 (flags.mode, "daily") == 0 ? DW_CHECK_DAILY : DW_CHECK_WEEKLY;
  command->no_refresh |= flags.check.mode == DW_CHECK_DAILY;
  if (!dw_command_prepare (command))
    return command->status;

  report = dw_cmd_check_run (command, flags.check, &error);
  if (report == NULL)
    return dw_command_fail (command, error);

  if (command->json || flags.output != NULL)
    json = dw_check_report_to_json (report);
  status = present (command, &flags, report, json);
  if (flags.output != NULL && !dw_report_export (json, flags.output, &error))
    return dw_command_fail (command, error);
  return status;
}
