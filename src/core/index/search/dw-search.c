/* Sessions wait in a queue by the bound on their score. The first is read a step further and put
 * back, until it is first with its bound met. A search for a common word thus stops after one page
 * of results. The scores that are certain by then give a cutoff, which the others must reach.
 *
 * A few threads each take the first session that no other has. That changes how far the losers are
 * read, but never the results. */
#include "index/search/dw-search.h"

#include "index/search/dw-filter-hit-private.h"
#include "index/search/dw-threads-private.h"
#include "index/search/dw-verifier-private.h"
#include "index/storage/dw-session-table-private.h"

/* How far down the queue a thread looks for work. */
#define MAX_LOOKAHEAD 64

typedef struct
{
  DwListed *session;
  DwVerifier *verifier;
  guint bound;
  GSequenceIter *least; /* Its place among the certain scores, if it has one. */
  gboolean is_settled;
  gboolean is_busy; /* A thread is reading it. */
  GPtrArray *hits;
} Contender;

typedef struct
{
  DwScope *scope;
  DwCandidates *candidates;
  const DwScanner *scanner; /* For each thread to copy. */
  GMutex mutex;             /* Guards the rest. */
  GCond has_moved;
  GSequence *queue;
  GSequence
      *certain;     /* What each admitted session is known to score at least, the highest first. */
  guint64 n_needed; /* Winners, with those that are skipped. */
  GPtrArray *winners; /* Contender, the best first. */
  guint n_to_skip;
  guint limit;
  guint n_listed; /* The winners whose hits a thread has taken on. */
} Search;

static void
contender_free (gpointer data)
{
  g_autofree Contender *self = data;

  g_clear_pointer (&self->verifier, dw_verifier_free);
  g_clear_pointer (&self->hits, g_ptr_array_unref);
}

/* Of equal bounds, the newer session comes first. */
static int
compare_contenders (gconstpointer a, gconstpointer b, gpointer data)
{
  const Contender *first = a;
  const Contender *second = b;

  if (first->bound != second->bound)
    return first->bound > second->bound ? -1 : 1;
  return (first->session > second->session) - (first->session < second->session);
}

static void
update_bound (Contender *self)
{
  self->bound = dw_verifier_get_bound (self->verifier);
  self->is_settled = dw_verifier_is_settled (self->verifier);
}

static GSequence *
queue_sessions (DwScope *scope, DwScanner *scanner)
{
  GSequence *queue = g_sequence_new (contender_free);

  for (guint i = 0; i < scope->sessions->len; i++)
    {
      Contender contender = { &g_array_index (scope->sessions, DwListed, i) };

      contender.verifier = dw_verifier_new (scanner, scope->query, contender.session);
      if (contender.verifier == NULL)
        continue;
      update_bound (&contender);
      g_sequence_insert_sorted (queue, g_memdup2 (&contender, sizeof contender), compare_contenders,
                                NULL);
    }
  return queue;
}

static gboolean
has_all_winners (const Search *self)
{
  return self->winners->len == self->limit || g_sequence_is_empty (self->queue) ||
         g_cancellable_is_cancelled (self->candidates->cancellable);
}

static int
compare_scores (gconstpointer a, gconstpointer b, gpointer data)
{
  return (GPOINTER_TO_UINT (a) < GPOINTER_TO_UINT (b)) -
         (GPOINTER_TO_UINT (a) > GPOINTER_TO_UINT (b));
}

static void
update_least (Search *self, Contender *contender)
{
  g_clear_pointer (&contender->least, g_sequence_remove);
  contender->least = g_sequence_insert_sorted (
      self->certain, GUINT_TO_POINTER (dw_verifier_get_least (contender->verifier)), compare_scores,
      NULL);
}

/* No session with a lower score can win. */
static guint
get_cutoff (const Search *self)
{
  return self->n_needed <= (guint64) g_sequence_get_length (self->certain)
             ? GPOINTER_TO_UINT (g_sequence_get (
                   g_sequence_get_iter_at_pos (self->certain, (int) self->n_needed - 1)))
             : 0;
}

/* Takes the winners off the front. Gives the first session after them that is free to be read. */
static GSequenceIter *
find_work (Search *self)
{
  GSequenceIter *at = g_sequence_get_begin_iter (self->queue);
  guint cutoff = get_cutoff (self);

  for (guint n_passed = 0;
       n_passed < MAX_LOOKAHEAD && !g_sequence_iter_is_end (at) && !has_all_winners (self);)
    {
      GSequenceIter *current = at;
      Contender *contender = g_sequence_get (current);

      if (contender->bound < cutoff)
        break;

      at = g_sequence_iter_next (at);
      if (!dw_scope_admits (self->scope, contender->session))
        g_sequence_remove (current);
      else if (!contender->is_settled && !contender->is_busy)
        return current;
      else if (n_passed > 0 || contender->is_busy)
        n_passed++;
      else
        {
          if (self->n_to_skip > 0)
            self->n_to_skip--;
          else
            {
              g_ptr_array_add (self->winners, g_memdup2 (contender, sizeof *contender));
              contender->verifier = NULL;
            }
          g_sequence_remove (current);
        }
    }
  return NULL;
}

