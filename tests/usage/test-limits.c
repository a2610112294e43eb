/* `driftwood limits`, from the agents' stores and from a status line. */
#include "os/dw-process.h"
#include "support/dw-test-quoted.h"
#include "support/dw-test.h"

#define MINUTE (G_GINT64_CONSTANT (60) * 1000)
#define SETTINGS ".claude/settings.json"

static gint64 start;

/* In seconds, as the agents write the end of a window. */
static long long
in_minutes (int minutes)
{
  return (start + minutes * MINUTE) / 1000;
}

static void G_GNUC_PRINTF (3, 4)
    append_record (const char *path, int age_minutes, const char *format, ...)
{
  g_autofree char *time = dw_time_format (start - age_minutes * MINUTE);
  g_autofree char *members = NULL;
  va_list values;

  va_start (values, format);
  members = g_strdup_vprintf (format, values);
  va_end (values);
  dw_test_append_quoted (path, "{'timestamp':'%s',%s}\n", time, members);
}

static const char *
start_codex (const char *root, int number)
{
  g_autofree char *id = g_strdup_printf ("01a1a0a3-0280-7c71-91b7-%012d", number);
  g_autofree char *path =
      g_strdup_printf ("%s/sessions/2026/11/03/rollout-2026-11-03T09-00-00-%s.jsonl", root, id);

  append_record (path, 20000, "'type':'session_meta','payload':{'id':'%s','cwd':'/work'}", id);
  append_record (path, 20000,
                 "'type':'event_msg','payload':{'type':'user_message','message':'Hi'}");
  return g_intern_string (path);
}

#define add_count(path, age, limits, ...)                                                          \
  append_record (path, age,                                                                        \
                 "'type':'event_msg','payload':{'type':'token_count','info':null,"                 \
                 "'rate_limits':{" limits "}}",                                                    \
                 __VA_ARGS__)

#define FIVE_HOURS "'primary':{'used_percent':%d,'window_minutes':300,'resets_at':%lld}"
#define WEEK "'secondary':{'used_percent':%d,'window_minutes':10080,'resets_at':%lld}"

static void
assert_limits (const char *expected)
{
  g_autoptr (DwTestRun) run = dw_test_run_expect (dw_test_run ("limits", "--json", NULL), 0);

  dw_test_assert_quoted (run->json, "%s", expected);
}

static void
test_latest_figure (void)
{
  const char *first = start_codex (".codex", 1);
  const char *second = start_codex (".codex", 2);
  g_autoptr (DwTestRun) text = NULL;

  assert_limits ("[]");
  add_count (first, 400, FIVE_HOURS "," WEEK, 90, in_minutes (-200), 40, in_minutes (3000));
  add_count (second, 500, FIVE_HOURS "," WEEK, 10, in_minutes (-200), 30, in_minutes (3000));
  assert_limits ("[{'agent':'codex','window':'five_hour','state':'reset','used_percent':null,"
                 "'seen_percent':90.0},{'window':'weekly','state':'old','used_percent':40.0}]");
  text = dw_test_run ("limits", NULL);
  dw_test_assert_contains (text->out, "Unknown  Reset 3 h 20 min ago");
  dw_test_assert_contains (text->out, "Seen 6 h 40 min ago");
  g_assert_null (strstr (text->out, "90%"));

  /* A placeholder, and a figure that is repeated after its window, say nothing. */
  add_count (second, 3, FIVE_HOURS "," WEEK, 5, in_minutes (290), 41, in_minutes (3000));
  add_count (first, 2, FIVE_HOURS, 90, in_minutes (-200));
  add_count (first, 1, "'primary':{'used_percent':0,'window_minutes':%d,'resets_at':0}", 0);
  assert_limits ("[{'state':'recent','used_percent':5.0},{'state':'recent','used_percent':41.0}]");

  add_count (first, 0, "'limit_id':'codex_x','limit_name':'Spark'," FIVE_HOURS, 0, in_minutes (99));
  assert_limits ("[{'scope':null,'used_percent':5.0},{'scope':null},"
                 "{'scope':'Spark','used_percent':0.0}]");
  dw_test_move (first, "elsewhere");
  assert_limits ("[{'used_percent':5.0},{'used_percent':41.0}]");
}

static void
test_older_builds (void)
{
  g_autofree char *end = dw_time_format (start + 50 * MINUTE);
  g_autofree char *expected = g_strdup_printf (
      "[{'window':'five_hour','resets_at':'%s'},{'window':'weekly','resets_at':null}]", end);

  add_count (start_codex (".codex", 1), 10,
             "'primary':{'used_percent':1.5,'window_minutes':299,'resets_in_seconds':%d},"
             "'secondary':{'used_percent':2,'window_minutes':10079}",
             3600);
  assert_limits (expected);
}

static void
test_accounts (void)
{
  const char *other = start_codex ("work", 2);

  dw_test_write_quoted (DW_TEST_CONFIG, "{'agents':{'codex':{'extra_roots':['~/work']}}}");
  add_count (start_codex (".codex", 1), 5, WEEK, 40, in_minutes (3000));
  add_count (other, 2, WEEK, 7, in_minutes (9000));
  assert_limits ("[{'used_percent':40.0},{'used_percent':7.0}]");

  add_count (other, 1, WEEK, 42, in_minutes (3000));
  assert_limits ("[{'used_percent':42.0}]");
}

