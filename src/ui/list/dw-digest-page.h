/* A day's sessions by project, in a window of their own. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

/* Shows the sessions of @day that pass @filter. A row activates "win.open-session" on @parent. */
void dw_digest_page_show (GtkWidget *parent, DwJobRunner *runner, const DwFilter *filter,
                          DwDay day);

G_END_DECLS
