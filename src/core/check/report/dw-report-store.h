/* The folders that checks and prebump runs leave below the report root, and a cache of what later
 * checks need from them. */
#pragma once

#include "check/report/dw-report-json.h"
#include "config/dw-config.h"

G_BEGIN_DECLS

#define DW_REPORT_FILE "report.json"
#define DW_PREBUMP_SUFFIX "-prebump"
#define DW_STEWARD_SUFFIX "-steward"

/* Dates a report, and makes a private folder for it, named after the next free second and then
 * @suffix, which may be empty. With no @config there is no folder. */
gboolean dw_report_begin (DwReportHeader *header, const DwConfig *config, const char *suffix,
                          GError **error);

/* Writes atomically to the report's own folder. Then it deletes Driftwood's reports that are over
 * 90 days old and that the cache no longer draws on. */
gboolean dw_report_save (const DwReportHeader *header, JsonObject *json, const DwConfig *config,
                         GError **error);

/* Removes the folder of a run that did not finish. */
void dw_report_discard (const DwReportHeader *header);

/* Writes atomically to a file that the user chose. */
gboolean dw_report_export (JsonObject *json, const char *path, GError **error);

/* For each agent, the saved results that are still evidence: its last weekly check, its last
 * fetched release, the version and the prebump run of each recent build, and its last failed
 * prebump run. They are kept in one file in the state folder. The reports remain the source: new
 * ones are added, and the file is rebuilt if it is damaged or a report in it has changed. */
typedef struct DwReportCache DwReportCache;

/* Blocks, and cannot fail. */
DwReportCache *dw_report_cache_load (const DwConfig *config);
void dw_report_cache_free (DwReportCache *self);

/* The agent's DwSavedResult, newest first. The cache owns them. */
GPtrArray *dw_report_cache_list (const DwReportCache *self, const char *agent);

/* Both may be NULL. The second has a version that its check fetched itself. */
DwSavedResult *dw_report_cache_find_weekly (const DwReportCache *self, const char *agent);
DwSavedResult *dw_report_cache_find_fetch (const DwReportCache *self, const char *agent);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwReportCache, dw_report_cache_free)

G_END_DECLS
