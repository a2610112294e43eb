/* What `check` shares with `steward`. */
#pragma once

#include "check/dw-check.h"
#include "dw-command.h"

G_BEGIN_DECLS

/* Checks the command's index, which must be open, with a progress line and until interrupted. */
JsonObject *dw_cmd_check_run (DwCommand *command, DwCheckOptions options, GError **error);

G_END_DECLS
