/* Reads another program's SQLite database without getting in its way. SQLite's own readers would:
 * their lock fails a commit under a rollback journal, and they make a "-shm" and a "-wal". */
#pragma once

#include "base/dw-sqlite.h"

G_BEGIN_DECLS

/* A read-only connection that makes no file, and holds no lock that a write needs.
 *
 * While the database has a write-ahead log in use, it is an ordinary reader of that. Otherwise it
 * takes no lock at all, and shows the database as it was when opened. If that has changed, a query
 * may fail with G_IO_ERROR_BUSY, and the work must be done again on a new connection. */
sqlite3 *dw_quiet_database_open (const char *path, GError **error);

/* How often it is worth doing such work. */
#define DW_QUIET_DATABASE_TRIES 3

G_END_DECLS
