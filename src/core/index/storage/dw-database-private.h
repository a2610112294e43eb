/* The index's connection, for the files of this folder.
 *
 * Work lies between dw_database_begin() and dw_database_end(). After the first failure, queries
 * give no rows and change nothing, and the end reports that failure and rolls back.
 */
#pragma once

#include "base/dw-pack.h"
#include "base/dw-sqlite.h"
#include "index/dw-index.h"
#include "os/dw-files.h"

G_BEGIN_DECLS

struct DwIndex
{
  DwContext *context;
  sqlite3 *db;
  GHashTable *statements; /* By SQL. */
  gboolean was_replaced;
  gboolean is_resetting;
  guint depth;
  GError *failure;
};

/* These nest. Only the holder of the index's lock may write. */
void dw_database_begin (DwIndex *self);
gboolean dw_database_end (DwIndex *self, GError **error);

/* Makes the changes so far visible, raises the revision if there were any, and begins anew. */
void dw_database_commit (DwIndex *self);

/* A statement that the index owns, bound as by dw_sqlite_bind(). */
sqlite3_stmt *dw_database_query (DwIndex *self, const char *sql, const char *types, ...);
gboolean dw_database_next (DwIndex *self, sqlite3_stmt *statement);
void dw_database_run (DwIndex *self, const char *sql, const char *types, ...);

/* The first column of the first row, else 0. */
gint64 dw_database_get_number (DwIndex *self, const char *sql, const char *types, ...);

/* Valid until the statement moves on. */
DwUnpacker dw_database_unpack (sqlite3_stmt *statement, int column);

/* A column that holds zstd frames. NULL for NULL. */
GBytes *dw_database_decompress (DwIndex *self, sqlite3_stmt *statement, int column);

/* Fails the work with what SQLite cannot see: a blob that is wrong, or a row that is missing. */
void dw_database_fail_damaged (DwIndex *self);

/* Takes @error. */
void dw_database_fail (DwIndex *self, GError *error);

/* The path of one of the index's files, by the end of its name. */
char *dw_index_dup_path (DwIndex *self, const char *suffix);

/* One thread of one process at a time may change the index. */
DwFileLock *dw_index_lock (DwIndex *self, GCancellable *cancellable, GError **error);

/* Whether this build made the index, and no damage has been found. */
gboolean dw_index_is_usable (DwIndex *self);

/* Opens the file again if someone has deleted it, as cache cleaners do. */
gboolean dw_index_follow_file (DwIndex *self, GError **error);

/* Empties the index. Needs the lock. */
gboolean dw_index_reset (DwIndex *self, GError **error);

G_END_DECLS
