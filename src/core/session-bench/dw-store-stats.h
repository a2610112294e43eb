/* Reads one agent's store for the gates: the newest sessions closely, and the rest for its size. */
#pragma once

#include "index/dw-index.h"
#include "session-bench/dw-session-stats.h"

G_BEGIN_DECLS

/* Sessions with a reply. Their subagents come on top. */
#define DW_CENSUS_SAMPLE_SIZE 50

typedef struct
{
  DwInspection *inspection;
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
} DwCensus;

#define DW_CENSUS_FOREACH(sampled, census)                                                         \
  for (const DwSampled *sampled = &g_array_index ((census)->sample, DwSampled, 0);                 \
       (sampled)->inspection != NULL; (sampled)++)

/* Blocks. It takes the sessions of this computer from the index, but reads the store itself. A
 * session that cannot be read is counted; this fails only when cancelled or if the index does. */
DwCensus *dw_census_take (DwIndex *index, const DwAgent *agent, GCancellable *cancellable,
                          GError **error);
void dw_census_free (DwCensus *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwCensus, dw_census_free)

G_END_DECLS
