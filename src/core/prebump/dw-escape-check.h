/* Notices an agent that writes to its real folders from inside the sandbox. */
#pragma once

#include "prebump/dw-driver.h"

G_BEGIN_DECLS

typedef struct DwGuard DwGuard;

/* Notes every file in the agent's real folders, but for those below @report_root. */
DwGuard *dw_guard_new (const DwAgent *agent, const DwProgram *program, const char *report_root);
void dw_guard_free (DwGuard *self);

/* Fails if any was made, changed or deleted since. While the user has the agent running too, only
 * a file that mentions @run counts. @session_id is the one that the agent chose, or NULL. */
gboolean dw_guard_check (DwGuard *self, const DwDriverRun *run, const char *session_id,
                         GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwGuard, dw_guard_free)

G_END_DECLS
