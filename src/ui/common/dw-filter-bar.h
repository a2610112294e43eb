/* The filters above the session list, and above usage. "changed" is emitted when the user changes
 * one. */
#pragma once

#include "common/dw-criteria.h"
#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_FILTER_BAR (dw_filter_bar_get_type ())
G_DECLARE_FINAL_TYPE (DwFilterBar, dw_filter_bar, DW, FILTER_BAR, GtkBox)

GtkWidget *dw_filter_bar_new (DwJobRunner *runner);

/* Points the filters of @criteria at the bar's own strings. */
void dw_filter_bar_peek (DwFilterBar *self, DwCriteria *criteria);
void dw_filter_bar_reset (DwFilterBar *self);

/* One of the ranges that it offers, such as "30d". */
void dw_filter_bar_choose_since (DwFilterBar *self, const char *since);

G_END_DECLS
