/* One agent's gates with their evidence, the failed ones first. */
#pragma once

#include "session-bench/dw-board.h"

#include <adwaita.h>

G_BEGIN_DECLS

/* In a dialog over the window around @page. */
void dw_report_card_show (GtkWidget *page, const DwBoard *board, const DwCard *card);

G_END_DECLS
