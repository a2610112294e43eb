/* Shows the DwSessionItem in its property "item", which may be NULL. Set "runner", "badges" and
 * "selection" (DwSelectionBar) first. Clicks activate the session list's actions. */
#pragma once

#include "common/dw-badges.h"
#include "list/dw-session-item.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_SESSION_ROW (dw_session_row_get_type ())
G_DECLARE_FINAL_TYPE (DwSessionRow, dw_session_row, DW, SESSION_ROW, GtkBox)

G_END_DECLS
