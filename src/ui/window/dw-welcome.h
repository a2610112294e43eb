/* Takes the place of the list and the session while there is no session to show. Set its
 * properties "runner" and "refresher" once. */
#pragma once

#include "jobs/dw-refresher.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define DW_TYPE_WELCOME (dw_welcome_get_type ())
G_DECLARE_FINAL_TYPE (DwWelcome, dw_welcome, DW, WELCOME, AdwBin)

G_END_DECLS
