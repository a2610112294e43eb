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

/* Our SQL is fixed, so where SQLite finds fault with it or with a key, the file is at fault. */
static void
fail_in_sqlite (DwIndex *self)
{
  int code = sqlite3_errcode (self->db) & 0xff;
  GError *error = NULL;

  dw_sqlite_fail (self->db, &error);
  if (code == SQLITE_ERROR || code == SQLITE_CONSTRAINT)
    error->code = G_IO_ERROR_INVALID_DATA;
  dw_database_fail (self, error);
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
          fail_in_sqlite (self);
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
    fail_in_sqlite (self);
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

static gboolean
is_empty (DwIndex *self)
{
  return !dw_database_get_number (self, "SELECT EXISTS (SELECT 1 FROM sqlite_schema)", "") &&
         self->failure == NULL;
}

/* Another process that rebuilds the index leaves it with no tables for a moment. */
void
dw_database_begin (DwIndex *self)
{
  if (self->depth++ > 0)
    return;

  dw_index_follow_file (self, &self->failure);
  dw_database_run (self, "BEGIN", "");
  for (int i = 0; i < EMPTY_TRIES && !self->is_resetting && is_empty (self); i++)
    {
      dw_database_run (self, "ROLLBACK", "");
      g_usleep (EMPTY_PAUSE_US);
      dw_database_run (self, "BEGIN", "");
    }
}

static void
reset_cb (gpointer sql, gpointer statement, gpointer data)
{
  sqlite3_reset (statement);
}

static void
finish_transaction (DwIndex *self)
{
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
