/* The help pages: keyboard shortcuts and search tips. */
#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* One table both binds the shortcuts and shows them. */
void dw_shortcuts_install (GtkWidget *window);
void dw_shortcuts_show (GtkWindow *parent);

/* Shows the query language by example. */
void dw_search_tips_show (GtkWindow *parent);

G_END_DECLS
