/* The context menu of the selected session. Its items are actions of the session view. */
#pragma once

#include "model/dw-session.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

void dw_session_menu_show (GtkPopoverMenu *popover, GtkWidget *row, const DwSession *session);

G_END_DECLS
