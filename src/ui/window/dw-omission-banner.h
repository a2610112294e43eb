/* Says that the list, searches and usage are incomplete, and why, for as long as they are. Set its
 * property "runner" once. */
#pragma once

#include "jobs/dw-job-runner.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_OMISSION_BANNER (dw_omission_banner_get_type ())
G_DECLARE_FINAL_TYPE (DwOmissionBanner, dw_omission_banner, DW, OMISSION_BANNER, AdwBin)

G_END_DECLS
