/* Notices when the newest sessions stop yielding what earlier ones did: replies for prompts,
 * results for calls, and each token count that a model used to have. No name need be new for that.
 */
#pragma once

#include "fingerprint/dw-sample.h"

G_BEGIN_DECLS

typedef struct DwYieldWatch DwYieldWatch;

DwYieldWatch *dw_yield_watch_new (void);
void dw_yield_watch_free (DwYieldWatch *self);

/* @missing has the token counts for which the session's records lack a key. A count that is stored
 * as 0 is the agent's own figure, and no loss. */
void dw_yield_watch_add (DwYieldWatch *self, DwFingerprint *fingerprint, const DwOrigin *origin,
                         guint64 build, DwYieldSet missing);

/* Whether some session lacks a count that older ones may show its model to have had. */
gboolean dw_yield_watch_wants_history (const DwYieldWatch *self);

/* Sets a DW_FACT_SHORTFALL in @shapes for each yield that is gone. Returns what they cost. */
DwLoss dw_yield_watch_report (const DwYieldWatch *self, DwShapes *shapes);

G_END_DECLS
