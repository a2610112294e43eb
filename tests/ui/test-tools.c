/* Calls that look like what they are, and content too large to show as it is. */
#include "ui/support/dw-view-test.h"

#define WIDE 900
#define NARROW 360

#define TODOS                                                                                      \
  "{\"todos\":[{\"content\":\"Dig <b>the</b> bed\",\"status\":\"completed\"},"                     \
  "{\"content\":\"Sow __init__\",\"status\":\"in_progress\",\"activeForm\":\"Sowing\"},"           \
  "{\"content\":\"1. Water\",\"status\":\"pending\"},"                                             \
  "{\"content\":\"Net\",\"status\":\"cancelled\"}]}"
#define QUESTION                                                                                   \
  "{\"questions\":[{\"question\":\"Which timer?\",\"options\":[{\"label\":\"Clockwork\","          \
  "\"description\":\"No power\"},{\"label\":\"Solar\",\"description\":\"Needs sun\"}]}]}"

static void
add_reads (DwTestChat *session, guint count)
{
  for (guint i = 0; i < count; i++)
    dw_test_chat_call (session, "read", "{\"path\":\"beds.py\"}", "LITRES = 4");
}

/* Whether the item of a checklist with @text is checked. */
static gboolean
is_checked (DwViewTest *test, const char *text)
{
  GtkWidget *item = gtk_widget_get_parent (dw_view_test_see (test, text));
  gboolean has_check = dw_ui_test_find (item, "Checked") != NULL;

  g_assert_true (has_check != (dw_ui_test_find (item, "Not checked") != NULL));
  return has_check;
}

static void
test_todos (void)
{
  g_autoptr (DwTestChat) session = dw_view_test_begin_chat ();
  g_autoptr (DwViewTest) test = NULL;

  add_reads (session, 5);
  dw_test_chat_call (session, "TodoWrite", TODOS, "Saved");
  add_reads (session, 5);
  dw_test_chat_reply (session, "Under way.");
  test = dw_view_test_new ("pi:one", WIDE, NULL);

  dw_assert_hides (test, "beds.py");
  g_assert_true (is_checked (test, "Dig <b>the</b> bed"));
  g_assert_false (is_checked (test, "Sow __init__ (in progress)"));
  g_assert_false (is_checked (test, "1. Water"));
  g_assert_nonnull (dw_view_test_get_style (dw_view_test_see (test, "Net (cancelled)"), "Net",
                                            PANGO_ATTR_STRIKETHROUGH));
  dw_assert_hides (test, "status:");
  dw_assert_hides (test, "Saved");
  dw_ui_test_screenshot (test->view, "tools-todos");

  /* It stays folded while the session grows. */
  dw_view_test_click (test, "Todo list, 1 of 4 done");
  dw_test_chat_reply (session, "More.");
  dw_view_test_refresh (test);
  dw_assert_hides (test, "Water");

  /* What the checklist stands for can still be found. */
  dw_view_test_act (test, "session.find");
  dw_ui_test_type (test->view, "Find in This Session", "Sowing");
  dw_ui_test_wait_until (dw_view_test_see (test, "activeForm: Sowing") != NULL);
  dw_view_test_settle (test);
}

static void
test_todo_changes (void)
{
  g_autoptr (DwTestChat) session = dw_view_test_begin_chat ();
  g_autoptr (DwViewTest) test = NULL;

  dw_test_chat_call (session, "TaskCreate", "{\"subject\":\"Dig\"}", "Task #1 created");
  dw_test_chat_call (session, "TaskCreate", "{\"subject\":\"Sow\"}", "Task #2 created");
  dw_test_chat_reply (session, "Digging.");
  dw_test_chat_call (session, "TaskUpdate", "{\"taskId\":\"1\",\"status\":\"completed\"}", "Saved");
  test = dw_view_test_new ("pi:one", WIDE, NULL);

  g_assert_null (dw_ui_test_find (test->view, "Checked"));
  gtk_widget_grab_focus (dw_ui_test_wait_for (test->view, "Todo, Dig, Done"));
  dw_ui_test_press (test->view, "Return");
  dw_ui_test_wait_for (test->view, "Checked");
  dw_view_test_settle (test);
}

static DwTestChat *
write_dialogue (void)
{
  DwTestChat *session = dw_view_test_begin_chat ();

  dw_test_chat_call (session, "AskUserQuestion", QUESTION, "Answered: \"Which timer?\"=\"Solar\".");
  dw_test_chat_call (session, "ExitPlanMode", "{\"plan\":\"# Watering\\n\\n1. Raise **it**.\"}",
                     "User has approved your plan.");
  dw_test_chat_call (session, "mcp__tickets__look_up", "{\"ticket\":\"G-12\"}", "It leaks");
  dw_test_chat_call (session, "bash", "{\"command\":\"rm -r build\"}", NULL);
  dw_test_chat_answer (session, "The user rejected this tool call. Feedback: Keep *all*", TRUE);
  return session;
}

