/* Stages each situation in data/verdicts.json, with a made-up agent that has a store, a program, a
 * version source and earlier prebump runs, and runs the whole check on it. This tests what is
 * measured; test-verdict.c tests what is decided. */
#include "base/dw-time.h"
#include "check/dw-check.h"
#include "check/report/dw-report-json.h"
#include "index/refresh/dw-refresh.h"
#include "prebump/dw-prebump.h"
#include "support/dw-test-quoted.h"
#include "support/dw-test-server.h"
#include "support/dw-test.h"
#include "json/dw-json-writer.h"

#include <glib/gstdio.h>

#define BASELINE ".local/share/driftwood/baselines/tide.json"
#define SESSION ".tide/sessions/own.jsonl"

extern const DwReader dw_pi_reader;

static const char *const kinds[] = { "session", "ebb", "flood", "slack", "neap", "spring" };

/* What the program does on each kind of run. Its session goes to "$out". */
static const char *const runs[][2] = {
  { "pass", "cp \"$REAL/match\" \"$out\"" },
  { "pass_thin", "head -n 1 \"$REAL/match\" >\"$out\"" },
  { "pass_before_install", "cp \"$REAL/match\" \"$out\"" },
  { "pass_other_binary", "cp \"$REAL/match\" \"$out\"" },
  { "mismatch", "cp \"$REAL/drift\" \"$out\"" },
  { "failed:auth_failed", "echo Not logged in; exit 1" },
  { "failed:timeout", "sleep 600" },
  { "failed:discovery_contract_failed", "echo '{}' >\"$out\"" },
  { "failed:sandbox_breach", "echo \"$@\" >\"$REAL/.tide/log\"" },
  { "failed:driver_failed", "exit 1" },
};

typedef struct
{
  const char *name; /* NULL for any other sample. */
  int n_kinds;
  int n_records;
} Size;

static const Size sizes[] = {
  { "thin", 1, 24 },     { "thin_drift", 1, 1 }, { "narrow_25", 1, 25 },
  { "half_tiny", 3, 3 }, { NULL, 6, 30 },
};

static DwJson *table;

static void
write_session (const char *path, const char *sample)
{
  const Size *size = sizes;
  g_autoptr (GString) text = g_string_new (NULL);

  while (size->name != NULL && !g_str_equal (size->name, sample))
    size++;
  for (int i = 0; i < size->n_records; i++)
    g_string_append_printf (text, "{'type':'%s','id':'s'}\n", kinds[i % size->n_kinds]);
  dw_test_write_quoted (path, "%s%s", text->str,
                        g_str_has_suffix (sample, "drift") ? "{'type':'surge'}\n" : "");
}

static void
write_baseline (void)
{
  g_autoptr (GString) buckets = g_string_new (NULL);
  g_autoptr (GString) names = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      g_string_append_printf (buckets, "%s'%s':{'id':'string','type':'string'}", i > 0 ? "," : "",
                              kinds[i]);
      g_string_append_printf (names, "%s'%s'", i > 0 ? "," : "", kinds[i]);
    }
  dw_test_write_quoted (
      BASELINE, "{'format':1,'evidence':[{'kind':'recorded'}],'common':[%s],'buckets':{%s}}",
      names->str, buckets->str);
}

static void
install (const DwJson *given, const char *version, const char *remark)
{
  g_autofree char *script = g_strdup_printf (
      "[ \"$1\" = --version ] && { echo %s; exit; }\nREAL='%s' out=~/.tide/sessions/new.jsonl\n"
      "mkdir -p ~/.tide/sessions; . \"$REAL/deed\" # %s",
      version != NULL ? version : "1.2.0", dw_test_path (""), remark);

  dw_test_write_script ("tide", script);
  dw_test_set_age ("bin/tide",
                   (dw_json_equals (given, "age", "older_than_cli") ? 2 : 60) * DW_TEST_DAY);
}