/* Runs the status line of a fresh snippet as the agent does, and saves that snippet. */
static char *
run_status_line (int percent, const char *transcript)
{
  g_autoptr (DwTestRun) hooks = dw_test_run_expect (dw_test_run ("hooks", "claude", NULL), 0);
  g_autofree char *input = g_strdup_printf (
      "{'transcript_path':'%s','rate_limits':{'five_hour':{'used_percentage':%d,'resets_at':%lld},"
      "'seven_day':{'used_percentage':12.4,'resets_at':%lld}}}",
      dw_test_path (transcript), percent, in_minutes (100), in_minutes (5000));
  const char *argv[] = { "sh", "-c", dw_json_string (hooks->json, "statusLine.command"), NULL };
  g_autoptr (DwProcessResult) result = dw_process_run (
      &(DwProcessOptions){ .argv = argv, .input = g_strdelimit (input, "'", '"') }, NULL);

  g_assert_cmpint (result->exit_code, ==, 0);
  dw_test_write (SETTINGS, hooks->out);
  return g_steal_pointer (&result->out);
}

static void
test_status_line (void)
{
  g_autofree char *shown = run_status_line (37, "busy");
  g_autofree char *idle = NULL;

  g_assert_cmpstr (shown, ==, "5-hour 37% · Weekly 12%\n");
  assert_limits ("[{'agent':'claude','window':'five_hour','used_percent':37.0,'state':'recent'},"
                 "{'window':'weekly','used_percent':12.4}]");

  /* A session that has been idle repeats what it heard an hour ago. */
  dw_test_write ("idle", "");
  dw_test_set_age ("idle", DW_TEST_HOUR);
  idle = run_status_line (20, "idle");
  g_assert_cmpstr (idle, ==, "5-hour 20% · Weekly 12%\n");
  assert_limits ("[{'used_percent':37.0},{}]");
}

static void
test_own_status_line (void)
{
  g_autofree char *first = NULL;
  g_autofree char *again = NULL;
  g_autoptr (DwJson) settings = NULL;

  dw_test_write (SETTINGS, "\xef\xbb\xbf{\"statusLine\":{\"type\":\"command\",\"padding\":2,\r\n"
                           "\"command\":\"printf 'a\\\\tb '; grep -o five_hour # mine\"}}");
  for (int round = 0; round < 2; round++)
    {
      g_autofree char *shown = run_status_line (50 + round, "absent");

      g_assert_cmpstr (shown, ==, "a\tb five_hour\n");
      *(round == 0 ? &first : &again) = dw_test_read (SETTINGS);
    }
  g_assert_cmpstr (first, ==, again);
  settings = dw_json_parse (again, -1, NULL);
  g_assert_cmpint (dw_json_int (settings, "statusLine.padding"), ==, 2);
  assert_limits ("[{'used_percent':51.0},{}]");
}

static void
test_unsafe_settings (void)
{
  static const char *const texts[] = { "{\"statusLine\":{",
                                       "{\"statusLine\":{\"type\":\"text\"}}" };

  g_setenv ("CLAUDE_CONFIG_DIR", dw_test_path ("work"), TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autoptr (DwTestRun) run = NULL;

      dw_test_write ("work/settings.json", texts[i]);
      run = dw_test_run_expect (dw_test_run ("hooks", "claude", NULL), 0);
      g_assert_nonnull (dw_json_member (run->json, "hooks"));
      g_assert_null (dw_json_member (run->json, "statusLine"));
      dw_test_assert_contains (run->err, "left out: ~/work/settings.json");
    }
}

static void
test_reached_limit (void)
{
  static const char *const types[] = { "five_hour", "seven_day_opus", "overage" };

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    append_record (".claude/projects/-work/one.jsonl", 45,
                   "'type':'assistant','uuid':'%s','isApiErrorMessage':true,'message':{'content':"
                   "'Limit reached'},'quotaLimits':{'status':'rejected','resetsAt':%lld,"
                   "'rateLimitType':'%s'}",
                   types[i], in_minutes (100), types[i]);
  assert_limits ("[{'agent':'claude','window':'five_hour','used_percent':100.0,'scope':null},"
                 "{'window':'weekly','used_percent':100.0,'scope':'opus'}]");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  start = dw_time_now ();
  dw_test_add ("/limits/latest-figure", test_latest_figure);
  dw_test_add ("/limits/older-builds", test_older_builds);
  dw_test_add ("/limits/accounts", test_accounts);
  dw_test_add_on_linux ("/limits/status-line", test_status_line);
  dw_test_add_on_linux ("/limits/own-status-line", test_own_status_line);
  dw_test_add ("/limits/unsafe-settings", test_unsafe_settings);
  dw_test_add ("/limits/reached-limit", test_reached_limit);
  return g_test_run ();
}
