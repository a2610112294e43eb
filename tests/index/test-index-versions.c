/* An upgrade redoes only what it outdates, and a downgrade destroys nothing. */
#include "index/refresh/dw-auto-keep.h"
#include "index/storage/dw-page-private.h"
#include "index/storage/dw-session-table-private.h"
#include "index/storage/dw-usage-table-private.h"
#include "support/dw-test-history.h"

#include <glib/gstdio.h>
#include <string.h>

/* A digest of the stored format for each version, from the oldest. Never edit one. If the format
 * changes, increase the version, add its migration, and append the new digest. */
static const char *const index_digests[] = { "1d66b50dbaa4c4c1c3ff24c8e63e6b663d2cf340" };
static const char *const signature_digests[] = { "fa0e2a1e74294c701adad44b546038654eb78f5f",
                                                 "3d0596b2fd1f9ad5274295d85478aaf2c9ab4e6a" };

static void
hash_bytes (GChecksum *sum, GBytes *bytes)
{
  g_checksum_update (sum, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes));
}

/* The first column. zstd's output depends on its version, so it is hashed decompressed. */
static void
hash_query (GChecksum *sum, DwIndex *index, const char *sql, gboolean is_compressed)
{
  sqlite3_stmt *rows = dw_database_query (index, sql, "");
  guint n_rows = 0;

  for (; dw_database_next (index, rows); n_rows++)
    {
      g_autoptr (GBytes) bytes =
          is_compressed ? dw_database_decompress (index, rows, 0) : dw_sqlite_bytes (rows, 0);

      hash_bytes (sum, bytes);
    }
  g_assert_cmpuint (n_rows, >, 0);
}

static void
store_chunk (DwIndex *index, const char *text)
{
  DwChunkBuilder *builder = dw_chunk_builder_new (1, DW_TIER_TOOL);
  DwSignatureWriter *signatures = dw_signature_writer_new (index);

  dw_chunk_builder_add (builder,
                        &(DwPiece){ 300, DW_EVENT_TOOL, DW_FIELD_OUTPUT, text, strlen (text) });
  dw_chunk_builder_finish (builder);
  dw_chunk_builder_store (builder, index, signatures, 1, 1);
  dw_signature_writer_flush (signatures);
  dw_signature_writer_free (signatures);
  dw_chunk_builder_free (builder);
}

static void
hash_constants (GChecksum *sum)
{
  static const guint32 constants[] = {
    DW_PAGE_EVENTS,      sizeof (DwOutlineItem), G_STRUCT_OFFSET (DwOutlineItem, flags),
    DW_EVENT_USER,       DW_EVENT_ASSISTANT,     DW_EVENT_REASONING,
    DW_EVENT_TOOL,       DW_EVENT_IMAGE,         DW_EVENT_COMMAND,
    DW_EVENT_COMPACTION, DW_EVENT_NOTICE,        DW_EVENT_CONTEXT,
    DW_EVENT_ABANDONED,  DW_EVENT_INHERITED,     DW_EVENT_ERROR,
    DW_EVENT_ANSWERED,   DW_EVENT_HAS_TIME,      DW_EVENT_HAS_MODEL,
    DW_FIELD_TEXT,       DW_FIELD_NAME,          DW_FIELD_INPUT,
    DW_FIELD_OUTPUT,     DW_FIELD_DIFF,          DW_FIELD_SUBAGENT,
    DW_N_FIELDS,         DW_FORMAT_LINES,        DW_FORMAT_DOCUMENT,
    DW_FORMAT_SQLITE,    DW_FORMAT_BYTES,
  };
  guint64 hash = dw_hash ("Identities and usage keys are hashes", 36, 1);

  g_checksum_update (sum, (const guchar *) constants, sizeof constants);
  g_checksum_update (sum, (const guchar *) &hash, sizeof hash);
  for (DwEventKind kind = 0; kind <= DW_EVENT_CONTEXT; kind++)
    for (DwField field = 0; field < DW_N_FIELDS; field++)
      g_checksum_update (sum, &(guchar){ (guchar) dw_tier_of (kind, field) }, 1);
}

