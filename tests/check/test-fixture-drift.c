/* A fixture that follows its agent's format raises no alarm, until one thing in it changes. */
#include "support/dw-test-session.h"

typedef struct
{
  const char *fixture;
  const char *name;
  const char *file;
  const char *from; /* NULL if @to is SQL. */
  const char *to;
  const char *gaps;
} Change;

#define CLAUDE_FILE ".claude/projects/-home-dev/5b0c1f52-6a57-4f0e-9d3b-0c1d2e3f4a5b.jsonl"
#define CLINE_FILE ".cline/data/sessions/100_a/100_a.messages.json"
#define CONTINUE_FILE ".continue/sessions/cli.json"
#define COPILOT_FILE ".copilot/session-state/indexed/events.jsonl"
#define DROID_FILE ".factory/sessions/-home-dev/10000000-0000-4000-8000-000000000000.jsonl"
#define GEMINI_FILE ".gemini/tmp/lighthouse/chats/session-2026-11-03T09-00-10000000.jsonl"
#define GOOSE_FILE ".local/share/goose/sessions/sessions.db"
#define GROK_FOLDER ".grok/sessions/tides/019fe000-0000-7000-8000-000000000001/"
#define HERMES_FILE ".hermes/profiles/work/state.db"
#define KIMI_FILE ".kimi-code/sessions/wd_tidepool_0123456789ab/session_a/agents/main/wire.jsonl"
#define OPENCLAW_FILE ".openclaw-work/agents/ops/agent/openclaw-agent.sqlite"

#define GAP(kind, impact) "{\"kind\": \"" kind "\", \"impact\": \"" impact "\"}"

static const Change changes[] = {
  { "claude/mentions", "new-key", CLAUDE_FILE, "interruptedByCancel", "interruptedByTide",
    GAP ("unknown_key", "additive") },
  { "cline/sessions", "new-block", CLINE_FILE, "\"type\": \"thinking\"", "\"type\": \"musing\"",
    GAP ("unknown_type", "breaking") },
  { "cline/sessions", "count-as-string", CLINE_FILE, "\"inputTokens\": 100",
    "\"inputTokens\": \"100\"", GAP ("type_changed", "breaking") },
  { "cline/sessions", "new-tool-input", CLINE_FILE, "\"commands\"", "\"orders\"", "" },
  { "continue/sessions", "new-role", CONTINUE_FILE, "\"role\": \"user\"", "\"role\": \"critic\"",
    GAP ("unknown_type", "breaking") },
  { "continue/sessions", "provider-usage", CONTINUE_FILE, "cost_cents", "queue_time", "" },
  { "copilot/generations", "new-record", COPILOT_FILE, "session.shutdown", "session.lantern",
    GAP ("unknown_type", "additive") },
  { "copilot/generations", "format-version", COPILOT_FILE, "\"version\":1", "\"version\":2",
    GAP ("format_version_changed", "additive") },
  { "copilot/generations", "new-model", COPILOT_FILE, "coder-1", "coder-9", "" },
  { "droid/subagents", "new-hook-result", DROID_FILE, "exitCode", "tide", "" },
  { "gemini/compaction", "new-key", GEMINI_FILE, "thoughtSignature", "tideSignature",
    GAP ("unknown_key", "additive") },
  { "goose/sessions", "new-block", GOOSE_FILE, NULL,
    "INSERT INTO messages (session_id, role, content_json, created_timestamp) VALUES "
    "('20261201_1', 'assistant', '[{\"type\":\"musing\"}]', 1796119300)",
    GAP ("unknown_type", "additive") },
  { "hermes/generations", "new-column", HERMES_FILE, NULL,
    "ALTER TABLE sessions ADD COLUMN wick DEFAULT 1", GAP ("unknown_key", "additive") },
  { "hermes/generations", "new-role", HERMES_FILE, NULL,
    "INSERT INTO messages (session_id, role, timestamp) VALUES ('early', 'critic', 1796119300)",
    GAP ("unknown_type", "additive") },
  { "kimi/current", "new-part", KIMI_FILE, "\"type\":\"think\"", "\"type\":\"musing\"",
    GAP ("unknown_type", "additive") },
  { "kimi/current", "count-as-string", KIMI_FILE, "\"inputOther\":30", "\"inputOther\":\"30\"",
    GAP ("type_changed", "breaking") },
  { "kimi/current", "new-tool-input", KIMI_FILE, "\"command\"", "\"order\"", "" },
  { "openclaw/generations", "new-encoding", OPENCLAW_FILE, NULL,
    "INSERT INTO transcript_events SELECT session_id, seq + 3, NULL FROM transcript_events",
    GAP ("unparseable", "breaking") },
  { "openclaw/generations", "new-role", OPENCLAW_FILE, NULL,
    "INSERT INTO transcript_events SELECT session_id, 3, "
    "replace (event_json, 'assistant', 'critic') FROM transcript_events WHERE seq = 2",
    GAP ("unknown_value", "additive") },
};

