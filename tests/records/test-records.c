#include "base/dw-zstd.h"
#include "records/dw-records.h"
#include "records/dw-store.h"
#include "support/dw-test.h"
#include "json/dw-json-writer.h"

#include <string.h>
#include <unistd.h>

/* Each record as "LINE=JSON", or "LINE!" for a bad one. */
static char *
describe (DwRecords *taken)
{
  g_autoptr (DwRecords) records = taken;
  GString *text = g_string_new (NULL);

  for (;;)
    {
      g_autoptr (GError) error = NULL;
      DwRecord record = { 0 };
      DwRecordsStatus status = records->next (records, &record, &error);

      g_assert_true ((error != NULL) == (status >= DW_RECORDS_BAD));
      if (status == DW_RECORDS_FAILED)
        g_string_append (text, "failed");
      if (status == DW_RECORDS_END || status == DW_RECORDS_FAILED)
        return g_strchomp (g_string_free (text, FALSE));

      g_string_append_printf (text, "%u%c", record.place.line, record.json != NULL ? '=' : '!');
      if (record.json != NULL)
        dw_json_append (text, record.json);
      g_string_append_c (text, ' ');
    }
}

static void
assert_lines (const char *data, gsize size, const char *wanted)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (data, (gssize) size, NULL);
  g_autofree char *text = describe (dw_records_new_lines (stream, 0, 0));

  g_assert_cmpstr (text, ==, wanted);
}

#define ASSERT_LINES(data, wanted) assert_lines (data, sizeof (data) - 1, wanted)

static void
test_lines (void)
{
  ASSERT_LINES ("", "");
  ASSERT_LINES ("[1]\n[2]", "1=[1] 2=[2]");
  ASSERT_LINES ("\xef\xbb\xbf[1]\r\n\r\n  \n[2]\r\n", "1=[1] 4=[2]");
  ASSERT_LINES ("[1]\n{\"torn\":", "1=[1]");
  ASSERT_LINES ("[1]\n{\"torn\":\n[3]\n", "1=[1] 2! 3=[3]");
  ASSERT_LINES ("[1]\n\0\0\0[2]\n\0\0", "1=[1] 2=[2]");
  ASSERT_LINES ("[\"\\ud83d\", \"a\xff\"]\n", "1=[\"\xef\xbf\xbd\",\"a\xef\xbf\xbd\"]");
}

static char *
describe_document (const char *data, gsize size)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (data, (gssize) size, NULL);

  return describe (dw_records_new_document (stream));
}

static void
test_truncated_document (void)
{
  static const char *const cases[][2] = {
    { "{'a':[1,2]}", "1={'a':[1,2]}" },
    { "{'a':[1,23", "1! 1={'a':[1]}" },
    { "{'a':[{'b':'c'},{'d", "1! 1={'a':[{'b':'c'}]}" },
    { "{'a':{},'b':[{'id':'half-an-", "1! 1={'a':{}}" },
    { "{'a':'b','cwd':'/work/Shop Fro", "1! 1={'a':'b'}" },
    { "[{'text':'a ] b\\u00", "1! 1=[{'text':'a ] b…'}]" },
    { "\xef\xbb\xbf['修复\xe6\x95", "1! 1=['修复…']" },
    { "{'a':", "failed" },
    { "{'a':1 'b':2,", "failed" },
    { "{'a':1,}", "failed" },
  };
  static const char whole[] =
      "{\"a\": \"\\\\\", \"b\" : [ {\"c\": \"é \\\"\\ud83d\\ude00\"}, -1.5e3,\r\n"
      "true, [[], {}], null ], \"d\": \"}\"}";
  static const char filled[] = "[\"a b\0\0\0";
  g_autofree char *unfilled = describe_document (filled, sizeof filled);

  g_assert_cmpstr (unfilled, ==, "1! 1=[\"a b…\"]");
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *data = g_strdelimit (g_strdup (cases[i][0]), "'", '"');
      g_autofree char *text = describe_document (data, strlen (data));

      g_assert_cmpstr (g_strdelimit (text, "\"", '\''), ==, cases[i][1]);
    }

  for (gsize size = (gsize) (strchr (whole, ',') - whole); size < strlen (whole); size++)
    {
      g_autofree char *text = describe_document (whole, size);

      g_assert_true (g_str_has_prefix (text, "1! 1={\"a\":\"\\\\\""));
    }
}

static void
test_deep_nesting (void)
{
  g_autofree char *open = g_strnfill (DW_JSON_MAX_DEPTH + 10, '[');
  g_autofree char *close = g_strnfill (DW_JSON_MAX_DEPTH + 10, ']');
  g_autofree char *lines = g_strconcat (open, close, "\n[2]\n", NULL);

  assert_lines (lines, strlen (lines), "1! 2=[2]");
}

