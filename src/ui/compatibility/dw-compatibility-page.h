/* The whole picture: a table of agents with a timeline for each, and Session-Bench as a second tab.
 * Properties: "runner", "check-model", "narrow". */
#pragma once

#include "compatibility/dw-check-model.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_COMPATIBILITY_PAGE (dw_compatibility_page_get_type ())
G_DECLARE_FINAL_TYPE (DwCompatibilityPage, dw_compatibility_page, DW, COMPATIBILITY_PAGE, GtkBox)

/* Unfolds the agent's row, and gives it the focus. */
void dw_compatibility_page_reveal_agent (DwCompatibilityPage *self, const char *agent);

G_END_DECLS
