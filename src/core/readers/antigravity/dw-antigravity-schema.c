#include "readers/antigravity/dw-antigravity-schema.h"

static const DwProtoField moment[] = {
  { 1, "seconds", DW_PROTO_INT },
  { 2, "nanos", DW_PROTO_INT },
  { 0 },
};

static const DwProtoField usage[] = {
  { 2, "input", DW_PROTO_INT },       { 3, "output", DW_PROTO_INT },
  { 4, "cache_write", DW_PROTO_INT }, { 5, "cache_read", DW_PROTO_INT },
  DW_PROTO_OTHERS_UP_TO (11),
};

static const DwProtoField call[] = {
  { 1, "id", DW_PROTO_STRING },
  { 2, "name", DW_PROTO_STRING },
  { 3, "arguments", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField model[] = {
  { 8, "name", DW_PROTO_STRING },
  { 20, "label", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField metadata[] = {
  { 1, "created", DW_PROTO_MESSAGE, moment },   { 4, "call", DW_PROTO_MESSAGE, call },
  { 8, "completed", DW_PROTO_MESSAGE, moment }, { 9, "usage", DW_PROTO_MESSAGE, usage },
  { 24, "model", DW_PROTO_MESSAGE, model },     { 0 },
};

static const DwProtoField failure[] = {
  { 1, "message", DW_PROTO_STRING },
  { 2, "short", DW_PROTO_STRING },
  { 3, "full", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField text[] = {
  { 1, "text", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField prompt[] = {
  { 1, "query", DW_PROTO_STRING },
  { 2, "text", DW_PROTO_STRING },
  { 3, "items", DW_PROTO_MESSAGE, text, TRUE },
  { 0 },
};

static const DwProtoField response[] = {
  { 1, "text", DW_PROTO_STRING },
  { 3, "thinking", DW_PROTO_STRING },
  { 7, "calls", DW_PROTO_MESSAGE, call, TRUE },
  { 0 },
};

static const DwProtoField checkpoint[] = {
  { 4, "title", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField command_output[] = {
  { 1, "full", DW_PROTO_STRING },
  { 2, "clipped", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField command[] = {
  { 6, "exit_code", DW_PROTO_INT },
  { 21, "output", DW_PROTO_MESSAGE, command_output },
  { 23, "command", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField view_file[] = {
  { 1, "path", DW_PROTO_STRING },
  { 4, "output", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField list_dir[] = {
  { 1, "path", DW_PROTO_STRING },
  { 2, "output", DW_PROTO_STRING, NULL, TRUE },
  { 0 },
};

static const DwProtoField grep_search[] = {
  { 1, "query", DW_PROTO_STRING },
  { 3, "output", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField mcp_tool[] = {
  { 1, "server", DW_PROTO_STRING },
  { 2, "call", DW_PROTO_MESSAGE, call },
  { 3, "output", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField search_web[] = {
  { 1, "query", DW_PROTO_STRING },
  { 5, "output", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField model_error[] = {
  { 3, "error", DW_PROTO_MESSAGE, failure },
  { 0 },
};

const DwProtoField dw_antigravity_step[] = {
  { 1, "step_type", DW_PROTO_INT },
  { 4, "status", DW_PROTO_INT },
  { 5, "metadata", DW_PROTO_MESSAGE, metadata },
  { 13, "grep_search", DW_PROTO_MESSAGE, grep_search },
  { 14, "view_file", DW_PROTO_MESSAGE, view_file },
  { 15, "list_dir", DW_PROTO_MESSAGE, list_dir },
  { 19, "prompt", DW_PROTO_MESSAGE, prompt },
  { 20, "response", DW_PROTO_MESSAGE, response },
  { 24, "model_error", DW_PROTO_MESSAGE, model_error },
  { 28, "run_command", DW_PROTO_MESSAGE, command },
  { 30, "checkpoint", DW_PROTO_MESSAGE, checkpoint },
  { 31, "error", DW_PROTO_MESSAGE, failure },
  { 42, "search_web", DW_PROTO_MESSAGE, search_web },
  { 47, "mcp_tool", DW_PROTO_MESSAGE, mcp_tool },
  { 0 },
};

static const DwProtoField request[] = {
  { 4, "usage", DW_PROTO_MESSAGE, usage },
  { 19, "model", DW_PROTO_STRING },
  { 21, "label", DW_PROTO_STRING },
  DW_PROTO_OTHERS_UP_TO (21),
};

const DwProtoField dw_antigravity_generation[] = {
  { 1, "request", DW_PROTO_MESSAGE, request },
  { 2, "steps", DW_PROTO_INT, NULL, TRUE },
  DW_PROTO_OTHERS_UP_TO (8),
};

static const DwProtoField workspace[] = {
  { 1, "uri", DW_PROTO_STRING },
  { 4, "branch", DW_PROTO_STRING },
  { 0 },
};

const DwProtoField dw_antigravity_trajectory[] = {
  { 1, "workspace", DW_PROTO_MESSAGE, workspace },
  { 2, "created", DW_PROTO_MESSAGE, moment },
  { 6, "id", DW_PROTO_STRING },
  { 7, "workspace_uri", DW_PROTO_STRING },
  { 0 },
};
