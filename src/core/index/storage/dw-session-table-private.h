/* A DwSession as a row of the "sessions" table, and which of those rows are listed. */
#pragma once

#include "index/storage/dw-database-private.h"
#include "pass/dw-pass.h"

G_BEGIN_DECLS

/* The user's name for a session comes first, then what a file of labels calls it. */
#define DW_SESSION_TITLE "coalesce (name, label, title)"
#define DW_SESSION_OWN_TITLE "coalesce (label, title)"

/* Orders the readings of one session, the best first. Of equal copies, the one with the shortest
 * path is in the agent's usual home rather than in a backup or another program's. */
#define DW_SESSION_RANK                                                                            \
  "n_events = 0, missing, priority DESC, n_events DESC, updated_at DESC, machine, length (path), " \
  "path"

/* Returns rows for dw_session_from_row(). The table is "s". */
#define DW_SESSION_SELECT                                                                          \
  "SELECT reading_id, agent, id, " DW_SESSION_TITLE                                                \
  ", cwd, project, branch, model, writer_version,"                                                 \
  " machine, path, parent_id, forked_from, orchestrator, resume_key,"                              \
  " started_at, updated_at, has_tokens,"                                                           \
  " input, output, cache_read, cache_write, cost, prompts, n_events, n_errors, n_unreadable, "     \
  "n_unread, n_images, has_failed,"                                                                \
  " starred, kept, missing, tags, tools, edited_files, (SELECT count (*) FROM sessions AS c"       \
  " WHERE c.parent_id = s.id AND c.agent = s.agent AND c.is_listed), " DW_SESSION_OWN_TITLE        \
  " FROM sessions AS s"

DwSession *dw_session_from_row (DwIndex *index, sqlite3_stmt *row);

/* NULL if there is none. */
DwSession *dw_session_table_load (DwIndex *index, gint64 reading_id);

/* Adds the session, or brings up to date all but its usage and what the user gave it. */
void dw_session_table_store (DwIndex *index, gint64 reading_id, const DwUnit *unit,
                             const DwSession *session);

/* Lists the best of the rows that have this id, and applies its labels and its library state. */
void dw_session_relist (DwIndex *index, const char *id);

/* The form of the columns "tags", "tools" and "edited_files". NULL for none. */
GBytes *dw_session_pack_list (const char *const *strings);

G_END_DECLS
