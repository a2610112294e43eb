#include "index/storage/dw-segment-private.h"

#include "base/dw-zstd.h"

#include <string.h>

#define BLOCK_SIZE 12000
#define FIRST_SLOTS 256
#define LOOK_AHEAD 12
#define PAIRS_PER_TERM 4

typedef struct
{
  DwIndex *index;
  gint64 id;
  GString *block;
  GString *list;
  DwTerm first;
  DwTerm previous;
} SegmentWriter;

static SegmentWriter
segment_begin (DwIndex *index, gint64 id)
{
  return (SegmentWriter){ index, id, g_string_new (NULL), g_string_new (NULL) };
}

static void
store_block (SegmentWriter *self)
{
  g_autoptr (GBytes) first = g_bytes_new_static (&self->first, sizeof self->first);
  g_autoptr (GBytes) block = dw_zstd_compress (self->block->str, self->block->len, 1);

  dw_database_run (self->index, "INSERT INTO postings VALUES (?, ?, ?)", "lbb", self->id, first,
                   block);
  g_string_truncate (self->block, 0);
  self->previous = (DwTerm){ 0 };
}

/* Terms come in order, and @offsets are the chunks' ids less the segment's. An entry is how many
 * bytes the term shares with the one before, its other bytes, and its list. */
static void
segment_add (SegmentWriter *self, DwTerm term, const guint32 *offsets, guint n_offsets)
{
  gsize length = strnlen (term.bytes, DW_TERM_SIZE);
  gsize shared = 0;
  gint64 previous = 0;

  if (self->block->len == 0)
    self->first = term;
  while (shared < length && term.bytes[shared] == self->previous.bytes[shared])
    shared++;

  g_string_truncate (self->list, 0);
  for (guint i = 0; i < n_offsets; i++)
    dw_pack_step (self->list, &previous, offsets[i]);

  dw_pack_number (self->block, shared);
  dw_pack_number (self->block, length - shared);
  dw_pack_number (self->block, self->list->len);
  g_string_append_len (self->block, term.bytes + shared, (gssize) (length - shared));
  g_string_append_len (self->block, self->list->str, (gssize) self->list->len);

  self->previous = term;
  if (self->block->len >= BLOCK_SIZE)
    store_block (self);
}

static void
segment_end (SegmentWriter *self)
{
  if (self->block->len > 0)
    store_block (self);
  g_string_free (self->block, TRUE);
  g_string_free (self->list, TRUE);
}

/* zstd has verified the block's checksum, so its lengths can be trusted. */
static void
read_block (GBytes *bytes, gint64 id, const DwTermRange *range, DwPostingFunc func, gpointer data)
{
  DwUnpacker block = dw_unpacker_init (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  DwTerm term = { 0 };

  while (dw_unpacker_has_more (&block))
    {
      gsize shared = dw_unpack_number (&block);
      gsize rest = dw_unpack_number (&block);
      gsize list_size = dw_unpack_number (&block);
      DwUnpacker list = dw_unpacker_init (block.at + rest, list_size);
      gint64 chunk = id;

      memset (term.bytes + shared, 0, DW_TERM_SIZE - shared);
      memcpy (term.bytes + shared, block.at, rest);
      block.at = list.end;
      if (memcmp (term.bytes, range->last.bytes, DW_TERM_SIZE) > 0)
        return;

      if (memcmp (term.bytes, range->first.bytes, DW_TERM_SIZE) >= 0)
        while (dw_unpacker_has_more (&list))
          func (term, dw_unpack_step (&list, &chunk), data);
    }
}

void
dw_segment_foreach (DwIndex *index, gint64 id, const DwTermRange *range, DwPostingFunc func,
                    gpointer data)
{
  g_autoptr (GBytes) first = g_bytes_new_static (&range->first, sizeof range->first);
  g_autoptr (GBytes) last = g_bytes_new_static (&range->last, sizeof range->last);
  sqlite3_stmt *blocks = dw_database_query (
      index,
      "SELECT block FROM postings WHERE segment = ?1 AND term <= ?3 AND term >= coalesce ((SELECT"
      " max (term) FROM postings WHERE segment = ?1 AND term <= ?2), ?2)",
      "lbb", id, first, last);

  while (dw_database_next (index, blocks))
    {
      g_autoptr (GBytes) block = dw_database_decompress (index, blocks, 0);

      if (block != NULL)
        read_block (block, id, range, func, data);
    }
}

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

/* A counting sort of the pairs. The slots are no longer needed, and are reused for each
 * list's next position. */
void
dw_term_table_write (DwTermTable *self, DwIndex *index, gint64 id)
{
  g_autofree guint32 *offsets = g_new (guint32, self->pairs->len);
  SegmentWriter segment = segment_begin (index, id);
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
    segment_add (&segment, get_entry (self, i)->term, offsets + start, get_entry (self, i)->count);
  segment_end (&segment);
}
