/* `driftwood bench --probe`, against programs that stand in for Pi and OpenCode. */
#include "session-bench/dw-append-watch-private.h"
#include "support/dw-test-quoted.h"
#include "support/dw-test.h"

#include <glib/gstdio.h>

#define SESSIONS "$PI_CODING_AGENT_DIR/sessions/project"

/* In @code, $REAL is the user's home and `agent` does what the real one would. */
static void
install (const char *name, const char *code)
{
  g_autofree char *script =
      g_strdup_printf ("REAL='%s'\nagent () { '%s/fake-%s.py' \"$@\"; }\n"
                       "[ \"$1\" = --version ] && { echo 1.10.0; exit; }\n%s",
                       dw_test_path (""), dw_test_source_path ("tests/support"), name, code);

  dw_test_write_script (name, script);
}

static DwTestRun *
probe (const char *agent)
{
  DwTestRun *run = dw_test_run ("bench", "--probe", "--json", "--agent", agent, NULL);

  g_assert_cmpstr (run->err, ==, "");
  g_assert_cmpint (run->status, ==, 0);
  return run;
}

static void
test_file (void)
{
  g_autoptr (DwTestRun) run = NULL;
  g_autoptr (DwTestRun) later = NULL;
  g_autoptr (DwTestRun) list = NULL;
  g_autofree char *session = NULL;
  gsize size;

  install ("pi", "agent \"$@\"; cp " SESSIONS "/fake.jsonl $REAL/copy; printf 123 >" SESSIONS "/x");
  run = probe ("pi");
  g_assert_true (g_file_get_contents (dw_test_path ("copy"), &session, &size, NULL));
  dw_test_assert_contains (
      session, "\"List the files in the current directory, then say hello in one sentence.\"");
  dw_test_assert_contains (session, "README.md\\nnotes.txt\\ntides.csv");
  dw_test_assert_quoted (dw_json_get (run->json, "cards.pi"),
                         "{'sessions':0,'cells':{'S1':{'state':'pass','origin':'probed',"
                         "'version':'1.10.0','value':%" G_GSIZE_FORMAT
                         "},'C1':{'state':'not_run'}}}",
                         size);

  /* The result is kept, and the session is not. */
  g_assert_no_errno (g_remove (dw_test_path ("copy")));
  later = dw_test_run ("bench", "--agent", "pi", NULL);
  list = dw_test_run ("list", "--json", NULL);
  dw_test_assert_contains (later->out, "S1 Lean session  Pass");
  dw_test_assert_contains (later->out, "beside the transcript took 3 bytes");
  dw_test_assert_quoted (list->json, "[]");
  g_assert_false (g_file_test (dw_test_path ("copy"), G_FILE_TEST_EXISTS));
  g_assert_false (
      g_file_test (dw_test_path (".local/state/driftwood/reports/probe/pi"), G_FILE_TEST_EXISTS));
}

static void
test_large_file (void)
{
  g_autoptr (DwTestRun) run = NULL;

  install ("pi",
           "agent \"$@\"; printf '{\"type\":\"custom\",\"data\":\"%010000d\"}\\n' 0 >>" SESSIONS
           "/fake.jsonl");
  run = probe ("pi");
  dw_test_assert_quoted (run->json, "{'leaderboard':[{'results':{'S1':'fail'}}]}");
}

static void
test_database (void)
{
  g_autoptr (DwTestRun) run = NULL;

  install ("opencode", "agent");
  run = probe ("opencode");
  dw_test_assert_quoted (dw_json_get (run->json, "cards.opencode.cells.S1"),
                         "{'state':'fail','value':12288}");
  dw_test_assert_contains (run->out, "The run that created it left 32768 bytes");
}

static void
test_not_run (void)
{
  static const char *const cases[][2] = {
    { "echo 'Not logged in' >&2; exit 1", "demanded a sign-in" },
    { "echo 'Out of ink' >&2; exit 1", "Its output ended: Out of ink" },
    { "agent \"$@\"; mkdir -p $REAL/.pi; echo >$REAL/.pi/stray", "sandbox_breach" },
    { "exec sleep 60", "ran out of time" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (DwTestRun) run = NULL;

      if (g_str_has_prefix (cases[i][0], "exec"))
        dw_test_write_quoted (DW_TEST_CONFIG,
                              "{'agents':{'pi':{'prebump':{'timeout_seconds':1}}}}");
      install ("pi", cases[i][0]);
      run = probe ("pi");
      dw_test_assert_quoted (run->json, "{'leaderboard':[{'results':{'S1':'not_run'}}]}");
      dw_test_assert_contains (run->out, cases[i][1]);
    }
}

static void
test_cannot_start (void)
{
  g_autoptr (DwTestRun) run = NULL;

  dw_test_use_fixture ("pi/tools");
  dw_test_use_fixture ("amp/thread");
  run = dw_test_run ("bench", "--probe", "--json", "--agent", "pi", "--agent", "amp", NULL);
  dw_test_assert_contains (dw_json_string (run->json, "cards.pi.cells.S1.message"),
                           "not installed");
  dw_test_assert_contains (dw_json_string (run->json, "cards.amp.cells.S1.message"), "stub model");
}

static DwGrowth
watch_change (const char *after)
{
  g_autoptr (DwAppendWatch) watch = NULL;

  dw_test_write ("store/a.jsonl", "one\n");
  watch = dw_append_watch_new (g_strdupv ((char *[]){ (char *) dw_test_path ("store"), NULL }));
  dw_test_write ("store/a.jsonl", after);
  return dw_append_watch_finish (watch, dw_test_path ("store/a.jsonl"));
}

static void
test_growth (void)
{
  g_autoptr (DwTestRun) run = NULL;

  g_assert_cmpint (watch_change ("one\n"), ==, DW_GROWTH_UNSEEN);
  g_assert_cmpint (watch_change ("one\ntwo\n"), ==, DW_GROWTH_APPENDED);
  g_assert_cmpint (watch_change ("One\ntwo\n"), ==, DW_GROWTH_REWRITTEN);

  dw_test_use_fixture ("pi/tools");
  dw_test_write_quoted (".local/state/driftwood/probes/pi.json",
                        "{'bytes':9,'growth':'rewritten'}");
  run = dw_test_run ("bench", "--json", NULL);
  dw_test_assert_quoted (dw_json_get (run->json, "cards.pi.cells.O2"),
                         "{'state':'fail','origin':'probed'}");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/probe/file", test_file);
  dw_test_add ("/probe/large-file", test_large_file);
  dw_test_add ("/probe/database", test_database);
  dw_test_add ("/probe/not-run", test_not_run);
  dw_test_add ("/probe/cannot-start", test_cannot_start);
  dw_test_add ("/probe/growth", test_growth);
  return g_test_run ();
}
