/* What `prebump` shares with `check --mode prebump`. */
#pragma once

#include "dw-command.h"
#include "prebump/dw-prebump.h"

G_BEGIN_DECLS

/* Runs and prints it, and gives the exit code. @output is a further place for the report, or NULL.
 * With @verbose the agents' output goes to standard error. */
int dw_cmd_prebump_run (DwCommand *command, const DwPrebumpOptions *options, const char *output,
                        gboolean verbose);

G_END_DECLS
