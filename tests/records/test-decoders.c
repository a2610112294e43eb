/* Protocol Buffers and pickles become the JSON that they stand for, or a clear error. */
#include "records/dw-pickle.h"
#include "records/dw-protobuf.h"
#include "support/dw-test.h"

#include <string.h>

#define BYTES(literal) (const guint8 *) (literal), sizeof (literal) - 1

static const DwProtoField inner[] = {
  { 1, "n", DW_PROTO_INT },
  DW_PROTO_OTHERS_UP_TO (3),
};

static const DwProtoField outer[] = {
  { 1, "int", DW_PROTO_INT },
  { 2, "bool", DW_PROTO_BOOL },
  { 3, "text", DW_PROTO_STRING },
  { 4, "bytes", DW_PROTO_BYTES },
  { 5, "inner", DW_PROTO_MESSAGE, inner },
  { 6, "ints", DW_PROTO_INT, NULL, TRUE },
  { 7, "map", DW_PROTO_MAP },
  { 8, "unread", DW_PROTO_UNREAD },
  { 9, "self", DW_PROTO_MESSAGE, outer },
  { 0 },
};

/* A NULL @expected means an error. */
static void
assert_decoded (GString *taken, GError **error, const char *expected)
{
  g_autoptr (GString) text = taken;

  g_assert_cmpstr (text != NULL ? text->str : NULL, ==, expected);
  g_assert_true ((text == NULL) == (*error != NULL));
  g_clear_error (error);
}

static void
assert_protobuf (const guint8 *data, gsize size, const char *expected)
{
  GError *error = NULL;

  assert_decoded (dw_protobuf_to_json (data, size, outer, &error), &error, expected);
}

static void
assert_pickle (const guint8 *data, gsize size, const char *expected)
{
  GError *error = NULL;

  assert_decoded (dw_pickle_to_json (data, size, &error), &error, expected);
}

static void
test_protobuf_types (void)
{
  assert_protobuf (NULL, 0, "{}");
  assert_protobuf (BYTES ("\x08\xac\x02\x10\x01"), "{\"int\":300,\"bool\":true}");
  assert_protobuf (BYTES ("\x08\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"), "{\"int\":-1}");
  assert_protobuf (BYTES ("\x22\x02\xff\x00\x1a\x02h\""),
                   "{\"text\":\"h\\\"\",\"bytes\":\"/wA=\"}");
  assert_protobuf (BYTES ("\x2a\x02\x08\x07\x42\x01x"), "{\"inner\":{\"n\":7},\"unread\":true}");
}

static void
test_protobuf_repeats (void)
{
  assert_protobuf (BYTES ("\x08\x01\x08\x02"), "{\"int\":2}");
  assert_protobuf (BYTES ("\x30\x02\x08\x09\x30\x01"), "{\"int\":9,\"ints\":[2,1]}");
  assert_protobuf (BYTES ("\x32\x03\x01\xac\x02"), "{\"ints\":[1,300]}");
}

static void
test_protobuf_values (void)
{
  assert_protobuf (BYTES ("\x3a\x08\x0a\x01k\x12\x03\x1a\x01v"
                          "\x3a\x0e\x0a\x01n\x12\x09\x11\0\0\0\0\0\0\xf8\x3f"
                          "\x3a\x0f\x0a\x01l\x12\x0a\x32\x08\x0a\x02\x20\x01\x0a\x02\x08\x00"),
                   "{\"map\":{\"k\":\"v\",\"n\":1.5,\"l\":[true,null]}}");
}

static void
test_protobuf_unknown (void)
{
  assert_protobuf (BYTES ("\x62\x01x\x62\x00\x6d\0\0\0\0"), "{\"12:bytes\":2,\"13:fixed32\":1}");
  assert_protobuf (BYTES ("\x38\x03"), "{\"map\":{}}");
  assert_protobuf (BYTES ("\x18\x01"), "{\"3:varint\":1}");
  assert_protobuf (BYTES ("\x2a\x01\x08\x08\x05"), "{\"int\":5,\"5:bytes\":1}");
  assert_protobuf (BYTES ("\x2a\x04\x18\x01\x20\x01"), "{\"inner\":{\"4:varint\":1}}");
}

static void
test_protobuf_damage (void)
{
  assert_protobuf (BYTES ("\x08"), NULL);
  assert_protobuf (BYTES ("\x00\x00"), NULL);
  assert_protobuf (BYTES ("\x0b"), NULL);
  assert_protobuf (BYTES ("\x1a\x05hi"), NULL);
  assert_protobuf (BYTES ("\x1a\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"), NULL);
  assert_protobuf (BYTES ("\x08\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01"), NULL);
}

