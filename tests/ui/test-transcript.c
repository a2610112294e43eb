/* Reading a session: what its rows show, and moving about in them. */
#include "base/dw-files.h"
#include "ui/dw-view-test.h"

#define WIDE 900
#define NARROW 360

#define assert_sees(test, text) g_assert_nonnull (dw_view_test_see (test, text))
#define assert_hides(test, text) g_assert_null (dw_view_test_see (test, text))

static DwTestChat *
begin (void)
{
  DwTestChat *session = dw_test_chat_new ("one", "/work/shop");

  dw_test_chat_ask (session, "Round the total");
  return session;
}

/* The events are the first prompt, then a reply and a prompt for each turn. */
static DwTestChat *
write_turns (guint count)
{
  DwTestChat *session = begin ();

  for (guint i = 1; i <= count; i++)
    {
      g_autofree char *reply = g_strdup_printf ("Reply %u.", i);
      g_autofree char *prompt = g_strdup_printf ("Prompt %u.", i);

      dw_test_chat_reply (session, reply);
      dw_test_chat_ask (session, prompt);
    }
  return session;
}

static char *
make_lines (guint count)
{
  GString *text = g_string_new (NULL);

  for (guint i = 1; i <= count; i++)
    g_string_append_printf (text, "line %u;\n", i);
  return g_string_free (text, FALSE);
}

/* The attribute that styles the first @part of a label's text, or NULL. */
static const PangoAttribute *
get_style (GtkWidget *label, const char *part, PangoAttrType type)
{
  PangoLayout *layout = gtk_label_get_layout (GTK_LABEL (label));
  const char *text = pango_layout_get_text (layout);
  PangoAttrIterator *iter = pango_attr_list_get_iterator (pango_layout_get_attributes (layout));
  const PangoAttribute *attribute;
  int start;
  int end;

  do
    pango_attr_iterator_range (iter, &start, &end);
  while (end <= strstr (text, part) - text && pango_attr_iterator_next (iter));
  attribute = pango_attr_iterator_get (iter, type);
  pango_attr_iterator_destroy (iter);
  return attribute;
}

static void
assert_clipboard (const char *expected)
{
  g_autofree char *text = dw_ui_test_dup_clipboard ();

  g_assert_cmpstr (text, ==, expected);
}

#define MARKDOWN                                                                                   \
  "## Result\n\nIt is **rounded** & <b>safe</b>: [docs](https://example.org/?a&b), "               \
  "[this](file:///etc/passwd), ![chart](https://example.org/c.png).\n\n"                           \
  "1. one\n2. two\n   - inner\n\n> quoted\n\n| Item | Price |\n|---|--:|\n| tea | 1.20 |\n\n"      \
  "```python\ndef total():\n    return 1\n```"

static void
test_markdown (void)
{
  g_autoptr (DwTestChat) session = begin ();
  g_autoptr (DwViewTest) test = NULL;
  GtkWidget *label;

  dw_test_chat_reply (session, MARKDOWN);
  test = dw_view_test_new ("pi:one", WIDE, NULL);

  label = dw_view_test_see (test, "It is rounded & <b>safe</b>: docs, this, chart.");
  g_assert_true (gtk_label_get_selectable (GTK_LABEL (label)));
  g_assert_nonnull (get_style (label, "rounded", PANGO_ATTR_WEIGHT));
  g_assert_null (get_style (label, "safe", PANGO_ATTR_WEIGHT));
  g_assert_nonnull (
      strstr (gtk_label_get_label (GTK_LABEL (label)), "https://example.org/?a&amp;b"));
  g_assert_null (strstr (gtk_label_get_label (GTK_LABEL (label)), "file:"));
  g_assert_null (dw_ui_test_find_type (test->view, GTK_TYPE_PICTURE));
  g_assert_nonnull (dw_ui_test_find (test->view, "Result"));
  g_assert_nonnull (dw_ui_test_find (test->view, "2."));
  g_assert_cmpfloat (gtk_label_get_xalign (GTK_LABEL (dw_view_test_see (test, "1.20"))), ==, 1);

  label = dw_view_test_see (test, "def total");
  dw_ui_test_wait_until (get_style (label, "return", PANGO_ATTR_FOREGROUND) != NULL);
  dw_ui_test_screenshot (test->view, "transcript-markdown");
  dw_view_test_click (test, "Copy Block");
  assert_clipboard ("def total():\n    return 1");
  gtk_widget_activate_action (label, "row.copy", NULL);
  assert_clipboard (MARKDOWN);
}