static void
assert_compressed (GBytes *frame, gsize size, const char *wanted)
{
  g_autoptr (DwStore) store = dw_store_new_for_folder (dw_test_path ("."));
  g_autoptr (GInputStream) stream = NULL;
  g_autofree char *text = NULL;

  g_file_set_contents (dw_test_path ("log.zst"), g_bytes_get_data (frame, NULL), (gssize) size,
                       NULL);
  stream = dw_store_read (store, "log.zst", 0, NULL);
  text = describe (dw_records_new_lines (stream, 0, 0));
  g_assert_cmpstr (text, ==, wanted);
}

static void
test_zstd (void)
{
  g_autoptr (GBytes) frame = dw_zstd_compress ("[1]\n[2]\n", 8, 1);
  g_autoptr (GError) error = NULL;

  assert_compressed (frame, g_bytes_get_size (frame), "1=[1] 2=[2]");
  assert_compressed (frame, g_bytes_get_size (frame) - 2, "1=[1] 2=[2] failed");
  g_assert_null (
      dw_zstd_decompress (g_bytes_get_data (frame, NULL), g_bytes_get_size (frame), 7, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE);
}

static void
test_zstd_bomb (void)
{
  g_autofree char *megabyte = g_malloc0 (1 << 20);
  g_autoptr (GBytes) frame = dw_zstd_compress (megabyte, 1 << 20, 1);
  GByteArray *frames = g_byte_array_new ();
  g_autoptr (GBytes) bomb = NULL;

  for (int i = 0; i < 100000; i++)
    g_byte_array_append (frames, g_bytes_get_data (frame, NULL), (guint) g_bytes_get_size (frame));
  bomb = g_byte_array_free_to_bytes (frames);
  assert_compressed (bomb, g_bytes_get_size (bomb), "failed");
}

/* The file is sparse, and the line in it is longer than any record may be. */
static void
test_overlong_line (void)
{
  g_autoptr (GInputStream) stream = NULL;
  g_autofree char *text = NULL;

  dw_test_write ("log", "[1]\n[");
  g_assert_cmpint (truncate (dw_test_path ("log"), (off_t) DW_RECORD_MAX_SIZE + 100), ==, 0);
  dw_test_append ("log", "\n[3]\n");
  stream = dw_files_open (dw_test_path ("log"), NULL);
  g_assert_null (dw_records_read_all (stream, NULL));
  text = describe (dw_records_new_lines (stream, 0, 0));
  g_assert_cmpstr (text, ==, "1=[1] 2! 3=[3]");
}

static void
test_long_strings (void)
{
  g_autofree char *image = g_strnfill (1 << 20, 'Q');
  g_autofree char *text =
      g_strdup_printf ("{\"a\\\\\":\"\\\"\",\"%s\":[\"%s\",\"\",\"%s\\n\"],\"z\":\"é%s\"}", image,
                       image, image, image);
  g_autoptr (DwJson) json = dw_json_parse (text, -1, NULL);
  g_autofree char *again = dw_json_to_text (json);

  g_assert_true (g_str_equal (again, text));
  text[strlen (text) - 2] = '\0';
  g_assert_null (dw_json_parse (text, -1, NULL));
}

static void
test_rows (void)
{
  const DwTableSpec tables[] = {
    { .name = "chat", .json = (const char *const[]){ "data", NULL } },
    { NULL },
  };
  g_autoptr (DwStore) store = dw_store_new_for_folder (dw_test_path ("."));
  g_autoptr (sqlite3) agent =
      dw_sqlite_open (dw_test_path ("a.db"), SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, 0, NULL);
  g_autoptr (sqlite3) db = NULL;
  g_autofree char *text = NULL;

  dw_sqlite_exec (agent,
                  "CREATE TABLE login (token); CREATE TABLE chat (id, data);"
                  "INSERT INTO chat VALUES (1, '{\"a\":2}'), (2, '{'), (3, NULL)",
                  NULL);
  db = dw_store_open_tables (store, "a.db", tables, NULL);
  text = describe (
      dw_records_new_rows (dw_sqlite_prepare (db, "SELECT * FROM chat", NULL), &tables[0]));
  g_assert_cmpstr (text, ==, "1={\"id\":1,\"data\":{\"a\":2}} 2! 3={\"id\":3}");
  g_assert_null (dw_sqlite_prepare (db, "SELECT * FROM login", NULL));
  g_assert_false (dw_sqlite_exec (db, "DELETE FROM chat", NULL));
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/records/lines", test_lines);
  dw_test_add ("/records/truncated-document", test_truncated_document);
  dw_test_add ("/records/deep-nesting", test_deep_nesting);
  dw_test_add ("/records/zstd", test_zstd);
  dw_test_add ("/records/zstd-bomb", test_zstd_bomb);
  dw_test_add ("/records/overlong-line", test_overlong_line);
  dw_test_add ("/records/long-strings", test_long_strings);
  dw_test_add ("/records/rows", test_rows);
  return g_test_run ();
}
