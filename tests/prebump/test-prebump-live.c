/* `driftwood prebump --live`, with stand-in programs and made-up keys. */
#include "os/dw-install.h"
#include "prebump/dw-driver.h"
#include "prebump/dw-prebump.h"
#include "support/dw-test-quoted.h"
#include "support/dw-test.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <utime.h>

#define KEY "made-up-key-0001"
#define TOKEN "made-up-token-0002"
#define LOGIN ".pi/agent/auth.json"

#define SAVE_PI                                                                                    \
  "cd ~/.pi/agent; mkdir -p sessions; t='\"timestamp\":\"2026-12-01T00:00:00Z\"'\n"                \
  "printf '{\"type\":\"session\",\"version\":3,\"id\":\"a\",\"cwd\":\"/\",%s}\\n"                  \
  "{\"type\":\"message\",\"id\":\"b\",%s,\"message\":{\"role\":\"user\",\"content\":\"%s\"}}\\n'"  \
  " $t $t \"$* $OPENAI_API_KEY\" >sessions/a.jsonl"

static void
install (const char *name, const char *code)
{
  g_autofree char *script =
      g_strdup_printf ("REAL='%s'\n[ \"$1\" = --version ] && { echo 1.10.0; exit; }\n"
                       "mkdir -p ~/.pi/agent\n%s",
                       dw_test_path (""), code);

  dw_test_write_script (name, script);
}

static DwTestRun *
prebump (const char *agent, int status, const char *flag)
{
  return dw_test_run_expect (
      dw_test_run ("prebump", "--live", "--json", "--agent", agent, flag, NULL), status);
}

static char *
read_output (const DwTestRun *run)
{
  char *text = NULL;

  g_assert_true (g_file_get_contents (
      dw_json_string (dw_json_first (dw_json_get (run->json, "results")), "stdout_file"), &text,
      NULL, NULL));
  return text;
}

static gboolean
reports_have (const char *text)
{
  const char *argv[] = { "grep", "-rqF", text, dw_test_path (".local/state"), NULL };
  g_autoptr (DwProcessResult) result = dw_process_run (&(DwProcessOptions){ argv }, NULL);

  g_assert_cmpint (result->exit_code, <=, 1);
  return result->exit_code == 0;
}

static void
test_key_first (void)
{
  g_autoptr (DwTestRun) run = NULL;
  g_autofree char *seen = NULL;

  g_setenv ("OPENAI_API_KEY", KEY, TRUE);
  g_setenv ("UNRELATED_TOKEN", TOKEN, TRUE);
  dw_test_write (LOGIN, "others may read this, but it is not needed");
  install ("pi", "ls ~/.pi/agent; echo \"$OPENAI_API_KEY,$UNRELATED_TOKEN\" | tee ~/log; " SAVE_PI);
  run = prebump ("pi", 0, "--keep-sandbox");
  seen = read_output (run);
  dw_test_assert_quoted (
      run->json,
      "{'results':{'pi':{'model_source':'live','network_isolated':false,'real_home':false}}}");
  g_assert_cmpstr (seen, ==, "****************,\n");
  g_assert_false (reports_have (KEY));
}

static void
test_lent_files (gconstpointer ending)
{
  g_autofree char *code =
      g_strconcat ("cd ~/.pi/agent; ls -l auth.json settings.json | cut -c 1-10; cat auth.json\n"
                   "echo 'token = renewed-token-0003' | tee auth.json auth.bak\n",
                   ending, NULL);
  g_autoptr (DwTestRun) run = NULL;
  g_autofree char *seen = NULL;
  g_autofree char *copy = NULL;
  g_autofree char *original = NULL;

  dw_test_write_with_mode (LOGIN, "{\"access\":\"" TOKEN "\"}\n", 0600);
  dw_test_write (".pi/agent/settings.json", "{}");
  install ("pi", code);
  run = prebump ("pi", g_str_equal (ending, SAVE_PI) ? 0 : 3, "--keep-sandbox");

  seen = read_output (run);
  copy = g_build_filename (dw_json_string (run->json, "results.pi.sandbox"), LOGIN, NULL);
  g_assert_true (g_str_has_prefix (seen, "-rw-------\n-rw-------\n{\"access\":\"***"));
  g_assert_false (g_file_test (copy, G_FILE_TEST_EXISTS));
  g_assert_false (reports_have (TOKEN));
  g_assert_false (reports_have ("renewed-token"));
  original = dw_test_read (LOGIN);
  dw_test_assert_contains (original, TOKEN);
}

