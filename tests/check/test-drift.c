/* Changes planted in the stores of four agents: each kind of drift must be named exactly, and no
 * harmless change may raise an alarm. */
#include "base/dw-time.h"
#include "fingerprint/dw-baseline.h"
#include "support/dw-test-session.h"

#include <string.h>
#include <unistd.h>

#define DATABASE ".local/share/opencode/opencode.db"
#define WHEN "'timestamp':'2026-12-20T10:00:00.000Z'"

typedef struct
{
  const char *agent;
  const char *name;
  const char *from;
  const char *to;
  const char *findings; /* As dw_test_list_findings() gives them. */
} Change;

/* clang-format off */
static const Change changes[] = {
  { "claude", "new-record", "{'type':'cost-state'", "{'type':'lantern','wick':{'a':1}}\n{'type':'cost-state'",
    "unknown_type lantern additive" },
  { "claude", "deep-key", "'output_tokens':7", "'output_tokens':7,'cache_creation':{'wick':1}",
    "unknown_key assistant.message:message.usage.cache_creation wick additive" },
  { "claude", "new-role", "'role':'assistant'", "'role':'critic'",
    "unknown_value assistant.message:message role critic additive" },
  { "claude", "new-block", "{'type':'text'", "{'type':'chant'",
    "unknown_value assistant.message:message.content type chant breaking" },
  { "claude", "new-subtype", "turn_duration", "turn_weather",
    "unknown_value system subtype turn_weather additive" },
  { "claude", "count-as-string", "'input_tokens':11", "'input_tokens':'11'",
    "type_changed assistant.message:message.usage input_tokens string breaking" },
  { "claude", "time-as-number", WHEN, "'timestamp':1797760800",
    "type_changed assistant timestamp number additive; type_changed system timestamp number additive; "
    "type_changed user timestamp number additive" },
  { "claude", "kind-renamed", "{'type':'user'", "{'kind':'user'", "unknown_type <missing-type> breaking" },
  { "claude", "kindless-note", "{'type':'cost-state'", "{'wick':1," WHEN "}\n{'type':'cost-state'",
    "unknown_type <missing-type> additive" },
  { "claude", "no-time", WHEN ",", "",
    "required_key_missing assistant timestamp breaking; required_key_missing user timestamp breaking" },
  { "claude", "text-renamed", "'text':'At six.'", "'body':'At six.'",
    "unknown_key assistant.message:message.content body breaking; "
    "required_key_missing assistant.message:message.content text breaking" },
  { "claude", "no-result", ",'content':'tides.csv'", "",
    "required_key_missing user.message.content content breaking" },
  { "claude", "edited-file", "'tides.csv':{", "'buoys.csv':{'wick':1,", "" },
  { "claude", "new-model", "model-a", "model-b", "" },
  { "claude", "new-tool", "'shell','input':{'command'", "'sonar','input':{'depth'", "" },
  { "claude", "tool-schema", "{'type':'cost-state'", "{'type':'attachment','attachment':{'type':"
    "'deferred_tools_record','entries':[{'input_schema':{'depth':{}}}]}}\n{'type':'cost-state'", "" },
  { "claude", "new-tool-result", "{'stdout':'tides.csv'}", "{'pings':[{'role':'echo'}]}", "" },
  { "claude", "path-as-key", "'uuid':'s'", "'uuid':'s','src/tides.c':{'wick':1}", "" },
  { "claude", "null", "'model':'model-a'", "'model':null", "" },
  { "claude", "fraction", "'output_tokens':7", "'output_tokens':7.5", "" },
  { "claude", "key-order", "'input_tokens':11,'output_tokens':7", " 'output_tokens' : 7,\t'input_tokens':11", "" },

  { "codex", "new-record", "{'type':'world_state'",
    "{'type':'event_msg'," WHEN ",'payload':{'type':'lantern_lit','wick':1}}\n{'type':'world_state'",
    "unknown_type event_msg.payload:lantern_lit additive" },
  { "codex", "deep-key", "'used_percent':12.5", "'used_percent':12.5,'wick':{'a':{'b':1}}",
    "unknown_key event_msg.payload:token_count.rate_limits.primary wick additive" },
  { "codex", "new-role", "'role':'assistant'", "'role':'critic'",
    "unknown_value response_item.payload:message role critic breaking" },
  { "codex", "new-block", "output_text", "output_chant",
    "unknown_value response_item.payload:message.content type output_chant additive" },
  { "codex", "new-item", "FileChange", "TideChange",
    "unknown_value event_msg.payload:item_completed.item type TideChange breaking" },
  { "codex", "count-as-string", "'last_token_usage':{'input_tokens':11", "'last_token_usage':{'input_tokens':'11'",
    "type_changed event_msg.payload:token_count.info.last_token_usage input_tokens string breaking" },
  { "codex", "time-as-number", "'response_item'," WHEN, "'response_item','timestamp':1797760800",
    "type_changed response_item timestamp number additive" },
  { "codex", "no-time", WHEN ",", "",
    "required_key_missing event_msg timestamp breaking; "
    "required_key_missing response_item timestamp breaking" },
  { "codex", "text-renamed", "'text':'At six.'", "'body':'At six.'",
    "unknown_key response_item.payload:message.content body breaking; "
    "required_key_missing response_item.payload:message.content text breaking" },
  { "codex", "kind-renamed", "{'type':'response_item'", "{'kind':'response_item'",
    "unknown_type <missing-type> breaking" },
  { "codex", "item-without-kind", "'type':'message',", "",
    "unknown_type response_item.payload breaking" },
  { "codex", "no-reasoning", "{'type':'world_state'",
    "{'type':'response_item'," WHEN ",'payload':{'type':'reasoning','summary':[{'type':'summary_text'}]}}\n{'type':'world_state'",
    "required_key_missing response_item.payload:reasoning.summary text breaking" },
  { "codex", "edited-file", "'tides.csv':{", "'buoys.csv':{'wick':1,", "" },
  { "codex", "new-model", "model-a", "model-b", "" },
  { "codex", "new-tool", "shell", "sonar", "" },
  { "codex", "new-setting", "read-only", "harbour-only", "" },
  { "codex", "id-as-key", "'model':'model-a'", "'model':'m','01a1f000-0000-7000-8000-00000000abcd':{'wick':1}", "" },
  { "codex", "null", "{'primary':{'used_percent':12.5}}", "null", "" },
  { "codex", "fraction", "12.5", "12", "" },
  { "codex", "key-order", "'type':'message','role':'user'", " 'role' : 'user',\t'type':'message'", "" },

  { "pi", "new-record", "tides'}\n", "tides'}\n{'type':'lantern','id':'l','wick':1}\n",
    "unknown_type lantern additive" },
  { "pi", "deep-key", "'total':0.25", "'total':0.25,'wick':1",
    "unknown_key message.message.usage.cost wick additive" },
  { "pi", "new-role", "'role':'toolResult'", "'role':'critic'",
    "unknown_value message.message role critic breaking" },
  { "pi", "new-block", "{'type':'text','text':'At", "{'type':'chant','text':'At",
    "unknown_value message.message.content type chant breaking" },
  { "pi", "format-version", "'version':3", "'version':4",
    "format_version_changed session version 4 additive" },
  { "pi", "count-as-string", "'input':11", "'input':'11'",
    "type_changed message.message.usage input string breaking" },
  { "pi", "time-as-number", WHEN, "'timestamp':1797760800",
    "type_changed message timestamp number additive; type_changed session timestamp number additive" },
  { "pi", "no-time", WHEN ",", "",
    "required_key_missing message timestamp breaking" },
  { "pi", "no-prompt", "'user','content':[{'type':'text','text':'When is high tide?'}]", "'user'",
    "required_key_missing message.message content breaking" },
  { "pi", "kind-renamed", "{'type':'message'", "{'kind':'message'", "unknown_type <missing-type> breaking" },
  { "pi", "no-reasoning", "{'type':'text','text':'At", "{'type':'thinking'},{'type':'text','text':'At",
    "required_key_missing message.message.content thinking breaking" },
  { "pi", "edited-file", "'tides.csv':1", "'buoys.csv':{'wick':1}", "" },
  { "pi", "new-model", "model-a", "model-b", "" },
  { "pi", "new-tool", "'shell','arguments':{'command'", "'sonar','arguments':{'depth'", "" },
  { "pi", "path-as-key", "'total':0.25", "'total':0.25,'src/tides.c':{'wick':1}", "" },
  { "pi", "null", "'model':'model-a'", "'model':null", "" },
  { "pi", "fraction", "0.25", "1", "" },
  { "pi", "key-order", "'input':11,'output':7", " 'output' : 7,\t'input':11", "" },

  { "opencode", "new-key", "'tools':{'shell':true}", "'wick':1",
    "unknown_key message.user wick additive" },
  { "opencode", "deep-key", "'write':0", "'write':0,'wick':1",
    "unknown_key message.assistant.tokens.cache wick additive" },
  { "opencode", "new-role", "'role':'user'", "'role':'critic'",
    "unknown_type message.critic breaking" },
  { "opencode", "new-block", "{'type':'text','text':'At", "{'type':'chant','text':'At",
    "unknown_type part.chant breaking" },
  { "opencode", "new-status", "completed", "adrift",
    "unknown_value part.tool.state status adrift breaking" },
  { "opencode", "count-as-string", "'input':11", "'input':'11'",
    "type_changed message.assistant.tokens input string breaking" },
  { "opencode", "time-as-string", "'created':1797760800000", "'created':'2026-12-20'",
    "type_changed message.assistant.time created string breaking; "
    "type_changed message.user.time created string breaking" },
  { "opencode", "no-time", "'time':{'created':1797760800000},", "",
    "required_key_missing message.assistant time breaking; "
    "required_key_missing message.user time breaking" },
  { "opencode", "text-renamed", "'text':'", "'body':'",
    "unknown_key part.text body breaking; required_key_missing part.text text breaking" },
  { "opencode", "edited-file", "'tides.csv':1", "'buoys.csv':{'wick':1}", "" },
  { "opencode", "new-model", "model-a", "model-b", "" },
  { "opencode", "new-tool", "shell", "sonar", "" },
  { "opencode", "new-tool-input", "'command':'ls'", "'depth':[{'role':'echo'}]", "" },
  { "opencode", "path-as-key", "'write':0", "'write':0,'src/tides.c':{'wick':1}", "" },
  { "opencode", "null", "'modelID':'model-a'", "'modelID':null", "" },
  { "opencode", "fraction", "0.25", "1", "" },
  { "opencode", "key-order", "'input':11,'output':7", " 'output' : 7,\t'input':11", "" },
};
/* clang-format on */

