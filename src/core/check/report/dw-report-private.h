/* What the files that write and read report.json share. */
#pragma once

#include "base/dw-time.h"
#include "check/report/dw-report-json.h"

G_BEGIN_DECLS

#define CACHED_SOURCE "cached_prior_report"
#define PREBUMP_SOURCE "latest_prebump_report"

typedef enum
{
  DW_REPORT_TEXT,          /* char *; NULL is null. */
  DW_REPORT_OPTIONAL_TEXT, /* char *; NULL leaves the key out. */
  DW_REPORT_TEXTS,         /* GStrv; NULL is null. */
  DW_REPORT_BOOLEAN,
  DW_REPORT_FLAG, /* gboolean; FALSE leaves the key out. */
  DW_REPORT_ANSWER,
  DW_REPORT_INT, /* Also guint. */
  DW_REPORT_INT64,
  DW_REPORT_TIME,
} DwReportFieldType;

typedef struct
{
  const char *key; /* NULL ends a table. */
  DwReportFieldType type;
  glong offset;
} DwReportField;

extern const DwReportField dw_finding_fields[];
extern const DwReportField dw_finding_place_fields[];
extern const DwReportField dw_installed_fields[];
extern const DwReportField dw_binary_fields[];
extern const DwReportField dw_release_fields[];
extern const DwReportField dw_release_note_fields[];
extern const DwReportField dw_source_error_fields[];
extern const DwReportField dw_reconciliation_fields[];
extern const DwReportField dw_cached_source_fields[];
extern const DwReportField dw_risk_fields[];
extern const DwReportField dw_probe_fields[];
extern const DwReportField dw_command_fields[];
extern const DwReportField dw_freshness_fields[];
extern const DwReportField dw_companion_fields[];
extern const DwReportField dw_prebump_outcome_fields[];
extern const DwReportField dw_prebump_fields[];

extern const char *const dw_provenance_names[DW_PROVENANCE_BOTH + 1];

void dw_report_set_optional_text (JsonObject *json, const char *key, const char *text);
void dw_report_set_texts (JsonObject *json, const char *key, GStrv texts);
void dw_report_set_text_array (JsonObject *json, const char *key, const GPtrArray *texts);
void dw_report_set_answer (JsonObject *json, const char *key, DwAnswer answer);
void dw_report_write_fields (JsonObject *json, const DwReportField *fields, gconstpointer value);

/* NULL if @value is. */
JsonObject *dw_report_fields_to_json (const DwReportField *fields, gconstpointer value);

void dw_report_read_field (const DwJson *value, DwReportFieldType type, gpointer member);

/* Returns @value. */
gpointer dw_report_read_fields (const DwJson *json, const DwReportField *fields, gpointer value);

JsonObject *dw_report_reconciliation_to_json (const DwReconciliation *reconciliation);
void dw_report_write_versions (JsonObject *json, const DwInstalled *installed,
                               const DwUpstream *upstream);
void dw_report_write_probes (JsonObject *weekly, const GPtrArray *probes);
JsonObject *dw_report_freshness_to_json (const DwFreshness *freshness, const char *context);

/* @diff is NULL if there was no session to compare. */
void dw_report_write_prebump_evidence (JsonObject *json, const DwPrebumpResult *prebump,
                                       const DwDiff *diff);

JsonObject *dw_report_prebump_to_json (const DwPrebumpResult *prebump);

/* Returns the empty "results". */
JsonObject *dw_report_write_header (JsonObject *json, const DwReportHeader *header,
                                    const char *mode);

G_END_DECLS
