#include "support/dw-test-history.h"

#include "index/dw-transcript.h"
#include "index/search/dw-search.h"
#include "index/storage/dw-chunk-private.h"
#include "overview/dw-overview.h"
#include "json/dw-json-writer.h"

#include <string.h>

DwTestLog
dw_test_log_init (const char *id, int day)
{
  g_autofree char *path = g_strdup_printf (".claude/projects/-work-app/%s.jsonl", id);

  return (DwTestLog){
    .id = g_intern_string (id),
    .path = g_intern_string (path),
    .cwd = "/work/app",
    .time = dw_time_parse ("2026-12-01T12:00:00Z") + (day - 1) * DW_TIME_DAY,
    .response_prefix = g_intern_string (id),
  };
}

static const char *
quote (const char *text)
{
  static GString *quoted;

  quoted = quoted != NULL ? g_string_truncate (quoted, 0) : g_string_new (NULL);
  dw_json_append_string (quoted, text, -1);
  return quoted->str;
}

static void
add_record (DwTestLog *self, const char *type, const char *members)
{
  g_autofree char *time = dw_time_format (self->time += 1000);
  g_autofree char *parent =
      self->n_records > 0 ? g_strdup_printf ("\"r%u\"", self->n_records) : g_strdup ("null");
  g_autofree char *line = g_strdup_printf (
      "{\"type\":\"%s\",\"uuid\":\"r%u\",\"parentUuid\":%s,\"sessionId\":\"%s\",\"cwd\":\"%s\","
      "\"gitBranch\":\"main\",\"version\":\"2.1.0\",\"timestamp\":\"%s\",%s}\n",
      type, self->n_records + 1, parent, self->id, self->cwd, time, members);

  self->n_records++;
  dw_test_append (self->path, line);
}

static void
add_user (DwTestLog *self, const char *content)
{
  g_autofree char *members =
      g_strdup_printf ("\"message\":{\"role\":\"user\",\"content\":%s}", content);

  add_record (self, "user", members);
}

static void
add_response (DwTestLog *self, const char *block, guint number, int output_tokens)
{
  g_autofree char *key =
      g_strdup_printf ("%s%u", self->response_prefix, number > 0 ? number : self->n_records + 1000);
  g_autofree char *members = g_strdup_printf (
      "\"requestId\":\"req_%s\",\"message\":{\"id\":\"msg_%s\",\"role\":\"assistant\",\"model\":"
      "\"claude-test\",\"content\":[%s],\"usage\":{\"input_tokens\":1,\"output_tokens\":%d}}",
      key, key, block, output_tokens);

  add_record (self, "assistant", members);
}

void
dw_test_log_prompt (DwTestLog *self, const char *text)
{
  add_user (self, quote (text));
}

void
dw_test_log_reply (DwTestLog *self, const char *text, guint number, int output_tokens)
{
  g_autofree char *block = g_strdup_printf ("{\"type\":\"text\",\"text\":%s}", quote (text));

  add_response (self, block, number, output_tokens);
}

guint
dw_test_log_call (DwTestLog *self, const char *command)
{
  guint call = self->n_records;
  g_autofree char *block = g_strdup_printf (
      "{\"type\":\"tool_use\",\"id\":\"call%u\",\"name\":\"Bash\",\"input\":{\"command\":%s}}",
      call, quote (command));

  add_response (self, block, 0, 1);
  return call;
}

void
dw_test_log_result (DwTestLog *self, guint call, const char *output, gboolean is_error)
{
  g_autofree char *content = g_strdup_printf (
      "[{\"type\":\"tool_result\",\"tool_use_id\":\"call%u\",\"content\":%s,\"is_error\":%s}]",
      call, quote (output), is_error ? "true" : "false");

  add_user (self, content);
}

void
dw_test_log_inflate (DwTestLog *self, guint n_calls)
{
  g_autofree char *padding = g_strnfill (1100 * 1024 / n_calls, '.');

  for (guint i = 0; i < n_calls; i++)
    {
      g_autofree char *output = g_strdup_printf ("filler%ux %s", i, padding);

      dw_test_log_result (self, dw_test_log_call (self, "make"), output, FALSE);
    }
}

DwSession *
dw_test_get_session (DwIndex *index, const char *id)
{
  g_autoptr (GError) error = NULL;
  DwSession *session = dw_index_resolve (index, id, &error);

  g_assert_no_error (error);
  return session;
}

guint
dw_test_refresh (DwIndex *index)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwRefresh) refresh = dw_index_refresh (index, NULL, NULL, &error);

  g_assert_no_error (error);
  return refresh->n_read;
}

static void
dump_object (GString *dump, JsonObject *object)
{
  g_autofree char *text = dw_object_to_text (object);

  g_string_append (dump, text);
  json_object_unref (object);
}