static const Change *
find_change (const char *agent, const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (changes); i++)
    if (g_str_equal (changes[i].agent, agent) && g_str_equal (changes[i].name, name))
      return &changes[i];
  g_assert_not_reached ();
}

static gboolean
is_database (const char *agent)
{
  return g_str_equal (agent, "opencode");
}

/* The clean session beside it must not hide the change. */
static void
test_change (gconstpointer data)
{
  const Change *change = data;

  dw_test_session_plant (change->agent, 1, 0, change->from, change->to);
  dw_test_session_plant (change->agent, 2, 0, NULL, NULL);
  dw_test_assert_findings (change->agent, change->findings);
}

static void
test_blocks_without_kind (gconstpointer agent)
{
  g_autoptr (GRegex) kinds = g_regex_new (
      "'type':'((in|out)put_text|text|thinking|tool_use|tool_result|toolCall)',", 0, 0, NULL);
  g_autoptr (GString) session = dw_test_session_new (agent, 8);
  g_autofree char *text = g_regex_replace_literal (kinds, session->str, -1, 0, "", 0, NULL);
  g_autoptr (DwJson) result = NULL;

  dw_test_session_save (agent, g_string_assign (session, text), 1, 0);
  result = dw_test_check (agent);
  dw_test_assert_quoted (dw_json_first (dw_json_get (result, "evidence.schema_diff.findings")),
                         "{'kind':'required_key_missing','key':'type','impact':'breaking'}");
}

