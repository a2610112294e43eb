/* SQLite with GError and g_autoptr. */
#pragma once

#include <gio/gio.h>
#include <sqlite3.h>

G_BEGIN_DECLS

/* Sets @error from the connection's last failure as "file: cause", and returns FALSE. A locked
 * database is G_IO_ERROR_BUSY, a full disk G_IO_ERROR_NO_SPACE, and a damaged file
 * G_IO_ERROR_INVALID_DATA. */
gboolean dw_sqlite_fail (sqlite3 *db, GError **error);

/* The same for a connection that may not know its file, since it failed to open. */
gboolean dw_sqlite_fail_at (sqlite3 *db, const char *path, GError **error);

/* @flags are SQLITE_OPEN_*. The connection waits up to @busy_ms for a lock, and belongs to one
 * thread at a time. */
sqlite3 *dw_sqlite_open (const char *path, int flags, int busy_ms, GError **error);

gboolean dw_sqlite_exec (sqlite3 *db, const char *sql, GError **error);
sqlite3_stmt *dw_sqlite_prepare (sqlite3 *db, const char *sql, GError **error);

/* Resets @statement and binds one value for each letter of @types: "i" int, "l" gint64,
 * "d" double, "s" string, "b" GBytes. NULL binds NULL. Values must outlive the next reset. */
void dw_sqlite_bind (sqlite3_stmt *statement, const char *types, ...);
void dw_sqlite_bind_valist (sqlite3_stmt *statement, const char *types, va_list values);

/* TRUE if there is a row. Otherwise the statement is reset, and @error is set if it failed. */
gboolean dw_sqlite_next (sqlite3_stmt *statement, GError **error);

/* Steps to the end. */
gboolean dw_sqlite_run (sqlite3_stmt *statement, GError **error);

const char *dw_sqlite_text (sqlite3_stmt *statement, int column);
GBytes *dw_sqlite_bytes (sqlite3_stmt *statement, int column);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3, sqlite3_close_v2)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

G_END_DECLS
