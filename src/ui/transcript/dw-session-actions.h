/* What can be done with a whole session. Each acts on the session that it was given, even if
 * another is shown by the time its dialog is answered. */
#pragma once

#include "jobs/dw-job-runner.h"
#include "model/dw-session.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

typedef void DwSessionAction (GtkWidget *parent, DwJobRunner *runner, DwSession *session);

DwSessionAction dw_action_resume;
DwSessionAction dw_action_resume_elsewhere;
DwSessionAction dw_action_copy_command;

DwSessionAction dw_action_export;

DwSessionAction dw_action_star;
DwSessionAction dw_action_rename;
DwSessionAction dw_action_edit_tags;
DwSessionAction dw_action_keep;
DwSessionAction dw_action_restore;
DwSessionAction dw_action_forget;

G_END_DECLS
