/* Shows a DwSessionItem. Its fold button activates "sessions.fold" with the item's key. */
#pragma once

#include "common/dw-badges.h"
#include "list/dw-session-item.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_SESSION_ROW (dw_session_row_get_type ())
G_DECLARE_FINAL_TYPE (DwSessionRow, dw_session_row, DW, SESSION_ROW, GtkBox)

GtkWidget *dw_session_row_new (DwJobRunner *runner, DwBadges *badges);

/* @item may be NULL. */
void dw_session_row_set_item (DwSessionRow *self, DwSessionItem *item);

G_END_DECLS
