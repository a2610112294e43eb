/* Decides which sessions need copying. */
#pragma once

#include "index/refresh/dw-auto-keep.h"
#include "index/storage/dw-database-private.h"
#include "library/dw-archive.h"

G_BEGIN_DECLS

/* Begins a query with the table "family": the sessions that @heads selects, and their subagents. */
#define DW_WITH_FAMILY(heads)                                                                      \
  "WITH RECURSIVE family (agent, id) AS (" heads " UNION SELECT c.agent, c.id FROM family AS f"    \
  " JOIN sessions AS c ON c.parent_id = f.id AND c.agent = f.agent"                                \
  " AND (c.is_listed OR c.reading_id < 0)) "

typedef struct
{
  gint64 reading_id;
  gint64 signature;
  gint64 due_at; /* 0 unless a mirror is enough. */
  gboolean is_fragment;
  gboolean changes_marks; /* The index must learn that the session is kept, or kept otherwise. */
  gboolean can_wait;
} DwKeepTask;

/* DwKeepTask, with those that can wait last. Adds to @uncompared each DwSession whose versions are
 * still to be compared. */
GArray *dw_keep_plan (DwIndex *index, DwArchive *archive, const DwKeepOptions *options,
                      GPtrArray *uncompared, GError **error);

G_END_DECLS
