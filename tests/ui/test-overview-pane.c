/* The overview beside the transcript, and the review of a file's edits. */
#include "transcript/dw-overview-pane-private.h"
#include "ui/support/dw-view-test.h"
#include "ui/support/dw-window-test.h"

#define WIDE 1100
#define NARROW 400
#define N_TURNS 40

static void
add_turns (DwTestChat *chat, guint first, guint end)
{
  for (guint turn = first; turn < end; turn++)
    {
      g_autofree char *prompt = g_strdup_printf ("Step %u.", turn);

      dw_test_chat_ask (chat, prompt);
      dw_test_chat_reply (chat, "Done.");
    }
}

static DwTestChat *
write_session (void)
{
  DwTestChat *chat = dw_view_test_begin_chat ();

  add_turns (chat, 0, N_TURNS / 2);
  dw_test_chat_reply (chat, "Before the first edit");
  dw_test_chat_call (chat, "edit",
                     "{\"path\":\"src/till.c\",\"oldText\":\"a\",\"newText\":\"<b>&\"}", "ok");
  dw_test_chat_reply (chat, "After the first edit");
  add_turns (chat, N_TURNS / 2, N_TURNS);
  dw_test_chat_call (chat, "edit", "{\"path\":\"src/till.c\",\"oldText\":\"c\",\"newText\":\"d\"}",
                     "ok");
  dw_test_chat_reply (chat, "After the second edit");
  dw_test_chat_call (chat, "write", "{\"path\":\"NEWS\",\"content\":\"Rounded\"}", "ok");
  dw_test_chat_call (chat, "todowrite",
                     "{\"todos\":[{\"content\":\"Round\",\"status\":\"completed\"},"
                     "{\"content\":\"Ship <it>\",\"status\":\"pending\"}]}",
                     "ok");
  for (guint i = 0; i < 6; i++)
    dw_test_chat_call (chat, "bash", "{\"command\":\"ls\"}", "NEWS");
  dw_test_chat_call (chat, "bash", "{\"command\":\"make check\"}", NULL);
  dw_test_chat_answer (chat, "One test fails", TRUE);
  return chat;
}

static GtkWidget *
get_pane (void)
{
  return dw_ui_test_find_type (NULL, DW_TYPE_OVERVIEW_PANE);
}

static void
click (DwViewTest *test, const char *name)
{
  dw_ui_test_click (get_pane (), name);
  dw_view_test_settle (test);
}

static void
test_jumps (void)
{
  g_autoptr (DwTestChat) chat = write_session ();
  g_autoptr (DwViewTest) test = dw_view_test_new ("pi:one", WIDE, NULL);

  dw_ui_test_wait_for (get_pane (), "1 of 2 done");
  g_assert_nonnull (dw_ui_test_find (get_pane (), "Ship <it>"));
  g_assert_nonnull (dw_ui_test_find (get_pane (), "Failed Commands"));
  dw_assert_hides (test, "After the first edit");

  click (test, "till.c");
  dw_assert_sees (test, "After the first edit");
  click (test, "till.c");
  dw_assert_sees (test, "After the second edit");
  click (test, "Step 1.");
  dw_assert_sees (test, "Step 1.");
  click (test, "make check");
  dw_assert_sees (test, "make check");

  g_assert_null (dw_ui_test_find (get_pane (), "Step 30."));
  click (test, "36 More");
  click (test, "Step 30.");
  dw_assert_sees (test, "Step 30.");
}

