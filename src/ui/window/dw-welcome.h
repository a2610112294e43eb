/* Takes the place of the list and the session while there is no session to show. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_WELCOME (dw_welcome_get_type ())
G_DECLARE_FINAL_TYPE (DwWelcome, dw_welcome, DW, WELCOME, AdwBin)

GtkWidget *dw_welcome_new (DwJobRunner *runner);

/* @failure says why the index could not be made, or is NULL if it is only empty. */
void dw_welcome_update (DwWelcome *self, const char *failure);

G_END_DECLS
