#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* Shows the query language by example. */
void dw_search_tips_show (GtkWindow *parent);

G_END_DECLS
