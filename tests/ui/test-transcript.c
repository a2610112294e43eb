/* What a session's rows show. */
#include "ui/support/dw-view-test.h"

#define WIDE 900
#define NARROW 360

static void
assert_clipboard (const char *expected)
{
  g_autofree char *text = dw_ui_test_dup_clipboard ();

  g_assert_cmpstr (text, ==, expected);
}

static void
test_markdown (void)
{
  g_autoptr (DwTestChat) session = dw_view_test_begin_chat ();
  g_autoptr (DwViewTest) test = NULL;
  GtkWidget *label;

  dw_test_chat_reply (session, DW_TEST_MARKDOWN);
  test = dw_view_test_new ("pi:one", WIDE, NULL);

  label = dw_view_test_see (test, "It is rounded & <b>safe</b>: docs, this, chart.");
  g_assert_nonnull (dw_view_test_get_style (label, "rounded", PANGO_ATTR_WEIGHT));
  g_assert_null (dw_view_test_get_style (label, "safe", PANGO_ATTR_WEIGHT));
  g_assert_nonnull (
      strstr (gtk_label_get_label (GTK_LABEL (label)), "https://example.org/?a&amp;b"));
  g_assert_null (strstr (gtk_label_get_label (GTK_LABEL (label)), "file:"));
  g_assert_null (dw_ui_test_find_type (test->view, GTK_TYPE_PICTURE));
  g_assert_nonnull (dw_ui_test_find (test->view, "Result"));
  g_assert_nonnull (dw_ui_test_find (test->view, "2."));
  g_assert_cmpfloat (gtk_label_get_xalign (GTK_LABEL (dw_view_test_see (test, "1.20"))), ==, 1);

  label = dw_view_test_see (test, "def total");
  dw_ui_test_wait_until (dw_view_test_get_style (label, "return", PANGO_ATTR_FOREGROUND) != NULL);
  dw_ui_test_screenshot (test->view, "transcript-markdown");
  dw_view_test_click (test, "Copy Block");
  assert_clipboard ("def total():\n    return 1");
  gtk_widget_activate_action (label, "row.copy", NULL);
  assert_clipboard (DW_TEST_MARKDOWN);
}

/* This font's bold digits are wider than its plain ones. */
static void
test_columns_agree (void)
{
  g_autoptr (DwTestChat) session = dw_view_test_begin_chat ();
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
  g_autoptr (DwTestChat) session = dw_view_test_begin_chat ();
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
  dw_assert_sees (test, "Responsible");
  dw_assert_sees (test, "operations");

  dw_ui_test_wait_until ((style = dw_view_test_get_style (dw_view_test_see (test, "return"),
                                                          "return", PANGO_ATTR_FOREGROUND)));
  light = ((const PangoAttrColor *) style)->color;
  adw_style_manager_set_color_scheme (adw_style_manager_get_default (),
                                      ADW_COLOR_SCHEME_FORCE_DARK);
  dw_view_test_settle (test);
  dw_ui_test_wait_until ((style = dw_view_test_get_style (dw_view_test_see (test, "return"),
                                                          "return", PANGO_ATTR_FOREGROUND)));
  g_assert_cmpuint (((const PangoAttrColor *) style)->color.green, >, light.green);
  dw_ui_test_screenshot (test->view, "transcript-dark-narrow");
  adw_style_manager_set_color_scheme (adw_style_manager_get_default (), ADW_COLOR_SCHEME_DEFAULT);
}

static void
test_calls (void)
{
  g_autoptr (DwTestChat) session = dw_view_test_begin_chat ();
  g_autoptr (DwViewTest) test = NULL;
  GtkWidget *fold;

  dw_test_chat_think (session, "**Rounding**\n\nFloats drift.");
  dw_test_chat_call (session, "edit",
                     "{\"path\":\"a.py\",\"oldText\":\"old()\",\"newText\":\"new()\"}", "Done");
  dw_test_chat_call (session, "bash", "{\"command\":\"pytest\"}", NULL);
  dw_test_chat_answer (session, "\033[31m1 <failed>\033[0m & more", TRUE);
  test = dw_view_test_new ("pi:one", WIDE, NULL);
  dw_assert_hides (test, "<failed>");
  dw_assert_hides (test, "new()");

  dw_view_test_click (test, "bash, pytest, Failed");
  g_assert_nonnull (dw_ui_test_find (test->view, "1 <failed> & more"));
  fold = dw_ui_test_find (test->view, "bash, pytest, Failed");
  gtk_test_accessible_assert_state (fold, GTK_ACCESSIBLE_STATE_EXPANDED, TRUE);

  dw_view_test_click (test, "edit, a.py, +1, −1");
  g_assert_true (gtk_widget_has_css_class (dw_view_test_see (test, "-old()"), "removed"));
  g_assert_true (gtk_widget_has_css_class (dw_view_test_see (test, "+new()"), "added"));

  dw_view_test_click (test, "Reasoning, Rounding");
  dw_assert_sees (test, "Rounding\n\nFloats drift.");
  dw_ui_test_screenshot (test->view, "transcript-calls");
  dw_view_test_click (test, "bash, pytest, Failed");
  dw_assert_hides (test, "<failed>");
}

