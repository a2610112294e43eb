/* All changes to the index's sessions. Whoever uses a writer holds the index's lock.
 *
 * A reading's chunks are stored as they come, and are garbage until the rest of it is; that and the
 * removal of the reading before happen in one transaction. So a kill leaves nothing half visible.
 */
#pragma once

#include "index/refresh/dw-read-job.h"

G_BEGIN_DECLS

typedef struct DwWriter DwWriter;

/* Begins work on the database, and clears away what an earlier writer left unfinished. */
DwWriter *dw_writer_new (DwIndex *index);

/* Settles, commits and frees. */
gboolean dw_writer_finish (DwWriter *self, GError **error);
void dw_writer_commit (DwWriter *self);

/* Gives @job its row, and if @may_go_on, what it needs to go on from the old one. */
void dw_writer_prepare (DwWriter *self, DwJob *job, gboolean may_go_on);
void dw_writer_add_chunk (DwWriter *self, DwJob *job, DwDraft *draft);

/* Stores a job's reading; for a container, its stamp, with its error if it has one. */
void dw_writer_store (DwWriter *self, DwJob *job);

/* Drops the chunks of a job that failed. */
void dw_writer_abandon (DwWriter *self, DwJob *job);
void dw_writer_remove (DwWriter *self, gint64 row);

/* Replaces the messages about folders that could not be listed. */
void dw_writer_set_folder_problems (DwWriter *self, GPtrArray *messages);

G_END_DECLS
