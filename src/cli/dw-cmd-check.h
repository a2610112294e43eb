/* What `check`, `prebump`, `steward` and `baseline` share. */
#pragma once

#include "dw-command.h"
#include "dw-output.h"

G_BEGIN_DECLS

/* Checks with a progress line, until interrupted. Call dw_command_prepare() first. */
DwCheckReport *dw_cmd_check_run (DwCommand *command, DwCheckOptions options, GError **error);

/* Runs and prints a prebump, and returns the exit code. @output is a further place for the report,
 * or NULL. With @verbose the agents' output goes to standard error. */
int dw_cmd_prebump_run (DwCommand *command, const DwPrebumpOptions *options, const char *output,
                        gboolean verbose);

/* The rest is in dw-check-summary.c. */

/* The report's path, then a line of codes for each agent. A daily report prints nothing unless
 * something is due. Scripts read these lines, so they are not translated. */
void dw_summary_print_codes (const DwCheckReport *report);

/* The same in plain words, with what to do about each agent that needs it. */
void dw_summary_print_words (const DwCheckReport *report);

/* Up to @limit indented lines, each with the place where the finding first occurs. */
void dw_summary_print_findings (const GPtrArray *findings, guint limit);

G_END_DECLS