static void
dump_events (GString *dump, DwIndex *index, const DwSession *session)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwTranscript) transcript =
      dw_transcript_open (index, session->agent, session->id, &error);

  g_assert_no_error (error);
  g_assert_true (dw_transcript_pin (transcript, NULL));
  for (DwEventId id = 0; id < session->n_events; id++)
    {
      g_autoptr (DwEvent) event = dw_transcript_load_event (transcript, id, DW_FIELDS_ALL, &error);

      g_assert_no_error (error);
      g_string_append_printf (dump, "%d %d %" G_GINT64_FORMAT " %u", event->kind, event->flags,
                              event->time, event->place.line);
      for (int field = 0; field < DW_N_FIELDS; field++)
        g_string_append_printf (
            dump, " %x", event->fields[field] != NULL ? g_str_hash (event->fields[field]) : 0);
      g_string_append_c (dump, '\n');
    }
}

static void
dump_overview (GString *dump, DwIndex *index, const DwSession *session)
{
  g_autoptr (DwOverview) overview = dw_overview_new (index, session, NULL, NULL);

  g_assert_nonnull (overview);
  dump_object (dump, dw_overview_to_json (overview));
}

static void
usage_cb (gint64 reading_id, const DwUsage *usage, gpointer sum)
{
  *(guint64 *) sum += (guint64) (dw_tokens_get_total (&usage->tokens) + usage->time);
}

static GBytes *
sign_chunk (DwIndex *index, DwChunkKey key)
{
  g_autoptr (DwChunk) chunk = dw_chunk_load (index, key.reading_id, key.number);
  g_autoptr (GString) text = g_string_new (NULL);

  g_assert_nonnull (chunk);
  for (guint i = 0; i < chunk->pieces->len; i++)
    {
      const DwPiece *piece = &g_array_index (chunk->pieces, DwPiece, i);

      g_string_append_len (text, piece->text, (gssize) piece->length + 1);
    }
  return dw_signature_new (text->str, text->len);
}

static void
assert_signatures_agree (DwIndex *index)
{
  g_auto (DwSignatureCursor) cursor = dw_signature_cursor_init (index);
  gint64 count = 0;

  dw_database_begin (index);
  g_assert_cmpint (dw_database_get_number (index, "SELECT count (*) FROM texts", ""), ==,
                   dw_database_get_number (
                       index, "SELECT count (*) FROM chunks JOIN sessions USING (reading_id)", ""));

  for (; dw_signature_cursor_next (&cursor); count++)
    {
      g_autoptr (GBytes) stored = dw_signature_cursor_dup (&cursor);
      g_autoptr (GBytes) wanted = sign_chunk (index, cursor.chunk);

      g_assert_true (g_bytes_equal (stored, wanted));
    }
  g_assert_cmpint (count, ==,
                   dw_database_get_number (index, "SELECT count (*) FROM chunks WHERE tier != ?",
                                           "i", DW_TIER_UNSEARCHED));
  g_assert_true (dw_database_end (index, NULL));
}

char *
dw_test_dump_index (DwIndex *index)
{
  GString *dump = g_string_new (NULL);
  g_autoptr (GPtrArray) sessions = dw_index_list (index, NULL, NULL);
  g_autoptr (GPtrArray) problems = dw_index_list_problems (index, NULL, NULL);
  guint64 usage = 0;

  for (guint i = 0; i < sessions->len; i++)
    {
      dump_object (dump, dw_session_to_json (sessions->pdata[i]));
      dump_events (dump, index, sessions->pdata[i]);
      dump_overview (dump, index, sessions->pdata[i]);
    }
  for (guint i = 0; i < problems->len; i++)
    dump_object (dump, dw_problem_to_json (problems->pdata[i]));

  g_assert_true (dw_index_foreach_usage (index, NULL, usage_cb, &usage, NULL));
  g_string_append_printf (dump, "usage %" G_GUINT64_FORMAT "\n", usage);
  assert_signatures_agree (index);
  return g_string_free (dump, FALSE);
}

void
dw_test_assert_equals_rebuilt (DwIndex *index)
{
  g_autofree char *updated = dw_test_dump_index (index);
  g_autoptr (DwRefresh) refresh =
      dw_index_refresh (index, &(DwRefreshOptions){ .rebuild = TRUE }, NULL, NULL);
  g_autofree char *rebuilt = dw_test_dump_index (index);

  g_assert_nonnull (refresh);
  g_assert_cmpstr (updated, ==, rebuilt);
}

const char *
dw_test_search (DwIndex *index, const char *text)
{
  static GString *ids;
  g_autoptr (DwQuery) query = dw_query_parse (text);
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) results = dw_index_search (index, query, NULL, NULL, &error);

  g_assert_no_error (error);
  ids = ids != NULL ? g_string_truncate (ids, 0) : g_string_new (NULL);
  for (guint i = 0; i < results->len; i++)
    g_string_append_printf (ids, "%s%s", i > 0 ? " " : "",
                            ((DwSearchResult *) results->pdata[i])->session->id);
  return ids->str;
}
