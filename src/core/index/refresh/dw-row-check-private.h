/* Finds the sessions of a changed database whose rows were edited with no change of revision. */
#pragma once

#include "index/refresh/dw-read-job-private.h"
#include "records/dw-row-digest.h"

G_BEGIN_DECLS

/* NULL if the container of @job is no database, or is so large that its turn has not come. The job
 * is then left with no stamp, so that a later refresh gets here again. */
DwRowDigester *dw_row_check_begin (DwIndex *index, DwReadJob *job);

/* Whether the rows of @member differ from those that @reading_id was read from. */
gboolean dw_row_check_has_changed (DwRowDigester *digester, DwIndex *index, const DwUnit *member,
                                   gint64 reading_id);

G_END_DECLS
