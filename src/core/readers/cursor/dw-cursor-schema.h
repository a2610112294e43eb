/* The protobuf messages in a chat's store.db. The vendor publishes no schema: the names are
 * Driftwood's own. Bytes are the id of a blob, unless they are an image's "data". */
#pragma once

#include "records/dw-protobuf.h"

G_BEGIN_DECLS

extern const DwProtoField dw_cursor_proto_root[];
extern const DwProtoField dw_cursor_proto_summary[];
extern const DwProtoField dw_cursor_proto_archive[];
extern const DwProtoField dw_cursor_proto_turn[];
extern const DwProtoField dw_cursor_proto_shell_command[];
extern const DwProtoField dw_cursor_proto_shell_output[];
extern const DwProtoField dw_cursor_proto_prompt[];
extern const DwProtoField dw_cursor_proto_step[];

G_END_DECLS
