/* The folders that checks and prebump runs leave below the report root. */
#pragma once

#include "json/dw-json-builder.h"

G_BEGIN_DECLS

#define DW_REPORT_FILE "report.json"
#define DW_PREBUMP_SUFFIX "-prebump"

/* Makes a private folder for a run, named after the next free second and then @suffix, which may be
 * empty. The report has "timestamp_utc", "mode", "report_dir" and an empty "results". */
JsonObject *dw_report_new (const char *report_root, const char *mode, const char *suffix,
                           GError **error);

/* The same with no folder, and a null "report_dir". */
JsonObject *dw_report_new_unsaved (const char *mode);

/* Where dw_report_save() writes, or NULL. */
char *dw_report_dup_path (JsonObject *report);

/* Both write atomically: to the report's own folder, or to a file that the user chose. */
gboolean dw_report_save (JsonObject *report, GError **error);
gboolean dw_report_export (JsonObject *report, const char *path, GError **error);

/* Removes the folder of a run that did not finish. */
void dw_report_discard (JsonObject *report);

/* The paths of the reports in folders with @suffix, the newest name first. */
GStrv dw_reports_list (const char *report_root, const char *suffix);

typedef struct
{
  char *path;
  gint64 time;
  DwJson *json;
} DwSavedReport;

/* Up to @limit DwSavedReport that can be read, newest first by their own time. */
GPtrArray *dw_saved_reports_load (const char *report_root, const char *suffix, guint limit);

/* An agent's member of the report's "results", or NULL. */
const DwJson *dw_saved_report_get_result (const DwSavedReport *self, const char *agent);

G_END_DECLS
