/* `driftwood usage`, and the sums behind it. */
#include "support/dw-test-history.h"
#include "support/dw-test-quoted.h"
#include "usage/dw-usage-format.h"

#define NOON "2026-12-01T12:00:00Z"

static const char *
start_pi (const char *id, const char *cwd)
{
  g_autofree char *path = g_strdup_printf (".pi/agent/sessions/x/%s.jsonl", id);

  dw_test_write_quoted (path,
                        "{'type':'session','version':3,'id':'%s','timestamp':'%s','cwd':'%s'}\n",
                        id, NOON, cwd);
  return g_intern_string (path);
}

/* @usage has members to go beside 1 token of input. */
static void
add_reply (const char *path, const char *time, const char *model, const char *usage)
{
  static guint id;

  dw_test_append_quoted (
      path,
      "{'type':'message','id':'%u','parentId':null,'timestamp':'%s','message':{'role':'assistant',"
      "'model':'%s','content':'Done.','usage':{'input':1,%s}}}\n",
      ++id, time, model, usage);
}

#define assert_usage(expected, ...)                                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (DwTestRun) dw_run = dw_test_run ("usage", "--json", __VA_ARGS__, NULL);             \
    dw_test_assert_quoted (dw_run->json, "%s", expected);                                          \
  }                                                                                                \
  G_STMT_END

/* The rule is spelt out, so that no zone database is needed. Clocks go back on 1 November. */
static void
test_local_days (void)
{
  const char *path = start_pi ("night", "/work/app");

  add_reply (path, "2026-11-01T02:29:59Z", "tern", "'output':1");
  add_reply (path, "2026-11-01T02:30:00Z", "tern", "'output':10");
  add_reply (path, "2026-11-02T03:29:59Z", "tern", "'output':100");
  add_reply (path, "2026-11-02T03:30:00Z", "tern", "'output':1000");

  g_setenv ("TZ", "NST3:30NDT,M3.2.0,M11.1.0", TRUE);
  assert_usage ("{'rows':[{'key':'2026-10-31','tokens':{'output':1}},"
                "{'key':'2026-11-01','tokens':{'output':110}},"
                "{'key':'2026-11-02','tokens':{'output':1000}}]}",
                "--by", "day");
  assert_usage ("{'total':{'tokens':{'output':110}}}", "--since", "2026-11-01", "--until",
                "2026-11-01");
  assert_usage ("{'total':{'tokens':{'output':1111}},'rows':[{'key':'2026-11-02'}]}", "--limit",
                "1");

  add_reply (path, "9999-12-31T23:59:59Z", "tern", "'output':5");
  g_setenv ("TZ", "JST-9", TRUE);
  assert_usage (
      "{'rows':[{'tokens':{'output':11}},{'tokens':{'output':1100}},{'key':'9999-12-31'}]}", "--by",
      "day");
}

static void
test_groups_and_filters (void)
{
  const char *shop = start_pi ("one", "/work/shop");
  DwTestLog log = dw_test_log_init ("two", 3);
  g_autoptr (DwIndex) index = NULL;

  add_reply (shop, NOON, "tern", "'output':10");
  add_reply (shop, NOON, "gull", "'output':200");
  dw_test_log_prompt (&log, "Count the boats");
  dw_test_log_reply (&log, "Seven", 0, 30);
  log = dw_test_log_init ("silent", 3);
  dw_test_log_prompt (&log, "Anyone there?");

  assert_usage ("{'by':'model','sessions_without_tokens':1,'rows':[{'key':'gull'},"
                "{'key':'claude-test'},{'key':'tern','tokens':{'input':1,'output':10}}]}",
                "--by", "model");
  assert_usage ("{'rows':[{'key':'/work/shop','tokens':{'output':210}},{'key':'/work/app'}]}",
                "--by", "project");
  assert_usage ("{'rows':[{'key':'pi'}],'total':{'tokens':{'output':240}}}", "--by", "agent",
                "--limit", "1");
  assert_usage ("{'rows':[{'key':'claude:two','title':'Count the boats'}]}", "--by", "session",
                "--agent", "claude");
  assert_usage ("{'total':{'tokens':{'output':210}},'sessions_without_tokens':0}", "--project",
                "shop");
  assert_usage ("{'rows':[],'total':{'cost_usd':null,'tokens':{'output':0}}}", "--starred");

  /* A model's row leads to this search, although the session went on with another. */
  index = dw_test_new_index ();
  g_assert_cmpstr (dw_test_search (index, "model:tern"), ==, "one");
}

