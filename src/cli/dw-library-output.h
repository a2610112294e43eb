/* What the library's commands print. Each function gives the command's exit code. */
#pragma once

#include "dw-command.h"

G_BEGIN_DECLS

/* The session as it is now: all of it with --json, else one line that starts with @done. */
int dw_library_print_session (DwCommand *command, const DwSession *session, const char *done);

/* The number of kept sessions, and the space that they take. */
int dw_library_print_space (DwCommand *command);

G_END_DECLS
