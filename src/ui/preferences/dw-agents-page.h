/* Each agent, with its switch and its folders. Set its property "runner" once. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_AGENTS_PAGE (dw_agents_page_get_type ())
G_DECLARE_FINAL_TYPE (DwAgentsPage, dw_agents_page, DW, AGENTS_PAGE, AdwPreferencesPage)

G_END_DECLS
