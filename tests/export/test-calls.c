/* Todo lists, plans, questions, refusals and MCP calls in exports. */
#include "support/dw-test-chat.h"

#include <string.h>

/* A made-up key is written in two parts, so that scanners for real ones pass it by. */
#define KEY                                                                                        \
  "ghp_"                                                                                           \
  "Made0Up1Key2For3Tests4Made0Up1Key2For3"

#define assert_has(text, part) g_assert_nonnull (strstr (text, part))
#define assert_lacks(text, part) g_assert_null (strstr (text, part))

static char *
export_calls (const char *format)
{
  g_autoptr (DwTestChat) session = dw_test_chat_new ("one", "/work/shop");
  g_autoptr (DwTestRun) run = NULL;

  dw_test_chat_ask (session, "Plan the beds");
  dw_test_chat_call (session, "update_plan",
                     "{\"plan\":[{\"step\":\"Dig <img src=x>\",\"status\":\"completed\"},"
                     "{\"step\":\"# Sow [x]\",\"status\":\"pending\"}]}",
                     "Saved");
  dw_test_chat_call (session, "TaskCreate", "{\"subject\":\"Revoke " KEY "\"}", "Task #1 created");
  dw_test_chat_call (session, "TaskUpdate", "{\"taskId\":\"1\",\"status\":\"completed\"}", "Saved");
  dw_test_chat_call (session, "ask_user", "{\"question\":\"Timer?\",\"choices\":[\"A b\",\"C\"]}",
                     "User selected: A b");
  dw_test_chat_call (session, "ExitPlanMode",
                     "{\"plan\":\"# Beds\\n\\n<script>\\n\\n```\\n" KEY "\"}", NULL);
  dw_test_chat_answer (session, "The user doesn't want to proceed; the user said:\nNot " KEY, TRUE);
  dw_test_chat_call (session, "mcp__tickets__lookup", "{\"ticket\":\"G-12\"}", "It leaks");

  run = dw_test_run ("export", "pi:one", "--format", format, NULL);
  g_assert_cmpint (run->status, ==, 0);
  assert_lacks (run->out, "Made0Up");
  assert_lacks (run->out, "Saved");
  return g_steal_pointer (&run->out);
}

static void
test_markdown (void)
{
  g_autofree char *text = export_calls ("md");

  assert_has (text, "**Todo list** 1 of 2 done\n\n"
                    "- [x] Dig &lt;img src=x\\>\n- [ ] \\# Sow \\[x\\]\n\n");
  assert_has (text, "**Todo** Revoke \\[REDACTED\\] — **Done**\n\n- [x] Revoke \\[REDACTED\\]\n\n");
  assert_has (text, "**Question**\n\n**Timer?**\n\n- [x] A b\n- [ ] C\n\n> **Answer:** A b\n\n");
  assert_has (text, "**Plan** — **Declined**\n\n# Beds\n\n");
  assert_lacks (text, "\n<script");
  assert_has (text, "\n\n> **Reason:** Not \\[REDACTED\\]\n\n");
  assert_has (text, "**tickets › lookup** `ticket: G-12`");
}

static void
test_html (void)
{
  g_autofree char *page = export_calls ("html");

  assert_has (page, "<details open><summary><b>Todo list</b> 1 of 2 done</summary>");
  assert_has (page, "checked=\"\" disabled=\"\" /> Dig &lt;img src=x&gt;</li>");
  assert_has (page, "<input type=\"checkbox\" disabled=\"\" /> # Sow [x]</li>");
  assert_has (page, "<strong>Answer:</strong> A b");
  assert_has (page, "<h1>Beds</h1>");
  assert_lacks (page, "<script");
  assert_has (page, "<strong>Reason:</strong> Not [REDACTED]");
  assert_has (page, "<b>tickets › lookup</b>");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/calls/markdown", test_markdown);
  dw_test_add ("/calls/html", test_html);
  return g_test_run ();
}
