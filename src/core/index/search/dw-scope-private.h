/* The sessions that a search covers: those that its filters and exclusions let through. */
#pragma once

#include "index/search/dw-candidates-private.h"
#include "index/search/dw-filter-private.h"
#include "index/search/dw-query-private.h"

G_BEGIN_DECLS

typedef struct
{
  gint64 reading_id;
  const char *title;           /* Valid UTF-8, or "". */
  gsize searched_title_length; /* 0 if the query leaves titles out. */

  /* Private. */
  gboolean is_judged;
  gboolean is_admitted;
} DwListed;

typedef struct
{
  DwIndex *index;
  DwQuery *query; /* With its tags bound. */
  GArray
      *sessions; /* DwListed, newest first. Only the filter outside the query has been applied. */

  /* Private. */
  GStringChunk *titles;
  DwMatcher *matcher;
  DwCandidates *excluded;
} DwScope;

/* It is good until the transaction ends. @filter may be NULL, and its paging is ignored. */
DwScope *dw_scope_new (DwIndex *index, const DwQuery *query, const DwFilter *filter,
                       GCancellable *cancellable);
void dw_scope_free (DwScope *self);

/* Whether it passes the query's own filters and has no excluded word. That takes reading, so ask
 * last. Any thread may ask. */
gboolean dw_scope_admits (DwScope *self, DwListed *session);

gboolean dw_scope_title_has (DwScope *self, const DwListed *session, const DwNeedle *needle);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwScope, dw_scope_free)

G_END_DECLS
