/* The filters above the session list and the Usage page.
 *
 * Properties:
 *   "runner"  set once.
 *   "filter"  the DwFilter that the buttons stand for; read-only.
 */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_FILTER_BAR (dw_filter_bar_get_type ())
G_DECLARE_FINAL_TYPE (DwFilterBar, dw_filter_bar, DW, FILTER_BAR, GtkBox)

/* Valid until "notify::filter". */
const DwFilter *dw_filter_bar_get_filter (DwFilterBar *self);
void dw_filter_bar_reset (DwFilterBar *self);

/* One of the ranges that it offers, such as "30d". */
void dw_filter_bar_choose_since (DwFilterBar *self, const char *since);

G_END_DECLS
