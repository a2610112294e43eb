/* The commands with the variables of a Flatpak sandbox, and a stand-in for flatpak-spawn. */
#include "check/dw-check.h"
#include "os/dw-files.h"
#include "support/dw-test-session.h"
#include "support/dw-test.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define SANDBOX ".var/app/" DW_APP_ID
#define VERSION_ON_HOST "[ \"$1\" = --version ] && { [ $WHERE ] && echo 1.10.0; exit; }\n"

static void
enter_sandbox (void)
{
  g_setenv ("FLATPAK_ID", DW_APP_ID, TRUE);
  g_setenv ("XDG_CACHE_HOME", dw_test_path (SANDBOX "/cache"), TRUE);
  g_setenv ("XDG_CONFIG_HOME", dw_test_path (SANDBOX "/config"), TRUE);
  g_setenv ("XDG_DATA_HOME", dw_test_path (SANDBOX "/data"), TRUE);
  g_setenv ("XDG_STATE_HOME", dw_test_path (SANDBOX "/.local/state"), TRUE);

  g_assert_no_errno (g_mkdir (dw_test_path ("bin"), 0700));
  g_assert_no_errno (symlink (dw_test_source_path ("tests/support/fake-flatpak-spawn.py"),
                              dw_test_path ("bin/flatpak-spawn")));
}

static void
put_on_host (const char *relative, const char *code)
{
  g_autofree char *script = g_strconcat ("#!/bin/sh\n", code, "\n", NULL);

  dw_test_write (relative, script);
  g_assert_no_errno (g_chmod (dw_test_path (relative), 0700));
}

static void
assert_file_has (const char *relative, const char *part)
{
  g_autofree char *text = dw_test_read (relative);

  dw_test_assert_contains (text, part);
}

static void
assert_reads (const char *database)
{
  g_autoptr (DwTestRun) run = dw_test_run ("list", "--json", "--agent", "opencode", NULL);

  g_assert_cmpint (run->status, ==, 0);
  g_assert_cmpstr (dw_json_string (dw_json_first (run->json), "path"), ==, dw_test_path (database));
}

static void
test_stores (void)
{
  enter_sandbox ();
  dw_test_use_fixture ("opencode/recorded-1.19.5");
  assert_reads (".local/share/opencode/opencode.db");

  g_assert_no_errno (g_rename (dw_test_path (".local/share"), dw_test_path ("moved")));
  g_setenv ("HOST_XDG_DATA_HOME", dw_test_path ("moved"), TRUE);
  assert_reads ("moved/opencode/opencode.db");

  /* The home is read-only, so Driftwood's own files have to be in the sandbox. */
  g_assert_true (g_file_test (dw_test_path (SANDBOX "/cache/driftwood"), G_FILE_TEST_IS_DIR));
  g_assert_false (g_file_test (dw_test_path (".cache"), G_FILE_TEST_EXISTS));
  g_assert_false (g_file_test (dw_test_path ("moved/driftwood"), G_FILE_TEST_EXISTS));
}

static void
test_version (void)
{
  g_autoptr (DwTestRun) run = NULL;

  enter_sandbox ();
  put_on_host ("host/pi", VERSION_ON_HOST);
  run = dw_test_run ("check", "--json", "--offline", "--agent", "pi", NULL);
  dw_test_assert_quoted (run->json, "{'results':{'pi':{'installed':{'parsed_version':'1.10.0'}}}}");
}

static void
test_prebump (void)
{
  g_autofree char *code = g_strdup_printf (VERSION_ON_HOST "exec '%s' \"$@\"",
                                           dw_test_source_path ("tests/support/fake-pi.py"));
  g_autoptr (DwTestRun) run = NULL;

  enter_sandbox ();
  put_on_host ("host/pi", code);
  run = dw_test_run ("prebump", "--json", "--agent", "pi", NULL);
  dw_test_assert_quoted (run->json,
                         "{'results':{'pi':{'ok':true,'binary':{'path':'%s','version':'1.10.0'},"
                         "'evidence':{'readback':{'ok':true}}}}}",
                         dw_test_path ("host/pi"));
  assert_file_has ("spawned", "tide table");
}

static DwAgentResult *
check_pi_locally (void)
{
  const char *const agents[] = { "pi", NULL };
  g_autoptr (DwIndex) index = dw_test_new_index ();
  g_autoptr (DwCheckReport) report = NULL;

  g_unlink (dw_test_path ("spawned"));
  report = dw_check_run (index, &(DwCheckOptions){ DW_CHECK_LOCAL, agents }, NULL, NULL);
  g_assert_false (g_file_test (dw_test_path ("spawned"), G_FILE_TEST_EXISTS));
  return dw_agent_result_ref (dw_check_report_find (report, "pi"));
}

