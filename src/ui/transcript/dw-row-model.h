/* One session's rows. It has every event's fold state and estimated height, but caches only the
 * entries near the screen, which it loads on the transcript lane.
 *
 * Signals:
 *   "opened" (gboolean has_grown)  the session was opened, or opened again after the index changed.
 *   "failed" (GError *)            it could not be opened.
 *   "folds-changed"                other events are shown, or they look different.
 *   "loaded"                       entries have arrived.
 *   "revealed" (const DwTranscriptPosition *)    the answer to dw_row_model_reveal().
 */
#pragma once

#include "jobs/dw-job-runner.h"
#include "transcript/dw-entry.h"

G_BEGIN_DECLS

#define DW_TYPE_ROW_MODEL (dw_row_model_get_type ())
G_DECLARE_FINAL_TYPE (DwRowModel, dw_row_model, DW, ROW_MODEL, GObject)

DwRowModel *dw_row_model_new (DwJobRunner *runner, const char *agent, const char *id);

DwJobRunner *dw_row_model_get_runner (DwRowModel *self);

/* NULL until "opened". */
DwSession *dw_row_model_get_session (DwRowModel *self);
const char *dw_row_model_get_agent_name (DwRowModel *self);

/* After changing the fold state, call dw_row_model_refold(). */
DwFoldState *dw_row_model_get_fold_state (DwRowModel *self);
void dw_row_model_refold (DwRowModel *self);

/* How many events one chip stands for, and how many are rewound turns or context. */
guint dw_row_model_count_chip (DwRowModel *self, DwChips chip);
guint dw_row_model_count_hidden (DwRowModel *self);

/* Unfolds whatever hides the @nth match of @query in an event's @field, and finds its row. With no
 * @query, it finds the event itself. */
void dw_row_model_reveal (DwRowModel *self, DwEventId event, DwQuery *query, DwField field,
                          guint nth);

/* Loads the events from @first to @last and some on either side, and may drop all others. */
void dw_row_model_want (DwRowModel *self, DwEventId first, DwEventId last);

/* NULL if it is not loaded. An outdated entry stays until the new one is there. */
DwEntry *dw_row_model_get_entry (DwRowModel *self, DwEventId event);
gboolean dw_row_model_is_current (DwRowModel *self, const DwEntry *entry);
gboolean dw_row_model_is_revealing (DwRowModel *self);

/* Heights in pixels, which are estimates for rows that have not been laid out. */
void dw_row_model_set_height (DwRowModel *self, DwRow *row, int height);
double dw_row_model_measure_before (DwRowModel *self, const DwRow *row);
double dw_row_model_measure_after (DwRowModel *self, const DwRow *row);

/* What lies at @offset from the top. In an event that is not loaded, that is its first row. */
DwTranscriptPosition dw_row_model_locate (DwRowModel *self, double offset);

G_END_DECLS
