#include "base/dw-glob.h"
#include "base/dw-pack.h"
#include "base/dw-text.h"
#include "base/dw-time.h"
#include "support/dw-test.h"
#include "json/dw-json-writer.h"

#include <string.h>

static void
test_glob (void)
{
  g_autofree char *marked = NULL;

  g_assert_true (dw_glob_match ("**/{*}.jsonl", "a/b/one.jsonl", &marked));
  g_assert_cmpstr (marked, ==, "one");
  g_assert_true (dw_glob_match ("**/x?", "xy", NULL));
  g_assert_false (dw_glob_match ("*.jsonl", "a/one.jsonl", NULL));
  g_assert_true (dw_glob_enters ("*/logs/*.json", "a/logs"));
  g_assert_false (dw_glob_enters ("*/logs/*.json", "a/cache"));
}

static void
test_times (void)
{
  g_autoptr (DwJson) numbers = dw_json_parse (
      "[1798200000, 1798200000000, 1798200000000000, 1798200000000000000, 1798200000.0,"
      " \"2026-12-25T12:00:00Z\", \"2026-12-25 13:00:00+01:00\", \"2026-12-25T12:00:00.000123\"]",
      -1, NULL);

  DW_JSON_FOREACH (number, numbers)
    {
      g_autofree char *text = dw_time_format (dw_json_time (number, NULL));

      g_assert_cmpstr (text, ==, "2026-12-25T12:00:00.000Z");
    }

  g_assert_cmpint (dw_time_parse ("2026-13-45T00:00:00Z"), ==, DW_TIME_UNKNOWN);
  g_assert_cmpint (dw_time_parse_bound ("2026-12-25", TRUE) -
                       dw_time_parse_bound ("2026-12-25", FALSE),
                   ==, DW_TIME_DAY - 1);
  g_assert_cmpint (dw_time_parse_bound ("7d", FALSE), <, dw_time_parse_bound ("yesterday", FALSE));
}

static void
test_text (void)
{
  g_autofree char *line = dw_text_to_line ("  a\n\t\033[1mb\033[0m  çdéfg", 6);
  g_autofree char *plain = dw_text_strip_controls ("a\033]8;;x\007b\r\n\xc2\x9b"
                                                   "c");

  g_assert_true (g_str_has_prefix (line, "a b ç"));
  g_assert_true (g_str_has_suffix (line, "…"));
  g_assert_cmpstr (plain, ==, "ab\nc");
}

static void
test_merge (void)
{
  g_autoptr (DwJson) base = dw_json_parse ("{\"a\": {\"b\": [1, 2], \"c\": 3}}", -1, NULL);
  g_autoptr (DwJson) over =
      dw_json_parse ("\xef\xbb\xbf{\"a\": {\"b\": [9]}, \"d\": null}", -1, NULL);
  g_autoptr (DwJson) merged = dw_json_merge (base, over);

  dw_test_assert_json (merged, "{\"a\": {\"b\": [9], \"c\": 3}, \"d\": null}");
}

static void
test_pack (void)
{
  static const gint64 numbers[] = { 0, -1, 127, 128, G_MAXINT64, G_MININT64, 5 };
  g_autoptr (GString) packed = g_string_new (NULL);
  gint64 previous = 0;
  DwUnpacker unpacker;

  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    dw_pack_step (packed, &previous, numbers[i]);
  dw_pack_string (packed, "end");

  previous = 0;
  unpacker = dw_unpacker_init (packed->str, packed->len);
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    g_assert_cmpint (dw_unpack_step (&unpacker, &previous), ==, numbers[i]);
  g_assert_cmpstr (dw_unpack_string (&unpacker), ==, "end");
  g_assert_cmpstr (dw_unpack_string (&unpacker), ==, "");
  g_assert_cmpuint (dw_unpack_number (&unpacker), ==, 0);
}

static void
test_bad_config (void)
{
  g_autoptr (GError) error = NULL;

  dw_test_write (DW_TEST_CONFIG, "{\"offline\": tru}");
  g_assert_null (dw_context_new (NULL, FALSE, &error));
  g_assert_nonnull (strstr (error->message, "config.json"));
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/base/glob", test_glob);
  dw_test_add ("/base/times", test_times);
  dw_test_add ("/base/text", test_text);
  dw_test_add ("/base/merge", test_merge);
  dw_test_add ("/base/pack", test_pack);
  dw_test_add ("/base/bad-config", test_bad_config);
  return g_test_run ();
}
