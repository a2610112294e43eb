/* The first few images of a session, in a strip of fixed height. A click on one activates
 * "sessions.open-event". */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_THUMBNAILS (dw_thumbnails_get_type ())
G_DECLARE_FINAL_TYPE (DwThumbnails, dw_thumbnails, DW, THUMBNAILS, GtkBox)

/* It is hidden if @session is NULL. */
void dw_thumbnails_set_session (DwThumbnails *self, DwJobRunner *runner, DwSession *session);

G_END_DECLS
