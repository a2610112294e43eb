/* Saved reports: the cache over them, and their pruning. */
#include "base/dw-time.h"
#include "check/dw-check.h"
#include "check/report/dw-report-store.h"
#include "support/dw-test-server.h"
#include "support/dw-test-session.h"

#include <glib/gstdio.h>

#define REPORTS ".local/state/driftwood/reports"
#define CACHE ".local/state/driftwood/report-cache.json"
#define OWN "'encrypted_files':0"
#define FETCHED OWN ",'upstream':{'source_used':{'ok':true,'version':'1.0.0'}}"
#define FAILED "'ok':false,'failure_class':'timeout'"
#define PASSED(sha256)                                                                             \
  "'ok':true,'failure_class':null,'binary':{'path':'/pi','sha256':'" sha256 "'},"                  \
  "'evidence':{'sample_freshness':{},'fingerprint':{'buckets':{}}}"

static DwCheckReport *
run_check (DwCheckMode mode, const char *agent)
{
  const char *const agents[] = { agent, NULL };
  const char *const both[] = { "claude", "pi", NULL };
  const DwCheckOptions options = { mode, agent != NULL ? agents : both,
                                   .skip_update = agent != NULL };
  g_autoptr (DwIndex) index = dw_test_new_index ();
  g_autoptr (GError) error = NULL;
  DwCheckReport *report = dw_check_run (index, &options, NULL, &error);

  g_assert_no_error (error);
  return report;
}

/* Returns the time of a full check that finds Pi 1.10.0 installed, and 1.11.0 released. */
static gint64
run_full_check (DwTestServer *server, char **folder)
{
  g_autoptr (DwCheckReport) report = NULL;

  dw_test_session_install ("pi", "1.10.0");
  dw_test_session_install ("claude", "2.0.0");
  dw_test_session_plant ("pi", 1, 0, NULL, NULL);
  dw_test_server_answer (server, "/", 200, "", "1.11.0");
  dw_test_write_quoted (DW_TEST_CONFIG,
                        "{'agents':{'claude':{'upstream':[]},'pi':{'upstream':"
                        "[{'kind':'url_regex_semver_max','url':'%s','pattern':'[0-9.]+'}]}}}",
                        dw_test_server_url (server, "/"));
  report = run_check (DW_CHECK_WEEKLY, NULL);
  if (folder != NULL)
    *folder = g_strdup (report->header.folder);
  return dw_time_parse (report->header.timestamp);
}

static void
assert_local (const char *installed, const char *latest, gint64 checked_at)
{
  g_autoptr (DwCheckReport) report = run_check (DW_CHECK_LOCAL, NULL);
  const DwAgentResult *result = dw_check_report_find (report, "pi");

  g_assert_cmpstr (result->installed->version, ==, installed);
  g_assert_cmpstr (result->upstream->version, ==, latest);
  g_assert_cmpint (report->checked_at, ==, checked_at);
}

static void
test_full_check_outlasts_small_ones (void)
{
  g_autoptr (DwTestServer) server = dw_test_server_new ();
  gint64 checked_at = run_full_check (server, NULL);

  for (int i = 0; i < 20; i++)
    {
      dw_check_report_unref (run_check (DW_CHECK_DAILY, "pi"));
      dw_check_report_unref (run_check (DW_CHECK_WEEKLY, "claude"));
    }
  assert_local ("1.10.0", "1.11.0", checked_at);
}

static void
test_cache_follows_reports (void)
{
  g_autoptr (DwTestServer) server = dw_test_server_new ();
  g_autofree char *newer_folder = NULL;
  gint64 older = run_full_check (server, NULL);
  gint64 newer = run_full_check (server, &newer_folder);

  assert_local ("1.10.0", "1.11.0", newer);
  g_assert_no_errno (g_unlink (dw_test_path (CACHE)));
  assert_local ("1.10.0", "1.11.0", newer);
  dw_test_write (CACHE, "{\"format\": 1, \"repo");
  assert_local ("1.10.0", "1.11.0", newer);

  /* The program was installed again between the two, so the older report does not know it. */
  g_assert_true (dw_files_remove_tree (newer_folder, NULL));
  assert_local (NULL, "1.11.0", older);
  g_assert_true (dw_files_remove_tree (dw_test_path (REPORTS), NULL));
  assert_local (NULL, NULL, DW_TIME_UNKNOWN);
}