static void
test_copies_count_once (void)
{
  DwTestLog first = dw_test_log_init ("first", 1);
  DwTestLog copy = dw_test_log_init ("copy", 1);
  DwTestLog elsewhere = dw_test_log_init ("first", 1);
  DwTestLog *logs[] = { &first, &copy, &elsewhere };

  copy.response_prefix = first.response_prefix;
  elsewhere.path = "laptop/.claude/projects/-work-app/first.jsonl";
  dw_test_write_quoted (DW_TEST_CONFIG, "{'homes':[{'path':'~/laptop','machine':'laptop'}]}");
  for (guint i = 0; i < G_N_ELEMENTS (logs); i++)
    {
      dw_test_log_prompt (logs[i], "Count the boats");
      dw_test_log_reply (logs[i], "Se", 1, 5);
      dw_test_log_reply (logs[i], "ven", 1, 100);
    }
  dw_test_log_reply (&copy, "Eight", 2, 7);

  assert_usage ("{'total':{'tokens':{'input':2,'output':107}},'rows':[{'key':'claude:first'},"
                "{'key':'claude:copy','tokens':{'output':7}}]}",
                "--by", "session");
}

static void
test_dollars (void)
{
  const char *path = start_pi ("one", "/work/app");
  g_autoptr (DwTestRun) text = NULL;

  add_reply (path, NOON, "tern", "'output':999,'cost':{'total':1.25}");
  add_reply (path, NOON, "anthropic/tern", "'output':99,'cost':{'total':0}");
  add_reply (path, NOON, "gull", "'output':9");
  assert_usage ("{'price_list':null,'total':{'cost_usd':1.25,'estimated_cost_usd':null,"
                "'unpriced_tokens':110}}",
                "--by", "model");

  dw_test_write_quoted ("list.json",
                        "{'tern':{'input_cost_per_token':0.25,'output_cost_per_token':0.5}}");
  assert_usage (
      "{'total':{'cost_usd':1.25,'estimated_cost_usd':49.75,'unpriced_tokens':10},'rows':["
      "{'estimated_cost_usd':49.75,'priced_as':'tern','unpriced_tokens':0},"
      "{'cost_usd':1.25,'estimated_cost_usd':null,'unpriced_tokens':0},"
      "{'cost_usd':null,'estimated_cost_usd':null,'priced_as':null}]}",
      "--by", "model", "--prices", "list.json");

  text = dw_test_run ("usage", "--by", "model", "--prices", "list.json", NULL);
  dw_test_assert_contains (text->out, "~$51.00+\n");
  dw_test_assert_contains (text->out, "recorded $1.25, and $49.75 is estimated");
  dw_test_assert_contains (text->out, "leaves out 10 tokens");
  g_assert_null (strstr (text->out, "$0.00"));
}

static void
test_session_total_is_no_long_prompt (void)
{
  dw_test_write_quoted (
      ".factory/sessions/-work-app/sum.jsonl",
      "{'type':'session_start','id':'sum','cwd':'/work/app'}\n{'type':'message',"
      "'id':'1','message':{'role':'user','content':[{'type':'text','text':'Go'}]}}\n");
  dw_test_write_quoted (".factory/sessions/-work-app/sum.settings.json",
                        "{'model':'tern','tokenUsage':{'inputTokens':300001}}");
  dw_test_write_quoted ("list.json",
                        "{'tern':{'input_cost_per_token':0.5,'output_cost_per_token':1,"
                        "'input_cost_per_token_above_200k_tokens':2}}");
  assert_usage ("{'total':{'estimated_cost_usd':150000.5}}", "--prices", "list.json");
}

static void
test_csv (void)
{
  const char *path = start_pi ("one", "/work/app");
  g_autoptr (DwTestRun) models = NULL;
  g_autoptr (DwTestRun) sessions = NULL;

  add_reply (path, NOON, "=1+1", "'output':5,'cacheRead':2,'cost':{'total':0.5}");
  add_reply (path, NOON, "\\t\\r @SUM(A1)", "'output':4");
  add_reply (path, NOON, "a,\\'b\\'\\n-c; +d", "'output':3");
  models = dw_test_run ("usage", "--csv", "--by", "model", NULL);
  g_assert_cmpstr (
      models->out, ==,
      "model,input,output,cache_read,cache_write,cost_usd,estimated_cost_usd,unpriced_tokens\n"
      "'=1+1,1,5,2,0,0.500000,,0\n'@SUM(A1),1,4,0,0,,,5\n\"a,\"\"b\"\" -c; '+d\",1,3,0,0,,,4\n");

  dw_test_run_free (dw_test_run ("rename", "one", "--", "-2+3", NULL));
  sessions = dw_test_run ("usage", "--csv", "--by", "session", NULL);
  dw_test_assert_contains (sessions->out, ",title\npi:one,3,12,2,0,0.500000,,9,'-2+3\n");
}

