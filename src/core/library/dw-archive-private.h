/* Shared by the files that keep, read and restore copies. */
#pragma once

#include "library/dw-archive-files.h"
#include "library/dw-archive.h"

G_BEGIN_DECLS

struct DwArchive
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
} DwArchivedFile;

/* DwArchivedFile by path. */
GHashTable *dw_archive_list_files (DwArchive *self, gint64 version, GError **error);

/* Ends the batch and opens another, if @now or the batch is old. */
gboolean dw_archive_end_batch (DwArchive *self, gboolean now, GError **error);

/* Runs a statement, with @first as ?1 and @second as ?2. */
gboolean dw_archive_run (DwArchive *self, const char *sql, gint64 first, gint64 second,
                         GError **error);

/* A root is stored with "~" for the home folder, so that a library can move with its user. */
char *dw_archive_shorten_root (const char *root);

/* Takes a reference to @files. */
DwStore *dw_archive_store_new (const char *database, GHashTable *files);

G_END_DECLS
