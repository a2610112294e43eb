/* The report that the window shows. It follows the index by local checks, which start no program
 * and fetch nothing; only dw_check_model_run_check() does either.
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
} DwCheckModelStatus;

#define DW_TYPE_CHECK_MODEL (dw_check_model_get_type ())
G_DECLARE_FINAL_TYPE (DwCheckModel, dw_check_model, DW, CHECK_MODEL, GObject)

DwCheckModel *dw_check_model_new (DwJobRunner *runner, DwRefresher *refresher);

/* Both are NULL until the first indexing is over. So is the result of an agent that is off. */
JsonObject *dw_check_model_get_report (DwCheckModel *self);
JsonObject *dw_check_model_get_result (DwCheckModel *self, const char *agent);

const DwCheckModelStatus *dw_check_model_get_status (DwCheckModel *self);
guint dw_check_model_count_attention (DwCheckModel *self);

void dw_check_model_run_check (DwCheckModel *self);
void dw_check_model_cancel_check (DwCheckModel *self);

/* Looks again at once, for a change that the index does not see, such as to a baseline. */
void dw_check_model_reload (DwCheckModel *self);

/* Whether no look is running or planned. */
gboolean dw_check_model_is_current (DwCheckModel *self);

G_END_DECLS