static char *
stage_source (const DwJson *given, DwTestServer *server)
{
  const char *source = dw_json_string (given, "source");
  const char *latest = dw_json_string (given, "latest");
  gboolean is_refused = g_str_has_prefix (source, "unreachable");
  int status = g_str_has_prefix (source, "rate_limited") ? 429
               : g_str_equal (source, "bad_response")    ? 404
                                                         : 200;
  g_autofree char *yesterday = dw_time_format (dw_time_now () - DW_TIME_DAY);
  g_autofree char *release =
      g_strdup_printf ("{\"tag_name\":\"%s\",\"body\":\"%s\"}", latest != NULL ? latest : "soon",
                       dw_json_bool (given, "risky_notes") ? "New JSONL" : "Fixes");

  dw_test_server_answer (server, "/repos/sea/tide/releases/latest", status, "", release);
  if (g_str_has_suffix (source, "_cached"))
    dw_test_write_quoted (".local/state/driftwood/reports/earlier/report.json",
                          "{'timestamp_utc':'%s','results':{'tide':{'upstream':{'source_used':{'ok'"
                          ":true,'version':'%s'}}}}}",
                          yesterday, latest);
  if (g_str_equal (source, "not_configured"))
    return g_strdup ("");
  return g_strdup_printf ("{'kind':'github_latest_release','repo':'sea/tide','api_url':'%s'}",
                          is_refused ? dw_test_server_refusing_url (server)
                                     : dw_test_server_url (server, "/"));
}

static char *
stage_probes (const DwJson *given)
{
  GString *probes = g_string_new (dw_json_equals (given, "probe", "ok") ? "{'argv':['true']}"
                                                                        : "{'argv':['false']}");

  dw_test_write_quoted (
      "answer", "{'ok':true,'indicator':'major','latestVersion':'%s'}",
      dw_json_string (given, "probe_latest") != NULL ? dw_json_string (given, "probe_latest") : "");
  if (dw_json_equals (given, "probe", "failed_during_vendor_outage"))
    g_string_append (probes,
                     ",{'label':'status','argv':['cat','answer'],'parse':'claude_status_json'}");
  if (dw_json_string (given, "probe_latest") != NULL)
    g_string_append (
        probes, ",{'label':'update','argv':['cat','answer'],'latest_version_key':'latestVersion'}");
  return g_string_free (probes, FALSE);
}

static DwContext *
new_context (const DwJson *given, DwTestServer *server)
{
  /* clang-format off */
  static const char driver[] =
      "{'driver':'d','credential_files':['~/login'],"
      " 'drivers':{'d':{'live':{'arguments':['{prompt}']}}},"
      " 'discover_session':{'roots':['.tide/sessions'],'globs':['*'],"
      "                     'required_types':['session']}}";
  DwContext *context = dw_test_new_context ();
  g_autofree char *source = stage_source (given, server);
  g_autofree char *probes = stage_probes (given);
  DwJson *descriptor = dw_test_parse_quoted (
      "{'name':'Tide','roots':['~/.tide/sessions'],'own_folders':['~/.tide'],"
      " 'layouts':[{'name':'session','glob':'*.jsonl'}],"
      " 'fingerprint':{'streams':{'session':{'by':'type'}}},"
      " 'max_verified_version':'%s','cadence':{'daily':true,'weekly':true},"
      " 'installed_version_cmd':['tide','--version'],'upstream':[%s],"
      " 'risk_keywords':{'schema':['jsonl']},'prebump':%s,"
      " 'weekly':{'probes':[%s],'local_schema':{'required_types':['session']},"
      "           'discovery_path_contract':{'required_companion_files':[%s]}}}",
      dw_json_string (given, "verified"), source, dw_json_bool (given, "driver") ? driver : "null",
      probes, dw_json_equals (given, "contract", "ok") ? "" : "'absent'");
  /* clang-format on */

  g_ptr_array_set_size (context->agents, 0);
  g_ptr_array_add (context->agents, dw_agent_new ("tide", descriptor, &dw_pi_reader));
  return context;
}

static void
stage_run (const DwContext *context, const DwJson *given, const char *name)
{
  const char *agents[] = { "tide", NULL };
  DwPrebumpOptions options = { agents, .live = TRUE,
                               .timeout_seconds = g_str_has_suffix (name, "timeout") };
  gboolean is_older = g_str_equal (name, "pass_before_install");

  for (gsize i = 0; i < G_N_ELEMENTS (runs); i++)
    if (g_str_equal (runs[i][0], name))
      dw_test_write ("deed", runs[i][1]);

  install (given, is_older ? "1.0.0" : dw_json_string (given, "installed"),
           g_str_equal (name, "pass_other_binary") ? "b" : "a");
  if (g_str_has_suffix (name, "cli_missing"))
    g_unlink (dw_test_path ("bin/tide"));
  dw_test_write ("login", "");
  g_chmod (dw_test_path ("login"), g_str_has_suffix (name, "config_error") ? 0644 : 0600);
  dw_prebump_report_free (dw_prebump_run (context, &options, NULL, NULL));
}