static void
assert_unhygienic (const char *file, const char *cause)
{
  g_autoptr (DwTestRun) run = prebump ("pi", 4, NULL);
  const char *error = dw_json_string (run->json, "results.pi.error");

  g_assert_true (g_str_has_prefix (error, "hygiene_failed:"));
  dw_test_assert_contains (error, dw_test_path (file));
  dw_test_assert_contains (error, cause);
  g_assert_false (reports_have (TOKEN));
  g_assert_false (g_file_test (dw_test_path ("ran"), G_FILE_TEST_EXISTS));
}

static void
test_hygiene (void)
{
  g_autofree char *large = g_strnfill (65537, 'x');
  g_autoptr (DwTestRun) run = NULL;

  install ("pi", "touch \"$REAL/ran\"; " SAVE_PI);
  dw_test_write_with_mode (LOGIN, large, 0600);
  assert_unhygienic (LOGIN, "65536");
  dw_test_write_with_mode (LOGIN, TOKEN, 0600);
  g_chmod (dw_test_path (LOGIN), 0640);
  assert_unhygienic (LOGIN, "0640");
  dw_test_write_with_mode (LOGIN, TOKEN, 0600);
  dw_test_write (".pi/agent/settings.json", large);
  assert_unhygienic (".pi/agent/settings.json", "65536");

  dw_test_write (".pi/agent/settings.json", large + 1);
  g_utime (dw_test_path (LOGIN), &(struct utimbuf){ 1000000000, 1000000000 });
  run = prebump ("pi", 0, NULL);
  dw_test_assert_contains (run->err, "older than 90 days");
  g_assert_cmpuint (dw_json_get (run->json, "results.pi.evidence.auth_warnings")->length, ==, 1);
}

/* The agent stays in the way until the signal comes. After SIGKILL the next run cleans up. */
static void
test_signal (gconstpointer data)
{
  int number = GPOINTER_TO_INT (data);
  g_autofree char *program = dw_install_find_program ("driftwood");
  g_autoptr (GSubprocess) process = NULL;
  char byte;

  dw_test_write_with_mode (LOGIN, TOKEN, 0600);
  install ("pi", "echo up; exec sleep 600");
  process = g_subprocess_new (G_SUBPROCESS_FLAGS_STDERR_PIPE, NULL, program, "prebump", "--live",
                              "--verbose", "--agent=pi", NULL);
  g_assert_cmpint (
      g_input_stream_read (g_subprocess_get_stderr_pipe (process), &byte, 1, NULL, NULL), ==, 1);
  g_assert_true (reports_have (TOKEN));

  g_subprocess_send_signal (process, number);
  g_assert_true (g_subprocess_wait (process, NULL, NULL));
  g_assert_cmpint (g_subprocess_get_term_sig (process), ==, number);
  if (number == SIGKILL)
    {
      install ("pi", SAVE_PI);
      dw_test_run_free (prebump ("pi", 0, NULL));
    }
  g_assert_false (reports_have (TOKEN));
}

static void
test_real_home_after_breach (void)
{
  g_autoptr (DwTestRun) run = NULL;

  install ("pi", "mkdir -p \"$REAL/.pi/agent\"; echo \"$@\" >>\"$REAL/.pi/agent/log\"; " SAVE_PI);
  dw_test_run_free (prebump ("pi", 4, NULL));
  run = prebump ("pi", 0, "--allow-real-home");
  dw_test_assert_quoted (run->json, "{'results':{'pi':{'real_home':true,'session_path':'%s'}}}",
                         dw_test_path (".pi/agent/sessions/a.jsonl"));
}

