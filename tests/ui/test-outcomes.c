/* What the list says of sessions and days, and selecting many of them. */
#include "base/dw-time.h"
#include "common/dw-agent-colours.h"
#include "support/dw-test-chat.h"
#include "support/dw-test-quoted.h"
#include "ui/support/dw-window-test.h"

#include <math.h>
#include <utime.h>

#define WIDE 1320
#define HOUR (DW_TIME_DAY / 24)
#define NOON "2026-03-02T12:00:00Z"

/* A Claude Code record at @minutes after noon. @rest is JSON members, with ' for ". */
static void
add_record (const char *id, const char *project, int minutes, const char *rest)
{
  static guint number;
  g_autofree char *path = g_strdup_printf (".claude/projects/p/%s.jsonl", id);
  g_autofree char *time = dw_time_format (dw_time_parse (NOON) + (gint64) minutes * 60000);

  dw_test_append_quoted (path,
                         "{'uuid':'u%u','sessionId':'%s','timestamp':'%s','cwd':'/work/%s',"
                         "'gitBranch':'fix/%s',%s}\n",
                         ++number, id, time, project, id, rest);
}

static void
add_prompt (const char *id, const char *project, int minutes, const char *text)
{
  g_autofree char *rest =
      g_strdup_printf ("'type':'user','message':{'role':'user','content':'%s'}", text);

  add_record (id, project, minutes, rest);
}

/* An edit whose response costs $1 at the test's prices, and its result. */
static void
add_edit (const char *id, const char *project, int minutes, const char *file, gboolean fails)
{
  g_autofree char *call = g_strdup_printf (
      "'type':'assistant','message':{'id':'%s%d','role':'assistant','model':'claude-test',"
      "'usage':{'input_tokens':0,'output_tokens':1000},'content':[{'type':'tool_use','id':'t%d',"
      "'name':'Edit','input':{'file_path':'%s','old_string':'a','new_string':'b'}}]}",
      id, minutes, minutes, file);
  g_autofree char *result =
      g_strdup_printf ("'type':'user','message':{'role':'user','content':[{'type':'tool_result',"
                       "'tool_use_id':'t%d','content':'Answer','is_error':%s}]}",
                       minutes, fails ? "true" : "false");

  add_record (id, project, minutes, call);
  add_record (id, project, minutes, result);
}

static void
test_rows_and_digest (void)
{
  g_autofree char *markdown = NULL;
  GtkWidget *list;
  GtkWidget *copy;

  dw_test_write ("prices.json", "{\"claude-test\": {\"input_cost_per_token\": 0.001,"
                                " \"output_cost_per_token\": 0.001}}");
  dw_test_write (DW_TEST_CONFIG, "{\"price_list\": \"~/prices.json\"}");
  add_prompt ("cart", "shop", 0,
              "Mend <b>the</b> *cart* with sk-ant-api03-Zq7wX4vT9mK2pL8nR5cD1fG6hJ3");
  add_edit ("cart", "shop", 5, "/work/shop/a.py", FALSE);
  add_edit ("cart", "shop", 12, "/work/shop/b.py", FALSE);
  add_prompt ("lamp", "tower", 20, "Light the lamp");
  add_edit ("lamp", "tower", 23, "/work/tower/lamp.c", TRUE);
  add_prompt ("till", "shop", 30, "Count the till");
  add_edit ("till", "shop", 31, "/work/shop/till.py", FALSE);
  add_edit ("till", "shop", 30 + 24 * 60, "/work/shop/till.py", FALSE);

  dw_window_test_open (WIDE);
  list = dw_window_test_get_list ();
  dw_ui_test_wait_for (list, "12 min · 2 files · ~$2.00");
  dw_ui_test_wait_for (list, "3 min · ~$1.00");
  dw_ui_test_wait_for (list, "1 day · 1 file · ~$2.00");
  dw_ui_test_wait_for (list, "fix/cart");
  dw_ui_test_wait_for (list, "Failed");
  dw_ui_test_wait_for (list, "1 session · ~$1.00");

  /* The first day has its share of the session that ended on the second. */
  dw_ui_test_click (list, "3 sessions · ~$4.00");
  copy = dw_ui_test_wait_for (NULL, "Copy as Markdown");
  dw_ui_test_screenshot (copy, "digest");
  dw_ui_test_activate (copy);
  dw_ui_test_wait_for_text (NULL, "Digest copied");
  markdown = dw_ui_test_dup_clipboard ();
  g_assert_true (g_str_has_prefix (markdown, "# Monday, March 2, 2026\n\n3 sessions · ~$4.00\n\n"
                                             "## shop\n\n2 sessions · ~$3.00\n\n"
                                             "- **Mend &lt;b\\>the&lt;/b\\> \\*cart\\* with "));
  g_assert_null (strstr (markdown, "Zq7wX4"));
  g_assert_cmpstr (strstr (markdown, "** — "), ==,
                   "** — Claude Code · fix/cart · 12 min · 2 files · ~$2.00\n"
                   "- **Count the till** — Claude Code · fix/till · ~$1.00 · over several days: "
                   "1 day · 1 file\n\n"
                   "## tower\n\n1 session · ~$1.00\n\n"
                   "- **Light the lamp** — Claude Code · fix/lamp · ended with an error · 3 min · "
                   "~$1.00\n");
  dw_ui_test_click (gtk_widget_get_root (copy), "Light the lamp");
  dw_window_test_expect_session ("lamp");

  dw_window_test_press (DW_PRIMARY "j");
  copy = dw_ui_test_wait_for (NULL, "Copy as Markdown");
  dw_ui_test_click (gtk_widget_get_root (copy), "Count the till");
  dw_window_test_expect_session ("till");
  dw_window_test_close ();
}