static void
test_reports_are_not_read_again (void)
{
  g_autoptr (DwTestServer) server = dw_test_server_new ();
  gint64 checked_at = run_full_check (server, NULL);
  g_autofree char *text = dw_test_read (CACHE);
  g_autoptr (GString) edited = g_string_new (text);

  g_assert_cmpuint (edited->len, <, 10000);
  g_string_replace (edited, "1.11.0", "1.12.0", 0);
  dw_test_write (CACHE, edited->str);
  assert_local ("1.10.0", "1.12.0", checked_at);
}

static void
test_pruning (void)
{
  static const struct
  {
    const char *folder;
    int days;
    const char *mode, *agent, *result;
    gboolean is_kept;
  } reports[] = {
    { "20200101-000001Z", 89, "daily", "pi", OWN, TRUE },
    { "20200101-000002Z", 91, "daily", "pi", OWN, FALSE },
    { "20200101-000003Z-steward", 92, "weekly", "pi", OWN, FALSE },

    /* The newest of each kind of evidence stays, however old. */
    { "20200101-000004Z", 100, "weekly", "pi", OWN, TRUE },
    { "20200101-000005Z", 101, "weekly", "pi", OWN, FALSE },
    { "20200101-000006Z", 102, "weekly", "codex", OWN, TRUE },
    { "20200101-000007Z", 103, "daily", "pi", FETCHED, TRUE },
    { "20200101-000008Z", 104, "daily", "pi", FETCHED, FALSE },
    { "20200101-000009Z-prebump", 105, "prebump", "pi", FAILED, TRUE },
    { "20200101-000010Z-prebump", 106, "prebump", "pi", FAILED, FALSE },
    { "20200101-000011Z-prebump", 107, "prebump", "pi", PASSED ("a"), TRUE },
    { "20200101-000012Z-prebump", 108, "prebump", "pi", PASSED ("a"), FALSE },
    { "20200101-000013Z-prebump", 109, "prebump", "pi", PASSED ("b"), TRUE },

    /* One from a wrong clock displaces nothing. The last two are not Driftwood's to delete. */
    { "20200101-000014Z", -400, "weekly", "pi", OWN, TRUE },
    { "20200101-000015Z", 200, "daily", "pi", "'severity':'none'", TRUE },
    { "before-the-upgrade", 200, "daily", "pi", OWN, TRUE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (reports); i++)
    {
      g_autofree char *path = g_build_filename (REPORTS, reports[i].folder, DW_REPORT_FILE, NULL);
      g_autofree char *time = dw_time_format (dw_time_now () - reports[i].days * DW_TIME_DAY);

      dw_test_write_quoted (path, "{'timestamp_utc':'%s','mode':'%s','results':{'%s':{%s}}}", time,
                            reports[i].mode, reports[i].agent, reports[i].result);
    }

  /* A local check deletes nothing, but fills the cache that the next one prunes by. */
  dw_check_report_unref (run_check (DW_CHECK_LOCAL, "claude"));
  g_assert_true (g_file_test (dw_test_path (REPORTS "/20200101-000002Z"), G_FILE_TEST_EXISTS));
  dw_check_report_unref (run_check (DW_CHECK_DAILY, "claude"));

  for (gsize i = 0; i < G_N_ELEMENTS (reports); i++)
    {
      g_autofree char *folder = g_build_filename (REPORTS, reports[i].folder, NULL);

      if (g_file_test (dw_test_path (folder), G_FILE_TEST_EXISTS) != reports[i].is_kept)
        g_error ("%s was %s", reports[i].folder, reports[i].is_kept ? "deleted" : "kept");
    }
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/reports/full-check-outlasts-small-ones", test_full_check_outlasts_small_ones);
  dw_test_add ("/reports/cache-follows-reports", test_cache_follows_reports);
  dw_test_add ("/reports/are-not-read-again", test_reports_are_not_read_again);
  dw_test_add ("/reports/pruning", test_pruning);
  return g_test_run ();
}
