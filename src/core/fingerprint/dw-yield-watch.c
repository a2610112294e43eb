#include "fingerprint/dw-yield-watch-private.h"

#include "fingerprint/dw-fingerprint-private.h"

/* How many prompts, calls or responses must have yielded nothing. Fewer will do where an older
 * build is known to have done better. */
#define MIN_CHANCES 5
#define MIN_CHANCES_AFTER_UPGRADE 3

/* One yield of one session. */
typedef struct
{
  guint session;
  guint64 build;
  gint64 time;
  guint64 n_chances; /* The prompts, calls or responses that could have yielded it. */
  guint64 n_yielded;
  guint64 n_tokens;
  gboolean is_suspect; /* It is in the sample, has none of the yield, and nothing explains that. */
  gboolean is_normal;  /* The profile expects this yield. */
  const char *session_id;
  const char *file;
  const char *stream;
} Entry;

typedef struct
{
  DwYieldKind kind;
  const char *model; /* Interned; NULL but for tokens. */
  GArray *entries;
} Series;

struct DwYieldWatch
{
  GArray *series;
  GStringChunk *strings;
  guint n_sessions;
};

static void
clear_series (gpointer data)
{
  g_array_unref (((Series *) data)->entries);
}

DwYieldWatch *
dw_yield_watch_new (void)
{
  DwYieldWatch *self = g_new0 (DwYieldWatch, 1);

  self->series = g_array_new (FALSE, FALSE, sizeof (Series));
  g_array_set_clear_func (self->series, clear_series);
  self->strings = g_string_chunk_new (1024);
  return self;
}

void
dw_yield_watch_free (DwYieldWatch *self)
{
  g_array_unref (self->series);
  g_string_chunk_free (self->strings);
  g_free (self);
}

static void
add_entry (DwYieldWatch *self, DwYieldKind kind, const char *model, Entry entry)
{
  guint position = 0;

  while (position < self->series->len &&
         (g_array_index (self->series, Series, position).kind != kind ||
          g_array_index (self->series, Series, position).model != model))
    position++;
  if (position == self->series->len)
    g_array_append_val (self->series,
                        ((Series){ kind, model, g_array_new (FALSE, FALSE, sizeof (Entry)) }));

  entry.is_suspect &= entry.n_yielded == 0;
  if (entry.n_chances > 0)
    g_array_append_val (g_array_index (self->series, Series, position).entries, entry);
}

static const char *
keep (DwYieldWatch *self, const char *text)
{
  return text != NULL ? g_string_chunk_insert_const (self->strings, text) : NULL;
}

void
dw_yield_watch_add (DwYieldWatch *self, DwFingerprint *fingerprint, const DwOrigin *origin,
                    guint64 build, DwYieldSet missing)
{
  const DwYield *yield = &fingerprint->yield;
  DwYieldSet normal = dw_profile_get_normal (
      fingerprint->baseline != NULL ? fingerprint->baseline->profile : NULL, origin->layout);
  const Entry session = {
    .session = self->n_sessions++,
    .build = build,
    .time = origin->changed_at,
    .is_suspect = !origin->is_history && fingerprint->loss.sessions == 0,
    .session_id = keep (self, origin->session_id),
    .file = keep (self, origin->path),
    .stream = keep (self, origin->layout),
  };
  static const DwYieldKind pairs[][2] = { { DW_YIELD_PROMPTS, DW_YIELD_REPLIES },
                                          { DW_YIELD_CALLS, DW_YIELD_RESULTS } };

  for (guint i = 0; i < G_N_ELEMENTS (pairs); i++)
    {
      Entry entry = session;

      entry.n_chances = yield->counts[pairs[i][0]];
      entry.n_yielded = yield->counts[pairs[i][1]];
      entry.is_normal = (normal & DW_YIELD_BIT (pairs[i][1])) != 0;
      entry.is_suspect &= entry.is_normal && (i > 0 || yield->n_failures < entry.n_chances);
      add_entry (self, pairs[i][1], NULL, entry);
    }

  for (guint i = 0; i < yield->models->len; i++)
    for (guint count = 0; count < DW_N_TOKEN_KINDS; count++)
      {
        const DwModelYield *model = &g_array_index (yield->models, DwModelYield, i);
        Entry entry = session;

        entry.n_chances = model->n_responses;
        entry.n_yielded = model->n_with[count];
        entry.n_tokens = model->tokens[count];
        entry.is_suspect &= (missing & DW_YIELD_BIT (DW_YIELD_INPUT + count)) != 0;
        add_entry (self, DW_YIELD_INPUT + count, model->model, entry);
      }
}