static void
assert_gaps (const char *agent, const char *gaps)
{
  g_autoptr (DwTestRun) run = dw_test_run ("baseline", "--json", "--agent", agent, NULL);
  g_autofree char *expected = g_strdup_printf ("{\"gaps\": [%s]}", gaps);

  g_test_message ("%s%s", run->out, run->err);
  g_assert_cmpint (dw_json_int (run->json, "sessions"), >, 0);
  dw_test_assert_json (run->json, expected);
}

static void
edit_file (const Change *change)
{
  g_autofree char *text = NULL;
  g_autoptr (GString) edited = NULL;

  text = dw_test_read (change->file);
  edited = g_string_new (text);
  g_assert_cmpuint (g_string_replace (edited, change->from, change->to, 0), >, 0);
  dw_test_write (change->file, edited->str);
}

static void
test_change (gconstpointer data)
{
  const Change *change = data;
  g_autofree char *agent = g_path_get_dirname (change->fixture);

  dw_test_use_fixture (change->fixture);
  assert_gaps (agent, "");

  if (change->from != NULL)
    edit_file (change);
  else
    dw_test_run_sql (change->file, change->to);
  assert_gaps (agent, change->gaps);
}

#define VIBE_FILE ".vibe/logs/session/unified/u1/journal/0000000000000009.jsonl"
#define DSH_FILE ".dsh/sessions/--work-tides--/d2/session.v4.jsonl"
#define KIRO_FILE ".kiro/sessions/0123456789abcdef/sess_3/messages.jsonl"
#define VSCODE_FILE ".config/Code - Insiders/User/workspaceStorage/w1/chatSessions/v1.jsonl"

/* In an open bucket, or as a message's origin, a new name is no finding unless it stands for one
 * that the reader needs. */
static const Change renames[] = {
  { "vibe/unified", "open-harmless", VIBE_FILE, "\"op\":", "\"wick\":\"trimmed\",\"op\":", "" },
  { "vibe/unified", "open-record", VIBE_FILE, "projection_delta", "projection_delta_v2",
    GAP ("unknown_type", "breaking") },
  { "vibe/unified", "open-change", VIBE_FILE,
    "\"entry\":", "\"entry_v2\":", GAP ("required_key_missing", "breaking") },
  { "vscode/chats", "open-key", VSCODE_FILE, "toolCallRounds", "toolCallRounds_v2",
    GAP ("unknown_key", "breaking") },
  { "kiro/sparse", "open-kind", KIRO_FILE, "\"assistant\"", "\"assistant_v2\"",
    GAP ("unknown_type", "breaking") },
  { "kiro/sparse", "open-without-kind", KIRO_FILE, "\"payload\"", "\"body\"",
    GAP ("unknown_type", "breaking") },
  { "dsh/format-4", "kind-with-slash", DSH_FILE, "assistant/message", "assistant/message2",
    GAP ("unknown_type", "breaking") },
  { "kimi/current", "origin-of-prompts", KIMI_FILE, "\"kind\":\"user\"", "\"kind\":\"user_v2\"",
    GAP ("unknown_value", "breaking") },
  { "kimi/current", "origin-of-context", KIMI_FILE, "\"injection\"", "\"reminder\"", "" },
};

static void
test_rename (gconstpointer data)
{
  const Change *change = data;
  g_autofree char *agent = g_path_get_dirname (change->fixture);
  g_autoptr (DwJson) result = NULL;
  const DwJson *findings;

  dw_test_use_fixture (change->fixture);
  edit_file (change);
  result = dw_test_check (agent);
  findings = dw_json_get (result, "evidence.schema_diff.findings");
  if (*change->gaps == '\0')
    dw_test_assert_json (findings, "[]");
  else
    dw_test_assert_json (dw_json_first (findings), change->gaps);
}

static void
test_open_text_is_found (void)
{
  static const Change change = { .file = VIBE_FILE, "\"entry\":", "\"entry_v2\":" };
  g_autoptr (DwTestRun) run = NULL;

  dw_test_use_fixture ("vibe/unified");
  edit_file (&change);
  run = dw_test_run ("search", "--json", "\"The build fails\"", NULL);
  dw_test_assert_quoted (run->json, "[{'id':'u1','hits':[{'kind':'unread'}]}]");
}

