/* What an agent's own recent sessions say about its format and its store. */
#pragma once

#include "check/dw-agent-result.h"
#include "check/sessions/dw-inventory-private.h"

G_BEGIN_DECLS

typedef struct
{
  DwInventory *inventory;
  const DwBaseline *baseline;
  GPtrArray *entries; /* Those of the inventory that were sampled, newest first. */

  /* The newest that is a proper session, else the newest, else NULL. */
  const DwInventoryEntry *newest;

  /* The caller may steal these. */
  DwSampleSummary *summary;
  char *writer_version; /* The highest. */
  DwDiff *diff;         /* NULL without both a sample and a usable baseline. */
  GPtrArray *probes;    /* DwProbeResult, of the usage probes that had records to look at. */
} DwSampling;

/* Samples every session within the freshness window, and at least the newest twenty. @baseline may
 * be NULL if the inventory is empty. */
DwSampling *dw_sampling_new (DwInventory *inventory, const DwBaseline *baseline);
void dw_sampling_free (DwSampling *self);

/* Whether a file that fits a layout is the agent's session, and not some other program's log. */
gboolean dw_sampling_admits (const DwInventory *inventory, const DwInventoryEntry *entry,
                             DwFingerprint *fingerprint);

/* In dw-layout-check.c. */
DwLayoutCheck *dw_layout_check_run (const DwSampling *sampling);

/* In dw-moved-sessions.c. The paths of some sessions that lie in the agent's own folders, fit none
 * of its layouts, and are at least as new as the sample. Never NULL. */
GStrv dw_moved_sessions_find (const DwSampling *sampling);

/* The DwNewRoot under which those @files would be read. */
GPtrArray *dw_moved_sessions_find_roots (const DwSampling *sampling, GStrv files);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwSampling, dw_sampling_free)

G_END_DECLS