static void
step (Search *self, GSequenceIter *place, DwScanner *scanner)
{
  Contender *contender = g_sequence_get (place);
  guint cutoff = get_cutoff (self);
  gboolean has_all_words;

  contender->is_busy = TRUE;
  g_mutex_unlock (&self->mutex);
  has_all_words = dw_verifier_step (contender->verifier, scanner, cutoff);
  g_mutex_lock (&self->mutex);
  contender->is_busy = FALSE;

  if (has_all_words)
    {
      update_bound (contender);
      update_least (self, contender);
      g_sequence_sort_changed (place, compare_contenders, NULL);
    }
  else
    g_sequence_remove (place);
  g_cond_broadcast (&self->has_moved);
}

static void
list_hits (Search *self, Contender *winner, DwScanner *scanner)
{
  g_mutex_unlock (&self->mutex);
  winner->hits = dw_verifier_list_hits (winner->verifier, scanner);
  g_mutex_lock (&self->mutex);
}

static gpointer
work_cb (gpointer data)
{
  Search *self = data;
  g_autoptr (DwScanner) scanner = dw_scanner_copy (self->scanner);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  for (;;)
    {
      GSequenceIter *next = find_work (self);

      if (next != NULL)
        step (self, next, scanner);
      else if (self->n_listed < self->winners->len)
        list_hits (self, self->winners->pdata[self->n_listed++], scanner);
      else if (has_all_winners (self))
        return NULL;
      else
        g_cond_wait (&self->has_moved, &self->mutex);
    }
}

/* A pattern gets one, since some versions of GLib give all its matches the same stack. */
static guint
count_threads (const Search *self)
{
  const GPtrArray *needles = self->candidates->needles;

  if (needles->len == 0 || ((const DwNeedle *) needles->pdata[0])->regex != NULL)
    return 1;
  return (guint) g_sequence_get_length (self->queue);
}

static void
result_free (gpointer data)
{
  DwSearchResult *result = data;

  dw_session_unref (result->session);
  g_ptr_array_unref (result->hits);
  g_free (result);
}

static void
add_result (GPtrArray *results, DwScope *scope, const Contender *winner)
{
  DwSearchResult result = { dw_session_table_load (scope->index, winner->session->reading_id) };
  DwHit *hit = NULL;

  if (result.session == NULL)
    return;

  result.hits = g_ptr_array_ref (winner->hits);
  if (result.hits->len == 0 || ((DwHit *) result.hits->pdata[0])->event == DW_EVENT_NONE)
    hit = dw_filter_find_hit (scope->index, scope->query->filter, result.session);
  if (hit != NULL)
    g_ptr_array_add (result.hits, hit);
  g_ptr_array_add (results, g_memdup2 (&result, sizeof result));
}

static void
collect (GPtrArray *results, DwScope *scope, guint offset, guint limit, GCancellable *cancellable)
{
  g_autoptr (DwCandidates) candidates =
      dw_candidates_find (scope->index, scope->query->needles, scope->query->tiers, cancellable);
  g_autoptr (DwScanner) scanner = dw_scanner_new (candidates);
  g_autoptr (GSequence) queue = queue_sessions (scope, scanner);
  g_autoptr (GSequence) certain = g_sequence_new (NULL);
  g_autoptr (GPtrArray) winners = g_ptr_array_new_with_free_func (contender_free);
  Search search = { scope,
                    candidates,
                    scanner,
                    .queue = queue,
                    .certain = certain,
                    .n_needed = (guint64) offset + limit,
                    .winners = winners,
                    .n_to_skip = offset,
                    .limit = limit };

  g_mutex_init (&search.mutex);
  g_cond_init (&search.has_moved);
  dw_threads_run (count_threads (&search), work_cb, &search);
  g_cond_clear (&search.has_moved);
  g_mutex_clear (&search.mutex);
  for (guint i = 0; i < winners->len && !g_cancellable_is_cancelled (cancellable); i++)
    add_result (results, scope, winners->pdata[i]);
}

GPtrArray *
dw_index_search (DwIndex *self, const DwQuery *query, const DwFilter *filter,
                 GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) results = g_ptr_array_new_with_free_func (result_free);
  g_autoptr (DwScope) scope = NULL;

  g_return_val_if_fail (self != NULL && query != NULL, NULL);

  dw_database_begin (self);
  scope = dw_scope_new (self, query, filter, cancellable);
  collect (results, scope, filter != NULL ? filter->offset : 0,
           filter != NULL && filter->limit > 0 ? filter->limit : G_MAXUINT, cancellable);
  if (!dw_database_end (self, error) || g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  return g_steal_pointer (&results);
}