static void
test_new_build (gconstpointer agent)
{
  g_autoptr (GString) session = dw_test_session_new (agent, 8);

  g_string_replace (session, dw_test_session_version (agent), "99.0.0", 0);
  dw_test_session_save (agent, session, 1, 0);
  dw_test_assert_findings (agent, "");
}

static void
test_saved_on_windows (gconstpointer agent)
{
  g_autoptr (GString) session = dw_test_session_new (agent, 8);

  dw_test_session_edit (session, "\n", "\r\n\r\n");
  g_string_prepend (session, "\xef\xbb\xbf");
  g_string_append (session, "{'type':'lantern','wi");
  dw_test_session_save (agent, session, 1, 0);
  dw_test_assert_findings (agent, "");
}

/* Saves @count small sessions, the newest last, with a retyped count in the oldest. */
static const Change *
plant_in_oldest (const char *agent, guint count, gint64 age)
{
  const Change *change = find_change (agent, "count-as-string");
  g_autoptr (GString) clean = dw_test_session_new (agent, 2);

  dw_test_session_plant (agent, count, age + count, change->from, change->to);
  for (guint i = count - 1; i > 0; i--)
    dw_test_session_save (agent, clean, i, i == 1 ? 0 : age + i);
  return change;
}

static void
test_reach_in_window (gconstpointer agent)
{
  dw_test_assert_findings (agent, plant_in_oldest (agent, 25, 10 * DW_TEST_DAY)->findings);
}

