#pragma once

#include "model/dw-tool-call.h"

G_BEGIN_DECLS

/* The arguments of @call if it is of @kind, else NULL. */
DwJson *dw_tool_call_dup_arguments (const DwEvent *call, DwToolKind kind);

/* Agents have different words for one thing. These take the first of @keys that @object has; text
 * must not be blank. */
const DwJson *dw_tool_call_pick (const DwJson *object, const char *const *keys);
const char *dw_tool_call_pick_text (const DwJson *object, const char *const *keys);

#define DW_KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })

G_END_DECLS