/* This font's bold digits are wider than its plain ones. */
static void
test_columns_agree (void)
{
  g_autoptr (DwTestChat) session = begin ();
  g_autoptr (DwViewTest) test = NULL;

  dw_test_chat_reply (session, "| Item | Price |\n|---|---|\n| green tea | 1.20 |");
  g_object_set (gtk_settings_get_default (), "gtk-font-name", "DejaVu Sans 11", NULL);
  test = dw_view_test_new ("pi:one", WIDE, NULL);
  g_assert_cmpint (gtk_widget_get_width (dw_view_test_see (test, "Item")), ==,
                   gtk_widget_get_width (dw_view_test_see (test, "green tea")));
  g_object_set (gtk_settings_get_default (), "gtk-font-name", "Cantarell 11", NULL);
}

static void
test_dark_and_narrow (void)
{
  g_autoptr (DwTestChat) session = begin ();
  g_autofree char *word = g_strnfill (300, 'w');
  g_autoptr (DwViewTest) test = NULL;
  const PangoAttribute *style;
  PangoColor light;

  dw_test_chat_reply (session,
                      "```c\nreturn 1;\n```\n\n| Environment | Description | Responsible |\n"
                      "|-|-|-|\n| production | everything | operations |");
  dw_test_chat_call (session, word, "{\"command\":\"true\"}", "");
  dw_test_chat_reply (session, word);
  test = dw_view_test_new ("pi:one", NARROW, NULL);

  g_assert_cmpint (gtk_widget_get_width (GTK_WIDGET (test->window)), <=, NARROW);
  for (GtkWidget *row = gtk_widget_get_first_child (dw_ui_test_find (test->view, "Transcript"));
       row != NULL; row = gtk_widget_get_next_sibling (row))
    g_assert_cmpint (gtk_widget_get_width (row), <, NARROW);
  assert_sees (test, "Responsible");
  assert_sees (test, "operations");

  dw_ui_test_wait_until (
      (style = get_style (dw_view_test_see (test, "return"), "return", PANGO_ATTR_FOREGROUND)));
  light = ((const PangoAttrColor *) style)->color;
  adw_style_manager_set_color_scheme (adw_style_manager_get_default (),
                                      ADW_COLOR_SCHEME_FORCE_DARK);
  dw_view_test_settle (test);
  dw_ui_test_wait_until (
      (style = get_style (dw_view_test_see (test, "return"), "return", PANGO_ATTR_FOREGROUND)));
  g_assert_cmpuint (((const PangoAttrColor *) style)->color.green, >, light.green);
  dw_ui_test_screenshot (test->view, "transcript-dark-narrow");
  adw_style_manager_set_color_scheme (adw_style_manager_get_default (), ADW_COLOR_SCHEME_DEFAULT);
}

