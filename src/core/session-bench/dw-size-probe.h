/* Measures what one short exchange with the stub model adds to an agent's store, in a sandbox.
 *
 * The latest result for each agent is kept in the state folder, as an object with "time" and, if
 * the program is installed, "version". Then come either "failure_class" and "error", as in a
 * prebump report, with the end of the agent's "output", or "bytes" with "sidecar_bytes" and
 * "growth" ("appended" or "rewritten", if seen) for files, or "cold_start_bytes" for a database.
 */
#pragma once

#include "agents/dw-context.h"

G_BEGIN_DECLS

/* Whether the agent is turned on, and can be pointed at the stub model. */
gboolean dw_size_probe_can_run (const DwAgent *agent);

/* Blocks, and starts the agent. Its failure is a result; this fails when cancelled, and if the
 * result cannot be kept. */
gboolean dw_size_probe_run (const DwContext *context, const DwAgent *agent,
                            GCancellable *cancellable, GError **error);

/* NULL if there is none. */
DwJson *dw_size_probe_load (const DwConfig *config, const DwAgent *agent);

G_END_DECLS
