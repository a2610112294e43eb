/* Selecting across rows and messages with a real pointer and keys, and what is copied. */
#include "transcript/dw-row-list.h"
#include "transcript/dw-selection.h"
#include "ui/support/dw-view-test.h"

#define WIDE 900

#define REPLY                                                                                      \
  "## Result\n\nIt is **rounded `now`** and *safe*: [docs](https://example.org/?a&b).\n\n"         \
  "1. one\n2. two\n    - inner\n\n> quoted\n\n| Item | Price |\n| --- | --: |\n| tea | 1.20 |\n"   \
  "| a\\|b | 2 |\n\n```python\ndef total_due():\n    return 1\n```"

static GtkWidget *
get_list (DwViewTest *test)
{
  return dw_ui_test_find_type (test->view, DW_TYPE_ROW_LIST);
}

static DwViewTest *
open_reply (void)
{
  g_autoptr (DwTestChat) chat = dw_view_test_begin_chat ();

  dw_test_chat_reply (chat, REPLY);
  dw_test_chat_call (chat, "bash", "{\"command\":\"make\"}", "Built");
  dw_test_chat_ask (chat, "Thanks a lot");
  return dw_view_test_new ("pi:one", WIDE, NULL);
}

/* Moves the pointer to just before @text. */
static void
point_at (DwViewTest *test, const char *text)
{
  GtkLabel *label = GTK_LABEL (dw_view_test_see (test, text));
  const char *all = gtk_label_get_text (label);
  PangoRectangle box;
  int x;
  int y;

  gtk_label_get_layout_offsets (label, &x, &y);
  pango_layout_index_to_pos (gtk_label_get_layout (label), (int) (strstr (all, text) - all), &box);
  dw_ui_test_point (label, x + PANGO_PIXELS (box.x) + 1, y + PANGO_PIXELS (box.y + box.height / 2));
}

static void
drag (DwViewTest *test, const char *from, const char *to)
{
  point_at (test, from);
  dw_ui_test_send (test->view, "mousedown 1");
  point_at (test, to);
  dw_ui_test_send (test->view, "mouseup 1");
}

static void
choose (DwViewTest *test, const char *item)
{
  GtkWidget *menu;

  dw_ui_test_wait_until ((menu = dw_ui_test_find_type (test->view, GTK_TYPE_POPOVER)) != NULL);
  dw_ui_test_wait_for_frame (menu);
  dw_ui_test_point (dw_ui_test_wait_for (menu, item), 20, 8);
  dw_ui_test_send (test->view, "click 1");
  dw_ui_test_wait_until (!gtk_widget_get_visible (menu));
  dw_view_test_settle (test);
}

static char *
copy (DwViewTest *test, const char *keys)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (test->view)), "");
  dw_ui_test_press (test->view, keys);
  dw_view_test_settle (test);
  return dw_ui_test_dup_clipboard ();
}

#define assert_copies(test, keys, expected)                                                        \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *copied = copy (test, keys);                                                   \
    g_assert_cmpstr (copied, ==, expected);                                                        \
  }                                                                                                \
  G_STMT_END

static gboolean
looks_selected (DwViewTest *test, const char *text)
{
  return dw_view_test_get_style (dw_view_test_see (test, text), text, PANGO_ATTR_BACKGROUND) !=
         NULL;
}

static void
test_drag (void)
{
  g_autoptr (DwViewTest) test = NULL;

  if (dw_ui_test_skip_without_input ())
    return;
  test = open_reply ();
  drag (test, "total", " a lot");
  g_assert_false (looks_selected (test, "Round the"));
  g_assert_true (looks_selected (test, "1.20"));
  dw_ui_test_screenshot (test->view, "selection");
  assert_copies (test, "ctrl+c",
                 "total\n\n## Pi\n\n" REPLY "\n\n**bash** `make`\n\n## You\n\nThanks");

  /* Backwards, from code into a table, whose header comes along. */
  drag (test, "total_due", "1.20");
  assert_copies (test, "ctrl+c",
                 "| Item | Price |\n| --- | --: |\n|  | 1.20 |\n| a\\|b | 2 |\n\n"
                 "```python\ndef \n```");
  assert_copies (test, "ctrl+shift+c", "1.20\na|b\t2\ndef ");

  drag (test, "ded", "fe:");
  assert_copies (test, "ctrl+c", "**ded `now`** and *sa*");
  drag (test, "def", "return");
  dw_ui_test_press (test->view, "Escape");
  g_assert_false (looks_selected (test, "total_due"));
  assert_copies (test, "ctrl+c", "");
}

