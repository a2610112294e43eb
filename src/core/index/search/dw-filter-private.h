/* Evaluating a filter against the index. */
#pragma once

#include "index/search/dw-filter.h"
#include "index/storage/dw-database-private.h"

G_BEGIN_DECLS

/* A copy with only the conditions that a store decides: those on the agent and the machine. @self
 * may be NULL. */
DwFilter *dw_filter_copy_for_stores (const DwFilter *self);

/* A filter prepared for one query, with its dates parsed and its agents looked up. */
typedef struct DwMatcher DwMatcher;

/* @filter may be NULL. */
DwMatcher *dw_matcher_new (DwIndex *index, const DwFilter *filter);
void dw_matcher_free (DwMatcher *self);

/* Whether @session meets the filter's conditions. */
gboolean dw_matcher_matches (DwMatcher *self, const DwSession *session);

/* Runs @select, which is over "sessions AS s", for the listed sessions that match, newest first.
 * With @is_paged, the filter's offset and limit apply. @self must outlive the rows. */
sqlite3_stmt *dw_matcher_query (DwMatcher *self, const char *select, gboolean is_paged);

/* Gives a new connection the SQL function that dw_matcher_query() uses. */
void dw_matcher_register (sqlite3 *db);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwMatcher, dw_matcher_free)

G_END_DECLS
