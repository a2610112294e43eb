#include "check/loss/dw-loss-meter.h"

#include "check/loss/dw-outcome.h"
#include "fingerprint/dw-names.h"

#include <string.h>

/* Undoing one change can uncover another inside it. */
#define MAX_ROUNDS 8

/* A guess that rests on shape alone is given up after it has failed in this many sessions. One that
 * rests on a name may matter in only a few sessions, so it is tried until this many records have
 * been read. */
#define MAX_FAILURES 3
#define RECORD_BUDGET 200000

/* The fingerprint does not see into a tool's or a provider's own data, where a result or a count
 * may lie. So this many records of the newest sessions are always read again. */
#define SPOT_CHECK_RECORDS 2000

struct DwLossMeter
{
  GCancellable *cancellable;
  GHashTable *failures; /* By a guess's description, in how many sessions it changed nothing. */
  GHashTable *proven;   /* The descriptions of the guesses that did. */
  guint64 n_records;
  gboolean has_found_hidden; /* A change that no fingerprint shows has cost something. */
};

/* The work on one session. */
typedef struct
{
  DwLossMeter *meter;
  DwUnit *unit;
  DwOutcome *as_is;
  DwOutcome *best;     /* With all of the mappings; NULL while there are none. */
  GPtrArray *mappings; /* Those that are held to be right. */

  /* What the reader did in the latest traced reading. */
  GHashTable *looked_up;
  GPtrArray *near_misses; /* DwMapping: it missed a key beside one that is named all but the same,
                             or met a wrapped value. */
  GPtrArray *leftovers;   /* DwMapping: each has one holder under which a mapping would also fit. */
} Trial;

