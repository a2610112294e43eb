/* Whether sessions lie where the browser expects them, with the files that it needs beside them. */
#pragma once

#include "check/sessions/dw-sampling.h"

G_BEGIN_DECLS

/* A report's "discovery_path_contract". */
JsonObject *dw_layout_check_run (const DwSampling *sampling);

/* With no sessions and no strays a contract is not "ok", but has not failed either. @contract may
 * be NULL. */
gboolean dw_layout_check_has_failed (JsonObject *contract);

G_END_DECLS
