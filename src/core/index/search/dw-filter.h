#pragma once

#include "index/dw-catalog.h"
#include "index/storage/dw-database.h"

G_BEGIN_DECLS

/* Runs @select, which is over "sessions AS s", for the listed sessions that pass @filter, newest
 * first. With @is_paged, the filter's offset and limit hold too. */
sqlite3_stmt *dw_filter_query (DwIndex *index, const char *select, const DwFilter *filter,
                               gboolean is_paged);

G_END_DECLS
