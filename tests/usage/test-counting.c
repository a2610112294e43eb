/* Every token counts once, under its own model, day and rates. */
#include "support/dw-test-quoted.h"
#include "support/dw-test.h"

#define HERMES ".hermes/state.db"
#define COPILOT ".copilot/session-state/loom/events.jsonl"
#define CODEX                                                                                      \
  ".codex/sessions/2026/12/01/"                                                                    \
  "rollout-2026-12-01T12-00-00-01a00000-0000-7000-8000-000000000001.jsonl"

#define assert_usage(expected, ...)                                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (DwTestRun) dw_run = dw_test_run ("usage", "--json", __VA_ARGS__, NULL);             \
    dw_test_assert_quoted (dw_run->json, "%s", expected);                                          \
  }                                                                                                \
  G_STMT_END

/* Takes @quoted. */
static void
append_line (const char *path, char *quoted)
{
  g_autofree char *line = g_strconcat (g_strdelimit (quoted, "'", '"'), "\n", NULL);

  if (g_file_test (dw_test_path (path), G_FILE_TEST_EXISTS))
    dw_test_append (path, line);
  else
    dw_test_write (path, line);
  g_free (quoted);
}

static void
write_prices (void)
{
  dw_test_write_quoted ("list.json",
                        "{'tern':{'input_cost_per_token':1,'output_cost_per_token':2,"
                        "'cache_creation_input_token_cost':1.25,'input_cost_per_token_priority':3,"
                        "'provider_specific_entry':{'fast':6,'us':1.5}}}");
}

/* Claude Code. Record @number is the child of the one before it. */

static void
add_claude (const char *session, guint number, const char *members)
{
  g_autofree char *path = g_strdup_printf (".claude/projects/-work-app/%s.jsonl", session);

  append_line (path, g_strdup_printf ("{'uuid':'u%u','parentUuid':'u%u','cwd':'/work/app',"
                                      "'timestamp':'2026-12-01T12:00:%02uZ',%s}",
                                      number, number - 1, number, members));
}

static void
add_claude_prompt (const char *session, guint number)
{
  add_claude (session, number, "'type':'user','message':{'role':'user','content':'Go on'}");
}

static void
add_claude_reply (const char *session, guint number, const char *id, const char *stop,
                  const char *usage)
{
  g_autofree char *members = g_strdup_printf (
      "'type':'assistant','message':{'id':'%s','model':'tern','role':'assistant',"
      "'stop_reason':%s,'content':[{'type':'text','text':'Part %u'}],'usage':{%s}}",
      id, stop, number, usage);

  add_claude (session, number, members);
}

static void
test_claude_rates (void)
{
  write_prices ();
  add_claude_prompt ("one", 1);
  add_claude_reply ("one", 2, "a", "null",
                    "'cache_creation_input_tokens':140,"
                    "'cache_creation':{'ephemeral_1h_input_tokens':100}");
  assert_usage ("{'total':{'estimated_cost_usd':250,'tokens':{'cache_write':140}}}", "--prices",
                "list.json");

  add_claude_reply ("one", 3, "b", "null", "'input_tokens':1000,'speed':'fast'");
  add_claude_reply ("one", 4, "c", "null",
                    "'input_tokens':20000,'speed':'standard','inference_geo':'us'");
  assert_usage ("{'total':{'estimated_cost_usd':36250}}", "--prices", "list.json");
}

static void
test_claude_iterations (void)
{
  static const char usage[] =
      "'input_tokens':2,'output_tokens':1,'iterations':["
      "{'type':'compaction','input_tokens':40},"
      "{'type':'message','model':'skua','input_tokens':300,'output_tokens':1},"
      "{'type':'message','model':'auk','input_tokens':9,'output_tokens':0},"
      "{'type':'advisor_message','model':'gull','input_tokens':2000},"
      "{'type':'advisor_message','model':'gull','input_tokens':2000},"
      "{'type':'fallback_message','model':'tern','input_tokens':2,'output_tokens':1}]";

  add_claude_prompt ("one", 1);
  add_claude_reply ("one", 2, "a", "'end_turn'", usage);
  add_claude_reply ("one", 3, "a", "'end_turn'", usage);
  assert_usage ("{'rows':[{'key':'gull','tokens':{'input':4000}},"
                "{'key':'skua','tokens':{'input':300}},{'key':'tern','tokens':{'input':42}}]}",
                "--by", "model");
}

