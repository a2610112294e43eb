/* Every fixture reads as its expected.json says. */
#include "pass/dw-memory-session.h"
#include "support/dw-test.h"
#include "json/dw-json-writer.h"

static void
test_fixture (gconstpointer data)
{
  const char *name = data;
  g_autofree char *key = g_path_get_dirname (name);
  g_autofree char *path = g_build_filename ("fixtures", name, "expected.json", NULL);
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (JsonArray) sessions = json_array_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (DwJson) expected = dw_json_load (dw_test_source_path (path), &error);
  g_autoptr (GPtrArray) all = NULL;

  g_assert_no_error (error);
  g_assert_nonnull (dw_json_string (expected, "about"));
  g_assert_nonnull (dw_json_string (expected, "evidence"));

  dw_test_use_fixture (name);
  all = dw_memory_sessions_load (dw_context_find_agent (context, key), context->homes->pdata[0],
                                 NULL, 0, &error);
  g_assert_no_error (error);
  for (guint i = 0; i < all->len; i++)
    json_array_add_object_element (sessions, dw_test_session_to_json (all->pdata[i]));

  g_autofree char *text = dw_array_to_text (sessions);
  g_autoptr (DwJson) actual = dw_json_parse (text, -1, NULL);
  g_autofree char *wanted = dw_json_to_text (dw_json_get (expected, "sessions"));

  dw_test_assert_json (actual, wanted);
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add_for_each_fixture ("/fixtures", test_fixture);
  return g_test_run ();
}