static void
test_calls (void)
{
  g_autoptr (DwTestChat) session = begin ();
  g_autoptr (DwViewTest) test = NULL;
  GtkWidget *fold;

  dw_test_chat_think (session, "**Rounding**\n\nFloats drift.");
  dw_test_chat_call (session, "edit",
                     "{\"path\":\"a.py\",\"oldText\":\"old()\",\"newText\":\"new()\"}", "Done");
  dw_test_chat_call (session, "bash", "{\"command\":\"pytest\"}", NULL);
  dw_test_chat_answer (session, "\033[31m1 <failed>\033[0m & more", TRUE);
  test = dw_view_test_new ("pi:one", WIDE, NULL);
  assert_hides (test, "<failed>");
  assert_hides (test, "new()");

  dw_view_test_click (test, "bash, pytest, Failed");
  g_assert_nonnull (dw_ui_test_find (test->view, "1 <failed> & more"));
  fold = dw_ui_test_find (test->view, "bash, pytest, Failed");
  gtk_test_accessible_assert_state (fold, GTK_ACCESSIBLE_STATE_EXPANDED, TRUE);

  dw_view_test_click (test, "edit, a.py, +1, −1");
  g_assert_true (gtk_widget_has_css_class (dw_view_test_see (test, "-old()"), "removed"));
  g_assert_true (gtk_widget_has_css_class (dw_view_test_see (test, "+new()"), "added"));

  dw_view_test_click (test, "Reasoning, Rounding");
  assert_sees (test, "Rounding\n\nFloats drift.");
  dw_ui_test_screenshot (test->view, "transcript-calls");
  dw_view_test_click (test, "bash, pytest, Failed");
  assert_hides (test, "<failed>");
}

static void
test_runs_and_long_output (void)
{
  g_autoptr (DwTestChat) session = begin ();
  g_autofree char *lines = make_lines (5000);
  g_autoptr (DwViewTest) test = NULL;

  dw_test_chat_call (session, "bash", "{\"command\":\"seq\"}", lines);
  for (int i = 0; i < 5; i++)
    dw_test_chat_call (session, "read", "{\"path\":\"a.c\"}", "int a;");
  dw_test_chat_reply (session, "Read them.");
  test = dw_view_test_new ("pi:one", WIDE, NULL);
  assert_hides (test, "seq");

  dw_view_test_click (test, "6 tool calls, bash, read");
  dw_view_test_click (test, "bash, seq");
  assert_sees (test, "line 24;");
  assert_hides (test, "line 25;");
  dw_view_test_click (test, "Show All 5000 Lines");
  assert_sees (test, "line 25;");
  g_assert_null (dw_ui_test_find_text (test->view, "line 500;"));
  dw_view_test_click (test, "Go to the End");
  assert_sees (test, "line 5000;");
  assert_sees (test, "Read them.");

  /* The call's line stays at the top, to fold it from anywhere. */
  dw_view_test_click (test, "bash, seq");
  assert_hides (test, "line 5000;");
  assert_sees (test, "Round the total");
}

static void
test_images (void)
{
  g_autoptr (DwTestChat) session = begin ();
  g_autoptr (DwViewTest) test = NULL;
  GtkWidget *picture;

  dw_test_chat_attach (session, "image/png", DW_TEST_PNG);
  dw_test_chat_attach (session, "image/png", "PHN2ZyBvbmxvYWQ9ImIiLz4=");
  dw_test_chat_attach (session, "image/png", "iVBORw0KGgoAAAANSUhEUgAA");
  test = dw_view_test_new ("pi:one", WIDE, NULL);
  assert_sees (test, "It is not a PNG, JPEG, GIF or WebP image.");

  dw_view_test_click (test, "Open Image");
  picture = dw_ui_test_find_type (NULL, GTK_TYPE_PICTURE);
  g_assert_true (gtk_widget_get_root (picture) != GTK_ROOT (test->window));
  g_assert_cmpint (
      gdk_paintable_get_intrinsic_width (gtk_picture_get_paintable (GTK_PICTURE (picture))), ==, 8);
}

static void
test_rewound (void)
{
  g_autoptr (DwTestChat) session = begin ();
  g_autoptr (DwViewTest) test = NULL;

  dw_test_chat_reply (session, "A dead end");
  session->parent = 1;
  dw_test_chat_reply (session, "The way");
  dw_test_chat_add (session, "\"type\":\"custom_message\",\"content\":\"House rules\"");
  dw_test_chat_add (session, "\"type\":\"compaction\",\"summary\":\"So far, so good\"");
  test = dw_view_test_new ("pi:one", WIDE, NULL);
  assert_hides (test, "A dead end");
  assert_hides (test, "House rules");

  dw_view_test_click (test, "Conversation compacted");
  assert_sees (test, "So far, so good");
  dw_view_test_click (test, "Show Rewound Turns and Context");
  assert_sees (test, "A dead end");
  assert_sees (test, "Rewound");
  assert_sees (test, "House rules");
  dw_ui_test_screenshot (test->view, "transcript-rewound");
}

