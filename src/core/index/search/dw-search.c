/* A session's rank is the sum of the best tier in which each word occurs; of equal ranks the newer
 * comes first. The candidate chunks give each session its best possible rank. Sessions are verified
 * in that order, and one that turns out worse is visited again at its new rank, so a search for a
 * common word can stop after one page of results. */
#include "index/search/dw-search.h"

#include "index/dw-catalog.h"
#include "index/refresh/dw-library-sync-private.h"
#include "index/search/dw-filter-hit-private.h"
#include "index/search/dw-filter-private.h"
#include "index/search/dw-verifier-private.h"
#include "index/storage/dw-session-table-private.h"

#include <string.h>

#define NO_RANK G_MAXUINT

typedef struct
{
  DwCandidateRange range; /* What is left to look at. */
  gboolean is_in_title;
} NeedleState;

typedef struct
{
  gint64 reading_id;
  guint rank;
  guint first_state; /* There is one for each needle. */
} RankedSession;

typedef struct
{
  DwIndex *index;
  const DwQuery *query;
  GCancellable *cancellable;
  DwMatcher *matcher;    /* For the filters in the query. */
  GPtrArray *candidates; /* For each needle, and then for each excluded one. */
  GArray *sessions;
  GArray *states;
} Search;

static void
search_clear (Search *self)
{
  if (self->index == NULL)
    return;

  dw_matcher_free (self->matcher);
  g_ptr_array_unref (self->candidates);
  g_array_unref (self->sessions);
  g_array_unref (self->states);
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
  return title != NULL && (self->query->tiers & 1U << DW_TIER_TITLE) != 0 &&
         g_utf8_validate (title, -1, NULL) &&
         dw_text_has_needle (self->index, title, strlen (title), needle);
}

static NeedleState *
get_state (const Search *self, const RankedSession *ranked, guint needle)
{
  return &g_array_index (self->states, NeedleState, ranked->first_state + needle);
}

static guint
find_best_rank (const Search *self, const RankedSession *ranked)
{
  guint rank = 0;

  for (guint i = 0; i < self->query->needles->len; i++)
    {
      const NeedleState *state = get_state (self, ranked, i);

      if (!state->is_in_title && state->range.at == state->range.end)
        return NO_RANK;
      rank += state->is_in_title ? DW_TIER_TITLE : state->range.at->tier;
    }
  return rank;
}

static void
find_candidates (Search *self, GPtrArray *needles)
{
  for (guint i = 0; i < needles->len; i++)
    g_ptr_array_add (self->candidates,
                     dw_candidates_find (self->index, needles->pdata[i], self->query->tiers));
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
list_sessions (Search *self, const DwFilter *filter)
{
  GPtrArray *needles = self->query->needles;
  g_autoptr (DwMatcher) matcher = dw_matcher_new (self->index, filter);
  gboolean is_pending = dw_library_sync_is_pending (self->index);
  sqlite3_stmt *rows = dw_matcher_query (
      matcher,
      is_pending ? "SELECT reading_id, " DW_SESSION_OWN_TITLE ", agent, id FROM sessions AS s"
                 : "SELECT reading_id, " DW_SESSION_TITLE " FROM sessions AS s",
      FALSE);

  while (dw_database_next (self->index, rows))
    {
      RankedSession ranked = { sqlite3_column_int64 (rows, 0), 0, self->states->len };
      const char *title =
          is_pending ? get_pending_title (self->index, rows) : dw_sqlite_text (rows, 1);

      for (guint i = 0; i < needles->len; i++)
        {
          NeedleState state = { dw_candidates_of_reading (self->candidates->pdata[i],
                                                          ranked.reading_id),
                                title_has (self, title, needles->pdata[i]) };

          g_array_append_val (self->states, state);
        }

      ranked.rank = find_best_rank (self, &ranked);
      if (ranked.rank != NO_RANK)
        g_array_append_val (self->sessions, ranked);
      else
        g_array_set_size (self->states, ranked.first_state);
    }
}

static gboolean
verify_rank (Search *self, const RankedSession *ranked, DwVerifier *verifier)
{
  for (guint i = 0; i < self->query->needles->len; i++)
    {
      NeedleState *state = get_state (self, ranked, i);

      if (!state->is_in_title && !dw_verifier_verify (verifier, self->query->needles->pdata[i],
                                                      &state->range, state->range.at->tier))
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
      DwCandidateRange range = dw_candidates_of_reading (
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
    if (get_state (self, ranked, i)->is_in_title)
      dw_verifier_verify (verifier, self->query->needles->pdata[i],
                          &get_state (self, ranked, i)->range, DW_TIER_TOOL);

  hits = dw_verifier_list_hits (verifier, self->query);
  piece.length = title != NULL ? strlen (title) : 0;
  if (hits->len == 0 && dw_query_match (self->query, title, piece.length, 0, &start, &end))
    g_ptr_array_add (hits, dw_hit_new (&piece, start, end));
  return hits;
}

static void
add_filter_hit (Search *self, const DwSession *session, GPtrArray *hits)
{
  DwHit *hit;

  if (hits->len > 0 && ((DwHit *) hits->pdata[0])->event != DW_EVENT_NONE)
    return;

  hit = dw_filter_find_hit (self->index, self->query->filter, session);
  if (hit != NULL)
    g_ptr_array_add (hits, hit);
}

/* Returns the session's result, or else NULL and worsens its rank. */
static DwSearchResult *
examine (Search *self, RankedSession *ranked)
{
  g_auto (DwVerifier) verifier =
      dw_verifier_init (self->index, ranked->reading_id, self->cancellable);
  g_autoptr (DwSession) session = dw_session_table_load (self->index, ranked->reading_id);
  DwSearchResult result;

  ranked->rank = NO_RANK;
  if (session == NULL || !dw_matcher_matches (self->matcher, session))
    return NULL;

  if (!verify_rank (self, ranked, &verifier))
    {
      ranked->rank = find_best_rank (self, ranked);
      return NULL;
    }
  if (is_excluded (self, session, &verifier))
    return NULL;

  result.hits = list_hits (self, ranked, session->title, &verifier);
  add_filter_hit (self, session, result.hits);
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
  g_autoptr (DwQuery) bound = NULL;
  g_auto (Search) search = { 0 };

  g_return_val_if_fail (self != NULL && query != NULL, NULL);

  if (query->text != NULL)
    {
      g_autoptr (GPtrArray) tags = dw_index_count (self, DW_FACET_TAG, error);

      if (tags == NULL)
        return NULL;
      query = bound = dw_query_bind_tags (query, tags);
    }

  search = (Search){
    .index = self,
    .query = query,
    .cancellable = cancellable,
    .matcher = dw_matcher_new (self, query->filter),
    .candidates = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref),
    .sessions = g_array_new (FALSE, FALSE, sizeof (RankedSession)),
    .states = g_array_new (FALSE, FALSE, sizeof (NeedleState)),
  };

  dw_database_begin (self);
  find_candidates (&search, query->needles);
  find_candidates (&search, query->excluded);
  list_sessions (&search, filter);
  collect (&search, results,
           filter != NULL && filter->limit > 0 ? offset + filter->limit : G_MAXUINT);
  if (!dw_database_end (self, error) || g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  g_ptr_array_remove_range (results, 0, MIN (offset, results->len));
  return g_steal_pointer (&results);
}
