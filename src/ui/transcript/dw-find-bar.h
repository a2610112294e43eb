/* Finds text in the whole of a session, loaded or not, and steps through the matches. */
#pragma once

#include "transcript/dw-row-list.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_FIND_BAR (dw_find_bar_get_type ())
G_DECLARE_FINAL_TYPE (DwFindBar, dw_find_bar, DW, FIND_BAR, GtkBox)

/* Closes the bar. @list shows @model, which may be NULL, and must outlive the bar's use of it. */
void dw_find_bar_set_model (DwFindBar *self, DwRowList *list, DwRowModel *model);

/* Opens the bar, with the focus in its entry. */
void dw_find_bar_open (DwFindBar *self);

/* Opens the bar on a search's hit, once the model is open. It leaves the focus alone. */
void dw_find_bar_show_hit (DwFindBar *self, DwQuery *query, const char *text, DwEventId event,
                           DwField field);

/* Goes on by 1 or -1. FALSE if nothing is being looked for. */
gboolean dw_find_bar_step (DwFindBar *self, int direction);

G_END_DECLS
