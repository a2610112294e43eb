/* One table of shortcuts, which both binds them and shows them. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

void dw_shortcuts_install (GtkWidgetClass *window_class);
void dw_shortcuts_show (GtkWindow *parent);

G_END_DECLS
