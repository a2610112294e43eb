/* JSON in tests, written with single quotes for double ones. Formats are printf()'s; quotes in
 * their arguments are turned too. */
#pragma once

#include "json/dw-json-builder.h"

G_BEGIN_DECLS

DwJson *dw_test_parse_quoted (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* To a path in the test's home. */
void dw_test_write_quoted (const char *relative, const char *format, ...) G_GNUC_PRINTF (2, 3);
void dw_test_append_quoted (const char *relative, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* As dw_test_assert_json(). The second takes @actual. */
void dw_test_assert_quoted (const DwJson *actual, const char *format, ...) G_GNUC_PRINTF (2, 3);
void dw_test_assert_object (JsonObject *actual, const char *format, ...) G_GNUC_PRINTF (2, 3);

DwJson *dw_test_view_object (JsonObject *object);

#define dw_test_assert_contains(text, part)                                                        \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if ((text) == NULL || g_strstr_len (text, -1, part) == NULL)                                   \
      g_assert_cmpstr (text, ==, part);                                                            \
  }                                                                                                \
  G_STMT_END

G_END_DECLS
