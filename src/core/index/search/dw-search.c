/* A session's rank is the sum of the best tier in which each word occurs; of equal ranks the newer
 * comes first. Nominations give a rank that a session cannot better, so sessions are confirmed in
 * that order, and those that fall short wait for their turn. A common word ends after a page. */
#include "index/search/dw-search.h"

#include "index/search/dw-filter-private.h"
#include "index/search/dw-hit.h"
#include "index/search/dw-verifier.h"
#include "index/storage/dw-session-table.h"

#include <string.h>

#define NO_RANK G_MAXUINT

typedef struct
{
  DwCandidateRange range; /* What is left to look at. */
  gboolean is_in_title;
} Trail;

typedef struct
{
  gint64 row;
  guint rank;
  guint first_trail; /* There is one for each needle. */
} RankedSession;

typedef struct
{
  DwIndex *index;
  const DwQuery *query;
  GCancellable *cancellable;
  DwMatcher *matcher;    /* For the filters in the query. */
  GPtrArray *candidates; /* For each needle, and then for each excluded one. */
  GArray *sessions;
  GArray *trails;
} Search;

static void
search_clear (Search *self)
{
  dw_matcher_free (self->matcher);
  g_ptr_array_unref (self->candidates);
  g_array_unref (self->sessions);
  g_array_unref (self->trails);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

static void
result_free (gpointer data)
{
  DwSearchResult *result = data;

  dw_session_unref (result->session);
  g_ptr_array_unref (result->hits);
  g_free (result);
}

static gboolean
title_has (const Search *self, const char *title, const DwNeedle *needle)
{
  gsize start;
  gsize end;

  return title != NULL && (self->query->tiers & 1U << DW_TIER_TITLE) != 0 &&
         dw_needle_find (needle, title, strlen (title), 0, &start, &end) &&
         g_utf8_validate (title, -1, NULL);
}

static Trail *
get_trail (const Search *self, const RankedSession *ranked, guint needle)
{
  return &g_array_index (self->trails, Trail, ranked->first_trail + needle);
}

static guint
find_best_rank (const Search *self, const RankedSession *ranked)
{
  guint rank = 0;

  for (guint i = 0; i < self->query->needles->len; i++)
    {
      const Trail *trail = get_trail (self, ranked, i);

      if (!trail->is_in_title && trail->range.at == trail->range.end)
        return NO_RANK;
      rank += trail->is_in_title ? DW_TIER_TITLE : trail->range.at->tier;
    }
  return rank;
}

static void
nominate (Search *self, GPtrArray *needles)
{
  for (guint i = 0; i < needles->len; i++)
    g_ptr_array_add (self->candidates,
                     dw_candidates_find (self->index, needles->pdata[i], self->query->tiers));
}

static void
list_sessions (Search *self, const DwFilter *filter)
{
  GPtrArray *needles = self->query->needles;
  g_autoptr (DwMatcher) matcher = dw_matcher_new (self->index, filter);
  sqlite3_stmt *rows =
      dw_matcher_query (matcher, "SELECT row, " DW_SESSION_TITLE " FROM sessions AS s", FALSE);

  while (dw_database_next (self->index, rows))
    {
      RankedSession ranked = { sqlite3_column_int64 (rows, 0), 0, self->trails->len };

      for (guint i = 0; i < needles->len; i++)
        {
          Trail trail = { dw_candidates_of_row (self->candidates->pdata[i], ranked.row),
                          title_has (self, dw_sqlite_text (rows, 1), needles->pdata[i]) };

          g_array_append_val (self->trails, trail);
        }

      ranked.rank = find_best_rank (self, &ranked);
      if (ranked.rank != NO_RANK)
        g_array_append_val (self->sessions, ranked);
      else
        g_array_set_size (self->trails, ranked.first_trail);
    }
}

static gboolean
confirm_rank (Search *self, const RankedSession *ranked, DwVerifier *verifier)
{
  for (guint i = 0; i < self->query->needles->len; i++)
    {
      Trail *trail = get_trail (self, ranked, i);

      if (!trail->is_in_title && !dw_verifier_verify (verifier, self->query->needles->pdata[i],
                                                      &trail->range, trail->range.at->tier))
        return FALSE;
    }
  return TRUE;
}

static gboolean
is_excluded (Search *self, const DwSession *session, DwVerifier *verifier)
{
  GPtrArray *excluded = self->query->excluded;

  for (guint i = 0; i < excluded->len; i++)
    {
      DwCandidateRange range = dw_candidates_of_row (
          self->candidates->pdata[self->query->needles->len + i], session->reading_id);

      if (title_has (self, session->title, excluded->pdata[i]) ||
          dw_verifier_verify (verifier, excluded->pdata[i], &range, DW_TIER_TOOL))
        return TRUE;
    }
  return FALSE;
}

/* A word in the title is shown where it is in the transcript, if it is there too. */
static GPtrArray *
list_hits (Search *self, const RankedSession *ranked, const char *title, DwVerifier *verifier)
{
  DwPiece piece = { DW_EVENT_NONE, DW_EVENT_USER, DW_FIELD_TEXT, title };
  GPtrArray *hits;
  gsize start;
  gsize end;

  for (guint i = 0; i < self->query->needles->len; i++)
    if (get_trail (self, ranked, i)->is_in_title)
      dw_verifier_verify (verifier, self->query->needles->pdata[i],
                          &get_trail (self, ranked, i)->range, DW_TIER_TOOL);

  hits = dw_verifier_list_hits (verifier, self->query);
  piece.length = title != NULL ? strlen (title) : 0;
  if (hits->len == 0 && dw_query_match (self->query, title, piece.length, 0, &start, &end))
    g_ptr_array_add (hits, dw_hit_new (&piece, start, end));
  return hits;
}

/* Gives a result, or the ranked a worse rank. */
static DwSearchResult *
examine (Search *self, RankedSession *ranked)
{
  g_auto (DwVerifier) verifier = dw_verifier_init (self->index, ranked->row, self->cancellable);
  g_autoptr (DwSession) session = dw_session_load_row (self->index, ranked->row);
  DwSearchResult result;

  ranked->rank = NO_RANK;
  if (session == NULL || !dw_matcher_matches (self->matcher, session))
    return NULL;

  if (!confirm_rank (self, ranked, &verifier))
    {
      ranked->rank = find_best_rank (self, ranked);
      return NULL;
    }
  if (is_excluded (self, session, &verifier))
    return NULL;

  result.hits = list_hits (self, ranked, session->title, &verifier);
  result.session = g_steal_pointer (&session);
  return g_memdup2 (&result, sizeof result);
}

static void
collect (Search *self, GPtrArray *results, guint wanted)
{
  for (guint rank = 0; rank <= self->query->needles->len * DW_TIER_TOOL; rank++)
    for (guint i = 0; i < self->sessions->len && results->len < wanted; i++)
      {
        RankedSession *ranked = &g_array_index (self->sessions, RankedSession, i);
        DwSearchResult *result = NULL;

        if (ranked->rank == rank && !g_cancellable_is_cancelled (self->cancellable))
          result = examine (self, ranked);
        if (result != NULL)
          g_ptr_array_add (results, result);
      }
}

GPtrArray *
dw_index_search (DwIndex *self, const DwQuery *query, const DwFilter *filter,
                 GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) results = g_ptr_array_new_with_free_func (result_free);
  guint offset = filter != NULL ? filter->offset : 0;
  g_auto (Search) search = {
    .index = self,
    .query = query,
    .cancellable = cancellable,
    .matcher = dw_matcher_new (self, query->filter),
    .candidates = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref),
    .sessions = g_array_new (FALSE, FALSE, sizeof (RankedSession)),
    .trails = g_array_new (FALSE, FALSE, sizeof (Trail)),
  };

  dw_database_begin (self);
  nominate (&search, query->needles);
  nominate (&search, query->excluded);
  list_sessions (&search, filter);
  collect (&search, results,
           filter != NULL && filter->limit > 0 ? offset + filter->limit : G_MAXUINT);
  if (!dw_database_end (self, error) || g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  g_ptr_array_remove_range (results, 0, MIN (offset, results->len));
  return g_steal_pointer (&results);
}