static void
test_claude_reused_id (void)
{
  static const char *const sessions[] = { "first", "fork" };

  for (guint i = 0; i < G_N_ELEMENTS (sessions); i++)
    {
      add_claude_prompt (sessions[i], 1);
      add_claude_reply (sessions[i], 2, "relay", "null", "'input_tokens':90,'output_tokens':1");
      assert_usage ("{'by':'agent'}", "--by", "agent");
      add_claude_reply (sessions[i], 3, "relay", "'end_turn'",
                        "'input_tokens':100,'output_tokens':10");
      add_claude_prompt (sessions[i], 4);
      add_claude_reply (sessions[i], 5, "relay", "'end_turn'",
                        "'input_tokens':100,'output_tokens':20");
    }
  add_claude_prompt ("other", 11);
  add_claude_reply ("other", 12, "relay", "'end_turn'", "'input_tokens':100,'output_tokens':400");
  assert_usage ("{'total':{'tokens':{'input':300,'output':430}}}", "--by", "agent");
}

static void
test_claude_warm_up (void)
{
  static const char *const copies[] = { "agent-w", "../-work-copy/agent-w" };
  g_autoptr (DwTestRun) list = NULL;
  g_autoptr (DwTestRun) search = NULL;

  dw_test_write (".claude/projects/-work-app/empty.jsonl", "");
  for (guint i = 0; i < G_N_ELEMENTS (copies); i++)
    {
      add_claude (copies[i], 1, "'type':'user','message':{'role':'user','content':'Warmup'}");
      add_claude_reply (copies[i], 2, "a", "'end_turn'", "'input_tokens':700");
    }
  assert_usage ("{'rows':[{'key':'/work/app','tokens':{'input':700}}]}", "--by", "project");
  assert_usage ("{'rows':[]}", "--agent", "codex");

  list = dw_test_run ("list", "--json", NULL);
  dw_test_assert_json (list->json, "[]");
  search = dw_test_run ("search", "--json", "Warmup", NULL);
  dw_test_assert_json (search->json, "[]");
}

/* Codex */

static void
add_codex (const char *type, const char *payload)
{
  append_line (CODEX, g_strdup_printf ("{'timestamp':'2026-12-01T12:00:00Z','type':'%s',"
                                       "'payload':{%s}}",
                                       type, payload));
}

static void
add_codex_total (int input)
{
  g_autofree char *payload = g_strdup_printf (
      "'type':'token_count','info':{'total_token_usage':{'input_tokens':%d}}", input);

  add_codex ("event_msg", payload);
}

static void
test_codex (void)
{
  write_prices ();
  add_codex ("session_meta", "'id':'01a00000-0000-7000-8000-000000000001','cwd':'/work/app'");
  add_codex ("turn_context", "'model':'tern'");
  add_codex ("event_msg", "'type':'user_message','message':'Go on'");
  add_codex_total (100);
  add_codex_total (100);
  add_codex_total (300);
  add_codex_total (50);
  add_codex ("event_msg",
             "'type':'thread_settings_applied','thread_settings':{'service_tier':'priority'}");
  assert_usage ("{'total':{'estimated_cost_usd':350}}", "--prices", "list.json");

  /* The tier outlasts the checkpoint. */
  add_codex_total (1050);
  add_codex ("event_msg",
             "'type':'thread_settings_applied','thread_settings':{'service_tier':'default'}");
  add_codex ("token_usage_record", "'response_id':'r1','usage':{'input_tokens':7}");
  assert_usage ("{'total':{'estimated_cost_usd':3357,'tokens':{'input':1357}}}", "--prices",
                "list.json");
}

