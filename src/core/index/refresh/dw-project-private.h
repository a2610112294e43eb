#pragma once

#include "agents/dw-context.h"

G_BEGIN_DECLS

/* The repository that @cwd is in, or is in a worktree of; else @cwd, which may be NULL. The disk is
 * looked at only if @is_local. */
char *dw_project_find (const DwContext *context, const char *cwd, gboolean is_local);

G_END_DECLS
