/* The preferences edit config.json, which the command line obeys too. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

void dw_preferences_show (GtkWindow *parent, DwJobRunner *runner);

G_END_DECLS
