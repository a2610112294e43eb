#include "index/storage/dw-database-private.h"

#include "base/dw-zstd.h"

#include <glib/gi18n.h>

#define MAX_BLOB_SIZE ((gsize) G_MAXINT32)
#define EMPTY_TRIES 200
#define EMPTY_PAUSE_US 10000

void
dw_database_fail (DwIndex *self, GError *error)
{
  if (self->failure != NULL)
    {
      g_error_free (error);
      return;
    }

  /* The mark outlives this process, so whoever refreshes next starts afresh. */
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA))
    {
      g_autofree char *mark = dw_index_dup_path (self, ".damaged");

      g_debug ("The index is damaged: %s", error->message);
      dw_files_write_private (mark, "", 0, NULL);
    }
  self->failure = error;
}

void
dw_database_fail_damaged (DwIndex *self)
{
  dw_database_fail (self, g_error_new (G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                                       _ ("%s: the index is damaged, and will be rebuilt"),
                                       sqlite3_db_filename (self->db, "main")));
}

GError *
dw_database_new_error (DwIndex *self)
{
  GError *error = NULL;

  dw_sqlite_fail (self->db, &error);

  /* SQLite has no code of its own for this. */
  if (g_str_has_prefix (sqlite3_errmsg (self->db), "no such table"))
    error->code = G_IO_ERROR_INVALID_DATA;
  return error;
}

GError *
dw_database_new_too_new_error (DwIndex *self)
{
  return g_error_new (G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                      _ ("%s: the index is from a later version of Driftwood. Use that version, or "
                         "delete this file to have it rebuilt."),
                      sqlite3_db_filename (self->db, "main"));
}

static sqlite3_stmt *
prepare (DwIndex *self, const char *sql, const char *types, va_list values)
{
  sqlite3_stmt *statement = g_hash_table_lookup (self->statements, sql);

  if (self->failure != NULL)
    return NULL;

  if (statement == NULL)
    {
      if (sqlite3_prepare_v2 (self->db, sql, -1, &statement, NULL) != SQLITE_OK)
        {
          dw_database_fail (self, dw_database_new_error (self));
          return NULL;
        }
      g_hash_table_insert (self->statements, g_strdup (sql), statement);
    }

  dw_sqlite_bind_valist (statement, types, values);
  return statement;
}

sqlite3_stmt *
dw_database_query (DwIndex *self, const char *sql, const char *types, ...)
{
  sqlite3_stmt *statement;
  va_list values;

  va_start (values, types);
  statement = prepare (self, sql, types, values);
  va_end (values);
  return statement;
}

gboolean
dw_database_next (DwIndex *self, sqlite3_stmt *statement)
{
  int code = self->failure == NULL ? sqlite3_step (statement) : SQLITE_DONE;

  if (code == SQLITE_ROW)
    return TRUE;

  if (code != SQLITE_DONE)
    dw_database_fail (self, dw_database_new_error (self));
  sqlite3_reset (statement);
  return FALSE;
}

void
dw_database_run (DwIndex *self, const char *sql, const char *types, ...)
{
  sqlite3_stmt *statement;
  va_list values;

  va_start (values, types);
  statement = prepare (self, sql, types, values);
  va_end (values);

  while (dw_database_next (self, statement))
    ;
}

gint64
dw_database_get_number (DwIndex *self, const char *sql, const char *types, ...)
{
  sqlite3_stmt *statement;
  va_list values;
  gint64 number;

  va_start (values, types);
  statement = prepare (self, sql, types, values);
  va_end (values);

  number = dw_database_next (self, statement) ? sqlite3_column_int64 (statement, 0) : 0;
  sqlite3_reset (statement);
  return number;
}

DwUnpacker
dw_database_unpack (sqlite3_stmt *statement, int column)
{
  gconstpointer data = sqlite3_column_blob (statement, column);

  return dw_unpacker_init (data, (gsize) sqlite3_column_bytes (statement, column));
}

GBytes *
dw_database_decompress (DwIndex *self, sqlite3_stmt *statement, int column)
{
  DwUnpacker blob = dw_database_unpack (statement, column);
  GBytes *content;

  if (blob.at == NULL)
    return NULL;

  content = dw_zstd_decompress (blob.at, (gsize) (blob.end - blob.at), MAX_BLOB_SIZE, NULL);
  if (content == NULL)
    dw_database_fail_damaged (self);
  return content;
}

/* Another process may have changed the version since the last transaction. One that rebuilds the
 * index leaves it with none for a moment. */
static void
check_version (DwIndex *self)
{
  gint64 version = dw_database_get_number (self, "PRAGMA user_version", "");

  for (int i = 0; i < EMPTY_TRIES && version == 0 && self->failure == NULL; i++)
    {
      dw_database_run (self, "ROLLBACK", "");
      g_usleep (EMPTY_PAUSE_US);
      dw_database_run (self, "BEGIN", "");
      version = dw_database_get_number (self, "PRAGMA user_version", "");
    }

  if (version > DW_INDEX_VERSION)
    dw_database_fail (self, dw_database_new_too_new_error (self));
  else if (version < DW_INDEX_VERSION)
    dw_database_fail_damaged (self);
}

void
dw_database_begin (DwIndex *self)
{
  if (self->depth++ > 0)
    return;

  dw_index_follow_file (self, &self->failure);
  dw_database_run (self, "BEGIN", "");
  if (!self->is_migrating)
    check_version (self);
}

static void
reset_cb (gpointer sql, gpointer statement, gpointer data)
{
  sqlite3_reset (statement);
}

static void
finish_transaction (DwIndex *self)
{
  self->has_checked_pending = FALSE;
  g_hash_table_foreach (self->statements, reset_cb, NULL);
  if (sqlite3_txn_state (self->db, NULL) == SQLITE_TXN_WRITE)
    dw_database_run (self, "UPDATE state SET revision = revision + 1", "");

  dw_database_run (self, "COMMIT", "");
  if (!sqlite3_get_autocommit (self->db))
    sqlite3_exec (self->db, "ROLLBACK", NULL, NULL, NULL);
}

void
dw_database_commit (DwIndex *self)
{
  finish_transaction (self);
  dw_database_run (self, "BEGIN", "");
}

gboolean
dw_database_end (DwIndex *self, GError **error)
{
  if (--self->depth == 0)
    finish_transaction (self);
  if (self->failure == NULL)
    return TRUE;

  g_propagate_error (error, g_error_copy (self->failure));
  if (self->depth == 0)
    g_clear_error (&self->failure);
  return FALSE;
}