static void
test_dialogue (void)
{
  for (int width = WIDE; width >= NARROW; width -= WIDE - NARROW)
    {
      g_autoptr (DwTestChat) session = width == WIDE ? write_dialogue () : NULL;
      g_autoptr (DwViewTest) test = dw_view_test_new ("pi:one", width, NULL);

      dw_assert_sees (test, "Which timer?");
      g_assert_false (is_checked (test, "Clockwork — No power"));
      g_assert_true (is_checked (test, "Solar — Needs sun"));
      dw_assert_sees (test, "Answer: Solar");

      g_assert_nonnull (dw_ui_test_find (test->view, "Plan, Approved"));
      g_assert_true (gtk_widget_has_css_class (dw_view_test_see (test, "Watering"), "h1"));
      dw_assert_sees (test, "Raise it.");

      g_assert_nonnull (dw_ui_test_find (test->view, "tickets › look_up, ticket: G-12"));
      g_assert_nonnull (dw_ui_test_find (test->view, "bash, rm -r build, Declined"));
      dw_assert_sees (test, "Reason: Keep *all*");
      dw_assert_hides (test, "The user rejected");
      g_assert_cmpint (gtk_widget_get_width (GTK_WIDGET (test->window)), <=, width);
      dw_ui_test_screenshot (test->view, width == WIDE ? "tools-dialogue" : "tools-narrow");
    }
}

/* What is not understood is shown as it is. */
static void
test_unknown_shapes (void)
{
  g_autoptr (DwTestChat) session = dw_view_test_begin_chat ();
  g_autoptr (DwViewTest) test = NULL;

  dw_test_chat_call (session, "question", QUESTION, NULL);
  test = dw_view_test_new ("pi:one", WIDE, NULL);
  g_assert_false (is_checked (test, "Solar"));

  dw_test_chat_answer (session, "They went for the second", FALSE);
  dw_test_chat_call (session, "ask_user", "{\"inquiry\":\"How deep?\"}", "A spade");
  dw_view_test_refresh (test);
  g_assert_false (is_checked (test, "Solar"));
  dw_assert_sees (test, "They went for the second");
  dw_assert_sees (test, "inquiry: How deep?");
  dw_assert_sees (test, "A spade");
}

static void
test_wide_table (void)
{
  g_autoptr (DwTestChat) session = dw_view_test_begin_chat ();
  g_autoptr (GString) table = g_string_new (NULL);
  g_autoptr (DwViewTest) test = NULL;

  for (guint row = 0; row < 3; row++)
    for (guint column = 1; column <= 200; column++)
      g_string_append_printf (table, row == 1 ? "|-%.0s%.0u%s" : "|%s%u%s", row == 0 ? "h" : "v",
                              row == 1 ? 0 : column, column == 200 ? "|\n" : "");
  dw_test_chat_reply (session, table->str);
  test = dw_view_test_new ("pi:one", WIDE, NULL);

  dw_assert_sees (test, "Columns 1–12 of 200");
  g_assert_true (gtk_widget_get_parent (dw_ui_test_find (test->view, "v2")) ==
                 gtk_widget_get_parent (dw_ui_test_find (test->view, "v12")));
  dw_ui_test_screenshot (test->view, "tools-wide-table");

  /* Each part starts with the first column. */
  dw_view_test_act (test, "session.go-to-end");
  g_assert_nonnull (
      dw_ui_test_find (gtk_widget_get_parent (dw_view_test_see (test, "v200")), "v1"));
  g_assert_cmpint (gtk_widget_get_width (dw_view_test_see (test, "h200")), ==,
                   gtk_widget_get_width (dw_view_test_see (test, "v200")));
}

static void
test_huge_image (void)
{
  g_autoptr (DwTestChat) session = dw_view_test_begin_chat ();
  g_autoptr (DwViewTest) test = NULL;

  /* The start of a PNG of 20,000 by 30,000 pixels, and one that ends within its header. */
  dw_test_chat_attach (
      session, "image/png",
      "iVBORw0KGgoAAAANSUhEUgAATiAAAHUwCAAAAABvqerWAAAAC0lEQVR4nGNggAAAAAgAAbdYc5U=");
  dw_test_chat_attach (session, "image/png", "iVBORw0KGgoAAAANSUhEUgAA");
  test = dw_view_test_new ("pi:one", WIDE, NULL);
  dw_assert_sees (test, "It is too large: 20000 × 30000 pixels");
  dw_assert_sees (test, "It is damaged or too large.");
  dw_ui_test_screenshot (test->view, "tools-huge-image");
}

int
main (int argc, char **argv)
{
  dw_ui_test_init (&argc, &argv);
  dw_test_add ("/tools/todos", test_todos);
  dw_test_add ("/tools/todo-changes", test_todo_changes);
  dw_test_add ("/tools/dialogue", test_dialogue);
  dw_test_add ("/tools/unknown-shapes", test_unknown_shapes);
  dw_test_add ("/tools/wide-table", test_wide_table);
  dw_test_add ("/tools/huge-image", test_huge_image);
  return g_test_run ();
}
