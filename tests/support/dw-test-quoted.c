#include "support/dw-test-quoted.h"

#include "support/dw-test.h"

#define FORMAT_QUOTED(text, format)                                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    va_list arguments;                                                                             \
    va_start (arguments, format);                                                                  \
    (text) = g_strdelimit (g_strdup_vprintf (format, arguments), "'", '"');                        \
    va_end (arguments);                                                                            \
  }                                                                                                \
  G_STMT_END

DwJson *
dw_test_parse_quoted (const char *format, ...)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;
  DwJson *json;

  FORMAT_QUOTED (text, format);
  json = dw_json_parse (text, -1, &error);
  g_assert_no_error (error);
  return json;
}

void
dw_test_write_quoted (const char *relative, const char *format, ...)
{
  g_autofree char *text = NULL;

  FORMAT_QUOTED (text, format);
  dw_test_write (relative, text);
}

void
dw_test_append_quoted (const char *relative, const char *format, ...)
{
  g_autofree char *text = NULL;

  FORMAT_QUOTED (text, format);
  dw_test_append (relative, text);
}

void
dw_test_assert_quoted (const DwJson *actual, const char *format, ...)
{
  g_autofree char *text = NULL;

  FORMAT_QUOTED (text, format);
  dw_test_assert_json (actual, text);
}

DwJson *
dw_test_view_object (JsonObject *object)
{
  g_autofree char *text = dw_object_to_text (object);

  return dw_json_parse (text, -1, NULL);
}

void
dw_test_assert_object (JsonObject *actual, const char *format, ...)
{
  g_autoptr (DwJson) view = dw_test_view_object (actual);
  g_autofree char *text = NULL;

  FORMAT_QUOTED (text, format);
  dw_test_assert_json (view, text);
  json_object_unref (actual);
}
