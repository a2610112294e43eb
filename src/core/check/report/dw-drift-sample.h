/* Redacted records that show an agent's findings, for a bug report. */
#pragma once

#include "index/dw-index.h"

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

/* JSON lines: the first record of each of @findings, up to twenty; perhaps none. If anything in
 * them looks private, this fails with G_IO_ERROR_PERMISSION_DENIED and says why. */
char *dw_drift_sample_collect (DwIndex *index, const DwAgent *agent, JsonArray *findings,
                               GError **error);

G_END_DECLS
