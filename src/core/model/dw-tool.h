/* The one mapping of every agent's tool names to what the tools do. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  DW_TOOL_OTHER,
  DW_TOOL_SHELL,
  DW_TOOL_READ,
  DW_TOOL_SEARCH,
  DW_TOOL_EDIT, /* Also a patch. */
  DW_TOOL_WRITE,
  DW_TOOL_WEB,
  DW_TOOL_TODO,
  DW_TOOL_PLAN,
  DW_TOOL_QUESTION,
  DW_TOOL_SUBAGENT,
  DW_TOOL_MCP,
} DwToolKind;

/* @name may be NULL. */
DwToolKind dw_tool_get_kind (const char *name);

/* Whether the tool takes a script that calls other tools, as `tools.NAME(ARGUMENTS)`. */
gboolean dw_tool_runs_scripts (const char *name);

/* The tool that did a call's work: @name, unless the script in @input calls just one tool. */
char *dw_tool_dup_name (const char *name, const char *input);

/* The kind of a call, which for a script is that of the tool that it calls. One that calls several
 * is a shell command if any of them is. Either argument may be NULL. */
DwToolKind dw_tool_classify (const char *name, const char *input);

/* Whether @name tells an MCP server and its tool. Only then are @server and @tool set. */
gboolean dw_tool_split_mcp_name (const char *name, char **server, char **tool);

G_END_DECLS
