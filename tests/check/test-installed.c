/* Version text, installed builds, freshness and command probes. */
#include "base/dw-time.h"
#include "base/dw-version.h"
#include "check/sessions/dw-freshness.h"
#include "check/versions/dw-command-probes.h"
#include "support/dw-test-quoted.h"
#include "support/dw-test.h"

#include <glib/gstdio.h>

static void
test_version_text (void)
{
  static const struct
  {
    const char *text, *version, *prerelease;
  } cases[] = {
    { "2.1.358 (Claude Code)", "2.1.358" },
    { "GitHub Copilot CLI 1.0.102.\nRun 9.9.9", "1.0.102" },
    { "rust-v0.150.0-alpha.3", "0.150.0", "alpha.3" },
    { "1.2.3rc1.", "1.2.3", "rc1" },
    { "0.9.0-nightly.20260102 built", "0.9.0", "nightly.20260102" },
    { "2026.08.11-abc", "2026.8.11" },
    { "x86 node 20.1, tide 00.0.07", "0.0.7" },
    { "1.2" },
    { "Error: no" },
    { NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *version = dw_version_find (cases[i].text);
      g_autofree char *prerelease = dw_version_find_prerelease (cases[i].text);

      g_assert_cmpstr (version, ==, cases[i].version);
      g_assert_cmpstr (prerelease, ==, cases[i].prerelease);
    }
}

static void
test_version_order (void)
{
  static const char *const rising[] = {
    "0.0.9", "0.9.10", "v1.9.0", "1.010.0", "1.10.99999999999999999999", "2.0.0"
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rising); i++)
    {
      for (gsize j = 0; j < G_N_ELEMENTS (rising); j++)
        g_assert_cmpint (dw_version_is_newer (rising[i], rising[j]), ==, i > j);
      g_assert_false (dw_version_is_newer (rising[i], "latest"));
      g_assert_false (dw_version_is_newer (NULL, rising[i]));
    }
}

static DwInstalled *
find_installed (gboolean skip)
{
  g_autoptr (DwJson) descriptor = dw_test_parse_quoted (
      "{'installed_version_cmd':['tide','-V'],'installed_version_fallback_cmds':[['ebb']]}");

  return dw_installed_new (descriptor, skip, NULL);
}

static void
assert_installed (const char *code, const char *expected)
{
  g_autoptr (DwInstalled) installed = NULL;

  if (code != NULL)
    dw_test_write_script ("tide", code);
  installed = find_installed (FALSE);
  dw_test_assert_object (dw_installed_to_json (installed), "%s", expected);
}

static void
test_installed (void)
{
  g_setenv ("GITHUB_TOKEN", "made-up", TRUE);
  g_setenv ("GH_TOKEN", "made-up", TRUE);
  assert_installed (NULL, "{'argv':['tide','-V'],'exit_code':127,'parsed_version':null}");
  assert_installed (
      "echo \" 1.2.3$GITHUB_TOKEN$GH_TOKEN \"; echo 9.9.9 >&2",
      "{'stdout':'1.2.3','stderr':'9.9.9','parsed_version':'1.2.3','prerelease':null}");
  assert_installed ("echo v2.0.0-beta.1 >&2", "{'parsed_version':'2.0.0','prerelease':'beta.1'}");
  assert_installed ("printf '\\033[1m1.\\033[0m4.0'", "{'parsed_version':'1.4.0'}");
  assert_installed ("echo unknown", "{'exit_code':0,'parsed_version':null}");
  assert_installed ("echo Error: needs node 24.16.0; exit 1",
                    "{'exit_code':1,'parsed_version':null}");
  dw_test_write_script ("ebb", "echo 3.0.1");
  assert_installed (NULL, "{'argv':['ebb'],'exit_code':0,'parsed_version':'3.0.1'}");
}

static void
test_skipped (void)
{
  g_autoptr (DwInstalled) installed = NULL;

  dw_test_write_script ("tide", "touch \"$HOME/ran\"; echo 1.0.0");
  installed = find_installed (TRUE);
  dw_test_assert_object (dw_installed_to_json (installed),
                         "{'exit_code':0,'stderr':'skipped','parsed_version':null}");
  g_assert_nonnull (installed->program);
  g_assert_false (g_file_test (dw_test_path ("ran"), G_FILE_TEST_EXISTS));
}

static gboolean
is_installed (const DwJson *binary)
{
  g_autoptr (DwInstalled) installed = find_installed (FALSE);

  return dw_installed_is_binary (installed, binary, NULL);
}

static void
test_binary (void)
{
  g_autoptr (DwInstalled) installed = NULL;
  g_autoptr (JsonObject) object = NULL;
  g_autoptr (DwJson) binary = NULL;

  dw_test_write ("version", "1.0.0");
  dw_test_write_script ("tide", "cat version # a");
  installed = find_installed (FALSE);
  object = dw_installed_describe_binary (installed, NULL);
  binary = dw_test_view_object (object);
  g_assert_true (is_installed (binary));
  g_assert_false (is_installed (NULL));

  dw_test_set_age ("bin/tide", 9 * DW_TEST_DAY);
  g_assert_true (is_installed (binary));
  dw_test_write ("version", "1.0.1");
  g_assert_false (is_installed (binary));
  dw_test_write ("version", "1.0.0-rc1");
  g_assert_false (is_installed (binary));
  dw_test_write ("version", "1.0.0");
  dw_test_write_script ("tide", "cat version # b");
  g_assert_false (is_installed (binary));
}