static void
test_chips_and_steps (void)
{
  g_autoptr (DwTestChat) session = write_turns (30);
  g_autoptr (DwViewTest) test = NULL;

  dw_test_chat_call (session, "bash", "{\"command\":\"make\"}", NULL);
  dw_test_chat_answer (session, "No rule", TRUE);
  test = dw_view_test_new ("pi:one", WIDE, NULL);

  dw_view_test_click (test, "Next");
  dw_view_test_click (test, "Next");
  assert_hides (test, "Prompt 1.");
  assert_sees (test, "Prompt 2.");
  dw_view_test_click (test, "Previous");
  assert_sees (test, "Prompt 1.");

  dw_view_test_click (test, "Agent");
  assert_sees (test, "Reply 2.");
  assert_hides (test, "Prompt");
  dw_view_test_click (test, "Errors");
  dw_view_test_click (test, "Agent");
  assert_sees (test, "make");
  assert_hides (test, "Reply");
}

static void
test_find (void)
{
  g_autoptr (DwTestChat) session = write_turns (40);
  g_autofree char *lines = make_lines (400);
  g_autofree char *output = g_strconcat (lines, "a NEEDLE here\n", lines, "a needle there", NULL);
  g_autoptr (DwViewTest) test = NULL;

  dw_test_chat_call (session, "bash", "{\"command\":\"make\"}", output);
  dw_test_chat_reply (session, "The **needle** is found.");
  test = dw_view_test_new ("pi:one", WIDE, NULL);

  dw_view_test_click (test, "Find");
  dw_ui_test_type (test->view, "Find in This Session", "needle");
  dw_ui_test_wait_for (test->view, "1 of 3");
  dw_view_test_settle (test);
  g_assert_nonnull (get_style (dw_view_test_see (test, "NEEDLE"), "NEEDLE", PANGO_ATTR_BACKGROUND));
  assert_sees (test, "make");
  dw_ui_test_screenshot (test->view, "transcript-find");

  dw_view_test_click (test, "Next");
  assert_sees (test, "a needle there");
  dw_view_test_click (test, "Next");
  g_assert_nonnull (dw_ui_test_find (test->view, "3 of 3"));
  assert_sees (test, "The needle is found.");
  assert_hides (test, "a needle there");
  dw_view_test_click (test, "Next");
  assert_sees (test, "NEEDLE");

  dw_view_test_click (test, "Close Find");
  g_assert_null (get_style (dw_view_test_see (test, "NEEDLE"), "NEEDLE", PANGO_ATTR_BACKGROUND));
  dw_view_test_click (test, "Find");
  dw_ui_test_type (test->view, "Find in This Session", "haystack");
  dw_ui_test_wait_for (test->view, "No matches");
}

static void
test_find_in_edit (void)
{
  g_autoptr (DwTestChat) session = begin ();
  g_autoptr (DwViewTest) test = NULL;

  dw_test_chat_call (session, "edit",
                     "{\"path\":\"a\",\"oldText\":\"ebb\",\"newText\":\"flood\",\"why\":\"moon\"}",
                     "");
  test = dw_view_test_new ("pi:one", WIDE, NULL);
  dw_view_test_click (test, "Find");

  dw_ui_test_type (test->view, "Find in This Session", "flood");
  dw_ui_test_wait_for (test->view, "+flood");
  dw_view_test_settle (test);
  g_assert_nonnull (dw_ui_test_find (test->view, "1 of 1"));
  assert_hides (test, "newText");
  dw_ui_test_type (test->view, "Find in This Session", "moon");
  dw_ui_test_wait_for_text (test->view, "why: moon");
}