static void
test_local_check_starts_nothing (void)
{
  g_autofree char *code = g_strdup_printf (VERSION_ON_HOST "exec '%s' \"$@\"",
                                           dw_test_source_path ("tests/support/fake-pi.py"));
  g_autoptr (DwAgentResult) unchecked = NULL;
  g_autoptr (DwAgentResult) checked = NULL;
  g_autoptr (DwAgentResult) validated = NULL;
  g_autoptr (DwAgentResult) updated = NULL;

  enter_sandbox ();
  put_on_host ("host/pi", code);
  dw_test_set_age ("host/pi", DW_TEST_DAY);
  dw_test_session_plant ("pi", 1, DW_TEST_HOUR, NULL, NULL);
  unchecked = check_pi_locally ();
  g_assert_cmpint (unchecked->decision.unknown_reason, ==, DW_UNKNOWN_PROGRAM_NOT_SOUGHT);

  dw_test_run_free (dw_test_run_expect (dw_test_run ("check", "--offline", "--agent=pi", NULL), 0));
  assert_file_has ("spawned", "--version");
  checked = check_pi_locally ();
  g_assert_cmpstr (checked->installed->version, ==, "1.10.0");
  g_assert_cmpint (checked->decision.health, ==, DW_HEALTH_GOOD);

  dw_test_run_free (dw_test_run_expect (dw_test_run ("prebump", "--agent=pi", NULL), 0));
  validated = check_pi_locally ();
  g_assert_true (validated->decision.has_prebump_pass);

  dw_test_append ("host/pi", "# Another build.\n");
  updated = check_pi_locally ();
  g_assert_null (updated->installed->version);
  g_assert_cmpint (updated->decision.unknown_reason, ==, DW_UNKNOWN_OLDER_THAN_PROGRAM);
}

static void
test_real_home (void)
{
  g_autofree char *code = g_strdup_printf (
      VERSION_ON_HOST "echo \"[$XDG_DATA_HOME,$XDG_CONFIG_HOME,$DBUS_SESSION_BUS_ADDRESS]\" >'%s'",
      dw_test_path ("seen"));

  enter_sandbox ();
  g_setenv ("HOST_XDG_DATA_HOME", "/nonexistent/data", TRUE);
  g_setenv ("DBUS_SESSION_BUS_ADDRESS", "disabled:", TRUE);
  g_setenv ("OPENAI_API_KEY", "made-up-key-0001", TRUE);
  put_on_host ("host/pi", code);
  dw_test_write_quoted (SANDBOX "/config/driftwood/config.json",
                        "{'agents':{'pi':{'prebump':{'real_home_session':true}}}}");
  dw_test_run_free (dw_test_run ("prebump", "--live", "--allow-real-home", "--agent", "pi", NULL));
  assert_file_has ("seen", "[/nonexistent/data,,]");
}

static void
test_resume (void)
{
  g_autoptr (DwTestRun) run = NULL;

  enter_sandbox ();
  dw_test_write (".pi/agent/sessions/--shop--/a.jsonl",
                 "{\"type\":\"session\",\"version\":3,\"id\":\"abc\",\"cwd\":\"/\"}\n"
                 "{\"type\":\"message\",\"id\":\"b\",\"message\":{\"role\":\"user\","
                 "\"content\":\"Hello\"}}\n");
  put_on_host ("host/pi", "echo \"$WHERE $PWD $*\"");
  run = dw_test_run ("resume", "pi:abc", NULL);
  g_assert_cmpstr (run->err, ==, "");
  g_assert_cmpstr (run->out, ==, "host / --session abc\n");
  g_clear_pointer (&run, dw_test_run_free);

  put_on_host ("host/xdg-terminal-exec", "\"$@\" >~/ran.tmp && mv ~/ran.tmp ~/ran");
  run = dw_test_run ("resume", "--terminal", "pi:abc", NULL);
  g_assert_cmpint (run->status, ==, 0);
  while (!g_file_test (dw_test_path ("ran"), G_FILE_TEST_EXISTS))
    g_usleep (5000);
  assert_file_has ("ran", "host / --session abc\n");
}

static void
test_hooks (void)
{
  const char *exported = ".local/share/flatpak/exports/bin/" DW_APP_ID;
  g_autofree char *command = g_strconcat (dw_test_path (exported), " mark ", NULL);
  g_autoptr (DwTestRun) run = NULL;

  enter_sandbox ();
  put_on_host (exported, "");
  run = dw_test_run ("hooks", "claude", NULL);
  dw_test_assert_contains (run->out, command);
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/flatpak/stores", test_stores);
  dw_test_add_on_linux ("/flatpak/version", test_version);
  dw_test_add_on_linux ("/flatpak/prebump", test_prebump);
  dw_test_add_on_linux ("/flatpak/local-check-starts-nothing", test_local_check_starts_nothing);
  dw_test_add_on_linux ("/flatpak/real-home", test_real_home);
  dw_test_add_on_linux ("/flatpak/resume", test_resume);
  dw_test_add_on_linux ("/flatpak/hooks", test_hooks);
  return g_test_run ();
}
