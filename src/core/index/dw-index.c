/* Opening the index, and bringing its format up to date. */
#include "index/refresh/dw-library-sync-private.h"
#include "index/search/dw-filter-private.h"
#include "index/search/dw-signature-private.h"

#include <glib/gstdio.h>

#define RETRY_US 10000

/* The SQL that makes the oldest version of the index, and each later one from the one before;
 * docs/architecture.md explains the tables. A change to a table or to the encoding of a blob needs
 * a new entry, which converts or deletes what it outdates, and a higher DW_INDEX_VERSION.
 *
 * A reading_id names one reading of a unit from its start. Neither these nor the ids of chunks are
 * ever reused. SQLite uses no index to compare a typed column with an untyped one, so every
 * reading_id is an INTEGER. */
static const char *const migrations[] = {
  "CREATE TABLE state (revision, last_reading_id, last_chunk, is_tidy, signature_version,"
  "  library_token, ledger_stamp, remains DEFAULT 0);"

  "CREATE TABLE units (reading_id INTEGER PRIMARY KEY, identity, container, stamp, from_project,"
  "  agent, root, machine, key, member, revision, changed_at, session_id, writer_version,"
  "  has_tokens, was_read, watched, files, kept_version, digest, checked_at);"
  "CREATE INDEX units_kept ON units (kept_version) WHERE kept_version > 0;"
  "CREATE INDEX units_by_store ON units (agent, root);"
  "CREATE TABLE readings (reading_id INTEGER PRIMARY KEY, n_chunks, n_first_chunks, rules,"
  "  sources, outline, fingerprint, checkpoint);"
  "CREATE TABLE unfinished (reading_id INTEGER PRIMARY KEY, first_chunk);"
  "CREATE TABLE problems (reading_id INTEGER, path, line, message);"
  "CREATE INDEX problems_by_reading ON problems (reading_id);"
  "CREATE TABLE omissions (reading_id INTEGER, cause, agent, machine, path, detail);"
  "CREATE INDEX omissions_by_reading ON omissions (reading_id);"

  "CREATE TABLE sessions (reading_id INTEGER PRIMARY KEY, agent, id, is_listed, is_stand_in,"
  "  is_joined, layout,"
  "  priority, updated_at, started_at, title, label, name, parent_id, own_parent_id, forked_from,"
  "  cwd, project, branch, model, writer_version, machine, path, orchestrator, own_orchestrator,"
  "  resume_key, has_tokens, input, output, cache_read, cache_write, cost, prompts, n_events,"
  "  n_errors, n_unreadable, n_unread, starred DEFAULT 0, kept DEFAULT 0, missing DEFAULT 0,"
  "  n_images, has_failed, tags, tools, edited_files, is_overhead DEFAULT 0);"
  "CREATE TABLE fragments (reading_id INTEGER, position, fragment_id INTEGER,"
  "  PRIMARY KEY (reading_id, position)) WITHOUT ROWID;"
  "CREATE INDEX fragments_by_id ON fragments (fragment_id);"
  "CREATE TABLE to_compare (agent, id, PRIMARY KEY (id, agent)) WITHOUT ROWID;"
  /* An id may repeat. With a key, each commit of a large history would rewrite most of it. */
  "CREATE TABLE to_count (id);"
  "CREATE INDEX sessions_by_id ON sessions (id, agent);"
  /* With the titles in it, a search need not visit every session's row. */
  "CREATE INDEX sessions_by_time ON sessions"
  "  (updated_at DESC, agent, id, name, label, title, orchestrator, is_listed) WHERE is_listed;"
  "CREATE INDEX sessions_by_parent ON sessions (parent_id) WHERE parent_id IS NOT NULL;"
  "CREATE INDEX sessions_by_folder ON sessions (cwd, machine, agent);"
  "CREATE TABLE projects (folder, is_local, project, PRIMARY KEY (folder, is_local))"
  "  WITHOUT ROWID;"
  "CREATE TABLE library_state (agent, id, starred, kept, name, label, tags,"
  "  PRIMARY KEY (id, agent)) WITHOUT ROWID;"
  "CREATE TABLE labels (reading_id INTEGER, source, agent, id, title, orchestrator, parent_id);"
  "CREATE INDEX labels_by_reading ON labels (reading_id);"
  "CREATE INDEX labels_by_id ON labels (id);"

  "CREATE TABLE pages (reading_id INTEGER, number, events, UNIQUE (reading_id, number));"
  "CREATE TABLE actions (reading_id INTEGER, log);"
  "CREATE INDEX actions_by_reading ON actions (reading_id);"
  "CREATE TABLE chunks (id INTEGER PRIMARY KEY, reading_id INTEGER, number, tier,"
  "  UNIQUE (reading_id, number));"
  "CREATE TABLE texts (id INTEGER PRIMARY KEY, text);"
  "CREATE TABLE blocks (id INTEGER PRIMARY KEY, is_stale, width, directory);"
  "CREATE TABLE stripes (id INTEGER PRIMARY KEY, checksum, bits);"

  "CREATE TABLE usage (reading_id INTEGER, number, is_deduplicated, keys, responses,"
  "  UNIQUE (reading_id, number));"
  "CREATE INDEX usage_to_deduplicate ON usage (reading_id) WHERE NOT is_deduplicated;"
  "CREATE TABLE limits (reading_id INTEGER, scope, window_minutes, used_percent, resets_at,"
  "  seen_at, PRIMARY KEY (reading_id, scope, window_minutes)) WITHOUT ROWID;"
  "CREATE TABLE duplicate_usage (reading_id INTEGER PRIMARY KEY, keys);"
  "CREATE TRIGGER deduplicate_again AFTER UPDATE OF is_listed ON sessions"
  "  WHEN new.is_listed AND NOT old.is_listed"
  "  BEGIN UPDATE usage SET is_deduplicated = 0 WHERE reading_id = new.reading_id; END;",
};