/* Drags @path from a window of its own, as from a file manager. */
static void
drag_file (const char *path, GtkWidget *onto)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autofree char *uri = g_file_get_uri (file);
  g_autofree char *list = g_strconcat (uri, "\r\n", NULL);
  g_autoptr (GBytes) bytes = g_bytes_new (list, strlen (list));
  g_autoptr (GdkContentProvider) content =
      gdk_content_provider_new_for_bytes ("text/uri-list", bytes);
  GtkWidget *icon = gtk_label_new ("File");
  GtkWindow *window;

  gtk_widget_add_controller (icon, g_object_new (GTK_TYPE_DRAG_SOURCE, "content", content, NULL));
  window = dw_ui_test_show (icon, 120, 120);
  dw_ui_test_point (icon, 20, 20);
  dw_ui_test_send (icon, "mousedown 1 sleep 0.15");
  dw_ui_test_point (icon, 60, 60);
  for (int x = 300; x < 400 && !(gtk_widget_get_state_flags (onto) & GTK_STATE_FLAG_DROP_ACTIVE);
       x++)
    dw_ui_test_point (onto, x, 300);
  dw_ui_test_point (onto, 400, 300);
  dw_ui_test_send (onto, "mouseup 1");
  dw_ui_test_wait_for_text (NULL, "beds.py");
  gtk_window_destroy (window);
}

static void
test_file_history (void)
{
  g_autoptr (DwTestChat) chat = dw_test_chat_new ("hose", dw_test_path ("garden"));
  const char *path = dw_test_path ("garden/beds.py");
  GtkWidget *history;

  dw_test_write ("garden/beds.py", "");
  dw_test_chat_ask (chat, "Plan the garden.");
  for (guint i = 0; i < 25; i++)
    dw_test_chat_call (chat, "write", "{\"path\":\"beds.py\",\"content\":\"draft\"}", "ok");
  dw_test_chat_ask (chat, "Give the <b>beds</b> & pots more water.");
  dw_test_chat_call (chat, "edit",
                     "{\"path\":\"beds.py\",\"oldText\":\"def water(bed):\\n    litres = 4\","
                     "\"newText\":\"def water(bed):\\n    litres = 6\"}",
                     "Replaced.");
  for (guint i = 0; i < 30; i++)
    dw_test_chat_ask (chat, "Later.");
  add_prompt ("cart", "shop", 60, "Mend the cart");
  dw_window_test_open (WIDE);
  dw_window_test_expect_session ("cart");

  dw_window_test_press (DW_PRIMARY "y");
  dw_ui_test_choose_file (path);
  history =
      GTK_WIDGET (gtk_widget_get_root (dw_ui_test_wait_for_text (NULL, "1 session · 26 edits")));
  g_assert_nonnull (dw_ui_test_find (history, "+    litres = 6"));
  dw_ui_test_click (history, "Show Earlier Edits");
  g_assert_null (dw_ui_test_find (history, "Show Earlier Edits"));

  /* It follows the index. */
  add_edit ("cart", "shop", 61, path, FALSE);
  dw_ui_test_wait_for_text (history, "2 sessions · 27 edits");
  dw_ui_test_click (history, "Give the <b>beds</b> & pots more water.");
  dw_window_test_expect_session ("hose");
  dw_ui_test_wait_for_text (dw_window_test_get_view (), "litres = 6");
  dw_window_test_close ();
}

static void
test_dropped_file (void)
{
  DwWindow *window;

  if (dw_ui_test_skip_without_input ())
    return;

  dw_test_write ("garden/beds.py", "");
  add_prompt ("cart", "shop", 0, "Mend the cart");
  window = dw_window_test_open (WIDE);
  drag_file (dw_test_path ("garden/beds.py"),
             adw_application_window_get_content (ADW_APPLICATION_WINDOW (window)));
  dw_ui_test_wait_for (NULL, "No Recorded Edits");
  dw_window_test_close ();
}

