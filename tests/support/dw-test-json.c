#include "support/dw-test.h"
#include "json/dw-json-writer.h"

static gboolean
is_same_shell (const DwJson *actual, const DwJson *expected)
{
  if (dw_json_is_number (expected))
    return dw_json_is_number (actual) &&
           G_APPROX_VALUE (dw_json_double (actual, NULL), dw_json_double (expected, NULL), 1e-9);
  if (!dw_json_is (actual, expected->type))
    return FALSE;
  if (expected->type == DW_JSON_STRING)
    return g_str_equal (actual->string, expected->string);
  if (expected->type == DW_JSON_BOOL)
    return actual->integer == expected->integer;
  return expected->type != DW_JSON_ARRAY || actual->length == expected->length;
}

static void
assert_holds (const DwJson *actual, const DwJson *expected, const char *path)
{
  guint position = 0;

  if (!is_same_shell (actual, expected))
    g_error ("At $%s: expected %s\nbut found %s", path, dw_json_to_text (expected),
             actual != NULL ? dw_json_to_text (actual) : "nothing");

  DW_JSON_FOREACH (child, expected)
    {
      g_autofree char *below = child->key != NULL ? g_strdup_printf ("%s.%s", path, child->key)
                                                  : g_strdup_printf ("%s[%u]", path, position);

      assert_holds (child->key != NULL ? dw_json_member (actual, child->key)
                                       : dw_json_element (actual, position++),
                    child, below);
    }
}

void
dw_test_assert_json (const DwJson *actual, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwJson) wanted = dw_json_parse (expected, -1, &error);

  g_assert_no_error (error);
  assert_holds (actual, wanted, "");
}

JsonObject *
dw_test_session_to_json (const DwMemorySession *loaded)
{
  JsonObject *session = dw_session_to_json (loaded->reading->session);
  JsonArray *events = dw_object_add_array (session, "events");

  for (guint i = 0; i < loaded->events->len; i++)
    {
      const DwEvent *event = loaded->events->pdata[i];

      if (dw_event_is_included (event->kind, event->flags, TRUE))
        json_array_add_object_element (events, dw_event_to_json (event));
    }
  return session;
}