G_STATIC_ASSERT (G_N_ELEMENTS (migrations) == DW_INDEX_VERSION - DW_INDEX_OLDEST_VERSION + 1);

char *
dw_index_dup_path (DwIndex *self, const char *suffix)
{
  return g_strconcat (self->context->config->cache_folder, "/index", suffix, NULL);
}

DwFileLock *
dw_index_lock (DwIndex *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = dw_index_dup_path (self, ".lock");

  return dw_file_lock_take (path, cancellable, error);
}

DwFileLock *
dw_index_try_lock (DwIndex *self, GError **error)
{
  g_autoptr (GCancellable) at_once = g_cancellable_new ();
  g_autoptr (GError) cause = NULL;
  DwFileLock *lock;

  g_cancellable_cancel (at_once);
  lock = dw_index_lock (self, at_once, &cause);
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    cause->code = G_IO_ERROR_BUSY;
  if (lock == NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
  return lock;
}

gboolean
dw_index_is_damaged (DwIndex *self)
{
  g_autofree char *mark = NULL;

  g_return_val_if_fail (self != NULL, FALSE);

  mark = dw_index_dup_path (self, ".damaged");
  return g_file_test (mark, G_FILE_TEST_EXISTS);
}

static gboolean
read_number (DwIndex *self, const char *sql, int *number, GError **error)
{
  g_autoptr (sqlite3_stmt) query = dw_sqlite_prepare (self->db, sql, NULL);
  int code = query != NULL ? sqlite3_step (query) : SQLITE_ERROR;

  *number = code == SQLITE_ROW ? sqlite3_column_int (query, 0) : 0;
  if (code == SQLITE_ROW || code == SQLITE_DONE)
    return TRUE;

  g_propagate_error (error, dw_database_new_error (self));
  return FALSE;
}

/* Sets @version to the index's, or to 0 if it has none. A damaged index is G_IO_ERROR_INVALID_DATA,
 * and one from a later Driftwood G_IO_ERROR_NOT_SUPPORTED. */
static gboolean
inspect (DwIndex *self, int *version, GError **error)
{
  int signature_version = 0;

  if (!read_number (self, "PRAGMA user_version", version, error) ||
      (*version == DW_INDEX_VERSION &&
       !read_number (self, "SELECT signature_version FROM state", &signature_version, error)))
    return FALSE;

  if (*version > DW_INDEX_VERSION || signature_version > DW_SIGNATURE_VERSION)
    g_propagate_error (error, dw_database_new_too_new_error (self));
  else if (dw_index_is_damaged (self))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "a query met damage");
  else
    return TRUE;
  return FALSE;
}

static void
finalize_statement (gpointer statement)
{
  sqlite3_finalize (statement);
}

/* These fail on a damaged file, and are then tried again once it is reset. */
static void
configure (DwIndex *self)
{
  dw_sqlite_exec (self->db,
                  "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;" DW_INDEX_AT_REST, NULL);
}

static gboolean
open_file (DwIndex *self, GError **error)
{
  g_autofree char *path = dw_index_dup_path (self, ".sqlite");
  sqlite3 *db;

  if (!dw_files_make_private_folder (self->context->config->cache_folder, error))
    return FALSE;

  db = dw_sqlite_open (path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, DW_INDEX_BUSY_MS, error);
  if (db == NULL)
    return FALSE;

  g_hash_table_remove_all (self->statements);
  sqlite3_close_v2 (self->db);
  self->db = db;
  dw_matcher_register (db);
  configure (self);
  return TRUE;
}

