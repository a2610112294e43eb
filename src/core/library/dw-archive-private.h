/* Shared by the files that keep, read and restore copies. */
#pragma once

#include "library/dw-archive-files.h"
#include "library/dw-archive.h"

G_BEGIN_DECLS

struct DwCopies
{
  DwContext *context;
  char *path;
  sqlite3 *db;
  DwFileLock *lock;    /* NULL for a reader. */
  gint64 batch_opened; /* Monotonic. */
};

typedef struct
{
  gint64 row;
  char *path; /* Relative to the root. */
  DwPart part;
  gboolean is_database;
  gboolean is_checked; /* All of it has been compared with the source. */
  gint64 size;
  DwStamp source; /* From before it was read. */
} DwKeptFile;

/* DwKeptFile by path. */
GHashTable *dw_copies_list_files (DwCopies *self, gint64 version, GError **error);

/* Ends the batch and opens another, if @now or the batch is old. */
gboolean dw_copies_end_batch (DwCopies *self, gboolean now, GError **error);

/* Runs a statement, with @first as ?1 and @second as ?2. */
gboolean dw_copies_run (DwCopies *self, const char *sql, gint64 first, gint64 second,
                        GError **error);

/* A root is stored with "~" for the home folder, so that a library can move with its user. */
char *dw_copies_shorten_root (const char *root);

/* Takes a reference to @files. */
DwStore *dw_kept_store_new (const char *database, GHashTable *files);

G_END_DECLS
