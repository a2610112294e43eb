/* Decides when something that follows changing data is loaded again.
 *
 * A change does not cancel a running load, or constant changes would keep any load from finishing.
 * Each load is followed by a rest in proportion to its duration, so that an agent that writes
 * without a break does not keep a core busy. Main thread only.
 */
#pragma once

#include "jobs/dw-job-runner.h"

G_BEGIN_DECLS

typedef struct DwReloader DwReloader;

/* Starts one job with @cancellable. The job's callback must call dw_reloader_done(). */
typedef void (*DwReloadFunc) (gpointer owner, GCancellable *cancellable);

/* Nothing is loaded until it is invalidated or restarted. */
DwReloader *dw_reloader_new (DwReloadFunc func, gpointer owner, guint rest_factor,
                             guint longest_rest_ms);

/* Cancels the running load. */
void dw_reloader_free (DwReloader *self);

/* Loads now, or after the running load and its rest. */
void dw_reloader_invalidate (DwReloader *self);

/* Cancels the running load or the rest, and loads now. */
void dw_reloader_restart (DwReloader *self);

void dw_reloader_done (DwReloader *self, GAsyncResult *result);

/* While it is paused no load starts; one that became due starts when the pause ends. */
void dw_reloader_set_paused (DwReloader *self, gboolean is_paused);

/* Whether no load is running or due. */
gboolean dw_reloader_is_current (DwReloader *self);

G_END_DECLS
