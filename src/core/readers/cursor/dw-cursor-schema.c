#include "readers/cursor/dw-cursor-schema.h"

static const DwProtoField context_size[] = {
  { 1, "used", DW_PROTO_INT },
  { 2, "max", DW_PROTO_INT },
  { 0 },
};

static const DwProtoField repository[] = {
  { 1, "path", DW_PROTO_STRING },
  { 2, "branch", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField turn_timing[] = {
  { 1, "duration", DW_PROTO_INT },
  { 2, "time", DW_PROTO_INT },
  { 0 },
};

const DwProtoField dw_cursor_proto_root[] = {
  { 1, "messages", DW_PROTO_BYTES, NULL, TRUE },
  { 2, "older_turns", DW_PROTO_UNREAD },
  { 5, "context", DW_PROTO_MESSAGE, context_size },
  { 6, "summary", DW_PROTO_BYTES },
  { 8, "turns", DW_PROTO_BYTES, NULL, TRUE },
  { 9, "workspaces", DW_PROTO_STRING, NULL, TRUE },
  { 11, "older_archive", DW_PROTO_BYTES },
  { 13, "archives", DW_PROTO_BYTES, NULL, TRUE },
  { 14, "timings", DW_PROTO_MESSAGE, turn_timing, TRUE },
  { 21, "repositories", DW_PROTO_MESSAGE, repository, TRUE },
  { 26, "started", DW_PROTO_INT },
  DW_PROTO_OTHERS_UP_TO (37),
};

const DwProtoField dw_cursor_proto_summary[] = {
  { 1, "text", DW_PROTO_STRING },
  { 0 },
};

const DwProtoField dw_cursor_proto_archive[] = {
  { 1, "messages", DW_PROTO_BYTES, NULL, TRUE },
  { 2, "summary", DW_PROTO_STRING },
  DW_PROTO_OTHERS_UP_TO (4),
};

static const DwProtoField agent_turn[] = {
  { 1, "prompt", DW_PROTO_BYTES },
  { 2, "steps", DW_PROTO_BYTES, NULL, TRUE },
  { 0 },
};

static const DwProtoField shell_turn[] = {
  { 1, "command", DW_PROTO_BYTES },
  { 2, "output", DW_PROTO_BYTES },
  { 0 },
};

const DwProtoField dw_cursor_proto_turn[] = {
  { 1, "agent", DW_PROTO_MESSAGE, agent_turn },
  { 2, "shell", DW_PROTO_MESSAGE, shell_turn },
  { 0 },
};

const DwProtoField dw_cursor_proto_shell_command[] = {
  { 1, "command", DW_PROTO_STRING },
  { 0 },
};

const DwProtoField dw_cursor_proto_shell_output[] = {
  { 1, "stdout", DW_PROTO_STRING },
  { 2, "stderr", DW_PROTO_STRING },
  { 3, "exit_code", DW_PROTO_INT },
  { 0 },
};

static const DwProtoField image_with_id[] = {
  { 2, "data", DW_PROTO_BYTES },
  { 0 },
};

static const DwProtoField image[] = {
  { 1, "blob", DW_PROTO_BYTES },
  { 3, "path", DW_PROTO_STRING },
  { 7, "media_type", DW_PROTO_STRING },
  { 8, "data", DW_PROTO_BYTES },
  { 9, "stored", DW_PROTO_MESSAGE, image_with_id },
  { 0 },
};

static const DwProtoField prompt_context[] = {
  { 1, "images", DW_PROTO_MESSAGE, image, TRUE },
  { 0 },
};

const DwProtoField dw_cursor_proto_prompt[] = {
  { 1, "text", DW_PROTO_STRING },       { 3, "context", DW_PROTO_MESSAGE, prompt_context },
  { 5, "is_simulated", DW_PROTO_BOOL }, { 18, "text_blob", DW_PROTO_BYTES },
  { 25, "time", DW_PROTO_INT },         { 0 },
};

/* A tool has its arguments in field 1, and in field 2 a result of which only "success" is one. */
static const DwProtoField reason[] = {
  { 1, "message", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField shell_args[] = {
  { 1, "command", DW_PROTO_STRING },
  { 2, "cwd", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField shell_output[] = {
  { 3, "exit_code", DW_PROTO_INT },
  { 5, "stdout", DW_PROTO_STRING },
  { 6, "stderr", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField shell_result[] = {
  { 1, "success", DW_PROTO_MESSAGE, shell_output },
  { 2, "failure", DW_PROTO_MESSAGE, shell_output },
  { 3, "timeout", DW_PROTO_UNREAD },
  { 4, "rejected", DW_PROTO_UNREAD },
  { 5, "spawn_error", DW_PROTO_UNREAD },
  { 7, "denied", DW_PROTO_UNREAD },
  { 0 },
};

static const DwProtoField shell[] = {
  { 1, "args", DW_PROTO_MESSAGE, shell_args },
  { 2, "result", DW_PROTO_MESSAGE, shell_result },
  { 0 },
};

static const DwProtoField read_args[] = {
  { 1, "path", DW_PROTO_STRING },
  { 2, "offset", DW_PROTO_INT },
  { 3, "limit", DW_PROTO_INT },
  { 0 },
};

static const DwProtoField read_output[] = {
  { 1, "text", DW_PROTO_STRING },
  { 10, "text_blob", DW_PROTO_BYTES },
  { 0 },
};

static const DwProtoField read_result[] = {
  { 1, "success", DW_PROTO_MESSAGE, read_output },
  { 2, "failure", DW_PROTO_MESSAGE, reason },
  { 0 },
};

static const DwProtoField read_file[] = {
  { 1, "args", DW_PROTO_MESSAGE, read_args },
  { 2, "result", DW_PROTO_MESSAGE, read_result },
  { 0 },
};

static const DwProtoField edit_args[] = {
  { 1, "path", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField edit_output[] = {
  { 5, "diff", DW_PROTO_STRING },
  { 8, "message", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField edit_result[] = {
  { 1, "success", DW_PROTO_MESSAGE, edit_output },
  { 0 },
};

static const DwProtoField edit[] = {
  { 1, "args", DW_PROTO_MESSAGE, edit_args },
  { 2, "result", DW_PROTO_MESSAGE, edit_result },
  { 0 },
};

static const DwProtoField mcp_args[] = {
  { 1, "name", DW_PROTO_STRING },
  { 2, "arguments", DW_PROTO_MAP },
  { 0 },
};

static const DwProtoField mcp_text[] = {
  { 1, "text", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField mcp_content[] = {
  { 1, "content", DW_PROTO_MESSAGE, mcp_text },
  { 0 },
};

static const DwProtoField mcp_output[] = {
  { 1, "parts", DW_PROTO_MESSAGE, mcp_content, TRUE },
  { 2, "is_error", DW_PROTO_BOOL },
  { 0 },
};

static const DwProtoField mcp_result[] = {
  { 1, "success", DW_PROTO_MESSAGE, mcp_output },
  { 0 },
};

static const DwProtoField mcp[] = {
  { 1, "args", DW_PROTO_MESSAGE, mcp_args },
  { 2, "result", DW_PROTO_MESSAGE, mcp_result },
  { 0 },
};

static const DwProtoField task_args[] = {
  { 1, "description", DW_PROTO_STRING },
  { 2, "prompt", DW_PROTO_STRING },
  { 4, "model", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField task_output[] = {
  { 2, "child", DW_PROTO_STRING },
  { 0 },
};

static const DwProtoField task_result[] = {
  { 1, "success", DW_PROTO_MESSAGE, task_output },
  { 2, "failure", DW_PROTO_MESSAGE, reason },
  { 0 },
};

static const DwProtoField task[] = {
  { 1, "args", DW_PROTO_MESSAGE, task_args },
  { 2, "result", DW_PROTO_MESSAGE, task_result },
  { 0 },
};

static const DwProtoField truncated[] = {
  { 1, "original", DW_PROTO_BYTES },
  { 0 },
};

static const DwProtoField call[] = {
  { 1, "Shell", DW_PROTO_MESSAGE, shell },
  { 3, "Delete", DW_PROTO_UNREAD },
  { 4, "Glob", DW_PROTO_UNREAD },
  { 5, "Grep", DW_PROTO_UNREAD },
  { 8, "Read", DW_PROTO_MESSAGE, read_file },
  { 9, "UpdateTodos", DW_PROTO_UNREAD },
  { 10, "ReadTodos", DW_PROTO_UNREAD },
  { 12, "Edit", DW_PROTO_MESSAGE, edit },
  { 13, "Ls", DW_PROTO_UNREAD },
  { 14, "ReadLints", DW_PROTO_UNREAD },
  { 15, "Mcp", DW_PROTO_MESSAGE, mcp },
  { 16, "SemanticSearch", DW_PROTO_UNREAD },
  { 17, "CreatePlan", DW_PROTO_UNREAD },
  { 18, "WebSearch", DW_PROTO_UNREAD },
  { 19, "Task", DW_PROTO_MESSAGE, task },
  { 23, "AskQuestion", DW_PROTO_UNREAD },
  { 24, "Fetch", DW_PROTO_UNREAD },
  { 25, "SwitchMode", DW_PROTO_UNREAD },
  { 28, "GenerateImage", DW_PROTO_UNREAD },
  { 31, "WriteShellStdin", DW_PROTO_UNREAD },
  { 34, "truncated", DW_PROTO_MESSAGE, truncated },
  { 37, "WebFetch", DW_PROTO_UNREAD },
  { 57, "id", DW_PROTO_STRING },
  { 59, "started", DW_PROTO_INT },
  { 60, "ended", DW_PROTO_INT },
  { 0 },
};

static const DwProtoField reply[] = {
  { 1, "text", DW_PROTO_STRING },
  { 2, "time", DW_PROTO_INT },
  { 0 },
};

static const DwProtoField thinking[] = {
  { 1, "text", DW_PROTO_STRING },
  { 0 },
};

const DwProtoField dw_cursor_proto_step[] = {
  { 1, "reply", DW_PROTO_MESSAGE, reply },
  { 2, "call", DW_PROTO_MESSAGE, call },
  { 3, "thinking", DW_PROTO_MESSAGE, thinking },
  { 0 },
};