/* Copilot CLI */

static void
add_copilot (guint day, const char *type, const char *data)
{
  static guint number;

  number++;
  append_line (COPILOT, g_strdup_printf ("{'type':'%s','id':'e%u','data':{%s},"
                                         "'timestamp':'2026-12-%02uT12:%02u:00Z'}",
                                         type, number, data, day, number % 60));
}

static void
add_copilot_run (guint day, int output)
{
  g_autofree char *reply =
      g_strdup_printf ("'content':'Done.','model':'tern','outputTokens':%d", output);

  add_copilot (day, day == 1 ? "session.start" : "session.resume", "'sessionId':'loom'");
  add_copilot (day, "user.message", "'content':'Go on'");
  add_copilot (day, "assistant.message", reply);
}

static void
add_copilot_shutdown (guint day, int input, int output)
{
  g_autofree char *data = g_strdup_printf (
      "'modelMetrics':{'tern':{'usage':{'inputTokens':%d,'outputTokens':%d}}}", input, output);

  add_copilot (day, "session.shutdown", data);
}

static void
test_copilot_runs (void)
{
  add_copilot_run (1, 10);
  add_copilot_shutdown (1, 100, 10);
  add_copilot_run (2, 20); /* It is killed. */
  add_copilot_run (3, 30);
  add_copilot_shutdown (3, 400, 40);
  add_copilot_run (4, 50);
  add_copilot_shutdown (4, 900, 50); /* Counted from zero, although no count fell. */
  add_copilot_run (5, 60);
  assert_usage ("{'rows':[{'key':'2026-12-01','tokens':{'input':100,'output':10}},"
                "{'tokens':{'input':0,'output':20},'spread_tokens':0},"
                "{'tokens':{'input':300,'output':30},'spread_tokens':330},"
                "{'tokens':{'input':900,'output':50}},{'tokens':{'input':0,'output':60}}]}",
                "--by", "day");

  add_copilot_shutdown (5, 1000, 110);
  assert_usage ("{'total':{'tokens':{'input':1400,'output':170}}}", "--by", "day");
}

static void
test_copilot_index_begins_later (void)
{
  add_copilot_run (1, 10);
  add_copilot_shutdown (1, 100, 10);
  add_copilot_run (2, 20);
  add_copilot_shutdown (2, 300, 30);
  dw_test_run_sql (".copilot/session-store.db",
                   "CREATE TABLE assistant_usage_events (id, session_id, model, input_tokens,"
                   " output_tokens, created_at); INSERT INTO assistant_usage_events VALUES"
                   " (1, 'loom', 'tern', 200, 20, '2026-12-02T12:00:00Z')");
  assert_usage ("{'rows':[{'tokens':{'input':100,'output':10}},"
                "{'tokens':{'input':200,'output':20},'spread_tokens':0}]}",
                "--by", "day");
}

/* Hermes */

/* It has one reply on 1 December and two on the 3rd. */
static void
write_hermes (void)
{
  dw_test_run_sql (
      HERMES,
      "CREATE TABLE sessions (id, source, model, started_at, ended_at, end_reason, message_count,"
      " input_tokens, output_tokens, title, cwd, git_branch, rewind_count, actual_cost_usd);"
      "INSERT INTO sessions (id, source, model, started_at, cwd, input_tokens, output_tokens,"
      " actual_cost_usd) VALUES ('tide', 'cli', 'tern', 1796126400, '/', 3000, 4, 0.75);"
      "CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, timestamp);"
      "INSERT INTO messages (session_id, role, content, timestamp) VALUES"
      " ('tide', 'user', 'When?', 1796126400), ('tide', 'assistant', 'At six.', 1796126401),"
      " ('tide', 'user', 'And then?', 1796212800), ('tide', 'assistant', 'At noon.', 1796299200),"
      " ('tide', 'assistant', 'Or later.', 1796299201)");
}

