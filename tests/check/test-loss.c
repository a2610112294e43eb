/* What a change to a format costs: the text that the reader does not understand, the figures in a
 * finding, the yields that stop, and the repair. */
#include "support/dw-test-session.h"

#include <string.h>

#define SESSION "claude:01a1f000-0000-7000-8000-000000000001"
#define WHEN "'timestamp':'2026-12-20T10:00:00.000Z'"
#define BOOKKEEPING "{'type':'cost-state'"
#define REPLY "{'type':'text','text':'At six.'}"
#define USAGE "'usage':{'input_tokens':11,'output_tokens':7"
#define CACHED USAGE ",'cache_read_input_tokens':900"

/* Edits are pairs of texts, and end in NULL. */
static G_GNUC_NULL_TERMINATED const char *
plant (guint number, guint n_turns, ...)
{
  g_autoptr (GString) session = dw_test_session_new ("claude", n_turns);
  const char *from;
  va_list edits;

  va_start (edits, n_turns);
  while ((from = va_arg (edits, const char *)) != NULL)
    dw_test_session_edit (session, from, va_arg (edits, const char *));
  va_end (edits);
  return dw_test_session_save ("claude", session, number, 0);
}

/* "kind: text|…", leaving out tool calls. */
static void
assert_events (const char *option, const char *expected)
{
  g_autoptr (DwTestRun) run =
      dw_test_run_expect (dw_test_run ("show", "--json", SESSION, option, NULL), 0);
  g_autoptr (GString) events = g_string_new (NULL);

  DW_JSON_FOREACH (event, dw_json_member (run->json, "events"))
    if (!dw_json_equals (event, "kind", "tool"))
      g_string_append_printf (events, "%s%s: %s", events->len > 0 ? "|" : "",
                              dw_json_string (event, "kind"), dw_json_string (event, "text"));
  g_assert_cmpstr (events->str, ==, expected);
}

static guint
count_hits (const char *word)
{
  g_autoptr (DwTestRun) run = dw_test_run_expect (dw_test_run ("search", "--json", word, NULL), 0);

  return run->json->length;
}

static void
assert_diff (const char *expected)
{
  g_autoptr (DwJson) result = dw_test_check ("claude");

  dw_test_assert_quoted (dw_json_get (result, "evidence.schema_diff"), "%s", expected);
}

static void
assert_fails_on (const char *what, int status)
{
  dw_test_run_free (dw_test_run_expect (dw_test_run ("check", "--offline", "--skip-update",
                                                     "--agent", "claude", "--fail-on", what, NULL),
                                        status));
}

/* Unread text */

static void
test_block_in_its_place (void)
{
  g_autoptr (DwTestRun) exported = NULL;

  plant (1, 1, REPLY,
         REPLY ",{'type':'chant','text':'The albatross sings.'},{'type':'text','text':'Or seven.'}",
         NULL);
  assert_events (NULL, "user: When is high tide?|assistant: At six.|unread: The albatross sings.|"
                       "assistant: Or seven.");
  g_assert_cmpuint (count_hits ("albatross"), ==, 1);
  exported = dw_test_run_expect (dw_test_run ("export", SESSION, NULL), 0);
  dw_test_assert_contains (exported->out, "The albatross sings.");
  assert_diff ("{'findings':[{'observed':'chant','impact':'breaking',"
               "'lost':{'sessions':1,'events':1,'tokens':0}}]}");
  assert_fails_on ("loss", 2);
}

static void
test_record_with_a_speaker (void)
{
  plant (1, 1, BOOKKEEPING, "{'type':'call-in','role':'user','said':'Ahoy'}\n" BOOKKEEPING, NULL);
  assert_events (NULL, "unread: Ahoy|user: When is high tide?|assistant: At six.");
}

