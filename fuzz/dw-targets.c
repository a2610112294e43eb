#include "dw-targets.h"

#include "dw-soundness.h"
#include "index/refresh/dw-refresh.h"
#include "index/search/dw-search.h"
#include "readers/aider/dw-aider-markdown.h"
#include "readers/antigravity/dw-antigravity-schema.h"
#include "readers/common/dw-decode.h"
#include "readers/cursor/dw-cursor-schema.h"
#include "records/dw-pickle.h"

#include <string.h>

struct DwSpecimens
{
  DwContext *context;
  char *fixtures;
  char *scratch;
  GHashTable *by_name;
  DwIndex *demo; /* Made when it is first needed. */
};

DwSpecimens *
dw_specimens_new (DwContext *context, const char *fixtures, const char *scratch)
{
  DwSpecimens *self = g_new0 (DwSpecimens, 1);

  self->context = dw_context_ref (context);
  self->fixtures = g_strdup (fixtures);
  self->scratch = g_strdup (scratch);
  self->by_name =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) dw_specimen_free);
  return self;
}

void
dw_specimens_free (DwSpecimens *self)
{
  g_hash_table_unref (self->by_name);
  g_clear_pointer (&self->demo, dw_index_free);
  dw_context_unref (self->context);
  g_free (self->fixtures);
  g_free (self->scratch);
  g_free (self);
}

const DwSpecimen *
dw_specimens_get (DwSpecimens *self, const char *name)
{
  g_autofree char *expected = g_build_filename (self->fixtures, name, "expected.json", NULL);
  g_autofree char *home = g_build_filename (self->scratch, name, NULL);

  if (!g_hash_table_contains (self->by_name, name) && strstr (name, "..") == NULL &&
      g_file_test (expected, G_FILE_TEST_IS_REGULAR))
    g_hash_table_insert (self->by_name, g_strdup (name),
                         dw_specimen_new (self->context, self->fixtures, name, home));
  return g_hash_table_lookup (self->by_name, name);
}

static DwIndex *
get_demo (DwSpecimens *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwContext) context = NULL;
  g_autoptr (DwRefresh) refresh = NULL;

  if (self->demo != NULL)
    return self->demo;

  context = dw_context_new (NULL, TRUE, &error);
  g_assert_no_error (error);
  self->demo = dw_index_open (context, &error);
  g_assert_no_error (error);
  refresh = dw_index_refresh (self->demo, NULL, NULL, &error);
  g_assert_no_error (error);
  return self->demo;
}

static void
assert_json (const char *text)
{
  g_autoptr (GError) error = NULL;

  g_free (dw_json_parse (text, -1, &error));
  g_assert_no_error (error);
}

/* A decoder gives either JSON or an error. */
static void
assert_decoded (GString *taken, GError **error)
{
  g_autoptr (GString) text = taken;

  g_assert_true ((text == NULL) == (*error != NULL));
  g_clear_error (error);
  if (text != NULL)
    assert_json (text->str);
}

static gboolean
run_protobuf (DwSpecimens *specimens, const guint8 *data, gsize size)
{
  static const DwProtoField recursive[] = {
    { 1, "messages", DW_PROTO_MESSAGE, recursive, TRUE },
    { 2, "ints", DW_PROTO_INT, NULL, TRUE },
    { 3, "value", DW_PROTO_VALUE },
    { 4, "map", DW_PROTO_MAP },
    { 0 },
  };
  const DwProtoField *tables[] = { recursive, dw_cursor_proto_step, dw_antigravity_step };
  GError *error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    assert_decoded (dw_protobuf_to_json (data, size, tables[i], &error), &error);
  return TRUE;
}

static gboolean
run_pickle (DwSpecimens *specimens, const guint8 *data, gsize size)
{
  GError *error = NULL;

  assert_decoded (dw_pickle_to_json (data, size, &error), &error);
  return TRUE;
}

static void
check_run (const DwAiderRun *run)
{
  g_autofree char *text = dw_decode_text (run->text, run->length);
  g_autoptr (GArray) blocks = dw_aider_split_blocks (text);
  g_autofree char *banner = dw_aider_describe_banner ((DwAiderBlock *) blocks->data, blocks->len);

  if (banner != NULL)
    assert_json (banner);
  for (guint i = 0; i < blocks->len; i++)
    {
      g_autofree char *record = dw_aider_describe (&g_array_index (blocks, DwAiderBlock, i));

      assert_json (record);
    }
}

static gboolean
run_aider (DwSpecimens *specimens, const guint8 *data, gsize size)
{
  g_autoptr (GArray) runs = dw_aider_split_runs ((const char *) data, size);

  for (guint i = 0; i < runs->len; i++)
    check_run (&g_array_index (runs, DwAiderRun, i));
  return TRUE;
}

static void
check_hit (const DwHit *hit)
{
  g_assert_cmpuint (hit->start, <=, hit->end);
  g_assert_cmpuint (hit->end, <=, strlen (hit->snippet));
  g_assert_true (g_utf8_validate_len (hit->snippet, hit->start, NULL));
  g_assert_true (g_utf8_validate_len (hit->snippet, hit->end, NULL));
  g_assert_true (g_utf8_validate (hit->snippet, -1, NULL));
}

/* No text is a syntax error, and text that is looked for literally finds itself. */
static gboolean
run_query (DwSpecimens *specimens, const guint8 *data, gsize size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  g_autoptr (DwQuery) query = dw_query_parse (text);
  g_autoptr (DwQuery) literal = dw_query_new_literal (text);
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) results = dw_index_search (get_demo (specimens), query, NULL, NULL, &error);
  gsize start;
  gsize end;

  g_assert_no_error (error);
  for (guint i = 0; i < results->len; i++)
    {
      const DwSearchResult *result = results->pdata[i];

      for (guint j = 0; j < result->hits->len; j++)
        check_hit (result->hits->pdata[j]);
    }

  if (g_utf8_validate (text, -1, NULL) && !dw_text_is_blank (text))
    g_assert_true (dw_query_match (literal, text, strlen (text), 0, &start, &end));
  return TRUE;
}

static gboolean
run_readers (DwSpecimens *specimens, const guint8 *data, gsize size)
{
  const guint8 *newline = memchr (data, '\n', size);
  g_autofree char *header =
      g_strndup ((const char *) data, newline != NULL ? (gsize) (newline - data) : 0);
  g_auto (GStrv) names = g_strsplit (header, " ", 2);
  const DwSpecimen *specimen =
      g_strv_length (names) == 2 ? dw_specimens_get (specimens, names[0]) : NULL;

  for (guint i = 0; specimen != NULL && i < specimen->pieces->len; i++)
    {
      const DwSpecimenPiece *piece = specimen->pieces->pdata[i];

      if (!g_str_equal (piece->name, names[1]))
        continue;

      dw_piece_replace (piece, newline + 1, (gsize) (data + size - newline - 1));
      g_free (dw_read_soundly (specimen));
      dw_piece_restore (piece);
      return TRUE;
    }
  return FALSE;
}

const DwFuzzTarget dw_targets[] = {
  { "aider", run_aider, "\\.aider\\.chat" },
  { "pickle", run_pickle, "\\.pkl$" },
  { "protobuf", run_protobuf, ":(blobs:data|steps:step_payload):" },
  { "query", run_query },
  { "readers", run_readers, "(?<!\\.db|\\.sqlite|\\.sqlite3|\\.vscdb)$", TRUE },
  { NULL },
};
