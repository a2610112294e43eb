/* Shared by the files that keep, read and restore copies. */
#pragma once

#include "library/dw-archive.h"

G_BEGIN_DECLS

/* These values are stored. */
typedef enum
{
  DW_PART_MAIN = 0,    /* The transcript, or a piece of it. */
  DW_PART_SIDECAR = 1, /* The unit's other files. */
  DW_PART_READ = 2,    /* What else the reader opened; other sessions may share it. */
  DW_PART_EXTRA = 3,   /* Unread files that are named after the session, or in its folder. */
} DwPart;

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
  gint64 file_id;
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

/* A version while its files are being written. */
typedef struct
{
  DwArchive *archive;
  const DwKeepRequest *request;
  GCancellable *cancellable;
  GHashTable *earlier; /* The DwArchivedFile of the latest version; empty if there is none. */

  gint64 version_id;
  gboolean is_rewritten;    /* Something that a reader sees changed other than by growing. */
  gboolean has_lost_extras; /* So did a file that no reader opens. */
  gboolean source_failed;   /* The error is a source's, and the database is intact. */
} DwArchiveWriter;

/* Sets the fields after @earlier. */
gboolean dw_archive_writer_write (DwArchiveWriter *self, GError **error);

/* The rows that the layout's "tables" give the session @id, read in one transaction. */
GBytes *dw_archive_rows_extract (const DwUnit *unit, const char *path, const char *id,
                                 GError **error);

/* A read-only connection to such a copy. */
sqlite3 *dw_archive_rows_open (GInputStream *stream, gint64 size, GError **error);

G_END_DECLS