static void
test_logins_in_database (void)
{
  g_autoptr (DwTestRun) run = NULL;

  install (
      "opencode",
      "mkdir -p $XDG_DATA_HOME/opencode; python3 -c 'import sqlite3, sys; sqlite3.connect "
      "(sys.argv[1]).executescript (\"\"\"\n"
      "CREATE TABLE session (id, time_updated); INSERT INTO session VALUES (\"ses_kept\", 1);\n"
      "CREATE TABLE credential (value); INSERT INTO credential VALUES (\"" TOKEN
      "\");\"\"\")' $XDG_DATA_HOME/opencode/opencode.db");
  run = prebump ("opencode", 2, NULL);
  g_assert_true (reports_have ("ses_kept"));
  g_assert_false (reports_have (TOKEN));
}

static void
check_recipe (const DwAgent *agent, const char *folder)
{
  const char *const *variables = agent->spec->prebump->env_vars;
  g_autoptr (DwProgram) program = dw_program_find ("agent");
  g_autoptr (DwSandbox) sandbox = dw_sandbox_new (folder, NULL, NULL);
  g_autoptr (DwDriverRun) run = NULL;

  if (variables[0] != NULL)
    g_setenv (variables[0], KEY, TRUE);
  run = dw_driver_run (agent, sandbox, &(DwDriverOptions){ program }, NULL, NULL);
  if (variables[0] != NULL)
    g_unsetenv (variables[0]);

  g_assert_true (dw_driver_check_contract (agent, NULL));
  g_assert_true (dw_driver_run_check (run, agent, NULL));
  dw_test_assert_contains (run->process->out, run->prompt);
  g_assert_null (strchr (run->process->out, '{'));
  g_assert_null (strchr (run->process->out, '*'));
  g_assert_cmpint (strstr (run->process->err, "=****************\n") != NULL, ==,
                   variables[0] != NULL);
}

/* Each gives the prompt, leaves no placeholder, and keeps its key off the command line. */
static void
test_every_recipe (void)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  guint count = 0;

  dw_test_write_script ("agent", "echo \"$@\"; env >&2");
  for (guint i = 0; i < context->agents->len; i++)
    {
      const DwAgent *agent = context->agents->pdata[i];

      g_assert_cmpint (dw_prebump_can_run (agent, TRUE), ==, agent->spec->prebump != NULL);
      if (dw_prebump_can_run (agent, TRUE))
        check_recipe (agent, dw_test_path (agent->key));
      count += dw_prebump_can_run (agent, TRUE);
    }
  g_assert_cmpuint (count, >=, 16);
}

typedef struct
{
  const char *agent, *program, *arguments;
  const char *code; /* Saves a session that has "$SAID". */
  gboolean goes_home;
} StandIn;

