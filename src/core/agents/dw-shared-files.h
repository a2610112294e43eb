/* Lets a session read a file that the agent left under another of its roots. */
#pragma once

#include "agents/dw-agent.h"
#include "records/dw-store.h"

G_BEGIN_DECLS

/* The folder @root. Where it lacks a path that fits the descriptor's "shared_files", the agent's
 * other roots in the same home are tried. */
DwStore *dw_shared_files_new_store (const DwAgent *agent, const char *root, const char *machine);

G_END_DECLS