/* By build where both name one, since two builds can be in use side by side. */
static gboolean
is_later (const Entry *entry, const Entry *than)
{
  if (entry->build != 0 && than->build != 0)
    return entry->build > than->build;
  return entry->time > than->time;
}

/* The sum of the entries that have the yield, dated like the latest of them. */
static Entry
sum_yielding (const Series *series)
{
  Entry sum = { 0 };

  for (guint i = 0; i < series->entries->len; i++)
    {
      const Entry *entry = &g_array_index (series->entries, Entry, i);

      if (entry->n_yielded == 0)
        continue;
      sum.build = MAX (sum.build, entry->build);
      sum.time = MAX (sum.time, entry->time);
      sum.n_chances += entry->n_chances;
      sum.n_yielded += entry->n_yielded;
      sum.n_tokens += entry->n_tokens;
    }
  return sum;
}

/* The suspects that came after every session that has the yield, or none if they prove too little.
 */
static GPtrArray *
list_shortfalls (const Series *series, const Entry *earlier)
{
  GPtrArray *found = g_ptr_array_new ();
  guint64 needed = earlier->build != 0 ? MIN_CHANCES_AFTER_UPGRADE : MIN_CHANCES;
  guint64 n_chances = 0;

  for (guint i = 0; i < series->entries->len; i++)
    {
      Entry *entry = &g_array_index (series->entries, Entry, i);

      if (entry->is_suspect && (earlier->n_yielded == 0 || is_later (entry, earlier)))
        {
          g_ptr_array_add (found, entry);
          n_chances += entry->n_chances;
        }
    }

  if (n_chances < needed)
    g_ptr_array_set_size (found, 0);
  return found;
}

gboolean
dw_yield_watch_wants_history (const DwYieldWatch *self)
{
  for (guint i = 0; i < self->series->len; i++)
    {
      const Series *series = &g_array_index (self->series, Series, i);
      Entry earlier = sum_yielding (series);
      g_autoptr (GPtrArray) found = list_shortfalls (series, &earlier);

      if (series->model != NULL && earlier.n_yielded == 0 && found->len > 0)
        return TRUE;
    }
  return FALSE;
}

static void
describe (DwFact *fact, DwShapes *shapes, const Series *series, const GPtrArray *found,
          const Entry *earlier)
{
  const Entry *first = found->pdata[0];

  fact->count = 0;
  for (guint i = 0; i < found->len; i++)
    {
      const Entry *entry = found->pdata[i];

      fact->count += entry->n_chances;
      if (is_later (first, entry))
        first = entry;
    }

  fact->n_sessions = found->len;
  fact->time = first->time;
  fact->first_build = first->build;
  fact->line = 1;
  fact->session_id = dw_shapes_keep_string (shapes, first->session_id);
  fact->file = dw_shapes_keep_string (shapes, first->file);
  fact->stream = dw_shapes_keep_string (shapes, first->stream);
  fact->lost = (DwLoss){ .sessions = found->len };

  if (series->model == NULL)
    fact->lost.events = fact->lost.kinds[series->kind] = fact->count;
  else
    {
      fact->lost.tokens = MAX (earlier->n_tokens / earlier->n_chances, 1) * fact->count;
      fact->lost.is_estimate = TRUE;
    }
}

DwLoss
dw_yield_watch_report (const DwYieldWatch *self, DwShapes *shapes)
{
  g_autoptr (GHashTable) sessions = g_hash_table_new (NULL, NULL);
  DwLoss total = { 0 };

  for (guint i = 0; i < self->series->len; i++)
    {
      const Series *series = &g_array_index (self->series, Series, i);
      Entry earlier = sum_yielding (series);
      g_autoptr (GPtrArray) found = list_shortfalls (series, &earlier);
      DwFact *fact;

      /* A count that the model had only now and then may just not have come up. */
      if (found->len == 0 ||
          (series->model != NULL && (earlier.n_yielded < MIN_CHANCES_AFTER_UPGRADE ||
                                     earlier.n_yielded * 2 < earlier.n_chances)))
        continue;

      fact =
          dw_shapes_ensure (shapes, DW_FACT_SHORTFALL, series->model != NULL ? "tokens" : "events",
                            dw_yield_kind_to_string (series->kind), series->model);
      describe (fact, shapes, series, found, &earlier);
      dw_loss_add (&total, &fact->lost);
      for (guint j = 0; j < found->len; j++)
        g_hash_table_add (sessions, GUINT_TO_POINTER (((Entry *) found->pdata[j])->session));
    }

  total.sessions = g_hash_table_size (sessions);
  return total;
}