static void
stage (const DwContext *context, const DwJson *given)
{
  const char *sample = dw_json_string (given, "sample");

  write_baseline ();
  write_session ("match", "match");
  write_session ("drift", "drift");
  if (!g_str_equal (sample, "none"))
    write_session (g_str_equal (sample, "store_moved") ? ".tide/chats/own.jsonl" : SESSION, sample);
  if (!dw_json_equals (given, "age", "fresh"))
    dw_test_set_age (SESSION,
                     (dw_json_equals (given, "age", "older_than_cli") ? 3 : 20) * DW_TEST_DAY);

  DW_JSON_FOREACH (run, dw_json_get (given, "runs"))
    stage_run (context, given, run->string);

  install (given, dw_json_string (given, "installed"), "a");
  if (!dw_json_bool (given, "on_path"))
    g_unlink (dw_test_path ("bin/tide"));
  if (g_str_equal (sample, "no_baseline"))
    g_unlink (dw_test_path (BASELINE));
}

static const DwJson *
find_outcome (const DwJson *result, const char *key)
{
  static const char *const places[] = { "compatibility", "evidence", "evidence.sample_freshness",
                                        NULL };
  const DwJson *value = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (places) && value == NULL; i++)
    value = dw_json_member (dw_json_get (result, places[i]), key);
  return value;
}

static void
test_case (gconstpointer data)
{
  g_autoptr (DwJson) whole = dw_json_merge (dw_json_get (table, "usual"), data);
  const DwJson *given = dw_json_get (whole, "given");
  g_autoptr (DwTestServer) server = dw_test_server_new ();
  g_autoptr (DwContext) context = new_context (given, server);
  g_autoptr (DwIndex) index = NULL;
  g_autoptr (DwCheckReport) report = NULL;
  g_autoptr (JsonObject) json = NULL;
  g_autoptr (DwJson) view = NULL;
  DwCheckOptions options = {
    .mode = dw_json_equals (given, "mode", "daily") ? DW_CHECK_DAILY : DW_CHECK_WEEKLY,
    .skip_update = dw_json_equals (given, "source", "skipped"),
    .force_fresh = dw_json_bool (given, "force_fresh"),
  };

  stage (context, given);
  index = dw_index_open (context, NULL);
  dw_refresh_free (dw_index_refresh (index, NULL, NULL, NULL));
  report = dw_check_run (index, &options, NULL, NULL);
  json = dw_check_report_to_json (report);
  view = dw_test_view_object (json);

  DW_JSON_FOREACH (usual, dw_json_get (table, "usual.expect"))
    {
      const DwJson *wanted = dw_json_member (dw_json_get (whole, "expect"), usual->key);
      const DwJson *found = find_outcome (dw_json_get (view, "results.tide"), usual->key);
      g_autofree char *expected = wanted != NULL ? dw_json_to_text (wanted) : g_strdup ("null");
      g_autofree char *actual = found != NULL ? dw_json_to_text (found) : g_strdup ("null");

      if (!g_str_equal (actual, expected))
        g_error ("%s is %s, not %s", usual->key, actual, expected);
    }
}

int
main (int argc, char **argv)
{
  int status;

  dw_test_init (&argc, &argv);
  g_setenv ("GIO_USE_PROXY_RESOLVER", "dummy", TRUE);
  table = dw_json_load (DW_SOURCE_ROOT "/tests/data/verdicts.json", NULL);
  g_assert_nonnull (dw_json_first (dw_json_get (table, "cases")));
  DW_JSON_FOREACH (entry, dw_json_get (table, "cases"))
    {
      g_autofree char *name = g_strconcat ("/verdict-staged/", entry->key, NULL);

      dw_test_add_data (name, entry, test_case);
    }

  status = g_test_run ();
  g_free (table);
  return status;
}