DwLossMeter *
dw_loss_meter_new (GCancellable *cancellable)
{
  DwLossMeter *self = g_new0 (DwLossMeter, 1);

  self->cancellable = cancellable;
  self->failures = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->proven = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
dw_loss_meter_free (DwLossMeter *self)
{
  g_hash_table_unref (self->failures);
  g_hash_table_unref (self->proven);
  g_free (self);
}

/* What is worth trying */

static char *
identify (const DwMapping *mapping)
{
  return g_strdup_printf ("%d\n%s\n%s\n%s", mapping->kind, mapping->key != NULL ? mapping->key : "",
                          mapping->from, mapping->to);
}

static void
note_result (DwLossMeter *self, const DwMapping *mapping, gboolean has_effect)
{
  char *name = identify (mapping);
  guint n_failures = GPOINTER_TO_UINT (g_hash_table_lookup (self->failures, name));

  if (has_effect)
    g_hash_table_add (self->proven, name);
  else
    g_hash_table_replace (self->failures, name, GUINT_TO_POINTER (n_failures + 1));
}

static gboolean
is_worth_trying (const DwLossMeter *self, const DwGuess *guess)
{
  g_autofree char *name = identify (guess->mapping);

  return g_hash_table_contains (self->proven, name) ||
         GPOINTER_TO_UINT (g_hash_table_lookup (self->failures, name)) < MAX_FAILURES ||
         (guess->rank == DW_GUESS_BY_NAME && self->n_records < RECORD_BUDGET);
}

gboolean
dw_loss_meter_suspects (DwLossMeter *self, DwFingerprint *fingerprint)
{
  g_autoptr (GPtrArray) guesses = dw_fingerprint_guess (fingerprint);
  const DwYield *yield = dw_fingerprint_get_yield (fingerprint);

  for (guint i = 0; i < guesses->len; i++)
    if (is_worth_trying (self, guesses->pdata[i]))
      return TRUE;

  if (self->has_found_hidden ||
      (yield->counts[DW_YIELD_CALLS] > 1 &&
       (dw_yield_get_shortfall (yield) & DW_YIELD_BIT (DW_YIELD_RESULTS)) != 0))
    return self->n_records < RECORD_BUDGET;
  return self->n_records + dw_fingerprint_count_records (fingerprint) <= SPOT_CHECK_RECORDS;
}

/* Reading */

static void
trace_cb (const DwJson *object, const char *key, gsize length, const DwJson *member, gpointer data)
{
  Trial *trial = data;
  char name[128];

  g_strlcpy (name, key, MIN (length + 1, sizeof name));
  if (!g_hash_table_contains (trial->looked_up, name))
    g_hash_table_add (trial->looked_up, g_strdup (name));

  if (dw_json_is (member, DW_JSON_OBJECT) && member->span == 2 &&
      g_str_equal (member[1].key, "value"))
    {
      g_autoptr (DwMapping) mapping =
          dw_mapping_new (DW_MAPPING_TYPE, name, "object", dw_json_get_type_name (member[1].type));

      dw_mappings_merge (trial->near_misses, mapping);
    }

  DW_JSON_FOREACH (other, member == NULL ? object : NULL)
    if (g_ascii_tolower (other->key[0]) == g_ascii_tolower (name[0]) &&
        dw_names_compare (other->key, name) == DW_NAMES_SAME)
      {
        g_autoptr (DwMapping) mapping = dw_mapping_new (DW_MAPPING_KEY, NULL, other->key, name);

        dw_mappings_merge (trial->near_misses, mapping);
      }
}

static void
find_leftovers (Trial *trial, const DwJson *value, const char *holder)
{
  DW_JSON_FOREACH (child, value)
    {
      for (guint i = 0; child->key != NULL && i < trial->mappings->len; i++)
        {
          const DwMapping *mapping = trial->mappings->pdata[i];

          if (dw_mapping_fits (mapping, value, child))
            dw_mapping_add_holder (dw_mappings_merge (trial->leftovers, mapping), holder);
        }
      find_leftovers (trial, child, child->key != NULL ? child->key : holder);
    }
}

static void
record_cb (gpointer data, const DwRecord *record)
{
  const DwJsonTracer *tracer = dw_json_set_tracer (NULL);

  find_leftovers (data, record->json, DW_HOLDER_RECORD);
  dw_json_set_tracer (tracer);
}

static DwOutcome *
read_with (Trial *trial, const GPtrArray *mappings, const DwObserver *observer)
{
  const DwPassOptions options = {
    .observers = observer,
    .n_observers = observer != NULL,
    .mappings = mappings,
  };
  DwOutcome *outcome = dw_outcome_new (trial->unit, &options, trial->meter->cancellable, NULL);

  if (outcome != NULL)
    trial->meter->n_records += dw_fingerprint_count_records (outcome->reading->fingerprint);
  return outcome;
}

static DwOutcome *
read_traced (Trial *trial)
{
  const DwJsonTracer tracer = { trace_cb, trial };
  const DwJsonTracer *before = dw_json_set_tracer (&tracer);
  DwOutcome *outcome;

  g_ptr_array_set_size (trial->near_misses, 0);
  g_ptr_array_set_size (trial->leftovers, 0);
  outcome = read_with (trial, trial->mappings, &(DwObserver){ .record = record_cb, .data = trial });
  dw_json_set_tracer (before);
  return outcome;
}

/* Reads with the mappings so far, but for @left_out, and with @added. Either may be NULL. */
static DwOutcome *
read_variant (Trial *trial, const DwMapping *left_out, const DwMapping *added)
{
  g_autoptr (GPtrArray) mappings = g_ptr_array_new ();

  for (guint i = 0; i < trial->mappings->len; i++)
    if (trial->mappings->pdata[i] != left_out)
      g_ptr_array_add (mappings, trial->mappings->pdata[i]);
  if (added != NULL)
    g_ptr_array_add (mappings, (gpointer) added);
  return read_with (trial, mappings, NULL);
}

static DwOutcome *
get_best (const Trial *trial)
{
  return trial->best != NULL ? trial->best : trial->as_is;
}

/* Finding the mappings */

static guint
count_places (const GPtrArray *mappings)
{
  guint count = mappings->len;

  for (guint i = 0; i < mappings->len; i++)
    count += ((const DwMapping *) mappings->pdata[i])->holders->len;
  return count;
}

static void
take_named (Trial *trial, const GPtrArray *guesses)
{
  for (guint i = 0; i < guesses->len; i++)
    if (((const DwGuess *) guesses->pdata[i])->rank == DW_GUESS_BY_NAME)
      dw_mappings_merge (trial->mappings, ((const DwGuess *) guesses->pdata[i])->mapping);

  /* These have no holder yet. A reader that looks up the other name too knows it. */
  for (guint i = 0; i < trial->near_misses->len; i++)
    {
      const DwMapping *mapping = trial->near_misses->pdata[i];

      if (!g_hash_table_contains (trial->looked_up,
                                  mapping->kind == DW_MAPPING_KEY ? mapping->from : "value"))
        dw_mappings_merge (trial->mappings, mapping);
    }
}

/* Takes the one that brings back the most. The others are guessed again in the next round. */
static void
take_fullest (Trial *trial, const GPtrArray *guesses)
{
  g_autoptr (DwOutcome) fullest = NULL;
  const DwMapping *taken = NULL;

  for (guint i = 0; i < guesses->len; i++)
    {
      const DwGuess *guess = guesses->pdata[i];
      const DwMapping *mapping = guess->mapping;
      g_autoptr (DwOutcome) outcome = NULL;

      if (guess->rank == DW_GUESS_BY_NAME || !is_worth_trying (trial->meter, guess))
        continue;
      if (g_hash_table_contains (trial->looked_up,
                                 mapping->key != NULL ? mapping->key : mapping->to))
        outcome = read_variant (trial, NULL, mapping);

      if (outcome == NULL || !dw_outcome_is_fuller (outcome, get_best (trial)))
        note_result (trial->meter, mapping, FALSE);
      else if (fullest == NULL || dw_outcome_is_fuller (outcome, fullest))
        {
          g_clear_pointer (&fullest, dw_outcome_free);
          fullest = g_steal_pointer (&outcome);
          taken = mapping;
        }
    }

  if (taken != NULL)
    dw_mappings_merge (trial->mappings, taken);
}

/* The fingerprint does not see into opaque values, but a reader may. A tool's arguments are the
 * model's own words, and must stay as they are. */
static void
take_leftovers (Trial *trial)
{
  const DwOutcome *best = get_best (trial);

  for (guint i = 0; i < trial->leftovers->len; i++)
    {
      const DwMapping *leftover = trial->leftovers->pdata[i];

      for (guint j = 0; j < leftover->holders->len; j++)
        {
          g_autoptr (DwMapping) wider =
              dw_mapping_new (leftover->kind, leftover->key, leftover->from, leftover->to);
          g_autoptr (DwOutcome) outcome = NULL;

          dw_mapping_add_holder (wider, leftover->holders->pdata[j]);
          if (g_hash_table_contains (trial->looked_up, wider->key != NULL ? wider->key : wider->to))
            outcome = read_variant (trial, NULL, wider);
          if (outcome != NULL && outcome->inputs == best->inputs &&
              outcome->n_parts >= best->n_parts && dw_outcome_compare (best, outcome).sessions > 0)
            dw_mappings_merge (trial->mappings, wider);
        }
    }
}

static gboolean
find_mappings (Trial *trial)
{
  for (guint round = 0; round < MAX_ROUNDS; round++)
    {
      g_autoptr (GPtrArray) guesses = dw_fingerprint_guess (get_best (trial)->reading->fingerprint);
      guint n_places = count_places (trial->mappings);

      take_named (trial, guesses);
      if (count_places (trial->mappings) == n_places)
        take_fullest (trial, guesses);
      if (count_places (trial->mappings) == n_places)
        take_leftovers (trial);
      if (count_places (trial->mappings) == n_places)
        break;

      g_clear_pointer (&trial->best, dw_outcome_free);
      trial->best = read_traced (trial);
      if (trial->best == NULL)
        return FALSE;
    }
  return TRUE;
}

/* Sharing out the loss */

/* What is lost without @mapping. Where two changes hide the same text, neither is missed alone, so
 * then it is what @mapping brings back by itself. */
static DwLoss
measure_mapping (Trial *trial, const DwMapping *mapping, const DwLoss *total)
{
  g_autoptr (GPtrArray) alone = g_ptr_array_new ();
  g_autoptr (DwOutcome) without = NULL;
  g_autoptr (DwOutcome) with = NULL;
  DwLoss loss = { 0 };

  if (total->sessions == 0 || mapping->holders->len == 0 ||
      !g_hash_table_contains (trial->looked_up, mapping->key != NULL ? mapping->key : mapping->to))
    return loss;
  if (trial->mappings->len == 1)
    return *total;

  without = read_variant (trial, mapping, NULL);
  if (without != NULL)
    loss = dw_outcome_compare (without, trial->best);
  if (loss.sessions > 0)
    return loss;

  g_ptr_array_add (alone, (gpointer) mapping);
  with = read_with (trial, alone, NULL);
  return with != NULL ? dw_outcome_compare (trial->as_is, with) : loss;
}

/* A conversion that left the value as it was has explained nothing. */
static gboolean
is_left_over (const Trial *trial, const DwMapping *mapping)
{
  g_autoptr (GPtrArray) guesses = dw_fingerprint_guess (trial->best->reading->fingerprint);

  for (guint i = 0; i < guesses->len; i++)
    if (dw_mapping_is_like (((const DwGuess *) guesses->pdata[i])->mapping, mapping))
      return TRUE;
  return FALSE;
}

static void
explain (Trial *trial)
{
  DwFingerprint *fingerprint = trial->as_is->reading->fingerprint;
  g_autoptr (GPtrArray) guesses = dw_fingerprint_guess (fingerprint);
  DwLoss total = dw_outcome_compare (trial->as_is, trial->best);

  for (guint i = 0; i < trial->mappings->len; i++)
    {
      const DwMapping *mapping = trial->mappings->pdata[i];
      g_autoptr (DwGuess) guess = dw_guess_new (dw_mapping_copy (mapping), DW_GUESS_BY_NAME);
      DwLoss loss = measure_mapping (trial, mapping, &total);

      note_result (trial->meter, mapping, loss.sessions > 0);
      if (loss.sessions == 0 && is_left_over (trial, mapping))
        continue;

      for (guint j = 0; j < guesses->len; j++)
        {
          const DwGuess *first = guesses->pdata[j];

          if (dw_mapping_is_like (first->mapping, mapping))
            g_array_append_vals (guess->nodes, first->nodes->data, first->nodes->len);
        }
      trial->meter->has_found_hidden |= loss.sessions > 0 && guess->nodes->len == 0;
      dw_fingerprint_explain (fingerprint, guess, &loss);
    }

  total.events += total.sessions * dw_fingerprint_count_unread (trial->best->reading->fingerprint);
  dw_fingerprint_set_loss (fingerprint, &total);
}

void
dw_loss_meter_measure (DwLossMeter *self, DwUnit *unit, DwFingerprint **fingerprint)
{
  g_autoptr (GPtrArray) mappings = dw_mappings_new ();
  g_autoptr (GPtrArray) near_misses = dw_mappings_new ();
  g_autoptr (GPtrArray) leftovers = dw_mappings_new ();
  g_autoptr (GHashTable) looked_up = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Trial trial = { self, unit, NULL, NULL, mappings, looked_up, near_misses, leftovers };
  g_autoptr (DwOutcome) as_is = read_traced (&trial);

  trial.as_is = as_is;
  if (as_is == NULL || !find_mappings (&trial))
    return;

  if (trial.best != NULL)
    explain (&trial);
  g_clear_pointer (&trial.best, dw_outcome_free);
  dw_fingerprint_free (*fingerprint);
  *fingerprint = g_steal_pointer (&as_is->reading->fingerprint);
}