static void
test_review (void)
{
  g_autoptr (DwTestChat) chat = write_session ();
  g_autoptr (DwViewTest) test = dw_view_test_new ("pi:one", WIDE, NULL);
  g_autofree char *copy = NULL;
  GtkWidget *page;

  click (test, "Review the Changes to NEWS");
  page = dw_ui_test_find_type (NULL, DW_TYPE_REVIEW_PAGE);
  dw_ui_test_wait_for_text (page, "+Rounded");
  dw_ui_test_click (page, "Previous File");
  dw_ui_test_wait_for_text (page, "-a\n+<b>&\nEdit 2 of 2");
  g_assert_nonnull (dw_ui_test_find_text (page, "File 1 of 2 · +2 −2"));

  dw_ui_test_click (page, "Copy the Diff");
  copy = dw_ui_test_dup_clipboard ();
  g_assert_cmpstr (copy, ==,
                   "--- /work/shop/src/till.c\n+++ /work/shop/src/till.c\n"
                   "@@\n-a\n+<b>&\n@@\n-c\n+d\n");

  dw_view_test_click (test, "Show the Edit in the Transcript");
  g_assert_null (dw_ui_test_find_type (NULL, DW_TYPE_REVIEW_PAGE));
  dw_assert_sees (test, "After the first edit");
}

static void
test_narrow (void)
{
  g_autoptr (DwTestChat) chat = write_session ();
  g_autoptr (DwViewTest) test = dw_view_test_new ("pi:one", NARROW, NULL);

  g_assert_null (get_pane ());
  dw_view_test_click (test, "Overview of the Session");
  g_assert_null (dw_ui_test_find (test->view, "Transcript"));
  click (test, "till.c");
  g_assert_null (get_pane ());
  dw_assert_sees (test, "After the first edit");
}

static void
test_growing (void)
{
  g_autoptr (DwTestChat) chat = write_session ();
  g_autoptr (DwViewTest) test = dw_view_test_new ("pi:one", WIDE, NULL);
  GtkWidget *row = dw_ui_test_wait_for (get_pane (), "Step 2.");

  g_assert_true (gtk_widget_grab_focus (row));
  dw_test_chat_call (chat, "bash", "{\"command\":\"git commit -a\"}", "[main abc1234] Round it");
  dw_view_test_refresh (test);
  dw_ui_test_wait_for (get_pane (), "abc1234");
  g_assert_true (gtk_window_get_focus (test->window) == row);
}

static void
press (gpointer widget, const char *keys)
{
  dw_ui_test_press (widget, keys);
  dw_window_test_settle ();
}

static void
test_keyboard (void)
{
  g_autoptr (DwTestChat) chat = NULL;
  DwWindow *window;
  GtkWidget *page;

  if (dw_ui_test_skip_without_input ())
    return;

  chat = write_session ();
  window = dw_window_test_open (1320);
  dw_window_test_expect_session ("one");
  g_assert_null (get_pane ());
  press (window, "ctrl+o");
  g_assert_nonnull (get_pane ());

  /* Past five prompts and the row for the others, to the first file and then its button. */
  press (window, "Down Down Down Down Down Down Return");
  dw_ui_test_wait_for_text (dw_window_test_get_view (), "After the first edit");
  press (window, "Tab Return");
  dw_ui_test_wait_until ((page = dw_ui_test_find_type (NULL, DW_TYPE_REVIEW_PAGE)) != NULL);
  dw_ui_test_wait_for_text (page, "Edit 2 of 2");
  press (page, "ctrl+Next");
  dw_ui_test_wait_for_text (page, "+Rounded");
  dw_ui_test_send (window, "key Escape");
  dw_ui_test_wait_until (dw_ui_test_find_type (NULL, DW_TYPE_REVIEW_PAGE) == NULL);

  press (window, "ctrl+o");
  g_assert_null (get_pane ());
  g_assert_true (gtk_widget_get_mapped (gtk_window_get_focus (GTK_WINDOW (window))));
  dw_window_test_close ();
}

int
main (int argc, char **argv)
{
  dw_ui_test_init (&argc, &argv);
  dw_test_add ("/overview-pane/jumps", test_jumps);
  dw_test_add ("/overview-pane/review", test_review);
  dw_test_add ("/overview-pane/narrow", test_narrow);
  dw_test_add ("/overview-pane/growing", test_growing);
  dw_test_add ("/overview-pane/keyboard", test_keyboard);
  return g_test_run ();
}