static const StandIn stand_ins[] = {
  { "cursor", "cursor-agent",
    "--print --output-format stream-json --mode ask --trust --sandbox enabled --workspace /",
    "d=~/.cursor/projects/p/agent-transcripts/$$; mkdir -p $d\n"
    "printf "
    "'{\"role\":\"user\",\"message\":{\"content\":[{\"type\":\"text\",\"text\":\"%s\"}]}}\\n' "
    "\"$SAID\" >$d/$$.jsonl",
    TRUE },
  { "hermes", "hermes", "--accept-hooks --ignore-rules",
    "mkdir -p ~/.hermes; python3 -c 'import os, sqlite3, sys, time\n"
    "db = sqlite3.connect (os.path.expanduser (\"~/.hermes/state.db\"), isolation_level = None)\n"
    "db.execute (\"CREATE TABLE IF NOT EXISTS sessions (id, source, started_at)\")\n"
    "db.execute (\"CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY, session_id, role, "
    "content, timestamp)\")\n"
    "db.execute (\"INSERT INTO sessions VALUES (?, ?, ?)\", [sys.argv[1], \"cli\", time.time ()])\n"
    "db.execute (\"INSERT INTO messages VALUES (NULL, ?, ?, ?, ?)\", [*sys.argv[1:], time.time "
    "()])' $$ user \"$SAID\"",
    TRUE },
  { "antigravity", "agy", "-p List",
    "d=~/.gemini/antigravity-cli/brain/$$/.system_generated/logs; mkdir -p $d\n"
    "printf "
    "'{\"step_index\":0,\"source\":\"USER_EXPLICIT\",\"type\":\"USER_INPUT\",\"status\":\"DONE\","
    "\"created_at\":\"2026-06-20T10:00:00Z\",\"content\":\"%s\"}\\n' \"$SAID\" "
    ">$d/transcript.jsonl",
    TRUE },
  { "grok", "grok", "--always-approve --disable-web-search --output-format plain",
    "d=~/.grok/sessions/p/$(echo \"$SAID\" | sed 's/.*--session-id //; s/ .*//'); mkdir -p $d\n"
    "echo '{\"type\":\"user\",\"content\":[{\"type\":\"text\",\"text\":\"Hello\"}]}' "
    ">$d/chat_history.jsonl",
    FALSE },
};

static void
test_live_only (gconstpointer data)
{
  const StandIn *agent = data;
  g_autofree char *own = g_strconcat ("echo \"$@\"; SAID=$*\n", agent->code, NULL);
  g_autofree char *foreign = g_strconcat ("SAID=other\n", agent->code, NULL);
  g_autoptr (DwTestRun) stubbed = dw_test_run ("prebump", "--agent", agent->agent, NULL);
  g_autoptr (DwTestRun) at_home = NULL;
  g_autoptr (DwTestRun) lost = NULL;
  g_autofree char *seen = NULL;

  g_assert_cmpint (stubbed->status, ==, 4);
  dw_test_assert_contains (stubbed->out, "--live");

  install (agent->program, own);
  dw_test_run_free (prebump (agent->agent, 0, NULL));
  at_home = prebump (agent->agent, 0, "--allow-real-home");
  seen = read_output (at_home);
  dw_test_assert_contains (seen, agent->arguments);
  g_assert_cmpint (
      dw_json_bool (dw_json_first (dw_json_get (at_home->json, "results")), "real_home"), ==,
      agent->goes_home);

  install (agent->program, foreign);
  lost = prebump (agent->agent, 3, "--allow-real-home");
  dw_test_assert_contains (lost->out, agent->goes_home ? "_marker_missing" : "_no_run_session");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  (void) signal (SIGINT, SIG_DFL);
  dw_test_add ("/live/key-first", test_key_first);
  dw_test_add_data ("/live/lent-files/pass", SAVE_PI, test_lent_files);
  dw_test_add_data ("/live/lent-files/failure", "exit 1", test_lent_files);
  dw_test_add ("/live/hygiene", test_hygiene);
  dw_test_add_data ("/live/signal/interrupt", GINT_TO_POINTER (SIGINT), test_signal);
  dw_test_add_data ("/live/signal/terminate", GINT_TO_POINTER (SIGTERM), test_signal);
#ifdef __linux__
  dw_test_add_data ("/live/signal/kill", GINT_TO_POINTER (SIGKILL), test_signal);
#endif
  dw_test_add ("/live/real-home-after-breach", test_real_home_after_breach);
  dw_test_add ("/live/logins-in-database", test_logins_in_database);
  dw_test_add ("/live/every-recipe", test_every_recipe);
  for (gsize i = 0; i < G_N_ELEMENTS (stand_ins); i++)
    {
      g_autofree char *path = g_strconcat ("/live/only/", stand_ins[i].agent, NULL);

      dw_test_add_data (path, &stand_ins[i], test_live_only);
    }
  return g_test_run ();
}
