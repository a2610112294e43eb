/* The usage of each response, and which session owns a response that several repeat. */
#pragma once

#include "index/storage/dw-database-private.h"
#include "model/dw-session.h"

G_BEGIN_DECLS

/* Stores the DwUsage of a reading. @totals has the sums of what @reading_id holds already, and
 * gains what is added; a response that is there already counts once. */
void dw_usage_table_add (DwIndex *index, gint64 reading_id, GArray *usage, DwSession *totals);

/* Gives each repeated response to the listed session that began first, whatever the order in which
 * they were indexed, and corrects the sessions' totals. */
void dw_usage_table_deduplicate (DwIndex *index);

typedef void (*DwUsageFunc) (gint64 reading_id, const DwUsage *usage, gpointer data);

/* The responses that @reading_id owns. */
void dw_usage_table_foreach (DwIndex *index, gint64 reading_id, DwUsageFunc func, gpointer data);

/* Appends all of its responses, also those that count in another session. */
void dw_usage_table_load (DwIndex *index, gint64 reading_id, GArray *usage);
void dw_usage_table_store_totals (DwIndex *index, gint64 reading_id, const DwSession *totals);

G_END_DECLS
