/* A tool's result is kept when its call is lost, as after a damaged line. */
#include "support/dw-test.h"

#include <string.h>

/* The first character of a call's id in JSON, and of a "toolCallId" in a blob that is in hex. */
static const char id_pattern[] =
    "(?i)(\"(tool_?use_?id|tool_?call_?id|(source_)?call_?id)\""
    "|\"(functionResponse|tool_result)\": ?\\{\\s*\"id\"|\"toolResponse\",\\s*\"id\"): ?\"\\K[^\"]"
    "|746f6f6c43616c6c4964223a(20)?22\\K..";

/* The outputs of all tool calls. */
static GPtrArray *
load_outputs (const char *fixture)
{
  g_autofree char *key = g_path_get_dirname (fixture);
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) sessions = dw_memory_sessions_load (
      dw_context_find_agent (context, key), context->homes->pdata[0], NULL, 0, &error);
  GPtrArray *outputs = g_ptr_array_new_with_free_func (g_free);

  g_assert_no_error (error);
  for (guint i = 0; i < sessions->len; i++)
    {
      const GPtrArray *events = ((DwMemorySession *) sessions->pdata[i])->events;

      for (guint j = 0; j < events->len; j++)
        {
          const DwEvent *event = events->pdata[j];

          if (event->kind == DW_EVENT_TOOL && event->fields[DW_FIELD_OUTPUT] != NULL)
            g_ptr_array_add (outputs, g_strdup (event->fields[DW_FIELD_OUTPUT]));
        }
    }
  return outputs;
}

/* Keeps the length, which a blob states. */
static gboolean
replace_cb (const GMatchInfo *match, GString *out, gpointer data)
{
  g_autofree char *old = g_match_info_fetch (match, 0);
  guint *n_replaced = data;
  int letter = 'A' + (int) ((*n_replaced)++ % 26);

  g_string_append_printf (out, strlen (old) == 1 ? "%c" : "%02X", letter);
  return FALSE;
}

/* Unpacks a copy of the fixture in which each mention of an id differs from the others. */
static guint
use_with_unmatched_ids (const char *fixture)
{
  g_autofree char *folder = g_build_filename (DW_SOURCE_ROOT, "fixtures", fixture, NULL);
  g_autoptr (DwStore) store = dw_store_new_for_folder (folder);
  g_auto (GStrv) files = store->find (store, "home/**/*", NULL);
  g_autoptr (GRegex) ids = g_regex_new (id_pattern, G_REGEX_RAW, 0, NULL);
  guint n_replaced = 0;

  for (GStrv file = files; *file != NULL; file++)
    {
      g_autofree char *source = g_build_filename (folder, *file, NULL);
      g_autofree char *target = g_build_filename ("changed", *file, NULL);
      g_autofree char *text = NULL;
      g_autofree char *changed = NULL;
      gsize size = 0;

      g_assert_true (g_file_get_contents (source, &text, &size, NULL));
      changed =
          g_regex_replace_eval (ids, text, (gssize) size, 0, 0, replace_cb, &n_replaced, NULL);
      dw_test_write (target, "");
      g_assert_true (g_file_set_contents_full (dw_test_path (target), changed, (gssize) size,
                                               G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    }
  g_assert_true (dw_fixture_unpack (dw_test_path ("changed"), g_getenv ("HOME"), NULL));
  return n_replaced;
}

static gboolean
contains_cb (gconstpointer whole, gconstpointer part)
{
  return strstr (whole, part) != NULL;
}

static void
test_fixture (gconstpointer fixture)
{
  g_autoptr (GPtrArray) before = NULL;
  g_autoptr (GPtrArray) after = NULL;

  dw_test_use_fixture (fixture);
  before = load_outputs (fixture);
  g_assert_true (dw_files_remove_tree (g_getenv ("HOME"), NULL));
  if (use_with_unmatched_ids (fixture) == 0 || before->len == 0)
    {
      g_test_skip ("It has no results that name their calls");
      return;
    }

  after = load_outputs (fixture);
  for (guint i = 0; i < before->len; i++)
    if (!g_ptr_array_find_with_equal_func (after, before->pdata[i], contains_cb, NULL))
      g_test_fail_printf ("This result is lost: %s", (char *) before->pdata[i]);
}

static void
assert_events (const char *id, const char *expected)
{
  g_autoptr (DwTestRun) run = dw_test_run_expect (dw_test_run ("show", id, "--json", NULL), 0);

  dw_test_assert_json (dw_json_get (run->json, "events"), expected);
}

static void
test_amp (void)
{
  g_autoptr (DwTestRun) found = NULL;

  dw_test_write (
      ".local/share/amp/threads/T-lost.json",
      "{\"id\":\"T-lost\",\"messages\":[{\"role\":\"user\",\"content\":[{\"type\":\"tool_result\","
      "\"toolUseID\":\"gone\",\"run\":{\"status\":\"error\",\"error\":\"no barnacles\"}}]}]}");
  assert_events (
      "T-lost",
      "[{\"kind\":\"tool\",\"name\":\"tool\",\"output\":\"no barnacles\",\"is_error\":true}]");

  found = dw_test_run_expect (dw_test_run ("search", "barnacles", "--json", NULL), 0);
  g_assert_nonnull (strstr (found->out, "T-lost"));
}

static void
test_gemini (void)
{
  dw_test_write (
      ".gemini/tmp/tides/chats/session-lost.jsonl",
      "{\"sessionId\":\"lost\"}\n"
      "{\"id\":\"1\",\"type\":\"gemini\",\"toolCa\n"
      "{\"id\":\"2\",\"type\":\"user\",\"content\":[{\"functionResponse\":"
      "{\"id\":\"a\",\"name\":\"read_file\",\"response\":{\"output\":\"high tide\"}}}]}\n"
      "{\"$patch\":{\"id\":\"1\",\"toolCalls\":[{\"id\":\"b\",\"result\":[{\"functionResponse\":"
      "{\"id\":\"b\",\"response\":{\"output\":\"low tide\"}}}]}]}}\n");
  assert_events ("lost", "[{\"name\":\"read_file\",\"output\":\"high "
                         "tide\"},{\"name\":\"tool\",\"output\":\"low tide\"}]");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/lost-calls/shown-and-searched", test_amp);
  dw_test_add ("/lost-calls/damaged-reply", test_gemini);
  dw_test_add_for_each_fixture ("/lost-calls", test_fixture);
  return g_test_run ();
}
