#include "index/storage/dw-term-table.h"

#include <string.h>

#define FIRST_SLOTS 256
#define LOOK_AHEAD 12
#define PAIRS_PER_TERM 4

typedef struct
{
  DwTerm term;
  guint32 count;
  guint32 position; /* In the table, once entries are sorted. */
} Entry;

typedef struct
{
  guint32 entry;
  guint32 chunk; /* The low half of its id. */
} Pair;

struct DwTermTable
{
  guint32 *slots; /* One more than an entry's position, else 0. */
  guint32 n_slots;
  GArray *entries;
  GArray *pairs;
};

DwTermTable *
dw_term_table_new (void)
{
  DwTermTable *self = g_new0 (DwTermTable, 1);

  self->n_slots = FIRST_SLOTS;
  self->slots = g_new0 (guint32, self->n_slots);
  self->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  self->pairs = g_array_new (FALSE, FALSE, sizeof (Pair));
  return self;
}

void
dw_term_table_free (DwTermTable *self)
{
  g_free (self->slots);
  g_array_unref (self->entries);
  g_array_unref (self->pairs);
  g_free (self);
}

guint
dw_term_table_get_weight (const DwTermTable *self)
{
  return self->pairs->len + self->entries->len * PAIRS_PER_TERM;
}

static inline Entry *
get_entry (const DwTermTable *self, guint32 position)
{
  return &g_array_index (self->entries, Entry, position);
}

static inline guint32 *
get_home_slot (const DwTermTable *self, DwTerm term)
{
  return &self->slots[dw_term_hash (term) & (self->n_slots - 1)];
}

static inline guint32 *
find_slot (const DwTermTable *self, DwTerm term)
{
  guint32 *slot = get_home_slot (self, term);

  while (*slot != 0 && !dw_term_equal (get_entry (self, *slot - 1)->term, term))
    slot = slot + 1 < self->slots + self->n_slots ? slot + 1 : self->slots;
  return slot;
}

static guint32
add_entry (DwTermTable *self, guint32 *slot, DwTerm term)
{
  Entry entry = { term, 0, self->entries->len };

  g_array_append_val (self->entries, entry);
  *slot = self->entries->len;
  if (self->entries->len * 3 > self->n_slots)
    {
      g_free (self->slots);
      self->n_slots *= 2;
      self->slots = g_new0 (guint32, self->n_slots);
      for (guint32 i = 0; i < self->entries->len; i++)
        *find_slot (self, get_entry (self, i)->term) = i + 1;
    }
  return entry.position;
}

/* The table is larger than the processor's cache, so slots and then entries are fetched ahead. */
static inline void
fetch_ahead (const DwTermTable *self, const DwTerm *terms, guint n_left)
{
  guint32 slot = n_left > LOOK_AHEAD / 2 ? *get_home_slot (self, terms[LOOK_AHEAD / 2]) : 0;

  if (n_left > LOOK_AHEAD)
    __builtin_prefetch (get_home_slot (self, terms[LOOK_AHEAD]));
  if (slot != 0)
    __builtin_prefetch (get_entry (self, slot - 1));
}

void
dw_term_table_add (DwTermTable *self, const DwTerm *terms, guint n_terms, gint64 chunk)
{
  guint first = self->pairs->len;

  g_array_set_size (self->pairs, first + n_terms);
  for (guint i = 0; i < n_terms; i++)
    {
      guint32 *slot;
      guint32 entry;

      fetch_ahead (self, terms + i, n_terms - i);
      slot = find_slot (self, terms[i]);
      entry = *slot != 0 ? *slot - 1 : add_entry (self, slot, terms[i]);
      get_entry (self, entry)->count++;
      g_array_index (self->pairs, Pair, first + i) = (Pair){ entry, (guint32) chunk };
    }
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  const DwTerm *first = &((const Entry *) a)->term;
  const DwTerm *second = &((const Entry *) b)->term;
  int half = first->halves[0] == second->halves[0];

  return GUINT64_FROM_BE (first->halves[half]) < GUINT64_FROM_BE (second->halves[half]) ? -1 : 1;
}

/* A counting sort of the pairs. The slots are no longer needed, and hold where each list goes on.
 */
void
dw_term_table_write (DwTermTable *self, DwIndex *index, gint64 id)
{
  g_autofree guint32 *offsets = g_new (guint32, self->pairs->len);
  DwSegmentWriter segment = dw_segment_begin (index, id);
  guint32 start = 0;

  g_array_sort (self->entries, compare_entries);
  for (guint i = 0; i < self->entries->len; start += get_entry (self, i++)->count)
    self->slots[get_entry (self, i)->position] = start;

  for (guint i = 0; i < self->pairs->len; i++)
    {
      Pair pair = g_array_index (self->pairs, Pair, i);

      offsets[self->slots[pair.entry]++] = pair.chunk - (guint32) id;
    }

  start = 0;
  for (guint i = 0; i < self->entries->len; start += get_entry (self, i++)->count)
    dw_segment_add (&segment, get_entry (self, i)->term, offsets + start,
                    get_entry (self, i)->count);
  dw_segment_end (&segment);
}