static void
test_reach_of_twenty (gconstpointer agent)
{
  dw_test_assert_findings (agent, plant_in_oldest (agent, 20, 100 * DW_TEST_DAY)->findings);
}

static void
test_reach_ends (gconstpointer agent)
{
  plant_in_oldest (agent, 21, 100 * DW_TEST_DAY);
  dw_test_assert_findings (agent, "");
}

static void
test_reach_to_first_line (gconstpointer agent)
{
  const Change *change = find_change (agent, "deep-key");
  g_autoptr (GString) session = dw_test_session_new (agent, 700);

  g_assert_cmpuint (g_string_replace (session, change->from, change->to, 1), ==, 1);
  dw_test_session_save (agent, session, 1, 0);
  dw_test_assert_findings (agent, change->findings);
}

static void
test_reach_to_last_element (void)
{
  g_autoptr (GString) blocks = g_string_new (NULL);

  for (guint i = 0; i < 80; i++)
    g_string_append (blocks, "{'type':'text','text':'.'},");
  g_string_append (blocks, "{'wick':1,'type':'text'");
  dw_test_session_plant ("claude", 1, 0, "{'type':'text'", blocks->str);
  dw_test_assert_findings ("claude", "unknown_key assistant.message:message.content wick additive");
}

static void
test_appended (gconstpointer agent)
{
  const char *path = dw_test_session_plant (agent, 1, 0, NULL, NULL);

  dw_test_assert_findings (agent, "");
  if (is_database (agent))
    dw_test_run_sql (path, "INSERT INTO part SELECT 'prt_new', max (id), 'ses_1', 0, 0, "
                           "'{\"type\":\"lantern\"}' FROM message");
  else
    dw_test_append (path, "{\"type\":\"lantern\"}\n");
  dw_test_assert_findings (agent, is_database (agent) ? "unknown_type part.lantern additive"
                                                      : "unknown_type lantern additive");
}

