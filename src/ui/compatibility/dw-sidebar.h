/* The third pane: a summary of the flags, a row for each agent, and the format check. */
#pragma once

#include "compatibility/dw-check-model.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_SIDEBAR (dw_sidebar_get_type ())
G_DECLARE_FINAL_TYPE (DwSidebar, dw_sidebar, DW, SIDEBAR, GtkBox)

void dw_sidebar_reveal_agent (DwSidebar *self, const char *agent);

/* Asks where to save the report that it shows. */
void dw_sidebar_export_report (DwSidebar *self);

G_END_DECLS