static void
test_clicks (void)
{
  g_autofree char *block = NULL;
  g_autoptr (DwViewTest) test = NULL;

  if (dw_ui_test_skip_without_input ())
    return;
  test = open_reply ();
  point_at (test, "l_due");
  dw_ui_test_send (test->view, "click --repeat 2 --delay 20 1");
  assert_copies (test, "ctrl+c", "total_due");
  point_at (test, "return");
  dw_ui_test_send (test->view, "keydown shift click 1 keyup shift");
  assert_copies (test, "ctrl+c", "total_due():\n    ");

  dw_ui_test_send (test->view, "click 3");
  choose (test, "Copy Block");
  block = dw_ui_test_dup_clipboard ();
  g_assert_cmpstr (block, ==, "def total_due():\n    return 1");

  /* A button still takes its click. */
  point_at (test, "make");
  dw_ui_test_send (test->view, "click 1");
  dw_ui_test_wait_for (test->view, "Built");
}

static gboolean
note_link_cb (char **noted, const char *uri)
{
  *noted = g_strdup (uri);
  return TRUE;
}

static void
test_links (void)
{
  g_autoptr (DwTestChat) chat = dw_view_test_begin_chat ();
  g_autoptr (DwViewTest) test = NULL;
  g_autofree char *opened = NULL;

  if (dw_ui_test_skip_without_input ())
    return;
  dw_test_chat_reply (chat, "[The manual](https://example.org/) says so, in short.");
  test = dw_view_test_new ("pi:one", WIDE, NULL);
  g_signal_connect_swapped (dw_view_test_see (test, "manual"), "activate-link",
                            G_CALLBACK (note_link_cb), &opened);
  drag (test, ", in", "manual");
  assert_copies (test, "ctrl+c", "[manual](https://example.org/) says so");
  g_assert_null (opened);

  point_at (test, "nual");
  dw_ui_test_send (test->view, "click 1");
  g_assert_cmpstr (opened, ==, "https://example.org/");
}

static void
test_changes (void)
{
  g_autoptr (DwTestChat) chat = dw_view_test_write_turns (2);
  g_autoptr (DwViewTest) test = NULL;

  if (dw_ui_test_skip_without_input ())
    return;
  test = dw_view_test_new ("pi:one", WIDE, NULL);
  drag (test, "Prompt 1", " 2.");
  dw_test_chat_reply (chat, "Later");
  dw_view_test_refresh (test);
  assert_copies (test, "ctrl+c", "Prompt 1.\n\n## Pi\n\nReply");

  /* A chip hides one of its ends. */
  dw_view_test_click (test, "You");
  gtk_widget_grab_focus (get_list (test));
  assert_copies (test, "ctrl+c", "");
  assert_copies (test, "ctrl+a ctrl+shift+c",
                 "You\nRound the total\nYou\nPrompt 1.\nYou\nPrompt 2.");
}

static void
test_keyboard (void)
{
  g_autoptr (DwViewTest) test = NULL;

  if (dw_ui_test_skip_without_input ())
    return;
  test = open_reply ();
  gtk_widget_grab_focus (get_list (test));
  assert_copies (test, "ctrl+shift+Right shift+Right shift+Right ctrl+c", "## You\n\nRound t");
  assert_copies (test, "shift+Down shift+Down ctrl+c",
                 "## You\n\nRound the total\n\n## Pi\n\n## Result");
  assert_copies (test, "shift+Left shift+Up shift+Up ctrl+shift+Right ctrl+c", "## You\n\nRound");
  dw_ui_test_press (test->view, "shift+F10");
  choose (test, "Select All");
  g_assert_true (looks_selected (test, "Thanks"));
}

