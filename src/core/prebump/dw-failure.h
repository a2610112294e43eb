/* Why a prebump run gave no session to judge.
 *
 * An error's message is the report's "error": a code, perhaps with ": " and a cause. So it is not
 * translated. Errors of other domains count as the driver's.
 */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define DW_FAILURE (dw_failure_quark ())

typedef enum
{
  DW_FAILURE_DRIVER,
  DW_FAILURE_AUTH,
  DW_FAILURE_TIMEOUT,
  DW_FAILURE_CLI_MISSING,
  DW_FAILURE_DISCOVERY,
  DW_FAILURE_CONFIG,
  DW_FAILURE_BREACH,
} DwFailure;

GQuark dw_failure_quark (void);

/* Sets @error, and returns FALSE. */
gboolean dw_failure_set (GError **error, DwFailure failure, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* The report's "failure_class". */
const char *dw_failure_get_class (const GError *error);

/* Whether it was Driftwood that refused to go on, for the config's or for safety's sake. */
gboolean dw_failure_is_refusal (const GError *error);

/* A sentence on what happened and what to do, for the report. It is in the catalogs. */
const char *dw_failure_explain (const GError *error);

/* Whether a failed program's output asks the user to sign in. */
gboolean dw_failure_is_about_auth (const char *output);

G_END_DECLS