static void
test_hit (void)
{
  g_autoptr (DwTestChat) session = write_turns (300);
  g_autoptr (DwQuery) query = dw_query_parse ("reply 150");
  g_autoptr (DwViewTest) test = dw_view_test_new (
      "pi:one", WIDE, &(DwTarget){ DW_TARGET_HIT, 299, DW_FIELD_TEXT, query, "reply 150" });

  g_assert_nonnull (
      get_style (dw_view_test_see (test, "Reply 150."), "150", PANGO_ATTR_BACKGROUND));
  g_assert_nonnull (dw_ui_test_find (test->view, "150 of 302"));
  g_assert_null (dw_ui_test_find_text (test->view, "Reply 100."));
}

static void
test_scrolling (void)
{
  g_autoptr (DwTestChat) session = write_turns (1000);
  g_autoptr (DwViewTest) test = dw_view_test_new ("pi:one", WIDE, &(DwTarget){ DW_TARGET_END });
  GtkAdjustment *scrolling = dw_view_test_get_scrolling (test);
  GtkWidget *label = dw_view_test_see (test, "Reply 997.");
  double before;
  double after;

  assert_sees (test, "Prompt 1000.");

  /* Rows move by just what was scrolled, although those above were only guessed at. */
  gtk_widget_translate_coordinates (label, GTK_WIDGET (test->view), 0, 0, NULL, &before);
  gtk_adjustment_set_value (scrolling, gtk_adjustment_get_value (scrolling) - 200);
  dw_view_test_settle (test);
  gtk_widget_translate_coordinates (label, GTK_WIDGET (test->view), 0, 0, NULL, &after);
  g_assert_cmpfloat (after - before, ==, 200);

  gtk_adjustment_set_value (
      scrolling, (gtk_adjustment_get_lower (scrolling) + gtk_adjustment_get_upper (scrolling)) / 2);
  dw_view_test_settle (test);
  g_assert_true (dw_view_test_see (test, "Reply 4") || dw_view_test_see (test, "Reply 5"));
  gtk_adjustment_set_value (scrolling, gtk_adjustment_get_lower (scrolling));
  dw_view_test_settle (test);
  assert_sees (test, "Round the total");
}

static void
test_following (void)
{
  g_autoptr (DwTestChat) session = write_turns (20);
  g_autoptr (DwViewTest) test = dw_view_test_new ("pi:one", WIDE, &(DwTarget){ DW_TARGET_END });
  GtkAdjustment *scrolling = dw_view_test_get_scrolling (test);
  GtkWidget *label;

  dw_test_chat_call (session, "bash", "{\"command\":\"make\"}", NULL);
  dw_view_test_refresh (test);
  dw_view_test_click (test, "bash, make");
  dw_view_test_act (test, "session.go-to-end");
  assert_sees (test, "The session holds no result for this call");

  dw_test_chat_answer (session, "Built", FALSE);
  dw_test_chat_reply (session, "a\n\nb\n\nc\n\n# Fresh");
  dw_view_test_refresh (test);
  assert_sees (test, "Built");
  assert_sees (test, "Fresh");

  gtk_adjustment_set_value (scrolling, gtk_adjustment_get_value (scrolling) - 300);
  dw_view_test_settle (test);
  label = dw_view_test_see (test, "Reply 18.");
  dw_test_chat_reply (session, "Later");
  dw_view_test_refresh (test);
  assert_hides (test, "Later");
  g_assert_nonnull (label);
  g_assert_true (dw_view_test_see (test, "Reply 18.") == label);
}

static void
test_replaced_and_removed (void)
{
  g_autoptr (DwTestChat) session = write_turns (100);
  g_autoptr (DwViewTest) test =
      dw_view_test_new ("pi:one", WIDE, &(DwTarget){ DW_TARGET_EVENT, 100 });

  assert_sees (test, "Prompt 50.");
  dw_test_chat_free (write_turns (1));
  dw_view_test_refresh (test);
  assert_sees (test, "Reply 1.");

  dw_files_remove_tree (dw_test_path (session->path), NULL);
  dw_view_test_refresh (test);
  g_assert_nonnull (dw_ui_test_find (test->view, "Session Not Found"));
  g_assert_null (dw_session_view_get_session (test->view));
  dw_session_view_clear (test->view);
  dw_ui_test_wait_for (test->view, "No Session Selected");
}