static void
test_runs_and_long_output (void)
{
  g_autoptr (DwTestChat) session = dw_view_test_begin_chat ();
  g_autofree char *lines = dw_view_test_make_lines (5000);
  g_autoptr (DwViewTest) test = NULL;

  dw_test_chat_call (session, "bash", "{\"command\":\"seq\"}", lines);
  for (int i = 0; i < 5; i++)
    dw_test_chat_call (session, "read", "{\"path\":\"a.c\"}", "int a;");
  dw_test_chat_reply (session, "Read them.");
  test = dw_view_test_new ("pi:one", WIDE, NULL);
  dw_assert_hides (test, "seq");

  dw_view_test_click (test, "6 tool calls, bash, read");
  dw_view_test_click (test, "bash, seq");
  dw_assert_sees (test, "line 24;");
  dw_assert_hides (test, "line 25;");
  dw_view_test_click (test, "Show All 5000 Lines");
  dw_assert_sees (test, "line 25;");
  g_assert_null (dw_ui_test_find_text (test->view, "line 500;"));
  dw_view_test_click (test, "Go to the End");
  dw_assert_sees (test, "line 5000;");
  dw_assert_sees (test, "Read them.");

  /* The call's line stays at the top, to fold it from anywhere. */
  dw_view_test_click (test, "bash, seq");
  dw_assert_hides (test, "line 5000;");
  dw_assert_sees (test, "Round the total");
}

static void
test_images (void)
{
  g_autoptr (DwTestChat) session = dw_view_test_begin_chat ();
  g_autoptr (DwViewTest) test = NULL;
  GtkWidget *picture;

  dw_test_chat_attach (session, "image/png", DW_TEST_PNG);
  dw_test_chat_attach (session, "image/png", "PHN2ZyBvbmxvYWQ9ImIiLz4=");
  dw_test_chat_attach (session, "image/png", "iVBORw0KGgoAAAANSUhEUgAA");
  test = dw_view_test_new ("pi:one", WIDE, NULL);
  dw_assert_sees (test, "It is not a PNG, JPEG, GIF or WebP image.");

  dw_view_test_click (test, "Open Image");
  picture = dw_ui_test_find_type (NULL, GTK_TYPE_PICTURE);
  g_assert_true (gtk_widget_get_root (picture) != GTK_ROOT (test->window));
  g_assert_cmpint (
      gdk_paintable_get_intrinsic_width (gtk_picture_get_paintable (GTK_PICTURE (picture))), ==, 8);
}

static void
test_rewound (void)
{
  g_autoptr (DwTestChat) session = dw_view_test_begin_chat ();
  g_autoptr (DwViewTest) test = NULL;

  dw_test_chat_reply (session, "A dead end");
  session->parent = 1;
  dw_test_chat_reply (session, "The way");
  dw_test_chat_add (session, "\"type\":\"custom_message\",\"content\":\"House rules\"");
  dw_test_chat_add (session, "\"type\":\"compaction\",\"summary\":\"So far, so good\"");
  test = dw_view_test_new ("pi:one", WIDE, NULL);
  dw_assert_hides (test, "A dead end");
  dw_assert_hides (test, "House rules");

  dw_view_test_click (test, "Conversation compacted");
  dw_assert_sees (test, "So far, so good");
  dw_view_test_click (test, "Show Rewound Turns and Context");
  dw_assert_sees (test, "A dead end");
  dw_assert_sees (test, "Rewound");
  dw_assert_sees (test, "House rules");
  dw_ui_test_screenshot (test->view, "transcript-rewound");
}

static void
test_records (void)
{
  g_autoptr (DwTestChat) session = dw_view_test_write_turns (50);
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
  dw_assert_sees (test, "Prompt 50.");
}

static void
test_unread_context (void)
{
  g_autoptr (DwTestChat) session = dw_view_test_begin_chat ();
  g_autoptr (DwQuery) query = dw_query_new_literal ("lighthouse");
  g_autoptr (DwViewTest) test = NULL;

  dw_test_chat_add (session,
                    "\"type\":\"novelty\",\"hint\":\"Mind the **lighthouse** on your left\"");
  dw_test_chat_reply (session, "Done.");
  test = dw_view_test_new ("pi:one", WIDE, NULL);
  dw_assert_hides (test, "lighthouse");
  g_assert_null (dw_ui_test_find (test->view, "Show Why"));

  dw_session_view_show (test->view, "pi", "one",
                        &(DwTarget){ DW_TARGET_HIT, 1, DW_FIELD_TEXT, query, "lighthouse" });
  dw_view_test_settle (test);
  dw_assert_sees (test, "Text in an unknown format");
  dw_assert_sees (test, "Mind the **lighthouse** on your left");
}

static void
test_unreadable_session (void)
{
  g_autoptr (DwViewTest) test = NULL;

  dw_test_write (".pi/agent/sessions/--work--/torn.jsonl", "<not> json\nnor & this\n");
  test = dw_view_test_new ("pi:torn", WIDE, NULL);
  dw_ui_test_wait_for (test->view, "Cannot Read This Session");
  dw_ui_test_wait_for_text (test->view, "~/.pi/agent/sessions/--work--/torn.jsonl:1: ");
  dw_ui_test_screenshot (test->view, "transcript-unreadable");
}

static void
test_odd_text (void)
{
  g_autoptr (DwTestChat) session = dw_view_test_begin_chat ();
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

  dw_assert_sees (test, "שלום 潮汐 a b d end");
  g_assert_nonnull (dw_ui_test_find (test->view, "Checked"));
  dw_assert_sees (test, "a\nc");
  dw_assert_sees (test, "[only]: http://a.definition");
  dw_assert_sees (test, "deep");
  dw_ui_test_screenshot (test->view, "transcript-odd-text");
  dw_view_test_act (test, "session.go-to-end");
  dw_view_test_click (test, "Show All 2.0\u00a0MB");
  dw_view_test_act (test, "session.go-to-end");
  dw_assert_sees (test, "Show Less");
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
  dw_test_add ("/transcript/records", test_records);
  dw_test_add ("/transcript/unread-context", test_unread_context);
  dw_test_add ("/transcript/unreadable-session", test_unreadable_session);
  dw_test_add ("/transcript/odd-text", test_odd_text);
  return g_test_run ();
}