static void
test_file_opens_at_the_edit (void)
{
  g_autoptr (DwTestChat) chat = dw_test_chat_new ("long", "/work/shop");

  for (guint i = 0; i < 300; i++)
    {
      dw_test_chat_ask (chat, "And then?");
      if (i == 200)
        dw_test_chat_call (chat, "edit",
                           "{\"path\":\"src/cart.py\",\"oldText\":\"a\",\"newText\":\"barnacle\"}",
                           "Done");
      dw_test_chat_reply (chat, "Nothing.");
    }
  dw_window_test_open (WIDE);
  dw_window_test_expect_session ("long");
  g_assert_null (dw_ui_test_find_text (dw_window_test_get_view (), "cart.py"));

  dw_window_test_search ("file:/work/shop/src/cart.py");
  g_signal_emit_by_name (dw_ui_test_find (NULL, "Search All Sessions"), "activate");
  dw_ui_test_wait_for_text (dw_window_test_get_view (), "barnacle");
  dw_window_test_close ();
}

static void
test_images (void)
{
  g_autoptr (DwTestChat) chat = dw_test_chat_new ("shots", "/work/shop");
  GtkWidget *list;

  dw_window_test_add_session (".", "plain", "buoy", HOUR, "No pictures");
  for (guint i = 0; i < 200; i++)
    dw_test_chat_ask (chat, "And then?");
  for (guint i = 0; i < 5; i++)
    dw_test_chat_attach (chat, "image/png", DW_TEST_PNG);
  dw_window_test_open (WIDE);
  list = dw_window_test_get_list ();
  dw_window_test_expect_list ("plain shots");
  g_assert_null (dw_ui_test_find_type (list, GTK_TYPE_PICTURE));

  dw_window_test_search ("has:image");
  dw_window_test_expect_list ("shots");
  dw_ui_test_wait_for (list, "+2");
  g_assert_nonnull (dw_ui_test_find_type (list, GTK_TYPE_PICTURE));

  dw_window_test_search ("");
  dw_window_test_expect_list ("plain shots");
  dw_ui_test_click (list, "Only Sessions With Images");
  dw_window_test_expect_list ("shots");
  dw_ui_test_click (list, "Go to the Image");
  dw_window_test_expect_session ("shots");
  dw_ui_test_wait_for (dw_window_test_get_view (), "Open Image");
  dw_window_test_close ();
}

static void
add_sessions (guint count)
{
  for (guint i = 0; i < count; i++)
    {
      g_autofree char *id = g_strdup_printf ("s%u", i);

      dw_window_test_add_session (".", id, "buoy", (gint64) (i + 1) * HOUR, "Same title");
    }
}

static void
press (const char *keys)
{
  gtk_widget_grab_focus (dw_window_test_get_list ());
  dw_ui_test_press (dw_window_test_get_list (), keys);
}

static void
expect_found (const char *query, const char *ids)
{
  dw_window_test_settle ();
  dw_window_test_search (query);
  dw_window_test_expect_list (ids);
}

static void
test_select_many (void)
{
  GtkWidget *list;
  GtkWidget *popover;

  if (dw_ui_test_skip_without_input ())
    return;

  add_sessions (4);
  dw_window_test_open (WIDE);
  list = dw_window_test_get_list ();
  dw_window_test_expect_session ("s0");
  press ("shift+Down");
  press ("shift+Down");
  dw_ui_test_wait_for (list, "3 selected");
  dw_ui_test_click (list, "Keep");
  dw_ui_test_wait_for_text (NULL, "3 sessions kept");

  press ("space");
  dw_ui_test_wait_for (list, "2 selected");
  dw_ui_test_click (list, "Star");
  dw_ui_test_wait_for (list, "Unstar");
  dw_ui_test_click (list, "Tag…");
  dw_ui_test_type (NULL, "Tags", "release, later");
  dw_ui_test_click (NULL, "Apply");
  dw_ui_test_wait_for_text (list, "#release");

  /* Another search ends the selection, so that nothing out of sight is changed. */
  expect_found ("#release", "s0 s1");
  g_assert_null (dw_ui_test_find (list, "Stop Selecting"));
  expect_found ("is:kept", "s0 s1 s2");
  expect_found ("is:starred", "s0 s1");
  expect_found ("", "s0 s1 s2 s3");

  dw_ui_test_click (list, "Tag");
  dw_ui_test_wait_until ((popover = dw_ui_test_find_type (NULL, GTK_TYPE_POPOVER)));
  dw_ui_test_click (popover, "#later");
  dw_window_test_expect_list ("s0 s1");
  dw_window_test_close ();
}