static void
test_other_text_is_hidden (void)
{
  plant (1, 1, BOOKKEEPING,
         "{'type':'lantern','wick':'trimmed by the keeper','id':'a1_b2','mode':'dim'}\n"
         "{'type':'attachment','attachment':{'type':'fog','content':'Mind the rocks "
         "ahead.'}}\n" BOOKKEEPING,
         NULL);
  assert_events (NULL, "user: When is high tide?|assistant: At six.");
  assert_events ("--all", "unread: trimmed by the keeper|unread: Mind the rocks ahead.|"
                          "user: When is high tide?|assistant: At six.");
  g_assert_cmpuint (count_hits ("keeper"), ==, 1);
  assert_diff ("{'findings':[{'impact':'additive'},{'impact':'additive'}],'lost':{'sessions':0}}");
  assert_fails_on ("loss", 0);
  assert_fails_on ("drift", 2);
}

static void
test_repeats_are_dropped (void)
{
  const char *path =
      plant (1, 1, BOOKKEEPING,
             "{'type':'echo','role':'user','text':'When is high tide?'}\n" BOOKKEEPING, NULL);

  dw_test_append (path, "{\"type\":\"echo\",\"role\":\"assistant\",\"text\":\"At six.\"}\n");
  assert_events ("--all", "user: When is high tide?|assistant: At six.");
  assert_diff ("{'findings':[{'bucket':'echo','impact':'additive'}]}");
}

static void
test_known_bookkeeping_stays_out (void)
{
  plant (1, 1, BOOKKEEPING,
         "{'type':'last-prompt','wick':1,'lastPrompt':'a prompt from another day'}\n" BOOKKEEPING,
         NULL);
  assert_events ("--all", "user: When is high tide?|assistant: At six.");
}

static void
test_unreadable_session_is_listed (void)
{
  g_autoptr (GString) garbage = g_string_new ("<turn>\n<text/>\n</turn>\n");
  g_autoptr (GString) opened = g_string_new ("{'type':'lantern'}\n" BOOKKEEPING "}\n");
  g_autoptr (DwTestRun) run = NULL;

  dw_test_session_save ("claude", garbage, 1, 0);
  dw_test_session_save ("claude", opened, 2, 0);
  run = dw_test_run_expect (dw_test_run ("list", "--json", NULL), 0);
  dw_test_assert_quoted (run->json, "[{'id':'%s','unreadable_records':3}]",
                         strchr (SESSION, ':') + 1);
  assert_events (NULL, "");
}

/* Only a large file is resumed. */
static void
test_resumed_equals_whole (void)
{
  static const char *const lines[] = {
    "{\"type\":\"echo\",\"role\":\"user\",\"text\":\"When is high tide?\"}\n",
    "{\"type\":\"echo\",\"role\":\"user\",\"text\":\"And the ebb?\"}\n",
    "{\"type\":\"user\",\"message\":{\"role\":\"user\",\"content\":\"And the ebb?\"}}\n",
    "{\"type\":\"echo\",\"role\":\"user\",\"text\":\"Never mind.\"}\n",
  };
  const char *path =
      plant (1, 1000, BOOKKEEPING,
             "{'type':'echo','role':'user','text':'Good morning.'}\n" BOOKKEEPING, NULL);
  g_autoptr (DwTestRun) resumed = NULL;
  g_autoptr (DwTestRun) whole = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (lines); i++)
    {
      dw_test_run_free (dw_test_run_expect (dw_test_run ("index", NULL), 0));
      dw_test_append (path, lines[i]);
    }
  resumed = dw_test_run_expect (dw_test_run ("show", "--json", "--all", SESSION, NULL), 0);
  dw_test_run_free (dw_test_run_expect (dw_test_run ("index", "--rebuild", NULL), 0));
  whole = dw_test_run_expect (dw_test_run ("show", "--json", "--all", SESSION, NULL), 0);
  g_assert_true (g_str_equal (resumed->out, whole->out));
  dw_test_assert_quoted (whole->json, "{'unread_events':2}");
}

/* Impact */

static void
test_used_but_free (void)
{
  plant (1, 2, "'type':'user',", "'type':'user','isMeta':'false','is_sidechain':false,", NULL);
  assert_diff ("{'findings':[{'impact':'additive'},{'impact':'additive'}],'repairs':[]}");
}

