/* The rows that fit the user's criteria, kept current. It loads a screenful at first and more on
 * request, so that its cost follows what was looked at and not the size of the history.
 *
 * Signals:
 *   "outdated"                    the criteria changed.
 *   "updating"                    the items are about to change.
 *   "updated" (gboolean is_new)   they have; @is_new if that is for other criteria.
 */
#pragma once

#include "jobs/dw-job-runner.h"
#include "list/dw-listing.h"

G_BEGIN_DECLS

#define DW_TYPE_SESSION_MODEL (dw_session_model_get_type ())
G_DECLARE_FINAL_TYPE (DwSessionModel, dw_session_model, DW, SESSION_MODEL, GObject)

DwSessionModel *dw_session_model_new (DwJobRunner *runner);

/* DwSessionItem. */
GListModel *dw_session_model_get_items (DwSessionModel *self);

const DwCriteria *dw_session_model_get_criteria (DwSessionModel *self);

/* Cancels any search for the criteria before. */
void dw_session_model_set_criteria (DwSessionModel *self, const DwCriteria *criteria);

void dw_session_model_set_unfolded (DwSessionModel *self, const char *key, gboolean is_unfolded);
void dw_session_model_load_more (DwSessionModel *self);

/* What the items were found with; NULL unless they are the results of a search. */
DwQuery *dw_session_model_get_query (DwSessionModel *self, const char **text);

/* Why there are no items, or NULL. */
const GError *dw_session_model_get_error (DwSessionModel *self);

/* Whether the items are still those of earlier criteria. */
gboolean dw_session_model_is_outdated (DwSessionModel *self);

/* Whether a load is running or planned. */
gboolean dw_session_model_is_loading (DwSessionModel *self);

G_END_DECLS
