/* What an agent's own recent sessions say about its format. */
#pragma once

#include "check/sessions/dw-inventory.h"
#include "fingerprint/dw-baseline.h"

G_BEGIN_DECLS

typedef struct
{
  DwInventory *inventory;
  const DwBaseline *baseline;
  DwSample *sample;
  GPtrArray *entries; /* Those of the inventory that were sampled, newest first. */
  const DwInventoryEntry
      *newest;          /* The newest that is a proper session, else the newest, else NULL. */
  gint64 time;          /* When its file last changed. */
  char *writer_version; /* The highest. */
  JsonObject *schema;   /* A report's "local_schema". */
  JsonObject *diff;     /* NULL without both a sample and a usable baseline. */
  JsonArray *probes;    /* Those of the descriptor's usage probes that had records to look at. */
} DwSampling;

/* Samples every session within the freshness window, and at least the newest twenty. */
DwSampling *dw_sampling_new (DwInventory *inventory, const DwBaseline *baseline);
void dw_sampling_free (DwSampling *self);

/* Whether a file that fits a layout is the agent's session, and not some other program's log. */
gboolean dw_sampling_admits (const DwInventory *inventory, const DwInventoryEntry *entry,
                             DwFingerprint *fingerprint);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwSampling, dw_sampling_free)

G_END_DECLS