static void
test_format_is_versioned (void)
{
  static const DwPageEntry entries[] = {
    { 1700000000000, { 1, 2, 3000 }, 77, { { 1, 0 }, { 0, 0 }, { 200, 5 } } },
    { 1600000000000, { 0, 1, -1 }, 0, { [DW_FIELD_SUBAGENT] = { 2, 300 } } },
  };
  static const DwUsage responses[] = {
    { 11, TRUE, 5000, "model", { 1, 200, 3, 4 }, 0.25 },
    { 12, FALSE, 4000, NULL, { 5, 6, 7, 8, 2 }, -1, TRUE, DW_RATE_TIER_FAST }
  };
  g_autoptr (DwIndex) index = dw_test_new_index ();
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA1);
  g_autoptr (GBytes) page = dw_page_pack (entries, G_N_ELEMENTS (entries));
  g_autoptr (GBytes) list = dw_session_pack_list ((const char *[]){ "one", "two", NULL });
  g_autoptr (GArray) usage = g_array_new (FALSE, FALSE, sizeof (DwUsage));

  dw_database_begin (index);
  store_chunk (index, "text");
  dw_usage_table_store (index, 1, g_array_append_vals (usage, responses, 2));
  hash_query (sum, index,
              "SELECT replace (sql, ' ', '') FROM sqlite_schema WHERE sql NOTNULL ORDER BY name",
              FALSE);
  hash_query (sum, index, "SELECT text FROM texts", TRUE);
  hash_query (sum, index, "SELECT hex (keys) || hex (responses) FROM usage", FALSE);
  g_assert_true (dw_database_end (index, NULL));
  hash_bytes (sum, page);
  hash_bytes (sum, list);
  hash_constants (sum);

  g_assert_cmpuint (G_N_ELEMENTS (index_digests), ==,
                    DW_INDEX_VERSION - DW_INDEX_OLDEST_VERSION + 1);
  g_assert_cmpstr (g_checksum_get_string (sum), ==,
                   index_digests[DW_INDEX_VERSION - DW_INDEX_OLDEST_VERSION]);
}

static void
test_signatures_are_versioned (void)
{
  g_autoptr (DwIndex) index = dw_test_new_index ();
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA1);

  dw_database_begin (index);
  store_chunk (index,
               "parseHTTPResponse max_retry2Count src/net.c averyveryverylongwordindeed "
               "one\\nsecond \033[1;31mred ΟΔΟΣ größeÄnderung İzmir 数据库x 한국어 カード ภาษา");
  hash_query (sum, index, "SELECT bits FROM stripes", FALSE);
  hash_query (sum, index, "SELECT directory FROM blocks", TRUE);
  g_assert_true (dw_database_end (index, NULL));

  g_assert_cmpuint (G_N_ELEMENTS (signature_digests), ==, DW_SIGNATURE_VERSION);
  g_assert_cmpstr (g_checksum_get_string (sum), ==, signature_digests[DW_SIGNATURE_VERSION - 1]);
}

static DwTestLog
write_session (const char *id, const char *prompt)
{
  DwTestLog log = dw_test_log_init (id, 1);

  dw_test_log_prompt (&log, "begin");
  dw_test_log_prompt (&log, prompt);
  return log;
}

static gint64
get_reading_id (DwIndex *index, const char *id)
{
  g_autoptr (DwSession) session = dw_index_resolve (index, id, NULL);

  return session->reading_id;
}

static DwReader next_reader;
static void (*real_read) (DwPass *pass);
static DwIndex *onlooker;

/* On a worker, in the middle of the refresh. */
static void
read_and_search (DwPass *pass)
{
  static GMutex mutex;

  g_mutex_lock (&mutex);
  g_assert_cmpstr (dw_test_search (onlooker, "quokka"), ==, "big gone");
  g_mutex_unlock (&mutex);
  real_read (pass);
}

static void
test_new_reader (void)
{
  DwTestLog big = write_session ("big", "quokka");
  DwTestLog gone = write_session ("gone", "quokka");
  g_autoptr (DwIndex) index = NULL;
  g_autoptr (DwIndex) other = NULL;
  g_autoptr (DwSession) session = NULL;
  DwAgent *agent;
  gint64 before;

  dw_test_log_inflate (&big, 4);
  dw_test_use_fixture ("pi/branches");
  index = dw_test_new_index ();
  session = dw_index_resolve (index, "gone", NULL);
  g_assert_true (dw_auto_keep_run (index, &(DwKeepOptions){ DW_KEEP_FAMILY, session }, NULL, NULL));
  g_remove (dw_test_path (gone.path));
  onlooker = other = dw_test_new_index ();
  before = get_reading_id (index, "big");

  agent = (DwAgent *) dw_context_find_agent (dw_index_get_context (index), "claude");
  next_reader = *agent->reader;
  next_reader.version++;
  real_read = next_reader.read;
  next_reader.read = read_and_search;
  agent->reader = &next_reader;
  g_assert_cmpuint (dw_test_refresh (index), ==, 2);
  g_assert_cmpuint (dw_test_refresh (index), ==, 0);

  /* It was read from its start, and not resumed from the old reader's checkpoint. */
  g_assert_cmpint (get_reading_id (index, "big"), !=, before);
  next_reader.read = real_read;
  dw_test_assert_equals_rebuilt (index);
}

static guint64
hash_rules (const char *descriptor)
{
  DwAgentSpec *spec = dw_agent_spec_new (dw_json_parse (descriptor, -1, NULL));
  guint64 hash = dw_agent_spec_hash_rules (spec);

  dw_agent_spec_free (spec);
  return hash;
}

