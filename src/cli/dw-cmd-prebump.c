#include "dw-cmd-prebump.h"

#include "base/dw-text.h"
#include "check/report/dw-report-store.h"
#include "dw-output.h"
#include "os/dw-system.h"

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

static const char *
spell (const DwJson *value)
{
  if (!dw_json_is (value, DW_JSON_BOOL))
    return "None";
  return dw_json_bool (value, NULL) ? "True" : "False";
}

/* Scripts read this line, so it is not translated. */
static void
print_summary (const DwJson *entry)
{
  const DwJson *matches = dw_json_get (entry, "evidence.fresh_session_matches_baseline");
  const char *driver = dw_json_string (entry, "driver");
  const char *error = dw_json_string (entry, "error");
  g_autofree char *line = dw_text_to_line (error != NULL ? error : "None", MAX_LINE);

  dw_output (dw_json_bool (matches, NULL) ? DW_STYLE_GOOD : DW_STYLE_BAD,
             "%s: driver=%s ok=%s fresh_matches_baseline=%s error=%s\n", entry->key,
             driver != NULL ? driver : "None", spell (dw_json_get (entry, "ok")), spell (matches),
             line);
}

static void
print_note (const char *agent, const char *text)
{
  g_autofree char *line = text != NULL ? dw_text_to_line (text, MAX_LINE) : NULL;

  if (line != NULL)
    g_printerr ("%s: %s\n", agent, line);
}

static void
print_finding (const char *agent, const DwJson *finding)
{
  static const char *const keys[] = { "bucket", "key", "expected", "observed", "impact" };
  g_autoptr (GString) text = g_string_new (dw_json_string (finding, "kind"));

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    if (dw_json_string (finding, keys[i]) != NULL)
      g_string_append_printf (text, " %s=%s", keys[i], dw_json_string (finding, keys[i]));
  print_note (agent, text->str);
}

static void
print_notes (const DwJson *entry)
{
  const char *log = dw_json_string (entry, "stderr_file");
  g_autofree char *logs = log != NULL ? g_path_get_dirname (log) : NULL;
  g_autofree char *where = logs != NULL ? g_strdup_printf (_ ("Its logs are in %s"), logs) : NULL;
  const char *message = dw_json_string (entry, "message");
  const char *sandbox = dw_json_string (entry, "sandbox");
  g_autofree char *kept =
      sandbox != NULL ? g_strdup_printf (_ ("Its sandbox is kept in %s"), sandbox) : NULL;
  guint count = 0;

  DW_JSON_FOREACH (warning, dw_json_get (entry, "evidence.auth_warnings"))
    print_note (entry->key, dw_json_string (warning, NULL));
  print_note (entry->key, message != NULL ? _ (message) : NULL);
  DW_JSON_FOREACH (finding, dw_json_get (entry, "evidence.schema_diff.findings"))
    if (count++ < MAX_FINDINGS_SHOWN)
      print_finding (entry->key, finding);
  if (count > MAX_FINDINGS_SHOWN)
    print_note (entry->key, _ ("The report has more findings."));
  print_note (entry->key, dw_json_bool (entry, "ok") ? NULL : where);
  print_note (entry->key, kept);
}

static void
print_report (const DwCommand *command, const DwPrebump *prebump)
{
  g_autofree char *text = dw_object_to_text (prebump->report);
  g_autoptr (DwJson) report = dw_json_parse (text, -1, NULL);

  if (command->json)
    dw_output_object (prebump->report);
  else
    dw_output (DW_STYLE_PLAIN, "%s\n", prebump->path);

  DW_JSON_FOREACH (entry, dw_json_get (report, "results"))
    {
      if (!command->json)
        print_summary (entry);
      (void) fflush (stdout);
      print_notes (entry);
    }
}

static DwPrebump *
run_until_interrupted (const DwContext *context, DwPrebumpOptions options, gboolean verbose,
                       GError **error)
{
  g_autoptr (DwInterrupt) interrupt = dw_interrupt_new ();

  options.on_step = step_cb;
  options.on_log = verbose ? log_cb : NULL;
  return dw_prebump_run (context, &options, dw_interrupt_get_cancellable (interrupt), error);
}

int
dw_cmd_prebump_run (DwCommand *command, const DwPrebumpOptions *options, const char *output,
                    gboolean verbose)
{
  const DwContext *context = dw_command_get_context (command);
  g_autoptr (DwPrebump) prebump = NULL;
  g_autoptr (GError) error = NULL;

  if (context == NULL)
    return command->status;
  if (options->timeout_seconds < 0)
    return dw_command_fail_usage (command, _ ("--timeout-seconds cannot be negative"));
  if (options->allow_real_home && !options->live)
    print_note ("driftwood", _ ("--allow-real-home has no effect without --live."));

  prebump = run_until_interrupted (context, *options, verbose, &error);
  if (prebump != NULL && prebump->report == NULL)
    {
      g_printerr ("%s\n", _ ("No agent that prebump can run is installed."));
      return DW_PREBUMP_MATCHED;
    }

  if (prebump != NULL)
    print_report (command, prebump);
  if (prebump == NULL || (output != NULL && !dw_report_export (prebump->report, output, &error)))
    {
      dw_command_fail (command, error);
      return DW_PREBUMP_REFUSED;
    }
  return (int) prebump->status;
}

int
dw_cmd_prebump (DwCommand *command)
{
  DwPrebumpOptions options = { 0 };
  g_auto (GStrv) agents = NULL;
  g_autofree char *output = NULL;
  gboolean verbose = FALSE;
  g_autofree char *unused_text = NULL;
  gboolean unused_flag = FALSE;
  double unused_number = 0;
  const GOptionEntry entries[] = {
    { "agent", 0, 0, G_OPTION_ARG_STRING_ARRAY, &agents,
      N_ ("Run only this agent; may be repeated"), N_ ("AGENT") },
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
  return dw_cmd_prebump_run (command, &options, output, verbose);
}
