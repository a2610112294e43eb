/* `driftwood overview`. */
#include "model/dw-unified-diff.h"
#include "support/dw-test-chat.h"
#include "support/dw-test-history.h"

#include <string.h>

#define RAISE "{\"path\":\"beds.py\",\"oldText\":\"LITRES = 4\",\"newText\":\"LITRES = 6\"}"

static DwTestChat *
begin (void)
{
  DwTestChat *chat = dw_test_chat_new ("one", "/work/garden");

  dw_test_chat_ask (chat, "Water the\nbeds.");
  return chat;
}

static void
fail_call (DwTestChat *chat, const char *tool, const char *arguments, const char *output)
{
  dw_test_chat_call (chat, tool, arguments, NULL);
  dw_test_chat_answer (chat, output, TRUE);
}

static void
expect (const char *json)
{
  g_autoptr (DwTestRun) run =
      dw_test_run_expect (dw_test_run ("overview", "one", "--json", "--diff", NULL), 0);

  dw_test_assert_json (run->json, json);
}

static void
test_ways_of_editing (void)
{
  g_autoptr (DwTestChat) chat = begin ();

  dw_test_chat_call (chat, "edit", RAISE, "ok");
  dw_test_chat_call (chat, "write", "{\"path\":\"new.md\",\"content\":\"a\\nb\\n\"}", "ok");
  dw_test_chat_call (chat, "MultiEdit",
                     "{\"file_path\":\"/work/garden/./beds.py\",\"edits\":["
                     "{\"old_string\":\"x\",\"new_string\":\"y\\nz\"},"
                     "{\"old_string\":\"-- note\",\"new_string\":\"\"}]}",
                     "ok");
  dw_test_chat_call (chat, "apply_patch",
                     "{\"input\":\"*** Begin Patch\\n*** Update File: new.md\\n@@\\n a\\n-b\\n+c\\n"
                     "*** Add File: /etc/hose\\n+long\\n*** End Patch\"}",
                     "ok");
  dw_test_chat_call (chat, "edit", "{\"path\":\"unsaid.c\"}", "ok");
  dw_test_chat_call (chat, "str_replace_editor", "{\"command\":\"view\",\"path\":\"seen.c\"}", "x");
  expect ("{\"prompts\": [{\"event\": 0, \"text\": \"Water the beds.\"}], \"files\": ["
          "{\"path\": \"/work/garden/beds.py\", \"added\": 3, \"removed\": 3, \"events\": [1, 3],"
          " \"diff\": \"--- /work/garden/beds.py\\n+++ /work/garden/beds.py\\n"
          "@@\\n-LITRES = 4\\n+LITRES = 6\\n@@\\n-x\\n+y\\n+z\\n@@\\n--- note\\n\"},"
          "{\"path\": \"/work/garden/new.md\", \"added\": 3, \"removed\": 1, \"events\": [2, 4]},"
          "{\"path\": \"/etc/hose\", \"added\": 1, \"removed\": 0, \"events\": [4],"
          " \"diff\": \"--- /etc/hose\\n+++ /etc/hose\\n@@\\n+long\\n\"},"
          "{\"path\": \"/work/garden/unsaid.c\", \"added\": null, \"events\": [5], \"diff\": null}"
          "], \"unapplied_edits\": [], \"commands\": []}");
}

static void
test_edits_that_changed_nothing (void)
{
  g_autoptr (DwTestChat) chat = begin ();

  fail_call (chat, "edit", RAISE, "Could not find the text.");
  fail_call (chat, "edit", RAISE, "The user rejected permission to use this specific tool call.");
  dw_test_chat_call (chat, "edit", RAISE, NULL);
  expect ("{\"files\": [], \"unapplied_edits\": [{\"event\": 1, \"status\": \"failed\"},"
          " {\"status\": \"refused\"}, {\"status\": \"unanswered\"}]}");

  dw_test_chat_answer (chat, "ok", FALSE);
  expect ("{\"files\": [{\"added\": 1, \"events\": [3]}], \"unapplied_edits\": [{}, {}]}");
}

