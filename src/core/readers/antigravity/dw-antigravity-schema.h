/* The protobuf messages in a conversation's database. The vendor publishes no schema: the names are
 * Driftwood's own. */
#pragma once

#include "records/dw-protobuf.h"

G_BEGIN_DECLS

extern const DwProtoField dw_antigravity_step[];
extern const DwProtoField dw_antigravity_generation[];
extern const DwProtoField dw_antigravity_trajectory[];

G_END_DECLS
