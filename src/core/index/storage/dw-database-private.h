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

/* The settings that a refresh changes for as long as it writes. */
#define DW_INDEX_AT_REST                                                                           \
  "PRAGMA cache_size = -2000; PRAGMA journal_size_limit = 4194304; PRAGMA temp_store = DEFAULT"

/* Its PRAGMA user_version; see the migrations in dw-index.c. */
#define DW_INDEX_VERSION 2

/* An index of an earlier version than this is not migrated, but rebuilt. */
#define DW_INDEX_OLDEST_VERSION 2

/* How long a connection waits for one of SQLite's locks. */
#define DW_INDEX_BUSY_MS 10000

struct DwIndex
{
  DwContext *context;
  sqlite3 *db;
  GHashTable *statements; /* By SQL. */
  gboolean was_replaced;
  gboolean is_migrating;
  guint depth;
  GError *failure;

  /* While a search runs on several threads, each holds this to use any other member. */
  GRecMutex mutex;

  /* NULL until the first search; see dw-word-cache-private.h. */
  GHashTable *words;

  /* The library, loaded while the index lacks some of its changes; see dw-library-sync-private.h.
   */
  struct DwLibrarySync *pending;
  gboolean has_checked_pending; /* In this transaction. */
};

/* Holds the mutex until the end of the block. */
#define DW_INDEX_MUTEX_BLOCK(index)                                                                \
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&(index)->mutex)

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

/* SQLite's last error. G_IO_ERROR_INVALID_DATA means damage: a corrupt file or a missing table. */
GError *dw_database_new_error (DwIndex *self);
GError *dw_database_new_too_new_error (DwIndex *self);

/* Takes @error. */
void dw_database_fail (DwIndex *self, GError *error);

/* The path of one of the index's files, by the end of its name. */
char *dw_index_dup_path (DwIndex *self, const char *suffix);

/* One thread of one process at a time may change the index. */
DwFileLock *dw_index_lock (DwIndex *self, GCancellable *cancellable, GError **error);

/* Fails with G_IO_ERROR_BUSY where dw_index_lock() would wait. */
DwFileLock *dw_index_try_lock (DwIndex *self, GError **error);

/* Opens the file again if someone has deleted it, as cache cleaners do. */
gboolean dw_index_follow_file (DwIndex *self, GError **error);

/* Makes the index fit to be written: migrates it if it is older, and empties it if it is damaged,
 * has no version, or @rebuild_reason (for the debug log) is not NULL. Needs the lock. */
gboolean dw_index_prepare (DwIndex *self, const char *rebuild_reason, GError **error);

G_END_DECLS