static void
test_counted_once (gconstpointer agent)
{
  g_autofree char *top = g_strdup (dw_test_session_plant (agent, 1, 0, NULL, NULL));
  g_autoptr (DwJson) result = NULL;

  *strrchr (top, '/') = '\0';
  if (g_str_equal (agent, "claude") || g_str_equal (agent, "codex"))
    *strchr (top, '/') = '\0';
  g_assert_cmpint (symlink (dw_test_path (top), dw_test_path ("link")), ==, 0);
  dw_test_write_quoted (DW_TEST_CONFIG, "{'agents':{'%s':{'extra_roots':['~/link']}}}",
                        (const char *) agent);

  result = dw_test_check (agent);
  dw_test_assert_quoted (result, "{'weekly':{'local_schema':{'sampled_sessions':1},"
                                 "'discovery_path_contract':{'ok':true}}}");
}

static const char *
get_unparseable (const char *agent)
{
  if (is_database (agent))
    return "unparseable part breaking";
  return g_str_equal (agent, "codex") ? "unparseable rollout breaking"
                                      : "unparseable session breaking";
}

static void
plant_garbage (const char *agent, guint count, gboolean at_end)
{
  g_autoptr (GString) session = dw_test_session_new (agent, 8);
  gssize middle = strchr (session->str + session->len / 2, '\n') + 1 - session->str;

  for (guint i = 0; i < count; i++)
    g_string_insert (session, at_end ? -1 : middle, "part \x01\x02 no longer JSON\n");
  dw_test_session_save (agent, session, 1, 0);
}

static void
test_garbage_at_end (gconstpointer agent)
{
  plant_garbage (agent, 3, TRUE);
  dw_test_assert_findings (agent, get_unparseable (agent));
}

static void
test_much_garbage (gconstpointer agent)
{
  plant_garbage (agent, 16, FALSE);
  dw_test_assert_findings (agent, get_unparseable (agent));
}

static void
test_little_garbage (gconstpointer agent)
{
  plant_garbage (agent, 4, FALSE);
  dw_test_assert_findings (agent, "");
}

static void
test_only_garbage (gconstpointer agent)
{
  g_autoptr (GString) session = g_string_new ("<turn>\n<text/>\n</turn>\n");

  dw_test_session_plant (agent, 1, DW_TEST_HOUR, NULL, NULL);
  dw_test_session_save (agent, session, 2, 0);
  dw_test_assert_findings (agent, get_unparseable (agent));
}

static void
test_sql_change (gconstpointer data)
{
  const Change *change = data;

  dw_test_session_plant ("opencode", 1, 0, NULL, NULL);
  dw_test_assert_findings ("opencode", "");
  dw_test_run_sql (DATABASE, change->to);
  dw_test_assert_findings ("opencode", change->findings);
}

/* clang-format off */
static const Change sql_changes[] = {
  { "opencode", "no-session-table", NULL, "DROP TABLE session",
    "unparseable database breaking; unparseable session breaking" }, /* The session stays listed. */
  { "opencode", "no-part-table", NULL, "DROP TABLE part",
    "unparseable part breaking" },
  { "opencode", "new-column", NULL, "ALTER TABLE session ADD wick DEFAULT 1",
    "unknown_key session wick additive" },
  { "opencode", "switched-agent", NULL,
    "CREATE TABLE session_message (id, session_id, type, time_created, data);"
    "INSERT INTO session_message VALUES ('msg_s', 'ses_1', 'agent-switched', 9e12, '{\"agent\":\"plan\"}');"
    "UPDATE session SET time_updated = time_updated + 1", "" },
  { "opencode", "edited-in-place", NULL, "UPDATE part SET data = json_set (data, '$.wick', 1) WHERE rowid = 1",
    "unknown_key part.text wick additive" },
  { "opencode", "other-table", NULL, "CREATE TABLE lantern (wick); INSERT INTO lantern VALUES (1)", "" },
};
/* clang-format on */

