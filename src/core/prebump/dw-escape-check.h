/* Notices an agent that writes to its real folders from inside the sandbox. */
#pragma once

#include "prebump/dw-driver.h"

G_BEGIN_DECLS

typedef struct DwEscapeCheck DwEscapeCheck;

/* Notes every file in the agent's real folders, but for those below @report_root. */
DwEscapeCheck *dw_escape_check_new (const DwAgent *agent, const DwProgram *program,
                                    const char *report_root);
void dw_escape_check_free (DwEscapeCheck *self);

/* Fails if any was made, changed or deleted since. While the user has the agent running too, only
 * a file that mentions @run counts. @session_id is the one that the agent chose, or NULL. */
gboolean dw_escape_check_verify (DwEscapeCheck *self, const DwDriverRun *run,
                                 const char *session_id, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwEscapeCheck, dw_escape_check_free)

G_END_DECLS
