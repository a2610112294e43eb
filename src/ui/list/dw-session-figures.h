/* Gives the list's items their costs, and its days their sums. Pricing reads every response, so it
 * follows each load on another lane, and the rows never wait for it. */
#pragma once

#include "list/dw-session-item.h"

G_BEGIN_DECLS

#define DW_TYPE_SESSION_FIGURES (dw_session_figures_get_type ())
G_DECLARE_FINAL_TYPE (DwSessionFigures, dw_session_figures, DW, SESSION_FIGURES, GObject)

/* @items has DwSessionItem. */
DwSessionFigures *dw_session_figures_new (DwJobRunner *runner, GListModel *items);

/* Call it when the items have changed. They keep the last figures until new ones are ready, but
 * for the days' sums if @filter, which gave the items, is another. */
void dw_session_figures_update (DwSessionFigures *self, const DwFilter *filter);

G_END_DECLS