static void
test_rewound (void)
{
  g_autoptr (DwTestChat) chat = begin ();
  guint kept = chat->parent;

  dw_test_chat_ask (chat, "Wrong turn.");
  dw_test_chat_call (chat, "edit", RAISE, "ok");
  dw_test_chat_call (chat, "bash", "{\"command\":\"git commit\"}", "[main 1234567] Oops");
  chat->parent = kept;
  dw_test_chat_ask (chat, "Right turn.");
  expect ("{\"files\": [], \"commands\": [], \"commits\": [], \"unapplied_edits\": [],"
          " \"prompts\": [{}, {\"text\": \"Right turn.\"}]}");
}

static void
test_commands (void)
{
  g_autoptr (DwTestChat) chat = begin ();
  g_autofree char *word = g_strnfill (300, 'x');
  g_autofree char *arguments =
      g_strdup_printf ("{\"command\":\"cat <<E\\nkey: %s\\nE\",\"timeout\":5}", word);
  g_autofree char *expected = g_strdup_printf (
      "{\"commands\": [{\"command\": \"cat <<E\\nkey: %s\\nE\", \"status\": \"ok\"},"
      " {\"command\": \"make\", \"status\": \"failed\", \"is_error\": true, \"by_user\": false},"
      " {\"command\": \"ls\", \"by_user\": true, \"status\": \"ok\"}]}",
      word);

  dw_test_chat_call (chat, "bash", arguments, "The user rejected nothing: this is a file.");
  fail_call (chat, "shell", "{\"command\":[\"bash\",\"-lc\",\"make\"]}", "No rule");
  dw_test_chat_add (chat, "\"type\":\"message\",\"message\":{\"role\":\"bashExecution\","
                          "\"command\":\"ls\",\"output\":\"beds.py\",\"exitCode\":0}");
  expect (expected);
}

static void
test_commits_and_pull_requests (void)
{
  g_autoptr (DwTestChat) chat = begin ();

  dw_test_chat_call (chat, "bash", "{\"command\":\"git -C . commit -m One\"}",
                     "[main (root-commit) abc1234] One\n 1 file changed");
  fail_call (chat, "bash", "{\"command\":\"git commit -am Two && git push\"}",
             "[fix/a def5678] Two\nfatal: no remote");
  fail_call (chat, "bash", "{\"command\":\"git commit -qm None\"}", "nothing to commit");
  dw_test_chat_call (chat, "bash", "{\"command\":\"git commit -qm Three\"}", "");
  dw_test_chat_call (chat, "bash", "{\"command\":\"cat log\"}",
                     "[main 9999999] Only read\nhttps://example.org/a/b/pull/1");
  dw_test_chat_call (chat, "bash", "{\"command\":\"gh pr create --fill\"}",
                     "https://example.org/a/b/pull/new/fix\nhttps://example.org/a/b/pull/2\n");
  fail_call (chat, "bash", "{\"command\":\"gh pr create\"}",
             "https://example.org/a/b/pull/3 exists");
  expect ("{\"commits\": [{\"event\": 1, \"hash\": \"abc1234\", \"text\": \"One\"},"
          " {\"hash\": \"def5678\"}, {\"hash\": null, \"text\": \"git commit -qm Three\"}],"
          " \"pull_requests\": [{\"event\": 6, \"url\": \"https://example.org/a/b/pull/2\"}]}");
}

static void
test_latest_todos (void)
{
  g_autoptr (DwTestChat) chat = begin ();

  dw_test_chat_call (chat, "todowrite",
                     "{\"todos\":[{\"content\":\"Old\",\"status\":\"pending\"}]}", "ok");
  dw_test_chat_call (chat, "todowrite",
                     "{\"todos\":[{\"content\":\"Dig\",\"status\":\"completed\"},"
                     "{\"content\":\"Sow\",\"status\":\"in_progress\"}]}",
                     "ok");
  fail_call (chat, "todowrite", "{\"todos\":[{\"content\":\"Bad\",\"status\":\"x\"}]}", "Invalid");
  dw_test_chat_call (chat, "task", "{\"description\":\"Count slugs\"}", "Nine");
  dw_test_chat_attach (chat, "image/png", DW_TEST_PNG);
  expect ("{\"todos\": [{\"text\": \"Dig\", \"status\": \"completed\", \"event\": 2},"
          " {\"text\": \"Sow\", \"status\": \"in_progress\"}],"
          " \"subagents\": [{\"event\": 4, \"text\": \"Count slugs\"}],"
          " \"images\": [{\"media_type\": \"image/png\"}]}");
}

