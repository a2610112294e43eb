/* Asks how to export sessions, says what masking would find, and writes a file for each. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

/* @sessions has DwSession, and must not change afterwards. For one it asks for a file. For more it
 * asks for a folder, and overwrites nothing there. */
void dw_export_dialog_show (GtkWidget *parent, DwJobRunner *runner, GPtrArray *sessions);

/* The same, for one session. */
void dw_action_export (GtkWidget *parent, DwJobRunner *runner, DwSession *session);

G_END_DECLS
