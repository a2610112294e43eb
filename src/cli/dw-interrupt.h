/* Turns Ctrl+C and its kin into a cancellation, so that a command can end what it started. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef struct DwInterrupt DwInterrupt;

DwInterrupt *dw_interrupt_new (void);
GCancellable *dw_interrupt_get_cancellable (DwInterrupt *self);

/* If a signal came, this ends the process by it, as the calling shell expects. */
void dw_interrupt_free (DwInterrupt *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwInterrupt, dw_interrupt_free)

G_END_DECLS
