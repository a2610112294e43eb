/* Kept copies, other machines, the terminal and the network. Set its property "runner" once. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_GENERAL_PAGE (dw_general_page_get_type ())
G_DECLARE_FINAL_TYPE (DwGeneralPage, dw_general_page, DW, GENERAL_PAGE, AdwPreferencesPage)

G_END_DECLS
