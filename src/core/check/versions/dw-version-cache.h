/* A survey from memory: what earlier reports learned by running commands and fetching. */
#pragma once

#include "check/report/dw-report-store.h"
#include "check/versions/dw-version-check.h"

G_BEGIN_DECLS

/* Fills in @versions as dw_version_check_run() would, but only looks for the program. The reports
 * are arrays of DwSavedReport. Gives the time of the weekly report that it drew on, or
 * DW_TIME_UNKNOWN. */
gint64 dw_version_check_use_cache (DwVersionCheck *versions, GPtrArray *weekly_reports,
                                   GPtrArray *prebump_reports);

/* A report's "installed.stamp", which tells whether the program is still the same file. */
char *dw_installed_dup_stamp (const DwInstalled *installed);

G_END_DECLS
