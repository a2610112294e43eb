#include "base/dw-sqlite.h"

#include <stdarg.h>

static GIOErrorEnum
error_code (int code)
{
  switch (code & 0xff)
    {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_PROTOCOL:
      return G_IO_ERROR_BUSY;
    case SQLITE_FULL:
      return G_IO_ERROR_NO_SPACE;
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return G_IO_ERROR_INVALID_DATA;
    case SQLITE_IOERR:
      return G_IO_ERROR_PARTIAL_INPUT;
    case SQLITE_READONLY:
      return G_IO_ERROR_READ_ONLY;
    case SQLITE_CANTOPEN:
    case SQLITE_PERM:
      return G_IO_ERROR_PERMISSION_DENIED;
    case SQLITE_INTERRUPT:
      return G_IO_ERROR_CANCELLED;
    default:
      return G_IO_ERROR_FAILED;
    }
}

gboolean
dw_sqlite_fail_at (sqlite3 *db, const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path != NULL ? path : "");

  g_set_error (error, G_IO_ERROR, (int) error_code (sqlite3_errcode (db)), "%s: %s", name,
               sqlite3_errmsg (db));
  return FALSE;
}

gboolean
dw_sqlite_fail (sqlite3 *db, GError **error)
{
  return dw_sqlite_fail_at (db, sqlite3_db_filename (db, "main"), error);
}

sqlite3 *
dw_sqlite_open (const char *path, int flags, int busy_ms, GError **error)
{
  g_autoptr (sqlite3) db = NULL;

  if (sqlite3_open_v2 (path, &db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
    {
      dw_sqlite_fail_at (db, path, error);
      return NULL;
    }

  sqlite3_busy_timeout (db, busy_ms);
  return g_steal_pointer (&db);
}

gboolean
dw_sqlite_exec (sqlite3 *db, const char *sql, GError **error)
{
  return sqlite3_exec (db, sql, NULL, NULL, NULL) == SQLITE_OK || dw_sqlite_fail (db, error);
}

sqlite3_stmt *
dw_sqlite_prepare (sqlite3 *db, const char *sql, GError **error)
{
  sqlite3_stmt *statement = NULL;

  if (sqlite3_prepare_v2 (db, sql, -1, &statement, NULL) != SQLITE_OK)
    dw_sqlite_fail (db, error);
  return statement;
}

static void
bind_bytes (sqlite3_stmt *statement, int position, GBytes *bytes)
{
  if (bytes == NULL)
    sqlite3_bind_null (statement, position);
  else if (g_bytes_get_size (bytes) == 0)
    sqlite3_bind_zeroblob (statement, position, 0);
  else
    sqlite3_bind_blob64 (statement, position, g_bytes_get_data (bytes, NULL),
                         g_bytes_get_size (bytes), SQLITE_STATIC);
}

void
dw_sqlite_bind_valist (sqlite3_stmt *statement, const char *types, va_list values)
{
  sqlite3_reset (statement);
  for (int position = 1; *types != '\0'; types++, position++)
    {
      if (*types == 'i')
        sqlite3_bind_int (statement, position, va_arg (values, int));
      else if (*types == 'l')
        sqlite3_bind_int64 (statement, position, va_arg (values, gint64));
      else if (*types == 'd')
        sqlite3_bind_double (statement, position, va_arg (values, double));
      else if (*types == 's')
        sqlite3_bind_text (statement, position, va_arg (values, const char *), -1, SQLITE_STATIC);
      else
        bind_bytes (statement, position, va_arg (values, GBytes *));
    }
}

void
dw_sqlite_bind (sqlite3_stmt *statement, const char *types, ...)
{
  va_list values;

  va_start (values, types);
  dw_sqlite_bind_valist (statement, types, values);
  va_end (values);
}

gboolean
dw_sqlite_next (sqlite3_stmt *statement, GError **error)
{
  int code = sqlite3_step (statement);

  if (code == SQLITE_ROW)
    return TRUE;

  if (code != SQLITE_DONE)
    dw_sqlite_fail (sqlite3_db_handle (statement), error);
  sqlite3_reset (statement);
  return FALSE;
}

gboolean
dw_sqlite_run (sqlite3_stmt *statement, GError **error)
{
  GError *failure = NULL;

  while (dw_sqlite_next (statement, &failure))
    ;
  if (failure == NULL)
    return TRUE;

  g_propagate_error (error, failure);
  return FALSE;
}

const char *
dw_sqlite_text (sqlite3_stmt *statement, int column)
{
  return (const char *) sqlite3_column_text (statement, column);
}

GBytes *
dw_sqlite_bytes (sqlite3_stmt *statement, int column)
{
  gconstpointer data = sqlite3_column_blob (statement, column);

  if (sqlite3_column_type (statement, column) == SQLITE_NULL)
    return NULL;
  return g_bytes_new (data, (gsize) sqlite3_column_bytes (statement, column));
}
