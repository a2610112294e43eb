/* An agent's builds from the newest down, each with what it first wrote. */
#pragma once

#include "driftwood.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

#define DW_TYPE_TIMELINE_VIEW (dw_timeline_view_get_type ())
G_DECLARE_FINAL_TYPE (DwTimelineView, dw_timeline_view, DW, TIMELINE_VIEW, GtkBox)

void dw_timeline_view_set_result (DwTimelineView *self, const DwAgentResult *result);

G_END_DECLS
