/* Measures what changes to a format cost a session: it reads the session again with each suspected
 * change undone, and compares. */
#pragma once

#include "pass/dw-pass.h"

G_BEGIN_DECLS

/* One serves the sessions of one agent, and remembers which suspicions came to nothing. */
typedef struct DwLossMeter DwLossMeter;

DwLossMeter *dw_loss_meter_new (GCancellable *cancellable);
void dw_loss_meter_free (DwLossMeter *self);

/* Whether the session of @fingerprint is worth reading again. Nearly always it is not. */
gboolean dw_loss_meter_suspects (DwLossMeter *self, DwFingerprint *fingerprint);

/* Blocks. Replaces @fingerprint with a new one of @unit that has the losses and their repairs,
 * unless the unit cannot be read now. */
void dw_loss_meter_measure (DwLossMeter *self, DwUnit *unit, DwFingerprint **fingerprint);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwLossMeter, dw_loss_meter_free)

G_END_DECLS
