/* All that one reading of a session shows, reduced to hashes and counts, so that two readings can
 * be compared. Unread events and hidden ones are left out. */
#pragma once

#include "pass/dw-pass.h"

G_BEGIN_DECLS

typedef struct
{
  DwReading *reading;
  GArray *events;    /* Sorted by hash. */
  guint64 details;   /* A hash of the title, the folder and the like. */
  guint64 inputs;    /* A hash of the tools' arguments. */
  guint64 n_parts;   /* Each text, call and result counts once, and so does being listed. */
  guint64 n_notices; /* These are no parts. */
} DwOutcome;

/* Blocks, and fails as dw_pass_run() does. @options may be NULL, and must have no sink. */
DwOutcome *dw_outcome_new (DwUnit *unit, const DwPassOptions *options, GCancellable *cancellable,
                           GError **error);
void dw_outcome_free (DwOutcome *self);

/* What @self lacks of @whole, or has wrong. */
DwLoss dw_outcome_compare (const DwOutcome *self, const DwOutcome *whole);

/* Whether @self has more parts than @other, or as many and something that @other has none of. */
gboolean dw_outcome_is_fuller (const DwOutcome *self, const DwOutcome *other);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwOutcome, dw_outcome_free)

G_END_DECLS