static void
test_freshness (void)
{
  static const struct
  {
    int program_days, sample_days; /* Negative for none. */
    const char *writer;
    gboolean forced;
    const char *expected;
  } cases[] = {
    { 5, 1, "2.0.0", FALSE, "{'is_stale':false,'stale_reason':null,'writer_version':'2.0.0'}" },
    { 5, 1, "1.9.9", FALSE, "{'is_stale':true,'stale_reason':'sample_older_than_cli'}" },
    { 2, 3, NULL, FALSE, "{'is_stale':true,'sample_older_than_window':false}" },
    { 60, 13, NULL, FALSE, "{'is_stale':false,'freshness_window_seconds':1209600}" },
    { 60, 15, NULL, FALSE, "{'is_stale':true,'stale_reason':'sample_older_than_window'}" },
    { 2, 30, NULL, TRUE,
      "{'is_stale':false,'stale_reason':'forced_fresh','sample_older_than_cli':null}" },
    { 2, -1, NULL, FALSE, "{'is_stale':false,'stale_reason':null,'sample_mtime_utc':null}" },
    { -1, 1, NULL, FALSE, "{'is_stale':false,'stale_reason':'cli_binary_unresolved'}" },
    { -1, 15, NULL, FALSE, "{'is_stale':true,'stale_reason':'cli_binary_unresolved'}" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      int days = cases[i].sample_days;
      DwFreshnessInput input = { days < 0 ? DW_TIME_UNKNOWN : dw_time_now () - days * DW_TIME_DAY,
                                 cases[i].writer, cases[i].forced };
      g_autoptr (DwInstalled) installed = NULL;

      dw_test_write_script ("tide", "echo 2.0.0");
      dw_test_set_age ("bin/tide", cases[i].program_days * DW_TEST_DAY);
      if (cases[i].program_days < 0)
        g_unlink (dw_test_path ("bin/tide"));
      installed = find_installed (FALSE);
      dw_test_assert_object (dw_freshness_new (NULL, installed, &input), "%s", cases[i].expected);
    }
}

static JsonObject *
run_probe (const char *probe)
{
  g_autoptr (DwJson) descriptor = dw_test_parse_quoted ("{'weekly':{'probes':[%s]}}", probe);
  g_autoptr (JsonArray) probes = dw_probes_run (descriptor, dw_test_path ("logs"), TRUE, NULL);

  return json_object_ref (json_array_get_object_element (probes, 0));
}

static void
test_probe_parsers (void)
{
  static const struct
  {
    const char *parse, *output;
    int status;
    gboolean ok;
  } cases[] = {
    { "codex_status_json", "{'ok':true,'five_hour':{'pct_left':null},'weekly':{'pct_left':0}}", 0,
      TRUE },
    { "codex_status_json", "{'ok':true,'weekly':{'pct_left':40}}", 1, FALSE },
    { "codex_status_json", "{'ok':false,'weekly':{'pct_left':40}}", 0, FALSE },
    { "codex_status_json", "{'ok':true,'weekly':{'pct_left':'40'}}", 0, FALSE },
    { "codex_status_json", "{}", 0, FALSE },
    { "claude_usage_json", "{'ok':true,'session_5h':{'pct_left':12.5}}", 0, TRUE },
    { "claude_usage_json", "{'ok':true,'session_5h':{'pct_left':null}}", 0, FALSE },
    { "claude_status_json", "{'ok':true}", 0, TRUE },
    { "cursor_sqlite_json", "not JSON", 0, FALSE },
    { "grok_update_json", "{'latestVersion':'1.0.6'}", 1, TRUE },
    { "grok_update_json", "{'latestVersion':null}", 0, FALSE },
    { "other", "anything", 0, TRUE },
    { "other", "anything", 3, FALSE },
  };

  dw_test_write_script ("probe", "cat output; exit $1");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *probe =
          g_strdup_printf ("{'argv':['probe','%d'],'parse':'%s'}", cases[i].status, cases[i].parse);

      dw_test_write_quoted ("output", "%s", cases[i].output);
      dw_test_assert_object (run_probe (probe), "{'ok':%s,'exit_code':%d}",
                             cases[i].ok ? "true" : "false", cases[i].status);
    }
}

static void
test_probe_logs (void)
{
  g_autofree char *log = NULL;

  g_setenv ("GH_TOKEN", "made-up", TRUE);
  dw_test_write_script ("probe", "echo a; echo; echo \"b$GH_TOKEN\"; echo oops >&2");
  dw_test_assert_object (
      run_probe ("{'label':'../x','argv':['probe'],'parse':'capture_latest_sessions'}"),
      "{'parsed':{'captured':['a','b']},'stderr_file':'%s'}",
      dw_test_path ("logs/.._x.stderr.txt"));
  log = dw_test_read ("logs/.._x.stderr.txt");
  g_assert_cmpstr (log, ==, "oops\n");
}

static void
test_probe_faults (void)
{
  static const char *const commands[] = { "[]", "'true'", "['true',1]", "null", "{'a':'true'}" };

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autofree char *probe = g_strdup_printf ("{'label':'p','argv':%s}", commands[i]);

      dw_test_assert_object (run_probe (probe),
                             "{'label':'p','ok':false,'error':'invalid_probe_argv'}");
    }
  dw_test_assert_object (run_probe ("{'argv':['sleep','600'],'timeout_seconds':0.05}"),
                         "{'ok':false,'exit_code':124}");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/version/text", test_version_text);
  dw_test_add ("/version/order", test_version_order);
  dw_test_add ("/installed/commands", test_installed);
  dw_test_add ("/installed/skipped", test_skipped);
  dw_test_add ("/installed/binary", test_binary);
  dw_test_add ("/freshness/reasons", test_freshness);
  dw_test_add ("/probes/parsers", test_probe_parsers);
  dw_test_add ("/probes/logs", test_probe_logs);
  dw_test_add ("/probes/faults", test_probe_faults);
  return g_test_run ();
}
