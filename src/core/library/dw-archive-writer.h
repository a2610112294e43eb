/* A version while its files are being written. */
#pragma once

#include "library/dw-archive-private.h"

G_BEGIN_DECLS

typedef struct
{
  DwCopies *copies;
  const DwKeepRequest *request;
  GCancellable *cancellable;
  GHashTable *earlier; /* The DwKeptFile of the latest version; empty if there is none. */

  gint64 row;
  gboolean is_rewritten;    /* Something that a reader sees changed other than by growing. */
  gboolean has_lost_extras; /* So did a file that no reader opens. */
  gboolean source_failed;   /* The error is a source's, and the database is well. */
} DwKeptDraft;

/* Sets the fields after @earlier. */
gboolean dw_kept_draft_write (DwKeptDraft *self, GError **error);

G_END_DECLS
