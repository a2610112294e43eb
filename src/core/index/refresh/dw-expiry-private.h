/* Mirrors: the copies that are made, unasked, of sessions that their agent will delete. */
#pragma once

#include "agents/dw-retention.h"
#include "index/storage/dw-database-private.h"

G_BEGIN_DECLS

/* What is known of one agent's sessions below one root. */
typedef struct
{
  DwRetention retention;
  guint n_present; /* Sessions that the agent still has there. */
} DwStoreState;

/* Loads each DwStoreState once. */
typedef struct DwStoreStates DwStoreStates;

DwStoreStates *dw_store_states_new (DwIndex *index);
void dw_store_states_free (DwStoreStates *self);

/* Needs a transaction. */
const DwStoreState *dw_store_states_get (DwStoreStates *self, const DwAgent *agent,
                                         const char *root);

/* Whether a session that is due at @due_at should be copied without delay. */
gboolean dw_store_state_is_urgent (const DwStoreState *self, gint64 due_at);

/* Decides on each mirror whose source has gone, and returns whether any changed. It must not be
 * called under the index's lock. */
gboolean dw_expiry_settle (DwIndex *index, gboolean never_wait, GCancellable *cancellable,
                           GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwStoreStates, dw_store_states_free)

G_END_DECLS