gboolean
dw_index_follow_file (DwIndex *self, GError **error)
{
  int has_moved = 0;

  sqlite3_file_control (self->db, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  return !has_moved || open_file (self, error);
}

/* Unlike deleting the file, this is safe while others have it open. */
static gboolean
erase (DwIndex *self, GError **error)
{
  gboolean is_erased;

  g_hash_table_remove_all (self->statements);
  sqlite3_db_config (self->db, SQLITE_DBCONFIG_RESET_DATABASE, 1, NULL);
  is_erased = dw_sqlite_exec (self->db, "VACUUM", error);
  sqlite3_db_config (self->db, SQLITE_DBCONFIG_RESET_DATABASE, 0, NULL);
  return is_erased;
}

static gboolean
migrate (DwIndex *self, int version, GError **error)
{
  gint64 now = g_get_real_time ();

  self->is_migrating = TRUE;
  dw_database_begin (self);
  self->is_migrating = FALSE;
  for (int next = MAX (version + 1, DW_INDEX_OLDEST_VERSION);
       next <= DW_INDEX_VERSION && self->failure == NULL; next++)
    dw_sqlite_exec (self->db, migrations[next - DW_INDEX_OLDEST_VERSION], &self->failure);
  dw_database_run (self, "PRAGMA user_version = " G_STRINGIFY (DW_INDEX_VERSION), "");

  /* Counting from the clock keeps ids and revisions apart from those of an earlier index. */
  if (version == 0)
    dw_database_run (self,
                     "INSERT INTO state (revision, last_reading_id, last_chunk, is_tidy,"
                     " signature_version) VALUES (?1, ?1, 0, 1, ?2)",
                     "li", now, DW_SIGNATURE_VERSION);
  return dw_database_end (self, error);
}

static gboolean
reset (DwIndex *self, const char *reason, GError **error)
{
  g_autofree char *mark = dw_index_dup_path (self, ".damaged");

  g_debug ("Rebuilding the index: %s", reason);
  dw_sqlite_exec (self->db, "PRAGMA page_size = 4096", NULL);
  if (!erase (self, error) || !dw_sqlite_exec (self->db, "PRAGMA journal_mode = WAL", error))
    return FALSE;

  configure (self);
  if (!migrate (self, 0, error))
    return FALSE;

  g_remove (mark);
  return TRUE;
}

gboolean
dw_index_prepare (DwIndex *self, const char *rebuild_reason, GError **error)
{
  g_autoptr (GError) cause = NULL;
  int version;

  if (!dw_index_follow_file (self, error))
    return FALSE;

  if (inspect (self, &version, &cause))
    {
      if (rebuild_reason != NULL)
        return reset (self, rebuild_reason, error);
      if (version < DW_INDEX_OLDEST_VERSION)
        return reset (self, "it is new, or too old to migrate", error);
      if (version == DW_INDEX_VERSION)
        return TRUE;

      g_debug ("Migrating the index from version %d to %d", version, DW_INDEX_VERSION);
      if (migrate (self, version, &cause))
        return TRUE;
    }

  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_INVALID_DATA))
    return reset (self, rebuild_reason != NULL ? rebuild_reason : cause->message, error);
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

/* The holder of the lock may have prepared the index and be filling it now. A reader waits only for
 * the first of these, so it polls. */
static gboolean
wait_until_usable (DwIndex *self, GError **error)
{
  DwStamp stamp;
  gboolean existed =
      dw_stamp_take (&stamp, sqlite3_db_filename (self->db, "main")) && stamp.size > 0;

  for (;; g_usleep (RETRY_US))
    {
      g_autoptr (GError) cause = NULL;
      g_autoptr (DwFileLock) lock = NULL;
      int version;

      if (inspect (self, &version, &cause) && version == DW_INDEX_VERSION)
        return TRUE;

      if (!g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED))
        {
          self->was_replaced = existed && (cause != NULL || version < DW_INDEX_OLDEST_VERSION);
          g_clear_error (&cause);
          lock = dw_index_try_lock (self, &cause);
        }
      if (lock != NULL)
        return dw_index_prepare (self, NULL, error);
      if (!g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_BUSY))
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return FALSE;
        }
    }
}

DwIndex *
dw_index_open (DwContext *context, GError **error)
{
  g_autoptr (DwIndex) self = NULL;

  g_return_val_if_fail (context != NULL, NULL);

  self = g_new0 (DwIndex, 1);
  self->context = dw_context_ref (context);
  self->statements = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, finalize_statement);
  g_rec_mutex_init (&self->mutex);
  if (!open_file (self, error) || !wait_until_usable (self, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
dw_index_free (DwIndex *self)
{
  g_clear_pointer (&self->pending, dw_library_sync_free);
  g_clear_pointer (&self->words, g_hash_table_unref);
  g_rec_mutex_clear (&self->mutex);
  g_hash_table_unref (self->statements);
  sqlite3_close_v2 (self->db);
  dw_context_unref (self->context);
  g_free (self);
}

gboolean
dw_index_was_replaced (DwIndex *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->was_replaced;
}

DwContext *
dw_index_get_context (DwIndex *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->context;
}

gint64
dw_index_get_revision (DwIndex *self)
{
  gint64 revision;

  g_return_val_if_fail (self != NULL, 0);

  dw_database_begin (self);
  revision = dw_database_get_number (self, "SELECT revision FROM state", "");
  dw_database_end (self, NULL);
  return revision;
}

void
dw_index_begin_read (DwIndex *self)
{
  g_return_if_fail (self != NULL);

  dw_database_begin (self);
}

gboolean
dw_index_end_read (DwIndex *self, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return dw_database_end (self, error);
}