static void
test_records (void)
{
  g_autoptr (DwTestChat) session = write_turns (50);
  g_autoptr (DwViewTest) test = NULL;
  GtkWidget *text;

  dw_test_chat_add (session, "\"type\":\"novelty\",\"items\":[],\"n\":1.50");
  test = dw_view_test_new ("pi:one", WIDE, NULL);

  dw_view_test_click (test, "Show Raw Record");
  text = dw_ui_test_wait_for_text (NULL, "\"text\": \"Round the total\"");
  dw_ui_test_screenshot (text, "transcript-record");
  gtk_window_destroy (GTK_WINDOW (gtk_widget_get_root (text)));

  dw_session_view_show (
      test->view, "pi", "one",
      &(DwTarget){ DW_TARGET_LINE, .path = dw_test_path (session->path), .line = 103 });
  dw_ui_test_wait_for_text (NULL, "  \"type\": \"novelty\",\n  \"items\": [],\n  \"n\": 1.50\n}");
  dw_view_test_click (test, "Copy Record");
  assert_clipboard (
      "{\"id\":\"e102\",\"parentId\":\"e101\",\"timestamp\":\"2026-03-02T09:01:42.000Z\","
      "\"type\":\"novelty\",\"items\":[],\"n\":1.50}");
  assert_sees (test, "Prompt 50.");
}

/* Runs the shortcut that the list takes before the label with the focus can. */
static void
press (DwViewTest *test, guint nth)
{
  GtkWidget *list = dw_ui_test_find (test->view, "Transcript");
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (list);

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GtkEventController) keys = g_list_model_get_item (controllers, i);
      g_autoptr (GtkShortcut) shortcut = NULL;

      if (gtk_event_controller_get_propagation_phase (keys) != GTK_PHASE_CAPTURE)
        continue;
      shortcut = g_list_model_get_item (G_LIST_MODEL (keys), nth);
      gtk_shortcut_action_activate (gtk_shortcut_get_action (shortcut), 0, list, NULL);
    }
  dw_view_test_settle (test);
}

static void
test_keys (void)
{
  enum
  {
    FIND,
    HOME,
    END
  };
  g_autoptr (DwTestChat) session = write_turns (50);
  g_autoptr (DwViewTest) test = dw_view_test_new ("pi:one", WIDE, NULL);

  press (test, END);
  assert_sees (test, "Prompt 50.");
  press (test, HOME);
  assert_sees (test, "Round the total");
  press (test, FIND);
  g_assert_nonnull (dw_ui_test_find (test->view, "Find in This Session"));
}

static void
test_odd_text (void)
{
  g_autoptr (DwTestChat) session = begin ();
  g_autofree char *quotes = g_strnfill (300, '>');
  g_autofree char *deep = g_strconcat (quotes, " deep", NULL);
  g_autofree char *line = g_strnfill (2000000, 'x');
  g_autoptr (DwViewTest) test = NULL;

  dw_test_chat_reply (
      session, "&#1;&#27;&#x80;\xef\xbf\xbf שלום 潮汐 [**a** `b`](http://c/'\"<&%zz) "
               "[![d](http://e)](http://f) ~~end~~\r\n\r\n- ```\n  code\n  ```\n-\n- [x] done");
  dw_test_chat_reply (session, "| | [a](http://b)<br>c |\n|-|-|\n| |\n\n```\n```\n\n#\n\n---");
  dw_test_chat_reply (session, "[only]: http://a.definition");
  dw_test_chat_reply (session, deep);
  dw_test_chat_reply (session, line);
  test = dw_view_test_new ("pi:one", WIDE, NULL);

  assert_sees (test, "שלום 潮汐 a b d end");
  assert_sees (test, "☑");
  assert_sees (test, "a\nc");
  assert_sees (test, "[only]: http://a.definition");
  assert_sees (test, "deep");
  dw_ui_test_screenshot (test->view, "transcript-odd-text");
  dw_view_test_act (test, "session.go-to-end");
  dw_view_test_click (test, "Show All 2.0\u00a0MB");
  dw_view_test_act (test, "session.go-to-end");
  assert_sees (test, "Show Less");
}