static void
test_total_is_spread (void)
{
  g_autoptr (DwTestRun) text = NULL;

  write_hermes ();
  assert_usage ("{'total':{'tokens':{'input':3000,'output':4},'cost_usd':0.75},'rows':["
                "{'key':'2026-12-01','tokens':{'input':1000},'cost_usd':0.25,'spread_tokens':1002},"
                "{'key':'2026-12-03','tokens':{'input':2000},'cost_usd':0.5}]}",
                "--by", "day");
  assert_usage ("{'total':{'tokens':{'input':2000}}}", "--since", "2026-12-02");

  text = dw_test_run ("usage", NULL);
  dw_test_assert_contains (text->out, "2026-12-01*");
  dw_test_assert_contains (text->out, "* 3k tokens were stored only as totals");
}

static void
test_hermes_models (void)
{
  write_hermes ();
  dw_test_run_sql (HERMES,
                   "CREATE TABLE session_model_usage (session_id, model, task, input_tokens,"
                   " output_tokens, actual_cost_usd, first_seen, last_seen);"
                   "INSERT INTO session_model_usage VALUES"
                   " ('tide', 'gull', '', 2000, 4, 0.5, 1796299200, 1796299201)");
  assert_usage ("{'rows':[{'key':'gull','tokens':{'input':2000},'cost_usd':0.5},"
                "{'key':'tern','tokens':{'input':1000},'cost_usd':0.25}]}",
                "--by", "model");

  /* Nothing else of the session changes with an auxiliary call. */
  dw_test_run_sql (HERMES, "INSERT INTO session_model_usage VALUES"
                           " ('tide', 'auk', 'compression', 50000, 0, 0, 1796212800, 1796212800)");
  assert_usage ("{'total':{'tokens':{'input':53000}},'rows':[{'tokens':{'input':334}},"
                "{'key':'2026-12-02','unpriced_tokens':50000},{'tokens':{'input':2666}}]}",
                "--by", "day");
}

static void
test_built_in_prices (void)
{
  g_autoptr (DwTestRun) text = NULL;

  add_claude_prompt ("one", 1);
  add_claude ("one", 2,
              "'type':'assistant','message':{'id':'a','model':'claude-opus-4-6','content':'Done.',"
              "'usage':{'input_tokens':10000}}");
  assert_usage ("{'price_list':null,'total':{'estimated_cost_usd':0.05},'rows':["
                "{'priced_as':'claude-opus-4-6','priced_by':['built_in_price_list']}]}",
                "--by", "model");

  /* This list has no rate for fast mode. */
  dw_test_write_quoted ("list.json",
                        "{'claude-opus-4-6':{'input_cost_per_token':1,'output_cost_per_token':1}}");
  assert_usage ("{'total':{'estimated_cost_usd':10000,'priced_by':['price_list']}}", "--prices",
                "list.json");
  add_claude ("one", 3,
              "'type':'assistant','message':{'id':'b','model':'claude-opus-4-6','content':'Again.',"
              "'usage':{'input_tokens':100000,'speed':'fast'}}");
  assert_usage ("{'total':{'estimated_cost_usd':10003}}", "--prices", "list.json");

  text = dw_test_run ("usage", "--prices", "list.json", NULL);
  dw_test_assert_contains (text->out, "Prices are from list.json, changed on 2");
  dw_test_assert_contains (text->out, "and from the built-in list of 2");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/counting/claude-rates", test_claude_rates);
  dw_test_add ("/counting/claude-iterations", test_claude_iterations);
  dw_test_add ("/counting/claude-reused-id", test_claude_reused_id);
  dw_test_add ("/counting/claude-warm-up", test_claude_warm_up);
  dw_test_add ("/counting/codex", test_codex);
  dw_test_add ("/counting/copilot-runs", test_copilot_runs);
  dw_test_add ("/counting/copilot-index-begins-later", test_copilot_index_begins_later);
  dw_test_add ("/counting/total-is-spread", test_total_is_spread);
  dw_test_add ("/counting/hermes-models", test_hermes_models);
  dw_test_add ("/counting/built-in-prices", test_built_in_prices);
  return g_test_run ();
}
