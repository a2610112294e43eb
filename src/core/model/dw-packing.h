/* Responses and sessions in the encoding of base/dw-pack.h. The library stores these forms, so what
 * an earlier version packed must always unpack. */
#pragma once

#include "base/dw-pack.h"
#include "model/dw-session.h"

G_BEGIN_DECLS

/* All but the key, as it differs from @previous, which is all zero for the first of a run. */
void dw_usage_pack (GString *packed, const DwUsage *usage, DwUsage *previous);

/* On entry @usage holds the previous response. */
void dw_usage_unpack (DwUnpacker *packed, DwUsage *usage);

/* An array of DwUsage, with their keys. Unpacking appends to @usage. */
void dw_usage_list_pack (GString *packed, const GArray *usage);
void dw_usage_list_unpack (DwUnpacker *packed, GArray *usage);

/* The session's id, folders, model, relatives and times: nothing that was said in it. */
void dw_session_pack_facts (GString *packed, const DwSession *session);
void dw_session_unpack_facts (DwUnpacker *packed, DwSession *session);

G_END_DECLS
