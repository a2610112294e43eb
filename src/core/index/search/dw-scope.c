#include "index/search/dw-scope-private.h"

#include "index/dw-catalog.h"
#include "index/refresh/dw-library-sync-private.h"
#include "index/storage/dw-session-table-private.h"

#include <string.h>

static DwQuery *
bind_tags (DwIndex *index, const DwQuery *query)
{
  /* A failure of the index is reported when the transaction ends. */
  g_autoptr (GPtrArray) tags =
      query->text != NULL ? dw_index_count (index, DW_FACET_TAG, NULL) : NULL;

  return tags != NULL ? dw_query_bind_tags (query, tags) : dw_query_ref ((DwQuery *) query);
}

/* From a row that has the session's own title, its agent and its id. */
static const char *
get_pending_title (DwIndex *index, sqlite3_stmt *row)
{
  const char *name =
      dw_library_sync_get_pending (index, dw_sqlite_text (row, 2), dw_sqlite_text (row, 3)).name;

  return name != NULL ? name : dw_sqlite_text (row, 1);
}

static void
list_sessions (DwScope *self, const DwFilter *filter)
{
  g_autoptr (DwMatcher) matcher = dw_matcher_new (self->index, filter);
  gboolean is_pending = dw_library_sync_is_pending (self->index);
  sqlite3_stmt *rows = dw_matcher_query (
      matcher,
      is_pending ? "SELECT reading_id, " DW_SESSION_OWN_TITLE ", agent, id FROM sessions AS s"
                 : "SELECT reading_id, " DW_SESSION_TITLE " FROM sessions AS s",
      FALSE);

  while (dw_database_next (self->index, rows))
    {
      const char *title =
          is_pending ? get_pending_title (self->index, rows) : dw_sqlite_text (rows, 1);
      DwListed session = { sqlite3_column_int64 (rows, 0), "" };

      if (title != NULL && g_utf8_validate (title, -1, NULL))
        session.title = g_string_chunk_insert (self->titles, title);
      if ((self->query->tiers & 1U << DW_TIER_TITLE) != 0)
        session.searched_title_length = strlen (session.title);
      g_array_append_val (self->sessions, session);
    }
}

DwScope *
dw_scope_new (DwIndex *index, const DwQuery *query, const DwFilter *filter,
              GCancellable *cancellable)
{
  DwScope *self = g_new0 (DwScope, 1);

  self->index = index;
  self->query = bind_tags (index, query);
  self->sessions = g_array_new (FALSE, FALSE, sizeof (DwListed));
  self->titles = g_string_chunk_new (1 << 16);
  self->matcher = dw_matcher_new (index, self->query->filter);
  self->excluded =
      dw_candidates_find (index, self->query->excluded, self->query->tiers, cancellable);
  list_sessions (self, filter);
  return self;
}

void
dw_scope_free (DwScope *self)
{
  dw_candidates_free (self->excluded);
  dw_matcher_free (self->matcher);
  g_string_chunk_free (self->titles);
  g_array_unref (self->sessions);
  dw_query_unref (self->query);
  g_free (self);
}

gboolean
dw_scope_title_has (DwScope *self, const DwListed *session, const DwNeedle *needle)
{
  gsize start;
  gsize end;

  return dw_index_find_needle (self->index, needle, session->title, session->searched_title_length,
                               0, &start, &end);
}

static gboolean
passes_filters (DwScope *self, const DwListed *listed)
{
  g_autoptr (DwSession) session = NULL;

  if (dw_filter_is_empty (self->query->filter))
    return TRUE;

  session = dw_session_table_load (self->index, listed->reading_id);
  return session != NULL && dw_matcher_matches (self->matcher, session);
}

static gboolean
is_excluded (DwScope *self, const DwListed *session)
{
  for (guint i = 0; i < self->query->excluded->len; i++)
    if (dw_scope_title_has (self, session, self->query->excluded->pdata[i]) ||
        dw_candidates_count (self->excluded, session->reading_id, i, 1) > 0)
      return TRUE;
  return FALSE;
}

gboolean
dw_scope_admits (DwScope *self, DwListed *session)
{
  DW_INDEX_MUTEX_BLOCK (self->index);

  if (!session->is_judged)
    session->is_admitted = passes_filters (self, session) && !is_excluded (self, session);
  session->is_judged = TRUE;
  return session->is_admitted;
}
