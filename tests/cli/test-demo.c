/* What `--demo` shows, and what it leaves alone. */
#include "support/dw-test-quoted.h"
#include "support/dw-test-server.h"
#include "support/dw-test.h"

static DwTestRun *
check (void)
{
  return dw_test_run_expect (dw_test_run ("check", "--demo", "--json", NULL), 0);
}

static void
test_flags (void)
{
  g_autoptr (DwTestRun) run = check ();

  dw_test_assert_quoted (
      run->json,
      "{'results':{"
      "'claude':{'flags':{'stale_sample':false,'format_drift':'lossy','needs_prebump':true},"
      "'evidence':{'schema_diff':{'lost':{'sessions':2,'events':6}}}},"
      "'codex':{'flags':{'stale_sample':true,'format_drift':'none','needs_prebump':true}},"
      "'kimi':{'flags':{'stale_sample':true,'format_drift':'none','needs_prebump':false}},"
      "'pi':{'flags':{'stale_sample':false,'format_drift':'harmless','needs_prebump':false},"
      "'installed':{'parsed_version':'1.10.0'},'upstream':{'parsed_version':'1.11.0'}},"
      "'opencode':{'flags':{'stale_sample':false,'format_drift':'none','needs_prebump':false}}}}");
}

static void
test_repair (void)
{
  g_autoptr (DwTestRun) repair =
      dw_test_run ("repair", "--demo", "--agent", "claude", "--apply", NULL);
  g_autoptr (DwTestRun) after = check ();
  g_autoptr (DwTestRun) found = dw_test_run ("search", "--demo", "--json", "remainder", NULL);

  dw_test_assert_contains (repair->out, "Brings back 6 replies in 2 sessions.");
  g_assert_cmpstr (dw_json_string (after->json, "results.claude.flags.format_drift"), ==, "none");
  dw_test_assert_quoted (found->json, "[{'unread_events':0,'hits':[{'kind':'assistant'}]}]");
  g_assert_false (g_file_test (dw_test_path (".local"), G_FILE_TEST_EXISTS));
}

static void
test_has_its_own_date (void)
{
  g_autoptr (DwTestRun) run = check ();
  g_autoptr (DwTestRun) recent = dw_test_run ("list", "--demo", "--json", "--since", "2d", NULL);

  g_assert_true (g_str_has_prefix (dw_json_string (run->json, "timestamp_utc"), "2026-12-28T17"));
  g_assert_true (g_str_has_prefix (
      dw_json_string (run->json, "results.pi.evidence.sample_freshness.sample_mtime_utc"),
      "2026-12-28T11"));
  dw_test_assert_quoted (recent->json, "[{'agent':'pi'},{'agent':'claude'},{'agent':'codex'}]");
}

static void
test_starts_and_fetches_nothing (void)
{
  static const char *const programs[] = { "claude", "codex", "gemini", "npm", "pi" };
  g_autoptr (DwTestServer) server = dw_test_server_new ();
  g_autoptr (DwTestRun) run = NULL;
  g_autoptr (DwTestRun) prebump = NULL;
  g_autoptr (DwTestRun) prices = NULL;
  g_autofree char *requests = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (programs); i++)
    dw_test_write_script (programs[i], "touch ~/started; echo 99.0.0");
  dw_test_write_quoted (".cache/driftwood/demo/config.json",
                        "{'offline':false,'price_list_url':'%s','agents':{'pi':{'upstream':"
                        "[{'kind':'url_regex_semver_max','url':'%s','pattern':'(.+)'}]}}}",
                        dw_test_server_url (server, "/prices"), dw_test_server_url (server, "/pi"));

  run = check ();
  prebump = dw_test_run_expect (dw_test_run ("prebump", "--demo", "--agent", "pi", NULL), 4);
  prices = dw_test_run ("usage", "--demo", "--fetch-prices", NULL);
  requests = dw_test_server_dup_requests (server);
  g_assert_cmpstr (requests, ==, "");
  g_assert_false (g_file_test (dw_test_path ("started"), G_FILE_TEST_EXISTS));
  g_assert_false (dw_json_bool (run->json, "results.gemini.present"));
  dw_test_assert_contains (prebump->err, "The demo starts no agents");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/demo/flags", test_flags);
  dw_test_add ("/demo/repair", test_repair);
  dw_test_add ("/demo/has-its-own-date", test_has_its_own_date);
  dw_test_add ("/demo/starts-and-fetches-nothing", test_starts_and_fetches_nothing);
  return g_test_run ();
}