static void
assert_origin_costs (const char *origin, gboolean has_reply, int n_sessions)
{
  g_autoptr (DwJson) result = NULL;

  dw_test_write_quoted (
      DSH_FILE,
      "{'type':'session','version':4,'id':'d2'}\n"
      "{'type':'user/message','data':{'source':{'kind':'tide-plugin'},'role':'user',"
      "'content':[{'type':'text','text':'The tide is low.'}]}}\n"
      "{'type':'user/message','data':{'source':{'kind':'%s'},'role':'user',"
      "'content':[{'type':'text','text':'Chart the tides'}]}}\n%s",
      origin,
      has_reply ? "{'type':'assistant/message','data':{'message':{'role':'assistant',"
                  "'content':[{'type':'text','text':'Which week?'}]}}}\n"
                : "");
  result = dw_test_check ("dsh");
  dw_test_assert_quoted (dw_json_get (result, "evidence.schema_diff.lost"), "{'sessions':%d}",
                         n_sessions);
}

/* An unknown origin is no loss beside a prompt or another agent's message, or with no answer. */
static void
test_unrelated_origin (void)
{
  assert_origin_costs ("user", TRUE, 0);
  assert_origin_costs ("coordinator", TRUE, 0);
  assert_origin_costs ("person", FALSE, 0);
  assert_origin_costs ("person", TRUE, 1);
}

/* A provider's own counts lie in an opaque value, which only a reading sees into. */
static void
test_opaque_count_without_calls (void)
{
  g_autoptr (DwJson) result = NULL;

  dw_test_write_quoted (
      ".codebuddy/projects/work/a.jsonl",
      "{'type':'message','role':'user','id':'1','content':[{'type':'input_text','text':'Go'}]}\n"
      "{'type':'message','role':'assistant','id':'2','parentId':'1',"
      "'content':[{'type':'output_text','text':'Gone'}],"
      "'providerData':{'rawUsage':{'promptTokens':70,'completion_tokens':4}}}\n");
  result = dw_test_check ("codebuddy");
  dw_test_assert_quoted (dw_json_get (result, "evidence.schema_diff.lost"), "{'tokens':70}");
}

static void
assert_local_schema (const char *agent, const char *expected)
{
  g_autoptr (DwJson) result = dw_test_check (agent);

  dw_test_assert_quoted (dw_json_get (result, "weekly.local_schema"), "%s", expected);
}

static void
test_counts (void)
{
  dw_test_write_quoted (
      ".hermes/sessions/session_a.json",
      "{'session_id':'a','tools':[{'type':'function'}],'messages':[{'role':'user',"
      "'content':'Go'},{'role':'assistant','tool_calls':[{},{},{}]}]}");
  assert_local_schema ("hermes", "{'parsed_messages':2,'parsed_tool_calls':3,'parsed_tools':1}");

  dw_test_write_quoted (KIMI_FILE, "{'type':'metadata'}\n{'type':'context.append_loop_event'}\n");
  assert_local_schema ("kimi", "{'parsed_lines':2,'loop_events_parsed':1}");
}

static void
test_reported_companion (void)
{
  g_autofree char *broken = g_strdup_printf ("{'summary_file':'%s','summary_error':'invalid_json'}",
                                             dw_test_path (GROK_FOLDER "summary.json"));

  dw_test_write_quoted (GROK_FOLDER "chat_history.jsonl", "{'type':'user','content':'Go'}\n");
  assert_local_schema ("grok", "{'summary_file':null,'summary_error':'missing'}");
  dw_test_write (GROK_FOLDER "summary.json", "{");
  assert_local_schema ("grok", broken);
  dw_test_write (GROK_FOLDER "summary.json", "{}");
  assert_local_schema ("grok", "{'summary_error':null}");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++)
    {
      g_autofree char *path =
          g_strjoin ("/", "/fixture-drift", changes[i].fixture, changes[i].name, NULL);

      dw_test_add_data (path, &changes[i], test_change);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (renames); i++)
    {
      g_autofree char *path =
          g_strjoin ("/", "/fixture-drift", renames[i].fixture, renames[i].name, NULL);

      dw_test_add_data (path, &renames[i], test_rename);
    }
  dw_test_add ("/fixture-drift/open-text-is-found", test_open_text_is_found);
  dw_test_add ("/fixture-drift/opaque-count-without-calls", test_opaque_count_without_calls);
  dw_test_add ("/fixture-drift/unrelated-origin", test_unrelated_origin);
  dw_test_add ("/fixture-drift/counts", test_counts);
  dw_test_add ("/fixture-drift/reported-companion", test_reported_companion);
  return g_test_run ();
}
