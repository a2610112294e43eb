/* The switch that has Driftwood watch in the background. Its one property is "runner". */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_BACKGROUND_ROW (dw_background_row_get_type ())
G_DECLARE_FINAL_TYPE (DwBackgroundRow, dw_background_row, DW, BACKGROUND_ROW, AdwActionRow)

G_END_DECLS
