/* The usage of each response, and which session owns a response that several repeat. */
#pragma once

#include "index/storage/dw-database.h"
#include "model/dw-session.h"

#include <string.h>

G_BEGIN_DECLS

/* Stores the DwUsage of a reading. @totals has the sums of what @row holds already, and gains what
 * is added; a response that is there already counts once. */
void dw_usage_table_add (DwIndex *index, gint64 row, GArray *usage, DwSession *totals);

/* Gives each repeated response to the listed session that began first, whatever the order in which
 * they were indexed, and corrects the sessions' totals. */
void dw_usage_table_deduplicate (DwIndex *index);

/* Steps through a blob of keys. The lowest bit of each says whether it is global. */
static inline gboolean
dw_usage_table_next_key (DwUnpacker *keys, guint64 *key)
{
  if (keys->at == NULL || (gsize) (keys->end - keys->at) < sizeof *key)
    return FALSE;

  memcpy (key, keys->at, sizeof *key);
  keys->at += sizeof *key;
  return TRUE;
}

typedef void (*DwUsageFunc) (gint64 row, const DwUsage *usage, gpointer data);

/* The responses that @row owns. */
void dw_usage_table_foreach (DwIndex *index, gint64 row, DwUsageFunc func, gpointer data);
void dw_usage_table_store_totals (DwIndex *index, gint64 row, const DwSession *totals);

G_END_DECLS
