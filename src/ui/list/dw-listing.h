/* Asks the index for the rows of the session list. */
#pragma once

#include "common/dw-criteria.h"
#include "jobs/dw-job-runner.h"
#include "list/dw-session-item.h"

G_BEGIN_DECLS

typedef struct
{
  GPtrArray *items; /* DwSessionItem. */
  DwQuery *query;   /* NULL unless this is a search. */
  char *query_text;
  gboolean has_more; /* Than the limit. */
} DwListing;

/* Blocks. The subagents of the sessions whose keys are in @unfolded follow them, beyond @limit. A
 * bad regular expression is G_IO_ERROR_INVALID_ARGUMENT. */
DwListing *dw_listing_load (DwService *service, const DwCriteria *criteria, guint limit,
                            const char *const *unfolded, GCancellable *cancellable, GError **error);
void dw_listing_free (DwListing *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwListing, dw_listing_free)

G_END_DECLS
