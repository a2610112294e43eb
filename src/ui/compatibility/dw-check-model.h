/* The report that the window shows. It follows the index by local checks, which start no program
 * and fetch nothing; only dw_compat_run_check() does either.
 *
 * Signals:
 *   "changed"   there is another report.
 *   "progress"  the status changed.
 */
#pragma once

#include "check/dw-check.h"
#include "jobs/dw-refresher.h"

G_BEGIN_DECLS

typedef struct
{
  gboolean is_checking;
  double fraction;
  char *activity;    /* What the check is doing, for people. */
  char *error;       /* Why the last check gave no report. */
  gint64 checked_at; /* Of the last full check, in this run or an earlier one. */
} DwCompatStatus;

#define DW_TYPE_COMPAT (dw_compat_get_type ())
G_DECLARE_FINAL_TYPE (DwCompat, dw_compat, DW, COMPAT, GObject)

DwCompat *dw_compat_new (DwService *service, DwRefresher *refresher);

/* Both are NULL until the first indexing is over. So is the result of an agent that is off. */
JsonObject *dw_compat_get_report (DwCompat *self);
JsonObject *dw_compat_get_result (DwCompat *self, const char *agent);

const DwCompatStatus *dw_compat_get_status (DwCompat *self);
guint dw_compat_count_attention (DwCompat *self);

void dw_compat_run_check (DwCompat *self);
void dw_compat_cancel_check (DwCompat *self);

/* Looks again at once, for a change that the index does not see, such as to a baseline. */
void dw_compat_reload (DwCompat *self);

/* Whether no look is running or planned. */
gboolean dw_compat_is_current (DwCompat *self);

G_END_DECLS
