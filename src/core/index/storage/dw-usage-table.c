/* Responses are stored in blocks, with their keys apart so that those can be scanned quickly. */
#include "index/storage/dw-usage-table.h"

#include "index/dw-catalog.h"
#include "index/storage/dw-key-set.h"

#include <string.h>

#define BLOCK_RESPONSES 1024

enum
{
  HAS_COST = 1,
  HAS_NEW_MODEL = 2,
};

static guint64
stored_key (const DwUsage *usage)
{
  return usage->key << 1 | (usage->is_global ? 1 : 0);
}

static void
pack_response (GString *packed, const DwUsage *usage, DwUsage *previous)
{
  guint64 cost;

  dw_pack_number (packed, (usage->cost >= 0 ? HAS_COST : 0) |
                              (usage->model != previous->model ? HAS_NEW_MODEL : 0));
  dw_pack_step (packed, &previous->time, usage->time);
  dw_pack_signed (packed, usage->tokens.input);
  dw_pack_signed (packed, usage->tokens.output);
  dw_pack_signed (packed, usage->tokens.cache_read);
  dw_pack_signed (packed, usage->tokens.cache_write);

  memcpy (&cost, &usage->cost, sizeof cost);
  if (usage->cost >= 0)
    dw_pack_number (packed, cost);
  if (usage->model != previous->model)
    dw_pack_string (packed, usage->model != NULL ? usage->model : "");
  previous->model = usage->model;
}

/* @usage comes as the response before. */
static void
unpack_response (DwUnpacker *packed, DwUsage *usage)
{
  guint64 flags = dw_unpack_number (packed);

  dw_unpack_step (packed, &usage->time);
  usage->tokens.input = dw_unpack_signed (packed);
  usage->tokens.output = dw_unpack_signed (packed);
  usage->tokens.cache_read = dw_unpack_signed (packed);
  usage->tokens.cache_write = dw_unpack_signed (packed);

  usage->cost = DW_COST_UNKNOWN;
  if ((flags & HAS_COST) != 0)
    {
      guint64 cost = dw_unpack_number (packed);

      memcpy (&usage->cost, &cost, sizeof cost);
    }
  if ((flags & HAS_NEW_MODEL) != 0)
    {
      const char *model = dw_unpack_string (packed);

      usage->model = *model != '\0' ? g_intern_string (model) : NULL;
    }
}

static void
store_block (DwIndex *index, gint64 row, int number, const DwUsage *usage, guint count)
{
  guint64 *keys = g_new (guint64, count);
  g_autoptr (GBytes) key_bytes = g_bytes_new_take (keys, count * sizeof *keys);
  GString *packed = g_string_new (NULL);
  g_autoptr (GBytes) responses = NULL;
  DwUsage previous = { 0 };
  gboolean has_global = FALSE;

  for (guint i = 0; i < count; i++)
    {
      keys[i] = stored_key (&usage[i]);
      has_global |= usage[i].is_global;
      pack_response (packed, &usage[i], &previous);
    }

  responses = g_string_free_to_bytes (packed);
  dw_database_run (index, "REPLACE INTO usage VALUES (?, ?, ?, ?, ?)", "liibb", row, number,
                   !has_global, key_bytes, responses);
}

/* From a row of keys and responses. */
static GArray *
unpack_block (sqlite3_stmt *block)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof (DwUsage));
  DwUnpacker keys = dw_database_unpack (block, 0);
  DwUnpacker responses = dw_database_unpack (block, 1);
  DwUsage usage = { 0 };

  for (guint64 key; dw_usage_table_next_key (&keys, &key);)
    {
      unpack_response (&responses, &usage);
      usage.key = key >> 1;
      usage.is_global = (key & 1) != 0;
      g_array_append_val (all, usage);
    }
  return all;
}

static GArray *
load_block (DwIndex *index, gint64 row, int number)
{
  sqlite3_stmt *block = dw_database_query (
      index, "SELECT keys, responses FROM usage WHERE row = ? AND number = ?", "li", row, number);
  GArray *usage = dw_database_next (index, block) ? unpack_block (block)
                                                  : g_array_new (FALSE, FALSE, sizeof (DwUsage));

  sqlite3_reset (block);
  return usage;
}

/* The numbers of the blocks that hold any of @wanted, and the last number. */
static int
find_blocks (DwIndex *index, gint64 row, const DwKeySet *wanted, GArray *numbers)
{
  sqlite3_stmt *blocks = dw_database_query (
      index, "SELECT keys, number FROM usage WHERE row = ? ORDER BY number", "l", row);
  int number = 0;

  while (dw_database_next (index, blocks))
    {
      DwUnpacker keys = dw_database_unpack (blocks, 0);
      gboolean is_wanted = FALSE;

      number = sqlite3_column_int (blocks, 1);
      for (guint64 key; !is_wanted && dw_usage_table_next_key (&keys, &key);)
        is_wanted = dw_key_set_find (wanted, key) != NULL;
      if (is_wanted)
        g_array_append_val (numbers, number);
    }
  return number;
}

