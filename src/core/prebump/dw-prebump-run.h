/* One agent's part of a prebump run. */
#pragma once

#include "prebump/dw-prebump.h"

G_BEGIN_DECLS

/* Fails if the agent must not be started: its settings are not whole, or it has no baseline. */
gboolean dw_prebump_check_agent (const DwContext *context, const DwAgent *agent, gboolean live,
                                 GError **error);

/* Both fill in @entry, the agent's object in the report. The first keeps its files in @folder. */
DwPrebumpStatus dw_prebump_run_agent (const DwContext *context, const DwAgent *agent,
                                      const DwPrebumpOptions *options, const char *folder,
                                      JsonObject *entry, GCancellable *cancellable);
DwPrebumpStatus dw_prebump_refuse_agent (const DwAgent *agent, const GError *error,
                                         JsonObject *entry);

G_END_DECLS