static void
add_anything (DwTestChat *session, GRand *random)
{
  g_autofree char *lines = make_lines (g_rand_int_range (random, 1, 120));
  int choice = g_rand_int_range (random, 0, 12);

  if (choice == 0 && session->parent > 3)
    session->parent -= 3;
  if (choice <= 1)
    dw_test_chat_ask (session, lines);
  else if (choice == 2)
    dw_test_chat_reply (session, MARKDOWN);
  else if (choice == 3)
    dw_test_chat_think (session, lines);
  else if (choice == 4)
    dw_test_chat_attach (session, "image/png", DW_TEST_PNG);
  else
    dw_test_chat_call (session, "bash", "{\"command\":\"seq\"}", lines);
}

static void
do_anything (DwViewTest *test, DwTestChat *session, GRand *random)
{
  static const char *const buttons[] = { "bash, seq", "bash, seq", "Next",         "Previous",
                                         "Tools",     "You",       "Go to the End" };
  GtkAdjustment *scrolling = dw_view_test_get_scrolling (test);
  int choice = g_rand_int_range (random, -6, G_N_ELEMENTS (buttons));
  GtkWidget *button = choice >= 0 ? dw_ui_test_find (test->view, buttons[choice]) : NULL;

  if (button != NULL)
    dw_ui_test_activate (button);
  else if (choice == -1)
    gtk_widget_activate_action (GTK_WIDGET (test->view), "session.show-hidden", NULL);
  else if (choice == -2)
    gtk_window_set_default_size (test->window, g_rand_int_range (random, NARROW, WIDE), 600);
  else if (choice == -3)
    {
      add_anything (session, random);
      dw_index_free (dw_test_new_index ());
      dw_service_emit_changed (test->service);
    }
  else
    gtk_adjustment_set_value (scrolling,
                              gtk_adjustment_get_value (scrolling) +
                                  g_rand_int_range (random, -40, 40) * choice * choice * 2);
}

/* Whatever is done, and however fast, the screen ends up full of the right rows. */
static void
test_wandering (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (g_test_thorough () ? g_test_rand_int () : 3);
  g_autoptr (DwTestChat) session = begin ();
  g_autoptr (DwViewTest) test = NULL;

  for (int i = 0; i < 300; i++)
    add_anything (session, random);
  test = dw_view_test_new ("pi:one", WIDE, NULL);

  for (int i = 0; i < (g_test_thorough () ? 500 : 20); i++)
    {
      for (int burst = g_rand_int_range (random, 1, 4); burst > 0; burst--)
        {
          do_anything (test, session, random);
          g_main_context_iteration (NULL, FALSE);
        }
      dw_view_test_settle (test);
      assert_sees (test, "");
    }
}

int
main (int argc, char **argv)
{
  dw_ui_test_init (&argc, &argv);
  dw_test_add ("/transcript/markdown", test_markdown);
  dw_test_add ("/transcript/columns-agree", test_columns_agree);
  dw_test_add ("/transcript/dark-and-narrow", test_dark_and_narrow);
  dw_test_add ("/transcript/calls", test_calls);
  dw_test_add ("/transcript/runs-and-long-output", test_runs_and_long_output);
  dw_test_add ("/transcript/images", test_images);
  dw_test_add ("/transcript/rewound", test_rewound);
  dw_test_add ("/transcript/chips-and-steps", test_chips_and_steps);
  dw_test_add ("/transcript/find", test_find);
  dw_test_add ("/transcript/find-in-edit", test_find_in_edit);
  dw_test_add ("/transcript/hit", test_hit);
  dw_test_add ("/transcript/scrolling", test_scrolling);
  dw_test_add ("/transcript/following", test_following);
  dw_test_add ("/transcript/replaced-and-removed", test_replaced_and_removed);
  dw_test_add ("/transcript/records", test_records);
  dw_test_add ("/transcript/keys", test_keys);
  dw_test_add ("/transcript/odd-text", test_odd_text);
  dw_test_add ("/transcript/wandering", test_wandering);
  return g_test_run ();
}