static void
test_unused (gconstpointer agent)
{
  g_autoptr (DwJson) result = NULL;

  dw_test_write (".claude/settings.json", "{\"type\":\"command\"}\n");
  dw_test_write (".codex/history.jsonl", "{\"text\":\"hello\"}\n");
  dw_test_write (".pi/agent/models.json", "{}\n");
  dw_test_run_sql (".local/share/opencode/cache.db", "CREATE TABLE entry (name)");

  result = dw_test_check (agent);
  dw_test_assert_quoted (
      result,
      "{'evidence':{'schema_matches_baseline':null},'compatibility':{'verdict':'latest_unknown'},"
      "'weekly':{'discovery_path_contract':{'error':'no_local_file'}}}");
}

static void
test_place (void)
{
  const Change *change = find_change ("claude", "deep-key");
  g_autoptr (GString) session = dw_test_session_new ("claude", 2);
  g_autoptr (DwJson) result = NULL;
  const char *first;

  dw_test_session_edit (session, change->from, change->to);
  dw_test_session_edit (session, dw_test_session_version ("claude"), "9.1.0");
  first = dw_test_session_save ("claude", session, 1, DW_TEST_HOUR);
  dw_test_session_edit (session, "9.1.0", "9.2.0");
  dw_test_session_edit (session, "2026-12-20", "2026-12-21");
  dw_test_session_save ("claude", session, 2, 0);

  result = dw_test_check ("claude");
  dw_test_assert_quoted (
      dw_json_get (result, "evidence.schema_diff"),
      "{'findings':[{'count':8,'sessions':2,'file':'%s','line':5,"
      "'first_seen_version':'9.1.0','first_seen_utc':'2026-12-20T10:00:00.000Z'}],"
      "'unknown_types':[],'unknown_only_is_empty':false,"
      "'unknown_keys':{'assistant.message:message.usage.cache_creation':['wick']}}",
      dw_test_path (first));
}

/* A rare key, in a session that an old build started and that was last changed @age ago. */
static void
plant_in_old_build (const char *agent, gint64 age)
{
  const Change *change = find_change (agent, "deep-key");
  g_autoptr (GString) session = dw_test_session_new (agent, 1);

  dw_test_session_edit (session, change->from, change->to);
  g_string_replace (session, dw_test_session_version (agent), "0.1.0", 0);
  dw_test_session_save (agent, session, 100, age);
}

static void
test_old_news (gconstpointer agent)
{
  const Change *change = find_change (agent, "deep-key");
  g_autoptr (DwBaseline) baseline = dw_baseline_load (agent, NULL, NULL);
  g_autoptr (GString) clean = dw_test_session_new (agent, 1);
  g_autoptr (DwJson) result = NULL;
  g_autofree char *gaps = NULL;

  if (dw_time_now () < baseline->made_at)
    {
      g_test_skip ("The clock is behind the baseline");
      return;
    }

  /* The old session is outside the sample, and still vouches for the key. */
  plant_in_old_build (agent, (dw_time_now () - baseline->made_at) / 1000 + 100 * DW_TEST_DAY);
  for (guint i = 2; i <= 20; i++)
    dw_test_session_save (agent, clean, i, 0);
  dw_test_session_plant (agent, 1, 0, change->from, change->to);

  dw_test_assert_findings (agent, "");
  result = dw_test_check (agent);
  gaps = dw_test_list_findings (result, "baseline_gaps");
  g_assert_cmpstr (gaps, ==, change->findings);
  g_assert_true (dw_json_bool (result, "weekly.schema_diff.unknown_only_is_empty"));
}

/* Only Claude Code names the writer of each record. Elsewhere a new build may have resumed it. */
static void
test_resumed_old_session (gconstpointer agent)
{
  plant_in_old_build (agent, 0);
  dw_test_session_plant (agent, 1, 0, NULL, NULL);
  dw_test_assert_findings (
      agent, g_str_equal (agent, "claude") ? "" : find_change (agent, "deep-key")->findings);
}