static void
test_bad_options (void)
{
  g_autoptr (DwTestRun) by = dw_test_run ("usage", "--by", "moon", NULL);
  g_autoptr (DwTestRun) both = dw_test_run ("usage", "--csv", "--json", NULL);

  g_assert_cmpint (by->status, ==, 4);
  dw_test_assert_contains (by->err, "moon");
  g_assert_cmpint (both->status, ==, 4);
}

static void
test_wording (void)
{
  static const gint64 counts[] = { 999, 1000, 12549, 999499, 999500, 1234567890 };
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *tiny = dw_usage_word_dollars (0.0004);

  for (guint i = 0; i < G_N_ELEMENTS (counts); i++)
    {
      g_autofree char *count = dw_usage_word_count (counts[i]);

      g_string_append_printf (text, "%s ", count);
    }
  g_assert_cmpstr (text->str, ==, "999 1k 12.5k 999k 1M 1.23B ");
  g_assert_cmpstr (tiny, ==, "<$0.01");
}

/* The tokens of an agent's own side calls, which are not among a session's. */
static DwTokens
sum_overhead (const DwContext *context, const char *fixture)
{
  g_autofree char *key = g_path_get_dirname (fixture);
  g_autoptr (GPtrArray) sessions = dw_memory_sessions_load (
      dw_context_find_agent (context, key), context->homes->pdata[0], NULL, 0, NULL);
  DwTokens sum = { 0 };

  for (guint i = 0; i < sessions->len; i++)
    {
      const GArray *usage = ((DwMemorySession *) sessions->pdata[i])->reading->usage;

      for (guint j = 0; j < usage->len; j++)
        if (g_array_index (usage, DwUsage, j).is_overhead)
          dw_tokens_add (&sum, &g_array_index (usage, DwUsage, j).tokens, 1);
    }
  return sum;
}

/* Whatever a reader yields, every grouping adds up to what the sessions say. */
static void
test_agrees_with_sessions (gconstpointer fixture)
{
  g_autoptr (DwIndex) index = NULL;
  g_autoptr (DwUsageReport) report = NULL;
  DwTokens listed;
  double cost = 0;

  dw_test_use_fixture (fixture);
  index = dw_test_new_index ();
  listed = sum_overhead (dw_index_get_context (index), fixture);
  report = dw_usage_report_new (
      index, NULL, dw_price_file_load (dw_index_get_context (index)->config, NULL), NULL);
  for (guint i = 0; i < report->sessions->len; i++)
    {
      const DwSession *session = report->sessions->pdata[i];

      dw_tokens_add (&listed, &session->tokens, 1);
      cost += MAX (session->cost, 0);
    }
  g_assert_cmpfloat_with_epsilon (MAX (report->total.cost, 0), cost, 1e-9);

  for (guint by = 0; by < DW_USAGE_N_GROUPINGS; by++)
    {
      g_autoptr (GPtrArray) rows = dw_usage_report_group (report, by);
      DwTokens summed = { 0 };

      for (guint i = 0; i < rows->len; i++)
        dw_tokens_add (&summed, &((const DwUsageRow *) rows->pdata[i])->sum.tokens, 1);
      /* A session does not keep this part. */
      summed.cache_write_1h = 0;
      g_assert_cmpmem (&summed, sizeof summed, &listed, sizeof listed);
    }
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/usage/local-days", test_local_days);
  dw_test_add ("/usage/groups-and-filters", test_groups_and_filters);
  dw_test_add ("/usage/copies-count-once", test_copies_count_once);
  dw_test_add ("/usage/dollars", test_dollars);
  dw_test_add ("/usage/session-total-is-no-long-prompt", test_session_total_is_no_long_prompt);
  dw_test_add ("/usage/csv", test_csv);
  dw_test_add ("/usage/bad-options", test_bad_options);
  dw_test_add ("/usage/wording", test_wording);
  dw_test_add_for_each_fixture ("/usage/agrees-with-sessions", test_agrees_with_sessions);
  return g_test_run ();
}
