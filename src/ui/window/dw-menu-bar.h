/* The menus of a desktop that shows them outside the window, as macOS does. */
#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Adds "app.about", "app.preferences" and "app.quit", of which GTK makes the application menu on
 * macOS. The other menus are added only where the desktop has a place for them. */
void dw_menu_bar_install (GtkApplication *application);

G_END_DECLS
