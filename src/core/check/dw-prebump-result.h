/* What a prebump run found. Later checks read it back as evidence. */
#pragma once

#include "check/dw-verdict.h"
#include "check/sessions/dw-freshness.h"
#include "fingerprint/dw-diff.h"
#include "fingerprint/dw-sample.h"

G_BEGIN_DECLS

/* What every report starts with. */
typedef struct
{
  char *timestamp; /* ISO 8601, to the microsecond. */
  char *folder;    /* These two are NULL for a report that is not saved. */
  char *path;
} DwReportHeader;

void dw_report_header_clear (DwReportHeader *self);

/* The reader's output against what the stub model served. */
typedef struct
{
  GPtrArray *compared; /* Names of parts, such as "tool_result". */
  GPtrArray *not_compared;
  GPtrArray *findings; /* DwFinding */
} DwReadback;

DwReadback *dw_readback_new (void);
void dw_readback_free (DwReadback *self);

/* Reference counted. Pointers are NULL where the run did not get that far. */
typedef struct
{
  const char *agent; /* Interned. */
  char *driver;
  gboolean was_attempted; /* FALSE if the agent's settings were refused. */
  gboolean is_live;
  char *candidate; /* What was tried in place of the installed build. Such a run is no evidence. */

  /* Without a failure, a session was written and compared. It may still not match. */
  DwFailure failure;
  char *error; /* A code, perhaps with ": " and a cause. */

  DwBinary *binary;        /* Only if the build is known, and was the same after the run. */
  gboolean binary_changed; /* It updated itself meanwhile. */

  gboolean has_run; /* The agent was started, so the next three apply. */
  gboolean is_isolated;
  gboolean in_real_home;
  double run_seconds;
  GPtrArray *auth_warnings;
  char *stdout_file;
  char *stderr_file;
  char *sandbox; /* Only if it was kept. */

  char *session_path;
  char *subscription_session_path; /* The sample has this session too, if there is one. */
  DwSample *sample;
  DwDiff *diff; /* Includes the readback's findings. Of a saved result, it has only findings. */
  DwReadback *readback;
  DwFreshness *freshness;
} DwPrebumpResult;

DwPrebumpResult *dw_prebump_result_new (const char *agent);
DwPrebumpResult *dw_prebump_result_ref (DwPrebumpResult *self);
void dw_prebump_result_unref (DwPrebumpResult *self);

/* What upgrading to a candidate would mean. */
typedef enum
{
  DW_UPGRADE_UNKNOWN, /* The run proves nothing. */
  DW_UPGRADE_SAFE,    /* Any findings are harmless. */
  DW_UPGRADE_LOSSY,
} DwUpgrade;

DwUpgrade dw_prebump_result_get_upgrade (const DwPrebumpResult *self);

/* The untranslated code. */
const char *dw_upgrade_to_string (DwUpgrade upgrade);

/* These are the exit codes of `driftwood prebump`. Among several agents the highest wins. */
typedef enum
{
  DW_PREBUMP_MATCHED = 0,
  DW_PREBUMP_MISMATCHED = 2,
  DW_PREBUMP_DRIVER_FAILED = 3,
  DW_PREBUMP_REFUSED = 4, /* A fault in the config, or a safety gate. */
} DwPrebumpStatus;

DwPrebumpStatus dw_prebump_result_get_status (const DwPrebumpResult *self);

typedef struct
{
  DwReportHeader header; /* Empty if there was no agent to run. */
  DwPrebumpStatus status;
  GPtrArray *results; /* DwPrebumpResult, in the order of the runs. */
} DwPrebumpReport;

DwPrebumpReport *dw_prebump_report_new (void);
void dw_prebump_report_free (DwPrebumpReport *self);

/* The domain of errors whose code is a DwFailure. Their message becomes DwPrebumpResult.error, so
 * it is not translated. */
#define DW_FAILURE (dw_failure_quark ())

GQuark dw_failure_quark (void);

/* Sets @error, and returns FALSE. */
gboolean dw_failure_set (GError **error, DwFailure failure, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Errors of other domains count as the driver's. */
DwFailure dw_failure_from_error (const GError *error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwPrebumpResult, dw_prebump_result_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwPrebumpReport, dw_prebump_report_free)

G_END_DECLS
