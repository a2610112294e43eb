/* report.json, which data/report.schema.json describes. Only this folder knows its keys. Its text
 * is never translated. */
#pragma once

#include "check/dw-agent-result.h"

G_BEGIN_DECLS

JsonObject *dw_check_report_to_json (const DwCheckReport *report);
JsonObject *dw_prebump_report_to_json (const DwPrebumpReport *report);

/* Parts of a report. No diff gives NULL. */
JsonObject *dw_agent_result_to_json (const DwAgentResult *result, const DwCheckReport *report);
JsonObject *dw_diff_to_json (const DwDiff *diff);
JsonObject *dw_repair_to_json (const DwRepair *repair);
JsonObject *dw_upstream_to_json (const DwUpstream *upstream);
JsonObject *dw_probe_result_to_json (const DwProbeResult *probe);

/* The output of `driftwood baseline`: what a baseline lacked @before an update, and @after. */
JsonObject *dw_baseline_gaps_to_json (const char *agent, guint n_sessions, const DwDiff *before,
                                      const DwDiff *after);

typedef struct DwSavedReport DwSavedReport;

/* As much of one agent's saved result as later checks use. */
typedef struct
{
  const DwSavedReport *report;
  const char *agent; /* Interned. */

  /* From a check. The first three are then never NULL. */
  DwInstalled *installed;
  DwUpstream *upstream;
  GPtrArray *probes; /* DwProbeResult, of commands only. */
  DwFreshness *freshness;
  guint n_findings;

  DwPrebumpResult *prebump; /* From prebump. */
} DwSavedResult;

struct DwSavedReport
{
  char *path;
  char *timestamp; /* As written; may be NULL. */
  gint64 time;
  gboolean is_weekly;
  gboolean is_prebump;
  gboolean is_own;    /* Driftwood wrote it, and not agent_watch. */
  char *stamp;        /* For the cache, which sets it: changes when the file does. */
  GPtrArray *results; /* DwSavedResult */
};

/* Another version or program may have written @json, so whatever is missing reads as absent. It
 * may be NULL. */
DwSavedReport *dw_saved_report_new (const char *path, const DwJson *json);
void dw_saved_report_free (DwSavedReport *self);

/* A much smaller report, which dw_saved_report_new() reads to the same. */
JsonObject *dw_saved_report_to_json (const DwSavedReport *self);

G_END_DECLS
