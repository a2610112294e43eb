/* Commands from the user's config that watch what can change apart from sessions. */
#pragma once

#include "json/dw-json-builder.h"

G_BEGIN_DECLS

/* Runs the descriptor's "weekly.probes" in order, and leaves their logs in @folder, which is made
 * if need be. Gives a report's "weekly.probes"; never NULL. One with "asks_vendor" has the agent's
 * own program use the network, and is left out unless @can_ask_vendor. */
JsonArray *dw_probes_run (const DwJson *descriptor, const char *folder, gboolean can_ask_vendor,
                          GCancellable *cancellable);

G_END_DECLS
