#pragma once

#include "agents/dw-context.h"
#include "model/dw-session.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* All that is known about @session, for a popover. */
GtkWidget *dw_session_details_new (const DwContext *context, const DwSession *session,
                                   gboolean is_narrow);

G_END_DECLS