/* As within one pass, the record with more output counts, or the later if they tie. */
static void
merge_into_block (GArray *block, GArray *usage, DwKeySet *merged, DwSession *totals)
{
  for (guint i = 0; i < block->len; i++)
    {
      DwUsage *earlier = &g_array_index (block, DwUsage, i);
      guint8 *is_merged = dw_key_set_find (merged, stored_key (earlier));

      for (guint j = 0; is_merged != NULL && j < usage->len; j++)
        {
          const DwUsage *later = &g_array_index (usage, DwUsage, j);

          *is_merged = TRUE;
          if (stored_key (later) == stored_key (earlier) &&
              later->tokens.output >= earlier->tokens.output)
            {
              dw_session_count_usage (totals, earlier, -1);
              dw_session_count_usage (totals, later, 1);
              *earlier = *later;
            }
        }
    }
}

void
dw_usage_table_add (DwIndex *index, gint64 row, GArray *usage, DwSession *totals)
{
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GArray) tail = NULL;
  g_auto (DwKeySet) merged = { 0 };
  int last;

  if (usage->len == 0)
    return;

  for (guint i = 0; i < usage->len; i++)
    dw_key_set_add (&merged, stored_key (&g_array_index (usage, DwUsage, i)));

  last = find_blocks (index, row, &merged, numbers);
  for (guint i = 0; i < numbers->len; i++)
    {
      int number = g_array_index (numbers, int, i);
      g_autoptr (GArray) block = load_block (index, row, number);

      merge_into_block (block, usage, &merged, totals);
      store_block (index, row, number, (DwUsage *) (gpointer) block->data, block->len);
    }

  tail = load_block (index, row, last);
  for (guint i = 0; i < usage->len; i++)
    {
      const DwUsage *response = &g_array_index (usage, DwUsage, i);
      const guint8 *is_merged = dw_key_set_find (&merged, stored_key (response));

      if (is_merged != NULL && *is_merged)
        continue;
      dw_session_count_usage (totals, response, 1);
      g_array_append_vals (tail, response, 1);
    }

  for (guint first = 0; first < tail->len; first += BLOCK_RESPONSES)
    store_block (index, row, last++, &g_array_index (tail, DwUsage, first),
                 MIN (tail->len - first, BLOCK_RESPONSES));
}

void
dw_usage_table_foreach (DwIndex *index, gint64 row, DwUsageFunc func, gpointer data)
{
  sqlite3_stmt *rows =
      dw_database_query (index, "SELECT keys FROM duplicate_usage WHERE row = ?", "l", row);
  g_auto (DwKeySet) duplicate_usage = { 0 };

  while (dw_database_next (index, rows))
    {
      DwUnpacker keys = dw_database_unpack (rows, 0);

      for (guint64 key; dw_usage_table_next_key (&keys, &key);)
        dw_key_set_add (&duplicate_usage, key);
    }

  rows = dw_database_query (
      index, "SELECT keys, responses FROM usage WHERE row = ? ORDER BY number", "l", row);
  while (dw_database_next (index, rows))
    {
      g_autoptr (GArray) block = unpack_block (rows);

      for (guint i = 0; i < block->len; i++)
        if (dw_key_set_find (&duplicate_usage, stored_key (&g_array_index (block, DwUsage, i))) ==
            NULL)
          func (row, &g_array_index (block, DwUsage, i), data);
    }
}

void
dw_usage_table_store_totals (DwIndex *index, gint64 row, const DwSession *totals)
{
  dw_database_run (index,
                   "UPDATE sessions SET has_tokens = max (has_tokens, ?), input = ?, output = ?,"
                   " cache_read = ?, cache_write = ?, cost = ? WHERE row = ?",
                   "illlldl", totals->has_tokens, totals->tokens.input, totals->tokens.output,
                   totals->tokens.cache_read, totals->tokens.cache_write, totals->cost, row);
}

gboolean
dw_index_foreach_usage (DwIndex *self, DwUsageFunc func, gpointer data, GError **error)
{
  sqlite3_stmt *rows;

  dw_database_begin (self);
  rows = dw_database_query (self, "SELECT row FROM sessions WHERE is_listed", "");
  while (dw_database_next (self, rows))
    dw_usage_table_foreach (self, sqlite3_column_int64 (rows, 0), func, data);
  return dw_database_end (self, error);
}
