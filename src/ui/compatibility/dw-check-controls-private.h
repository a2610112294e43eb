/* When the last check ran, with the buttons that run one and export its report.
 * Property: "check-model". */
#pragma once

#include "compatibility/dw-check-model.h"

G_BEGIN_DECLS

#define DW_TYPE_CHECK_CONTROLS (dw_check_controls_get_type ())
G_DECLARE_FINAL_TYPE (DwCheckControls, dw_check_controls, DW, CHECK_CONTROLS, GtkBox)

G_END_DECLS
