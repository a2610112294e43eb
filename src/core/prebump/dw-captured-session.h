/* Finds the session that a run wrote, and reads it. */
#pragma once

#include "fingerprint/dw-fingerprint.h"
#include "pass/dw-memory-session.h"
#include "prebump/dw-driver.h"

G_BEGIN_DECLS

typedef struct
{
  DwUnit *unit;
  char *path;       /* Absolute, of the unit's main file. */
  DwLoaded *loaded; /* NULL for a container whose sessions cannot be listed. */
  DwFingerprint *fingerprint;
  GHashTable *types; /* The "type" of each record. */
  guint n_bad_records;
  gboolean has_marker;
} DwHarvest;

/* Fails if there is none, or if it is not where the reader looks. */
DwHarvest *dw_harvest_find (const DwAgent *agent, const DwDriverRun *run, GCancellable *cancellable,
                            GError **error);
void dw_harvest_free (DwHarvest *self);

/* Fails unless the session keeps the descriptor's "prebump.discover_session". */
gboolean dw_harvest_check_contract (const DwHarvest *self, const DwDriverRun *run, GError **error);

/* Copies the session's files to the same places below @folder as they had below the run's home,
 * with secrets masked, and reads the copy. */
DwHarvest *dw_harvest_keep (const DwHarvest *self, const DwDriverRun *run, const char *folder,
                            GCancellable *cancellable, GError **error);

/* May be NULL. */
const DwSession *dw_harvest_get_session (const DwHarvest *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwHarvest, dw_harvest_free)

G_END_DECLS
