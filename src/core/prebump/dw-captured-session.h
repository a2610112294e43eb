/* Finds the session that a run wrote, and reads it. */
#pragma once

#include "check/dw-prebump-result.h"
#include "pass/dw-memory-session.h"
#include "prebump/dw-driver.h"

G_BEGIN_DECLS

typedef struct
{
  DwUnit *unit;
  char *path;              /* Absolute, of the unit's main file. */
  DwMemorySession *loaded; /* NULL for a container whose sessions cannot be listed. */
  DwFingerprint *fingerprint;
  GHashTable *types; /* The "type" of each record. */
  guint n_bad_records;
  gboolean has_marker;
} DwCapturedSession;

/* Fails if there is none, or if it is not where the reader looks. */
DwCapturedSession *dw_captured_session_find (const DwAgent *agent, const DwDriverRun *run,
                                             GCancellable *cancellable, GError **error);
void dw_captured_session_free (DwCapturedSession *self);

/* Fails unless the session keeps the descriptor's "prebump.discover_session". */
gboolean dw_captured_session_check_contract (const DwCapturedSession *self, const DwDriverRun *run,
                                             GError **error);

/* Copies the session's files to the same places below @folder as they had below the run's home,
 * with secrets masked, and reads the copy. */
DwCapturedSession *dw_captured_session_keep (const DwCapturedSession *self, const DwDriverRun *run,
                                             const char *folder, GCancellable *cancellable,
                                             GError **error);

/* In dw-readback.c. Compares the reader's output with what the stub model served of @script. */
DwReadback *dw_captured_session_read_back (const DwCapturedSession *captured,
                                           const DwDriverRun *run, const DwJson *script);

/* May be NULL. */
const DwSession *dw_captured_session_get_session (const DwCapturedSession *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwCapturedSession, dw_captured_session_free)

G_END_DECLS
