/* Compares what the reader makes of a fresh session with what the stub model served. This catches
 * a change of meaning that leaves every shape as it was. */
#pragma once

#include "prebump/dw-captured-session.h"

G_BEGIN_DECLS

/* A report's "readback": "ok", "compared" and "not_compared" with the names of the parts, and
 * "findings" of the kind "readback_mismatch". */
JsonObject *dw_readback_new (const DwCapturedSession *captured, const DwDriverRun *run,
                             const DwJson *script);

G_END_DECLS
