#include "dw-cmd-check.h"

#include <stdio.h>

#define MAX_FINDINGS_SHOWN 8
#define MAX_LINE 2000

static void
step_cb (const DwAgent *agent, DwPrebumpStep step, gpointer data)
{
  g_autofree char *text =
      g_strdup_printf ("%s: %s…", agent->name, dw_prebump_step_get_label (step));

  dw_output_progress (step == DW_PREBUMP_STEP_DONE ? NULL : text);
}

static void
log_cb (const DwAgent *agent, const char *line, gpointer data)
{
  dw_output_progress (NULL);
  g_printerr ("%s| %s\n", agent->key, line);
}

static void
print_codes (const DwPrebumpResult *result)
{
  g_autofree char *line = dw_agent_watch_format_prebump (result);

  dw_output (DW_STYLE_PLAIN, "%s\n", line);
}

static void
print_sentence (const DwAgent *agent, const DwPrebumpResult *result)
{
  const char *trouble = dw_prebump_result_get_message (result);

  if (trouble != NULL)
    dw_output (DW_STYLE_BAD, "%s: %s\n", agent->name, trouble);
  else if (result->subscription_session_path != NULL)
    dw_output (DW_STYLE_GOOD,
               /* Translators: an agent, then its version. */
               _ ("%s %s wrote sessions that Driftwood can read, with an API key and with a "
                  "subscription login.\n"),
               agent->name, result->binary->version);
  else
    dw_output (DW_STYLE_GOOD,
               /* Translators: an agent, then its version. */
               _ ("%s %s wrote a session that Driftwood can read.\n"), agent->name,
               result->binary->version);
}

static void
print_answer (const DwAgent *agent, const DwPrebumpResult *result)
{
  static const DwStyle styles[] = {
    [DW_UPGRADE_UNKNOWN] = DW_STYLE_WARNING,
    [DW_UPGRADE_SAFE] = DW_STYLE_GOOD,
    [DW_UPGRADE_LOSSY] = DW_STYLE_BAD,
  };
  g_autofree char *answer = dw_candidate_dup_answer (result, agent->name);

  dw_output (styles[dw_prebump_result_get_upgrade (result)], "%s\n", answer);
}

static void
print_note (const char *agent, const char *text)
{
  g_autofree char *line = text != NULL ? dw_text_to_line (text, MAX_LINE) : NULL;

  if (line != NULL)
    g_printerr ("%s: %s\n", agent, line);
}

static void
print_finding (const char *agent, const DwFinding *finding)
{
  g_autofree char *expected =
      finding->expected != NULL ? g_strjoinv ("|", finding->expected) : NULL;
  const char *const fields[][2] = {
    { "bucket", finding->bucket },
    { "key", finding->key },
    { "expected", expected },
    { "observed", finding->observed },
    { "impact", dw_impact_to_string (finding->impact) },
  };
  g_autoptr (GString) text = g_string_new (dw_finding_kind_to_string (finding->kind));

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    if (fields[i][1] != NULL)
      g_string_append_printf (text, " %s=%s", fields[i][0], fields[i][1]);
  print_note (agent, text->str);
}

static void
print_notes (const DwPrebumpResult *result, gboolean has_sentence)
{
  const char *agent = result->agent;
  g_autofree char *logs =
      result->stderr_file != NULL ? g_path_get_dirname (result->stderr_file) : NULL;
  g_autofree char *where = logs != NULL ? g_strdup_printf (_ ("Its logs are in %s"), logs) : NULL;
  g_autofree char *kept = result->sandbox != NULL
                              ? g_strdup_printf (_ ("Its sandbox is kept in %s"), result->sandbox)
                              : NULL;
  guint n_findings = result->diff != NULL ? result->diff->findings->len : 0;

  for (guint i = 0; i < result->auth_warnings->len; i++)
    print_note (agent, result->auth_warnings->pdata[i]);
  print_note (agent, has_sentence ? result->error : dw_prebump_result_get_message (result));
  for (guint i = 0; i < MIN (n_findings, MAX_FINDINGS_SHOWN); i++)
    print_finding (agent, result->diff->findings->pdata[i]);
  if (n_findings > MAX_FINDINGS_SHOWN)
    print_note (agent, _ ("The report has more findings."));
  print_note (agent, result->failure != DW_FAILURE_NONE ? where : NULL);
  print_note (agent, kept);
}

static int
compare_agents (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 ((*(DwPrebumpResult *const *) a)->agent, (*(DwPrebumpResult *const *) b)->agent);
}

/* Returns FALSE if @output, which may be NULL, cannot be written. */
static gboolean
present (const DwCommand *command, DwPrebumpReport *report, const char *output, GError **error)
{
  g_autoptr (JsonObject) json = dw_prebump_report_to_json (report);
  gboolean is_candidate = ((DwPrebumpResult *) report->results->pdata[0])->candidate != NULL;
  gboolean uses_sentences = !command->json && (is_candidate || dw_stdio_is_terminal (DW_STDOUT));

  if (command->json)
    dw_output_object (json);
  else if (!uses_sentences)
    dw_output (DW_STYLE_PLAIN, "%s\n", report->header.path);

  g_ptr_array_sort (report->results, compare_agents);
  for (guint i = 0; i < report->results->len; i++)
    {
      const DwPrebumpResult *result = report->results->pdata[i];

      if (uses_sentences)
        (is_candidate ? print_answer : print_sentence) (
            dw_context_find_agent (command->context, result->agent), result);
      else if (!command->json)
        print_codes (result);
      (void) fflush (stdout);
      print_notes (result, uses_sentences);
    }

  if (uses_sentences)
    dw_output (DW_STYLE_PLAIN, _ ("The report is in %s\n"), report->header.path);
  return output == NULL || dw_report_export (json, output, error);
}