static void
test_old_build_alone (void)
{
  plant_in_old_build ("claude", 0);
  dw_test_session_plant ("claude", 1, 0, dw_test_session_version ("claude"), "0.1.0");
  dw_test_session_install ("claude", "0.1.0");
  dw_test_assert_findings ("claude", "");
}

/* Pi names no build. A record's own date counts, however new or old its file is. */
static void
test_dated_records (void)
{
  const Change *change = find_change ("pi", "deep-key");
  g_autoptr (GString) session = dw_test_session_new ("pi", 8);

  dw_test_session_edit (session, change->from, change->to);
  dw_test_session_save ("pi", session, 1, 3000 * DW_TEST_DAY);
  dw_test_assert_findings ("pi", change->findings);

  dw_test_session_edit (session, "2026-12-20", "2025-12-20");
  dw_test_session_save ("pi", session, 1, 0);
  dw_test_assert_findings ("pi", "");
}

static void
test_migrated_column (void)
{
  dw_test_session_plant ("opencode", 1, 3000 * DW_TEST_DAY, dw_test_session_version ("opencode"),
                         "0.1.0");
  dw_test_session_plant ("opencode", 2, 0, NULL, NULL);
  dw_test_run_sql (DATABASE, "ALTER TABLE session ADD wick DEFAULT 1");
  dw_test_assert_findings ("opencode", "unknown_key session wick additive");
}

static void
add (const char *agent, const char *group, const char *name, gconstpointer data, GTestDataFunc func)
{
  g_autofree char *path = g_strdup_printf ("/drift/%s/%s/%s", agent, group, name);

  dw_test_add_data (path, data, func);
}

static void
add_for_agent (const char *agent)
{
  add (agent, "harmless", "new-build", agent, test_new_build);
  add (agent, "harmless", "unused", agent, test_unused);
  add (agent, "harmless", "little-garbage", agent, test_little_garbage);
  add (agent, "reach", "window", agent, test_reach_in_window);
  add (agent, "reach", "twenty", agent, test_reach_of_twenty);
  add (agent, "reach", "ends", agent, test_reach_ends);
  add (agent, "reach", "first-line", agent, test_reach_to_first_line);
  add (agent, "reach", "appended", agent, test_appended);
  add (agent, "reach", "counted-once", agent, test_counted_once);
  add (agent, "unparseable", "at-end", agent, test_garbage_at_end);
  add (agent, "unparseable", "much", agent, test_much_garbage);
  if (!g_str_equal (agent, "pi"))
    add (agent, "old-news", "gap", agent, test_old_news);
  add (agent, "old-news", "resumed", agent, test_resumed_old_session);
  if (is_database (agent))
    return;

  /* Codex's blocks are read whatever their kind. */
  if (!g_str_equal (agent, "codex"))
    add (agent, "found", "blocks-without-kind", agent, test_blocks_without_kind);
  add (agent, "harmless", "saved-on-windows", agent, test_saved_on_windows);
  add (agent, "unparseable", "whole-file", agent, test_only_garbage);
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);

  for (const Change *c = changes; c < changes + G_N_ELEMENTS (changes); c++)
    add (c->agent, *c->findings != '\0' ? "found" : "harmless", c->name, c, test_change);
  for (const Change *c = sql_changes; c < sql_changes + G_N_ELEMENTS (sql_changes); c++)
    add (c->agent, "schema", c->name, c, test_sql_change);
  for (const char *const *agent = dw_test_session_agents; *agent != NULL; agent++)
    add_for_agent (*agent);

  dw_test_add ("/drift/claude/reach/last-element", test_reach_to_last_element);
  dw_test_add ("/drift/claude/found/place", test_place);
  dw_test_add ("/drift/claude/old-news/newest-in-store", test_old_build_alone);
  dw_test_add ("/drift/pi/old-news/dated", test_dated_records);
  dw_test_add ("/drift/opencode/old-news/migrated", test_migrated_column);
  return g_test_run ();
}
