/* Reads one agent's store for the gates: the newest sessions closely, and the rest for its size. */
#pragma once

#include "index/dw-index.h"
#include "session-bench/dw-card.h"
#include "session-bench/dw-session-stats-private.h"

G_BEGIN_DECLS

/* Sessions with a reply. Their subagents come on top. */
#define DW_STORE_STATS_SAMPLE_SIZE 50

typedef struct
{
  DwSessionStats *session_stats;
  guint position; /* Of the session, or of the one that started this subagent; 0 is the newest. */
  gboolean is_subagent;
} DwSampled;

typedef struct
{
  const DwAgent *agent;
  GArray *sample;  /* DwSampled, newest first, and then a zeroed one. */
  guint n_sampled; /* Without subagents. */

  /* Over every session. */
  guint n_sessions;
  guint n_compressed;
  guint n_unread;
  char *unread_cause; /* Of the first. */
  gint64 total_bytes;
  gint64 content_bytes;
  GHashTable *traits; /* DwTraits by the interned name of each layout that holds a session. */
} DwStoreStats;

#define DW_STORE_STATS_FOREACH(sampled, stats)                                                     \
  for (const DwSampled *sampled = &g_array_index ((stats)->sample, DwSampled, 0);                  \
       (sampled)->session_stats != NULL; (sampled)++)

/* Blocks. It takes the sessions of this computer from the index, but reads the store itself. A
 * session that cannot be read is counted; this fails only when cancelled or if the index does. */
DwStoreStats *dw_store_stats_new (DwIndex *index, const DwAgent *agent, GCancellable *cancellable,
                                  GError **error);
void dw_store_stats_free (DwStoreStats *self);

/* Fills in the cells of the 14 gates that a store can answer, and dates them @today. Their
 * thresholds, but for S2 and S3, are Driftwood's. */
void dw_store_gates_judge (DwCard *card, const DwStoreStats *stats, const DwThresholds *thresholds,
                           const char *today);

/* The format versions that the sample names, sorted. */
GStrv dw_store_gates_dup_versions (const DwStoreStats *stats);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwStoreStats, dw_store_stats_free)

G_END_DECLS
