/* Several units may hold one session id. Where one has all that the others have, it alone is
 * listed. Where each has turns of its own they are fragments, and the session is listed from one
 * more reading, which joins them. That reading has no row in "units". */
#pragma once

#include "index/dw-transcript.h"
#include "index/refresh/dw-index-writer-private.h"

G_BEGIN_DECLS

/* Compares the readings of each id in the table "to_compare". Adds a DwReadJob to @jobs for each
 * session that has fragments, and removes the joined reading of any that no longer has. */
void dw_fragments_plan (DwIndex *index, DwIndexWriter *writer, GPtrArray *jobs,
                        GCancellable *cancellable);

/* For a joined session, dw_index_get_unit() gives its last fragment. This gives the joined unit. */
DwUnit *dw_index_get_whole_unit (DwIndex *self, const DwSession *session, GError **error);

/* The joined unit of these readings, as gint64 in the order of DwUnit.fragments. NULL if the unit
 * of any is gone. */
DwUnit *dw_index_join_units (DwIndex *index, const GArray *reading_ids);

/* Like dw_transcript_open(), for a reading that need not be listed. Failure is left in @index. */
DwTranscript *dw_transcript_open_reading (DwIndex *index, gint64 reading_id);

G_END_DECLS
