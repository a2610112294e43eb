/* The report that the window shows. It follows the index by local checks, which start no program
 * and fetch nothing; only dw_check_model_run_check() does either. Main thread only.
 *
 * Read-only properties:
 *   "results"      a GListModel of DwAgentResultItem, worst first and absent agents last.
 *   "has-report"   FALSE until the first indexing is over.
 *   "n-attention"  how many agents need attention.
 *   "can-validate-all"  whether dw_check_model_validate_all() has anything to do.
 *   "checked-at"   the time of the last full check, in this run or an earlier one.
 *   "checking"     whether a full check is running; if so "fraction" and "activity" follow it.
 *   "error"        why the last check gave no report, or NULL.
 *
 * "changed" is emitted once all of them show a new report.
 */
#pragma once

#include "compatibility/dw-agent-result-item.h"
#include "jobs/dw-refresher.h"

G_BEGIN_DECLS

#define DW_TYPE_CHECK_MODEL (dw_check_model_get_type ())
G_DECLARE_FINAL_TYPE (DwCheckModel, dw_check_model, DW, CHECK_MODEL, GObject)

DwCheckModel *dw_check_model_new (DwJobRunner *runner, DwRefresher *refresher);

GListModel *dw_check_model_get_results (DwCheckModel *self);

/* Both are NULL without a report. So is the item of an agent that is off. */
DwCheckReport *dw_check_model_get_report (DwCheckModel *self);
DwAgentResultItem *dw_check_model_find_item (DwCheckModel *self, const char *agent);

guint dw_check_model_count_attention (DwCheckModel *self);

/* Validates each agent that is stale or needs prebump and can use the stub model, in turn. */
void dw_check_model_validate_all (DwCheckModel *self);

/* It dismisses the outcomes of earlier tasks. */
void dw_check_model_run_check (DwCheckModel *self);
void dw_check_model_cancel_check (DwCheckModel *self);

/* Checks locally at once, for a change that the index does not see, such as to a baseline. */
void dw_check_model_reload (DwCheckModel *self);

/* Whether no check is running or due. */
gboolean dw_check_model_is_current (DwCheckModel *self);

G_END_DECLS
