/* Finding what a baseline lacks, in every session there is, and adding it. */
#pragma once

#include "check/dw-inventory.h"
#include "fingerprint/dw-baseline.h"

G_BEGIN_DECLS

typedef struct
{
  const DwAgent *agent;
  const DwJson *rules;
  DwSample *sample;
  guint n_sessions;
  GPtrArray *builds; /* The writers' versions, sorted, and ending in NULL. */
} DwRebuild;

typedef enum
{
  DW_REBUILD_RARE = 1 << 0,     /* New buckets are not expected of every sample. */
  DW_REBUILD_BREAKING = 1 << 1, /* The reader has learned them. */
} DwRebuildFlags;

/* Reads the newest @max_sessions, or with 0 all. */
DwRebuild *dw_rebuild_new (DwInventory *inventory, guint max_sessions);
void dw_rebuild_free (DwRebuild *self);

/* The same for the user's own sessions, and the last prebump run if that did not match. Sets
 * @is_breaking if the check has a finding that cannot be accepted. */
DwRebuild *dw_rebuild_new_for_user (DwIndex *index, const DwAgent *agent, guint max_sessions,
                                    gboolean *is_breaking, GError **error);

/* Nothing counts as old news here. */
JsonObject *dw_rebuild_diff (const DwRebuild *self, const DwBaseline *baseline);

/* Adds to @layer what @known lacks, but for names that look private, and gives the number of facts
 * that it added. The two may be the same. */
guint dw_rebuild_apply (const DwRebuild *self, const DwBaseline *known, DwBaseline *layer,
                        DwRebuildFlags flags);

/* Applies it to the user's accepted changes. */
gboolean dw_rebuild_accept (const DwRebuild *self, const DwConfig *config, gboolean is_breaking,
                            GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwRebuild, dw_rebuild_free)

G_END_DECLS