/* The call and its result are read by different passes. */
static void
test_growing (void)
{
  DwTestLog log = dw_test_log_init ("one", 1);
  g_autoptr (DwTestRun) grown = NULL;
  g_autoptr (DwTestRun) rebuilt = NULL;
  guint call;

  dw_test_log_prompt (&log, "Commit it.");
  dw_test_log_inflate (&log, 20);
  call = dw_test_log_call (&log, "git commit -m Late");
  expect ("{\"commits\": []}");
  dw_test_log_result (&log, call, "[main abc1234] Late", FALSE);
  expect ("{\"commits\": [{\"hash\": \"abc1234\", \"text\": \"Late\"}]}");

  grown = dw_test_run ("overview", "one", "--json", NULL);
  dw_test_run_free (dw_test_run_expect (dw_test_run ("index", "--rebuild", NULL), 0));
  rebuilt = dw_test_run ("overview", "one", "--json", NULL);
  g_assert_cmpstr (grown->out, ==, rebuilt->out);
}

static void
test_text (void)
{
  g_autoptr (DwTestChat) chat = begin ();
  g_autoptr (DwTestRun) run = NULL;

  dw_test_chat_call (chat, "edit", RAISE, "ok");
  fail_call (chat, "bash", "{\"command\":\"make \\u001b[2Jtest\"}", "No rule");
  run = dw_test_run_expect (dw_test_run ("overview", "one", "--diff", NULL), 0);
  g_assert_nonnull (strstr (run->out, "+1  -1  beds.py\n"));
  g_assert_nonnull (strstr (run->out, "#2  [Failed] make test\n"));
  g_assert_nonnull (strstr (run->out, "\n-LITRES = 4\n+LITRES = 6\n"));
  dw_test_run_free (dw_test_run_expect (dw_test_run ("overview", "absent", NULL), 1));
}

static void
test_split_diff (void)
{
  g_autoptr (GArray) files = dw_unified_diff_split (
      "diff --git a/x.c b/x.c\n--- a/x.c\t2026-01-01\n+++ b/x.c\n@@ -1 +1 @@\n-a\n+b\n"
      "diff --git a/y.c b/y.c\n--- a/y.c\n+++ /dev/null\n@@ -1 +0,0 @@\n-c");
  g_autoptr (GArray) bare = dw_unified_diff_split ("@@\n+a\n");

  g_assert_cmpuint (files->len, ==, 2);
  g_assert_cmpstr (g_array_index (files, DwFileDiff, 0).path, ==, "x.c");
  g_assert_cmpuint (g_array_index (files, DwFileDiff, 0).length, ==,
                    strlen ("@@ -1 +1 @@\n-a\n+b\n"));
  g_assert_cmpstr (g_array_index (files, DwFileDiff, 1).path, ==, "y.c");
  g_assert_cmpuint (g_array_index (files, DwFileDiff, 1).removed, ==, 1);
  g_assert_null (g_array_index (bare, DwFileDiff, 0).path);
  g_assert_cmpuint (g_array_index (bare, DwFileDiff, 0).added, ==, 1);
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/overview/ways-of-editing", test_ways_of_editing);
  dw_test_add ("/overview/edits-that-changed-nothing", test_edits_that_changed_nothing);
  dw_test_add ("/overview/rewound", test_rewound);
  dw_test_add ("/overview/commands", test_commands);
  dw_test_add ("/overview/commits-and-pull-requests", test_commits_and_pull_requests);
  dw_test_add ("/overview/latest-todos", test_latest_todos);
  dw_test_add ("/overview/growing", test_growing);
  dw_test_add ("/overview/text", test_text);
  dw_test_add ("/overview/split-diff", test_split_diff);
  return g_test_run ();
}
