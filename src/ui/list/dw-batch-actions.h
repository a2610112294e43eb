/* Changes to the library for many sessions at once. One failure does not stop the rest. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

/* @sessions has DwSession, and must not change afterwards. */
void dw_batch_star (GtkWidget *parent, DwJobRunner *runner, GPtrArray *sessions, gboolean starred);
void dw_batch_keep (GtkWidget *parent, DwJobRunner *runner, GPtrArray *sessions);

/* Asks for tags to add or to remove. */
void dw_batch_tag (GtkWidget *parent, DwJobRunner *runner, GPtrArray *sessions);

G_END_DECLS
