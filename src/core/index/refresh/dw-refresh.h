/* Brings the index up to date with the stores, newest sessions first. */
#pragma once

#include "index/dw-index.h"

G_BEGIN_DECLS

/* Called on the refreshing thread, several times a second, once what it counts can be listed. */
typedef void (*DwProgressFunc) (guint done, guint total, gpointer data);

typedef struct
{
  gboolean rebuild;
  DwProgressFunc progress; /* May be NULL. */
  gpointer data;
  gboolean is_eager; /* Commits after every step, however slow that is. */
} DwRefreshOptions;

typedef struct
{
  guint n_read; /* Units that were new or had changed. */
  guint n_removed;
  guint n_postponed;     /* In a database that stayed locked; the next refresh tries again. */
  GPtrArray *folders;    /* Absolute paths of the folders where sessions may appear or change. */
  GError *library_error; /* Why the library could not be read, or a copy not made; else NULL. */
} DwRefresh;

/* Waits while another thread or process is refreshing. @options may be NULL. */
DwRefresh *dw_index_refresh (DwIndex *self, const DwRefreshOptions *options,
                             GCancellable *cancellable, GError **error);
void dw_refresh_free (DwRefresh *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwRefresh, dw_refresh_free)

G_END_DECLS