static void
test_beyond_the_screen (void)
{
  g_autoptr (DwTestChat) chat = dw_view_test_write_turns (700);
  g_autofree char *lines = dw_view_test_make_lines (400);
  g_autoptr (GString) all = g_string_new ("## You\n\nRound the total");
  g_autoptr (DwViewTest) test = NULL;
  g_autofree char *text = NULL;

  if (dw_ui_test_skip_without_input ())
    return;
  dw_test_chat_ask (chat, g_strchomp (lines));
  test = dw_view_test_new ("pi:one", WIDE, NULL);

  /* A drag below the list scrolls it. */
  point_at (test, "Reply 1.");
  dw_ui_test_send (test->view, "mousedown 1");
  dw_ui_test_point (get_list (test), 300, gtk_widget_get_height (get_list (test)) + 100);
  dw_ui_test_wait_until (dw_row_list_get_current (DW_ROW_LIST (get_list (test))) > 42);
  dw_ui_test_send (test->view, "mouseup 1");
  text = copy (test, "ctrl+c");
  g_assert_true (g_str_has_prefix (text, "Reply 1.\n\n## You\n\nPrompt 1.\n\n## Pi\n\nReply 2."));
  g_assert_nonnull (strstr (text, "Prompt 20.\n"));
  dw_view_test_act (test, "session.go-to-start");
  g_assert_true (looks_selected (test, "Prompt 1."));

  for (guint i = 1; i <= 700; i++)
    g_string_append_printf (all, "\n\n## Pi\n\nReply %u.\n\n## You\n\nPrompt %u.", i, i);
  g_string_append_printf (all, "\n\n## You\n\n%s", lines);
  assert_copies (test, "ctrl+a ctrl+c", all->str);
}

static void
assert_round_trip (const char *markdown)
{
  DwSelection all = { .cursor = { 1 } };
  DwEvent *event = g_new0 (DwEvent, 1);
  DwSelectionWriter *writer = dw_selection_writer_new (&all, TRUE, "You", "Pi");
  g_autofree char *source = g_strconcat ("# T\n\n", markdown, NULL);
  g_autoptr (DwEntry) entry = NULL;
  g_autofree char *text = NULL;

  event->kind = DW_EVENT_ASSISTANT;
  event->fields[DW_FIELD_TEXT] = g_strdup (source);
  entry = dw_entry_new (&(DwEntrySpec){ 0 }, event);
  dw_entry_add_markdown (entry, DW_FIELD_TEXT, source);
  dw_selection_writer_add (writer, entry);
  text = dw_selection_writer_finish (writer);
  g_assert_cmpstr (text, ==, source);
}

static void
test_round_trip (void)
{
  g_autofree char *lines = g_strchomp (dw_view_test_make_lines (100));
  g_autofree char *word = g_strnfill (7000, 'x');
  g_autofree char *code = g_strdup_printf ("```\n%s\n%s\n```", lines, word);

  assert_round_trip (REPLY);
  assert_round_trip (lines);
  assert_round_trip (word);
  assert_round_trip (code);
  assert_round_trip ("**a *b* c** ~~d~~ `` e`f `` https://example.org/a_b [**g**](https://x.org)");
  assert_round_trip (
      "\\*a\\* snake_case 2 * 3 \\<b> \\[c] \\&amp;\n\\# d\n1\\. e\n\n**é**\n\n**f**");
  assert_round_trip ("- [x] done\n- [ ] open\n\n    ````sh\n    ```\n    ````\n\n---\n\nend");
  assert_round_trip ("> a\n>\n> - b\n> - c\n\nd\n\n- e\n\n    > f");
}

int
main (int argc, char **argv)
{
  dw_ui_test_init (&argc, &argv);
  dw_test_add ("/selection/round-trip", test_round_trip);
  dw_test_add ("/selection/drag", test_drag);
  dw_test_add ("/selection/clicks", test_clicks);
  dw_test_add ("/selection/links", test_links);
  dw_test_add ("/selection/changes", test_changes);
  dw_test_add ("/selection/keyboard", test_keyboard);
  dw_test_add ("/selection/beyond-the-screen", test_beyond_the_screen);
  return g_test_run ();
}