static DwPrebumpReport *
run_until_interrupted (DwService *service, DwPrebumpOptions options, gboolean verbose,
                       GError **error)
{
  g_autoptr (DwInterrupt) interrupt = dw_interrupt_new ();

  options.on_step = step_cb;
  options.on_log = verbose ? log_cb : NULL;
  return dw_service_prebump (service, &options, dw_interrupt_get_cancellable (interrupt), error);
}

int
dw_cmd_prebump_run (DwCommand *command, const DwPrebumpOptions *options, const char *output,
                    gboolean verbose)
{
  DwService *service = dw_command_get_service (command);
  g_autoptr (DwPrebumpReport) report = NULL;
  g_autoptr (GError) error = NULL;

  if (service == NULL)
    return command->status;
  if (options->timeout_seconds < 0)
    return dw_command_fail_usage (command, _ ("--timeout-seconds cannot be negative"));
  if (options->allow_real_home && !options->live)
    print_note ("driftwood", _ ("--allow-real-home has no effect without --live."));

  report = run_until_interrupted (service, *options, verbose, &error);
  if (report != NULL && report->results->len == 0)
    {
      g_printerr ("%s\n", _ ("No agent that prebump can run is installed."));
      return DW_PREBUMP_MATCHED;
    }

  if (report == NULL || !present (command, report, output, &error))
    {
      gboolean is_download = report == NULL && options->may_download &&
                             g_error_matches (error, G_IO_ERROR, G_IO_ERROR_FAILED);

      dw_command_fail (command, error);
      return is_download ? DW_PREBUMP_DRIVER_FAILED : DW_PREBUMP_REFUSED;
    }
  return (int) report->status;
}

/* Asks on the terminal. With none, the run itself refuses to download. */
static gboolean
ask_to_download (DwCommand *command, DwPrebumpOptions *options)
{
  DwContext *context = dw_command_get_context (command);
  g_autoptr (GError) error = NULL;
  g_autofree char *question = NULL;
  char reply[64] = "";

  if (context == NULL)
    return FALSE;
  if (!dw_prebump_check_options (context, options, &error))
    {
      dw_command_fail_usage (command, "%s", error->message);
      return FALSE;
    }
  if (options->may_download || dw_candidate_is_path (options->candidate) ||
      !dw_stdio_is_terminal (DW_STDIN) || !dw_stdio_is_terminal (DW_STDERR))
    return TRUE;

  question = dw_candidate_dup_question (dw_context_find_agent (context, options->agents[0]),
                                        options->candidate);
  /* Translators: keep the “y”, which is the answer that agrees. */
  g_printerr ("%s\n%s ", question, _ ("Download it? [y/N]"));
  options->may_download =
      fgets (reply, sizeof reply, stdin) != NULL &&
      g_regex_match_simple ("^\\s*y(es)?\\s*$", reply, G_REGEX_CASELESS | G_REGEX_RAW, 0);
  if (!options->may_download)
    {
      g_printerr ("%s\n", _ ("Nothing was downloaded."));
      command->status = DW_PREBUMP_REFUSED;
    }
  return options->may_download;
}

int
dw_cmd_prebump (DwCommand *command)
{
  DwPrebumpOptions options = { 0 };
  g_auto (GStrv) agents = NULL;
  g_autofree char *candidate = NULL;
  g_autofree char *output = NULL;
  gboolean verbose = FALSE;
  g_autofree char *unused_text = NULL;
  gboolean unused_flag = FALSE;
  double unused_number = 0;
  const GOptionEntry entries[] = {
    { "agent", 0, 0, G_OPTION_ARG_STRING_ARRAY, &agents,
      N_ ("Run only this agent; may be repeated"), N_ ("AGENT") },
    { "candidate", 0, 0, G_OPTION_ARG_FILENAME, &candidate,
      N_ ("Try this release or program in place of the installed one"),
      N_ ("latest|VERSION|PATH") },
    { "yes", 0, 0, G_OPTION_ARG_NONE, &options.may_download,
      N_ ("Download the candidate without asking") },
    { "live", 0, 0, G_OPTION_ARG_NONE, &options.live,
      N_ ("Use your account and its quota, not the stub model") },
    { "allow-real-home", 0, 0, G_OPTION_ARG_NONE, &options.allow_real_home,
      N_ ("With --live, let an agent that needs it run in your home") },
    { "keep-sandbox", 0, 0, G_OPTION_ARG_NONE, &options.keep_sandbox,
      N_ ("Keep the throwaway home") },
    { "timeout-seconds", 0, 0, G_OPTION_ARG_INT, &options.timeout_seconds,
      N_ ("Stop an agent after N seconds"), "N" },
    { "force-fresh", 0, 0, G_OPTION_ARG_NONE, &options.force_fresh,
      N_ ("Count the session as fresh, whichever build wrote it") },
    { "output", 0, 0, G_OPTION_ARG_FILENAME, &output, N_ ("Also write the report to FILE"),
      N_ ("FILE") },
    { "verbose", 0, 0, G_OPTION_ARG_NONE, &verbose, N_ ("Show the agents’ output") },

    /* "check --mode prebump" takes these too, and has no use for them either. */
    { "fail-on", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &unused_text },
    { "offline", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &unused_flag },
    { "skip-update", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &unused_flag },
    { "timeout", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_DOUBLE, &unused_number },
    { NULL },
  };

  if (!dw_command_parse (command, NULL, entries, 0, 0))
    return command->status;

  options.agents = (const char *const *) agents;
  options.candidate = candidate;
  if (candidate != NULL && !ask_to_download (command, &options))
    return command->status;
  return dw_cmd_prebump_run (command, &options, output, verbose);
}
