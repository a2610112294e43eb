#include "index/search/dw-weights-private.h"

#include "index/search/dw-threads-private.h"

#include <math.h>

/* A word's rarity is measured on the newest sessions, until enough fields with it have been seen.
 * No one session may decide it. */
#define MAX_SAMPLED_SESSIONS 128
#define ENOUGH_FIELDS 32
#define MAX_FIELDS_PER_SESSION 8

/* A word in every session weighs the least, and gains a step each time it is half as frequent. */
#define MIN_WEIGHT 2
#define WEIGHT_STEP 4

typedef struct
{
  const DwCandidates *candidates;
  GArray *sample; /* Reading ids. */
  guint *weights;
} Weigher;

static GArray *
list_sample (DwIndex *index)
{
  GArray *sample = g_array_new (FALSE, FALSE, sizeof (gint64));
  sqlite3_stmt *rows = dw_database_query (
      index,
      "SELECT reading_id FROM sessions WHERE is_listed ORDER BY updated_at DESC, agent, id LIMIT ?",
      "i", MAX_SAMPLED_SESSIONS);

  while (dw_database_next (index, rows))
    g_array_append_val (sample, ((gint64){ sqlite3_column_int64 (rows, 0) }));
  return sample;
}

static guint
measure (const Weigher *self, guint needle)
{
  guint n_sessions = 0;
  guint seen = 0;

  while (seen < ENOUGH_FIELDS && n_sessions < self->sample->len)
    seen +=
        dw_candidates_count (self->candidates, g_array_index (self->sample, gint64, n_sessions++),
                             needle, MAX_FIELDS_PER_SESSION);
  return MIN_WEIGHT +
         (guint) lround (WEIGHT_STEP *
                         log2 ((n_sessions * MAX_FIELDS_PER_SESSION + 1) / (seen + 0.5)));
}

static gboolean
weigh_cb (guint position, gpointer data)
{
  Weigher *self = data;
  const DwCachedWord *word = self->candidates->words->pdata[position];

  self->weights[position] =
      word != NULL && word->weight != 0 ? word->weight : measure (self, position);
  return TRUE;
}

static void
remember (const DwCandidates *candidates, const guint *weights)
{
  if (candidates->index->failure != NULL || g_cancellable_is_cancelled (candidates->cancellable))
    return;

  for (guint i = 0; i < candidates->words->len; i++)
    if (candidates->words->pdata[i] != NULL)
      ((DwCachedWord *) candidates->words->pdata[i])->weight = weights[i];
}

guint *
dw_weights_dup (const DwCandidates *candidates)
{
  guint n_needles = candidates->needles->len;
  Weigher weigher = { candidates };

  if (n_needles <= 1)
    return g_memdup2 (&(guint){ MIN_WEIGHT }, sizeof (guint));

  weigher.sample = list_sample (candidates->index);
  weigher.weights = g_new (guint, n_needles);
  dw_threads_spread (n_needles, weigh_cb, &weigher);
  g_array_unref (weigher.sample);

  remember (candidates, weigher.weights);
  return weigher.weights;
}