static void
test_flag_retyped (void)
{
  plant (1, 2, "'uuid':'a1',", "'uuid':'a1','isApiErrorMessage':'true',", NULL);
  assert_diff (
      "{'findings':[{'key':'isApiErrorMessage','impact':'breaking','lost':{'events':1}}]}");
}

static void
test_old_loss_is_no_old_news (void)
{
  g_autoptr (GString) old = dw_test_session_new ("claude", 1);

  dw_test_session_edit (old, "'text':'At", "'body':'At");
  dw_test_session_edit (old, "'uuid':'s'", "'uuid':'s','wick':1");
  dw_test_session_edit (old, dw_test_session_version ("claude"), "0.1.0");
  dw_test_session_edit (old, "2026-12-20", "2024-01-01");
  dw_test_session_save ("claude", old, 100, 900 * DW_TEST_DAY);
  for (guint i = 1; i <= 21; i++)
    plant (i, 1, NULL);
  assert_diff ("{'findings':[{'key':'body','impact':'breaking'},{'key':'text'}],"
               "'baseline_gaps':[{'key':'wick'}]}");
}

/* Yields */

static void
plant_older_build (void)
{
  plant (2, 3, USAGE, CACHED, dw_test_session_version ("claude"), "2.0.1", NULL);
}

static void
test_count_is_gone (void)
{
  plant_older_build ();
  plant (1, 3, NULL);
  assert_diff ("{'findings':[{'kind':'yield_dropped','key':'cache_read','observed':'model-a',"
               "'impact':'breaking','lost':{'sessions':1,'events':0,'tokens':5400},"
               "'lost_detail':{'tokens_estimated':true}}]}");
}

static void
test_count_is_zero (void)
{
  plant_older_build ();
  plant (1, 3, USAGE, USAGE ",'cache_read_input_tokens':0", NULL);
  assert_diff ("{'findings':[]}");
}

static void
test_count_of_another_model (void)
{
  plant_older_build ();
  plant (1, 3, "model-a", "model-b", NULL);
  assert_diff ("{'findings':[]}");
}