static void
test_protobuf_depth (void)
{
  g_autoptr (GByteArray) message = g_byte_array_new ();
  g_autoptr (GString) text = NULL;

  for (guint i = 0; i < 1000; i++)
    g_byte_array_prepend (
        message, (guint8[]){ 0x4a, (guint8) (message->len | 0x80), (guint8) (message->len >> 7) },
        3);

  text = dw_protobuf_to_json (message->data, message->len, outer, NULL);
  g_assert_cmpint (strstr (text->str, "{\"9:bytes\":1}") - text->str, ==,
                   DW_PROTO_MAX_DEPTH * strlen ("{\"self\":"));
}

static void
test_pickle_scalars (void)
{
  assert_pickle (BYTES ("\x80\x04(N\x88\x89K\xffM\x00\x01J\xfe\xff\xff\xfft."),
                 "[null,true,false,255,256,-2]");
  assert_pickle (BYTES ("\x8a\x05\0\0\0\0\x01\x8a\x09\0\0\0\0\0\0\0\0\x01\x86."),
                 "[4294967296,null]");
  assert_pickle (BYTES ("G\x3f\xf8\0\0\0\0\0\0\x8c\x02hiC\x02\xff\x00\x87."),
                 "[1.5,\"hi\",\"/wA=\"]");
}

static void
test_pickle_containers (void)
{
  assert_pickle (BYTES ("}(\x8c\x01k](K\1K\2eK\7)u."), "{\"k\":[1,2],\"7\":[]}");
  assert_pickle (BYTES ("\x8c\x01s\x94h\x00\x86."), "[\"s\",\"s\"]");
  assert_pickle (BYTES ("]\x94h\0a."), "[null]");
}

static void
test_pickle_objects (void)
{
  assert_pickle (BYTES ("\x8c\x01m\x8c\x01T\x93)\x81}\x8c\x01xK\1sb."), "{\"x\":1}");
  assert_pickle (BYTES ("cm\nT\n)\x81}\x8c\x08__dict__}\x8c\x01xK\1ssb."), "{\"x\":1}");
  assert_pickle (
      BYTES ("cdatetime\ndatetime\nC\n\x07\xea\x05\x04\x0c\x01\x02\0\0\x03"
             "cdatetime\ntimezone\ncdatetime\ntimedelta\nK\0M\x10\x0eK\0\x87R\x85R\x86R."),
      "\"2026-05-04T12:01:02.000003+01:00\"");
}

static void
test_pickle_calls_nothing (void)
{
  const char *trace = dw_test_path ("ran");
  g_autofree char *pickle =
      g_strdup_printf ("cos\nmkdir\n\x8c%c%s\x85R.", (int) strlen (trace), trace);
  g_autofree char *json =
      g_strdup_printf ("{\"class\":[\"os\",\"mkdir\"],\"args\":[\"%s\"]}", trace);

  assert_pickle ((const guint8 *) pickle, strlen (pickle), json);
  g_assert_false (g_file_test (trace, G_FILE_TEST_EXISTS));
}

static void
test_pickle_damage (void)
{
  static const char *const pickles[] = {
    "",    ".",    "N",    "I1\n.", "h\1.", "Ne.", "NNa.", "}(Nu.", "X\xff\xff\xff\xff.",
    "cos", "(0t.", "NNb.",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (pickles); i++)
    assert_pickle ((const guint8 *) pickles[i], strlen (pickles[i]), NULL);
}

static void
assert_too_large (const GString *pickle)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (dw_pickle_to_json ((const guint8 *) pickle->str, pickle->len, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE);
}

static void
test_pickle_limits (void)
{
  g_autoptr (GString) deep = g_string_new ("N");
  g_autoptr (GString) doubling = g_string_new ("\x8c\xff");

  for (guint i = 0; i < 1000; i++)
    g_string_append_c (deep, '\x85');
  assert_too_large (g_string_append_c (deep, '.'));

  g_string_append_printf (doubling, "%255s", "");
  for (guint i = 0; i < 100; i++)
    g_string_append (doubling, "q\1h\1\x86");
  assert_too_large (g_string_append_c (doubling, '.'));
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/protobuf/types", test_protobuf_types);
  dw_test_add ("/protobuf/repeats", test_protobuf_repeats);
  dw_test_add ("/protobuf/values", test_protobuf_values);
  dw_test_add ("/protobuf/unknown", test_protobuf_unknown);
  dw_test_add ("/protobuf/damage", test_protobuf_damage);
  dw_test_add ("/protobuf/depth", test_protobuf_depth);
  dw_test_add ("/pickle/scalars", test_pickle_scalars);
  dw_test_add ("/pickle/containers", test_pickle_containers);
  dw_test_add ("/pickle/objects", test_pickle_objects);
  dw_test_add ("/pickle/calls-nothing", test_pickle_calls_nothing);
  dw_test_add ("/pickle/damage", test_pickle_damage);
  dw_test_add ("/pickle/limits", test_pickle_limits);
  return g_test_run ();
}