static void
test_rules (void)
{
  guint64 plain = hash_rules ("{\"fingerprint\": {}}");

  g_assert_cmpuint (hash_rules ("{\"max_verified_version\": \"9.0\"}"), ==, plain);
  g_assert_cmpuint (hash_rules ("{\"fingerprint\": {\"read\": [\"a.b\"]}}"), ==, plain);
  g_assert_cmpuint (hash_rules ("{\"fingerprint\": {\"opaque\": [\"a.b\"]}}"), !=, plain);
  g_assert_cmpuint (hash_rules ("{\"layouts\": [{\"name\": \"a\", \"glob\": \"*\"}]}"), !=, plain);
}

static void
test_old_signatures (void)
{
  g_autoptr (DwIndex) index = NULL;

  write_session ("one", "quokka");
  write_session ("two", "numbat");
  index = dw_test_new_index ();
  dw_test_run_sql (DW_TEST_INDEX,
                   "UPDATE state SET signature_version = 0; UPDATE stripes SET bits = 'old'");
  g_assert_cmpstr (dw_test_search (index, "quokka"), ==, "one");

  g_assert_cmpuint (dw_test_refresh (index), ==, 0);
  dw_database_begin (index);
  g_assert_true (dw_signatures_are_current (index));
  dw_database_end (index, NULL);
  g_assert_cmpstr (dw_test_search (index, "quokka"), ==, "one");
  dw_test_assert_equals_rebuilt (index);
}

/* Fails unless @sql makes every use of the index fail with @code, and none of them erases it. */
static void
assert_left_alone (const char *sql, const char *undo, GIOErrorEnum code)
{
  g_autoptr (DwIndex) index = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (DwTestRun) run = NULL;

  write_session ("one", "quokka");
  index = dw_test_new_index ();
  dw_test_run_sql (DW_TEST_INDEX, sql);

  g_assert_null (dw_index_refresh (index, NULL, NULL, &error));
  g_assert_error (error, G_IO_ERROR, (int) code);
  run = dw_test_run ("list", NULL);
  g_assert_cmpint (run->status, !=, 0);
  g_assert_nonnull (strstr (run->err, error->message));

  dw_test_run_sql (DW_TEST_INDEX, undo);
  g_assert_cmpstr (dw_test_search (index, "quokka"), ==, "one");
  g_assert_cmpuint (dw_test_refresh (index), ==, 0);
}

static void
test_newer_index (void)
{
  g_autoptr (DwIndex) index = NULL;
  g_autoptr (GError) error = NULL;

  assert_left_alone ("PRAGMA user_version = 999",
                     "PRAGMA user_version = " G_STRINGIFY (DW_INDEX_VERSION),
                     G_IO_ERROR_NOT_SUPPORTED);

  index = dw_test_new_index ();
  dw_test_run_sql (DW_TEST_INDEX, "PRAGMA user_version = 999");
  g_assert_null (dw_index_list (index, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED);
  g_assert_null (dw_index_refresh (index, &(DwRefreshOptions){ .rebuild = TRUE }, NULL, NULL));
}

static void
test_newer_signatures (void)
{
  assert_left_alone ("UPDATE state SET signature_version = signature_version + 1",
                     "UPDATE state SET signature_version = signature_version - 1",
                     G_IO_ERROR_NOT_SUPPORTED);
}

static void
test_error_is_not_damage (void)
{
  assert_left_alone ("ALTER TABLE units RENAME stamp TO other",
                     "ALTER TABLE units RENAME other TO stamp", G_IO_ERROR_FAILED);
}

/* Version 0.1.0 stored a digest of its code, and no version. */
static void
test_unversioned_index (void)
{
  g_autoptr (DwTestRun) run = NULL;

  write_session ("one", "quokka");
  dw_test_write (DW_TEST_INDEX, "");
  dw_test_run_sql (DW_TEST_INDEX, "CREATE TABLE state (digest); CREATE TABLE shelf (agent, id)");
  run = dw_test_run ("search", "--no-refresh", "--json", "quokka", NULL);
  dw_test_assert_json (run->json, "[{\"id\": \"one\"}]");
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/index-versions/new-reader", test_new_reader);
  dw_test_add ("/index-versions/rules", test_rules);
  dw_test_add ("/index-versions/old-signatures", test_old_signatures);
  dw_test_add ("/index-versions/newer-index", test_newer_index);
  dw_test_add ("/index-versions/newer-signatures", test_newer_signatures);
  dw_test_add ("/index-versions/error-is-not-damage", test_error_is_not_damage);
  dw_test_add ("/index-versions/unversioned-index", test_unversioned_index);
  dw_test_add ("/index-versions/format-is-versioned", test_format_is_versioned);
  dw_test_add ("/index-versions/signatures-are-versioned", test_signatures_are_versioned);
  return g_test_run ();
}
