/* Which of the list's sessions are checked, and the buttons that act on them. It is shown from the
 * first check until it is closed, or the list shows another filter or search.
 *
 * Set its properties "runner" and "model" (DwSessionModel) once. It emits "changed" when a check
 * changes, and when it is shown or hidden.
 */
#pragma once

#include "list/dw-session-model.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_SELECTION_BAR (dw_selection_bar_get_type ())
G_DECLARE_FINAL_TYPE (DwSelectionBar, dw_selection_bar, DW, SELECTION_BAR, GtkBox)

gboolean dw_selection_bar_is_active (DwSelectionBar *self);

/* A @key is "agent:id". */
gboolean dw_selection_bar_is_checked (DwSelectionBar *self, const char *key);
void dw_selection_bar_toggle (DwSelectionBar *self, const char *key);

/* Checks the rows from one position to another, in either order. */
void dw_selection_bar_check_range (DwSelectionBar *self, guint from, guint to);

/* Checks every session that matches, once those that are not yet listed have been loaded. */
void dw_selection_bar_check_all (DwSelectionBar *self);

void dw_selection_bar_close (DwSelectionBar *self);

G_END_DECLS
