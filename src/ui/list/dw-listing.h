/* Asks the index for the rows of the session list. */
#pragma once

#include "list/dw-session-item.h"

G_BEGIN_DECLS

/* What the user asked to see. Strings are NULL where anything will do. */
typedef struct
{
  char *text;
  gboolean is_regex;
  char *agent;
  char *project;
  char *machine;
  char *since; /* For dw_time_parse_bound(), so that "today" moves on at midnight. */
  gboolean starred;
} DwCriteria;

void dw_criteria_copy (DwCriteria *self, const DwCriteria *other);
void dw_criteria_clear (DwCriteria *self);
gboolean dw_criteria_has_filters (const DwCriteria *self);

typedef struct
{
  GPtrArray *items; /* DwSessionItem. */
  DwQuery *query;   /* NULL unless this is a search. */
  char *query_text;
  gboolean has_more; /* Than the limit. */
} DwListing;

/* Blocks. The subagents of the sessions whose keys are in @unfolded follow them, beyond @limit. A
 * bad regular expression is G_IO_ERROR_INVALID_ARGUMENT. */
DwListing *dw_listing_load (DwIndex *index, const DwCriteria *criteria, guint limit,
                            const char *const *unfolded, GCancellable *cancellable, GError **error);
void dw_listing_free (DwListing *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwListing, dw_listing_free)

G_END_DECLS