static void
test_select_all (void)
{
  if (dw_ui_test_skip_without_input ())
    return;

  add_sessions (45);
  dw_window_test_open (WIDE);
  dw_window_test_expect_session ("s0");
  press ("ctrl+a");
  dw_ui_test_wait_for (dw_window_test_get_list (), "45 selected");
  press ("Escape");
  dw_ui_test_wait_until (dw_ui_test_find (dw_window_test_get_list (), "Stop Selecting") == NULL);
  press ("ctrl+space");
  dw_ui_test_wait_for (dw_window_test_get_list (), "1 selected");
  dw_window_test_close ();
}

static void
expect_file (const char *name, const char *part)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (dw_test_path (name), &text, NULL, NULL));
  g_assert_nonnull (strstr (text, part));
}

static void
test_export_many (void)
{
  GtkWidget *heading;

  if (dw_ui_test_skip_without_input ())
    return;

  add_sessions (2);
  dw_test_write ("out/same-title.md", "Mine");
  dw_window_test_open (WIDE);
  dw_window_test_expect_session ("s0");
  press ("ctrl+a");
  dw_ui_test_click (dw_window_test_get_list (), "Export…");
  heading = dw_ui_test_wait_for (NULL, "Export 2 Sessions");
  dw_ui_test_click (gtk_widget_get_root (heading), "Export…");
  dw_ui_test_choose_file (dw_test_path ("out"));
  dw_ui_test_wait_for_text (NULL, "Exported to out");
  expect_file ("out/same-title.md", "Mine");
  expect_file ("out/same-title-2.md", "s0");
  expect_file ("out/same-title-3.md", "s1");
  dw_window_test_close ();
}

/* The index has only an old session when the window opens, as it may early in a first refresh. */
static void
test_opens_the_newest_once_indexed (void)
{
  g_autoptr (DwTestRun) run = NULL;
  const char *path;

  dw_window_test_add_session (".", "old", "buoy", 9000 * HOUR, "Long ago");
  run = dw_test_run ("index", NULL);
  g_assert_cmpint (run->status, ==, 0);
  path = dw_window_test_add_session (".", "newest", "buoy", HOUR / 2, "Just now");
  g_assert_no_errno (utime (dw_test_path (path), &(struct utimbuf){ 1000, 1000 }));
  add_sessions (100);

  dw_window_test_open (WIDE);
  dw_window_test_expect_session ("newest");

  /* Those that it showed on the way were not the user's choice, so Back does not lead to them. */
  gtk_widget_activate_action (dw_window_test_get_view (), "win.back", NULL);
  dw_window_test_settle ();
  dw_window_test_expect_session ("newest");
  dw_window_test_close ();
}

static double
measure_distance (const DwAgent *a, const DwAgent *b)
{
  GdkRGBA one = dw_agent_colours_get (a);
  GdkRGBA other = dw_agent_colours_get (b);

  return hypotf (hypotf (one.red - other.red, one.green - other.green), one.blue - other.blue);
}

static void
test_colours_differ (void)
{
  static const AdwColorScheme schemes[] = { ADW_COLOR_SCHEME_FORCE_DARK, ADW_COLOR_SCHEME_DEFAULT };
  g_autoptr (DwContext) context = dw_test_new_context ();
  GPtrArray *agents = context->agents;

  for (guint scheme = 0; scheme < G_N_ELEMENTS (schemes); scheme++)
    {
      adw_style_manager_set_color_scheme (adw_style_manager_get_default (), schemes[scheme]);
      for (guint i = 0; i < agents->len; i++)
        for (guint j = 0; j < i; j++)
          g_assert_cmpfloat (measure_distance (agents->pdata[i], agents->pdata[j]), >, 0.15);
    }
}

int
main (int argc, char **argv)
{
  dw_ui_test_init (&argc, &argv);
  dw_test_add ("/outcomes/rows-and-digest", test_rows_and_digest);
  dw_test_add ("/outcomes/file-history", test_file_history);
  dw_test_add ("/outcomes/dropped-file", test_dropped_file);
  dw_test_add ("/outcomes/file-opens-at-the-edit", test_file_opens_at_the_edit);
  dw_test_add ("/outcomes/images", test_images);
  dw_test_add ("/outcomes/select-many", test_select_many);
  dw_test_add ("/outcomes/select-all", test_select_all);
  dw_test_add ("/outcomes/export-many", test_export_many);
  dw_test_add ("/outcomes/opens-the-newest-once-indexed", test_opens_the_newest_once_indexed);
  dw_test_add ("/outcomes/colours-differ", test_colours_differ);
  return g_test_run ();
}