static void
plant_without (const char *pattern)
{
  g_autoptr (GString) session = dw_test_session_new ("claude", 3);
  g_autoptr (GRegex) lines = g_regex_new (pattern, G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *text = g_regex_replace_literal (lines, session->str, -1, 0, "", 0, NULL);

  plant (2, 3, dw_test_session_version ("claude"), "2.0.1", NULL);
  dw_test_session_save ("claude", g_string_assign (session, text), 1, 0);
}

static void
test_replies_are_gone (void)
{
  plant_without ("^.*At six.*\n");
  assert_diff ("{'findings':[{'kind':'yield_dropped','key':'replies','lost':{'events':3}}]}");
}

static void
test_results_are_gone (void)
{
  plant_without ("^.*tool_result.*\n");
  assert_diff ("{'findings':[{'kind':'yield_dropped','key':'results','lost':{'events':3}}]}");
}

/* Repair */

static DwTestRun *
repair (const char *option)
{
  return dw_test_run_expect (dw_test_run ("repair", "--json", "--agent", "claude", option, NULL),
                             0);
}

static void
test_repair (void)
{
  const char *path = plant (1, 2, "'text':'At", "'body':'At", "'output_tokens'", "'completion'",
                            "'command':'ls'", "'body':'ls'", NULL);
  g_autofree char *before = dw_test_read (path);
  g_autofree char *after = NULL;
  g_autoptr (DwTestRun) proposed = repair (NULL);
  g_autoptr (DwTestRun) shown = NULL;
  g_autoptr (DwTestRun) steward = NULL;

  dw_test_assert_quoted (
      proposed->json, "{'applied':false,'lost':{'sessions':1,'events':2,'tokens':28},'mappings':["
                      "{'from':'body','to':'text','under':['content'],'recovers':{'events':2}},"
                      "{'from':'completion','to':'output_tokens','recovers':{'tokens':28}}]}");
  assert_events (NULL, "user: When is high tide?|unread: At six.|user: When is high tide?");

  dw_test_run_free (repair ("--apply"));
  shown = dw_test_run_expect (dw_test_run ("show", "--json", "--no-refresh", SESSION, NULL), 0);
  dw_test_assert_quoted (shown->json,
                         "{'tokens':{'output':28},'unread_events':0,"
                         "'events':[{},{'input':'body: ls'},{'text':'At six.'},{},{},{}]}");
  assert_diff ("{'findings':[]}");
  steward = dw_test_run_expect (dw_test_run ("steward", "--offline", "claude", NULL), 1);
  dw_test_assert_contains (steward->out, "**applied** read `body` as `text`, under `content`");

  dw_test_run_free (repair ("--undo"));
  assert_diff ("{'lost':{'events':2,'tokens':28}}");
  after = dw_test_read (path);
  g_assert_cmpstr (after, ==, before);
}

static void
test_repair_nested (void)
{
  g_autoptr (DwTestRun) run = NULL;

  plant (1, 1, "{'type':'assistant'", "{'type':'assistant_v2'", "'message':{'id'", "'msg':{'id'",
         "'type':'text'", "'type':'prose'", NULL);
  run = repair ("--apply");
  g_assert_cmpuint (dw_json_member (run->json, "mappings")->length, ==, 3);
  assert_events (NULL, "user: When is high tide?|assistant: At six.");
}

static void
test_repair_sorting_key (void)
{
  g_autoptr (DwTestRun) run = NULL;

  plant (1, 1, "{'type':'user'", "{'is':'user'", "{'type':'assistant'", "{'is':'assistant'", NULL);
  run = repair ("--apply");
  dw_test_assert_quoted (run->json, "{'mappings':[{'from':'is','to':'type','under':['']}]}");
  assert_events (NULL, "user: When is high tide?|assistant: At six.");
}

static void
test_nothing_to_repair (void)
{
  g_autoptr (DwTestRun) run = NULL;

  plant (1, 2, "'output_tokens':7", "'output_tokens':7,'audio_tokens':3,'serviceTier':'a'", NULL);
  run = repair ("--apply");
  dw_test_assert_quoted (run->json, "{'applied':false,'mappings':[],'roots':[]}");
  g_assert_null (dw_test_read (".local/share/driftwood/repairs/claude.json"));
}

static void
test_repair_moved_store (void)
{
  g_autoptr (DwTestRun) run = NULL;

  plant (1, 1, NULL);
  dw_test_move (".claude/projects", ".claude/threads");
  assert_fails_on ("loss", 2);
  run = repair ("--apply");
  dw_test_assert_quoted (run->json,
                         "{'roots':[{'recovers':{'sessions':1,'events':3,'tokens':36}}]}");
  assert_events (NULL, "user: When is high tide?|assistant: At six.");
  assert_fails_on ("drift", 0);
}

static void
test_repair_column (void)
{
  const char *path = dw_test_session_plant ("opencode", 1, 0, NULL, NULL);
  g_autoptr (DwTestRun) run = NULL;

  dw_test_run_sql (path, "ALTER TABLE session RENAME title TO title_v2");
  dw_test_run_free (
      dw_test_run_expect (dw_test_run ("repair", "--agent", "opencode", "--apply", NULL), 0));
  run = dw_test_run_expect (dw_test_run ("list", "--json", NULL), 0);
  dw_test_assert_quoted (run->json, "[{'title':'Tides'}]");
}

static void
test_damaged_repairs (void)
{
  g_autoptr (DwTestRun) run = NULL;

  plant (1, 1, NULL);
  dw_test_write (".local/share/driftwood/repairs/claude.json",
                 "{\"format\": 1, \"mappings\": [7]}");
  run = dw_test_run_expect (dw_test_run ("list", "--json", NULL), 0);
  g_assert_cmpuint (run->json->length, ==, 1);
  dw_test_assert_contains (run->err, "repairs/claude.json");
}

static void
test_accept_leaves_the_loss (void)
{
  plant (1, 2, "'text':'At", "'body':'At", "'uuid':'s'", "'uuid':'s','wick':1", NULL);
  dw_test_run_free (
      dw_test_run_expect (dw_test_run ("baseline", "--agent", "claude", "--emit", NULL), 1));
  assert_diff ("{'findings':[{'key':'body','impact':'breaking'},{'key':'text'}]}");
}

static void
test_accepted_change_that_comes_to_cost (void)
{
  plant (1, 1, REPLY, REPLY ",{'type':'chant'}", NULL);
  dw_test_run_free (
      dw_test_run_expect (dw_test_run ("baseline", "--agent", "claude", "--emit", NULL), 0));
  plant (2, 1, REPLY, REPLY ",{'type':'chant','text':'The albatross sings.'}", NULL);
  assert_diff ("{'findings':[{'observed':'chant','impact':'breaking'}]}");
}

/* The proposal for a chat with Pi that has no calls and no token counts. */
static void
assert_proposed_for_chat (const char *reply, const char *expected)
{
  g_autoptr (DwTestRun) run = NULL;

  dw_test_write_quoted (".pi/agent/sessions/--work--/2026-12-20T10-00-00-000Z_1.jsonl",
                        "{'type':'session','version':3,'id':'1'," WHEN ",'cwd':'/work'}\n"
                        "{'type':'message','id':'p'," WHEN ",'message':{'role':'user','content':["
                        "{'type':'text','text':'When is high tide?'}]}}\n"
                        "{'type':'message','id':'a','parentId':'p'," WHEN
                        ",'message':{%s:[{'type':'text','text':'It is at six today.'}]}}\n",
                        reply);
  run = dw_test_run ("repair", "--agent", "pi", NULL);
  dw_test_assert_contains (run->out, expected);
}

static void
test_repair_role (void)
{
  assert_proposed_for_chat ("'role':'oracle','content'", "“oracle” of “role” as “assistant”");
}

static void
test_repair_in_one_kind (void)
{
  assert_proposed_for_chat ("'role':'assistant','pieces'", "“pieces” as “content”");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/loss/unread/block-in-its-place", test_block_in_its_place);
  dw_test_add ("/loss/unread/record-with-a-speaker", test_record_with_a_speaker);
  dw_test_add ("/loss/unread/other-text-is-hidden", test_other_text_is_hidden);
  dw_test_add ("/loss/unread/repeats-are-dropped", test_repeats_are_dropped);
  dw_test_add ("/loss/unread/known-bookkeeping", test_known_bookkeeping_stays_out);
  dw_test_add ("/loss/unread/unreadable-session", test_unreadable_session_is_listed);
  dw_test_add ("/loss/unread/resumed-equals-whole", test_resumed_equals_whole);
  dw_test_add ("/loss/impact/used-but-free", test_used_but_free);
  dw_test_add ("/loss/impact/flag-retyped", test_flag_retyped);
  dw_test_add ("/loss/impact/never-old-news", test_old_loss_is_no_old_news);
  dw_test_add ("/loss/yield/count-is-gone", test_count_is_gone);
  dw_test_add ("/loss/yield/count-is-zero", test_count_is_zero);
  dw_test_add ("/loss/yield/another-model", test_count_of_another_model);
  dw_test_add ("/loss/yield/replies", test_replies_are_gone);
  dw_test_add ("/loss/yield/results", test_results_are_gone);
  dw_test_add ("/loss/repair/apply-and-undo", test_repair);
  dw_test_add ("/loss/repair/nested", test_repair_nested);
  dw_test_add ("/loss/repair/sorting-key", test_repair_sorting_key);
  dw_test_add ("/loss/repair/role", test_repair_role);
  dw_test_add ("/loss/repair/in-one-kind", test_repair_in_one_kind);
  dw_test_add ("/loss/repair/nothing", test_nothing_to_repair);
  dw_test_add ("/loss/repair/moved-store", test_repair_moved_store);
  dw_test_add ("/loss/repair/column", test_repair_column);
  dw_test_add ("/loss/repair/damaged", test_damaged_repairs);
  dw_test_add ("/loss/accept/leaves-the-loss", test_accept_leaves_the_loss);
  dw_test_add ("/loss/accept/comes-to-cost", test_accepted_change_that_comes_to_cost);
  return g_test_run ();
}
