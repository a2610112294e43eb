/* A version while its files are being written. */
#pragma once

#include "library/dw-archive-private.h"

G_BEGIN_DECLS

typedef struct
{
  DwArchive *archive;
  const DwKeepRequest *request;
  GCancellable *cancellable;
  GHashTable *earlier; /* The DwArchivedFile of the latest version; empty if there is none. */

  gint64 row;
  gboolean is_rewritten;    /* Something that a reader sees changed other than by growing. */
  gboolean has_lost_extras; /* So did a file that no reader opens. */
  gboolean source_failed;   /* The error is a source's, and the database is well. */
} DwArchiveWriter;

/* Sets the fields after @earlier. */
gboolean dw_archive_writer_write (DwArchiveWriter *self, GError **error);

G_END_DECLS
