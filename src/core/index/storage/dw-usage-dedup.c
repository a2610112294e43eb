/* Only a key that is new, or that some session has had to disown, can change hands. So those are
 * gathered, and every session's keys are then held against them in the order of ownership. */
#include "index/storage/dw-key-set.h"
#include "index/storage/dw-usage-table.h"

/* More keys than this are settled a share at a time, which bounds the memory. */
#define KEYS_AT_ONCE 600000

typedef struct
{
  DwIndex *index;
  GArray *rows;                /* Listed, in the order of ownership. */
  GHashTable *duplicate_usage; /* By row, a GArray of keys. */
  guint n_shares;
} Settlement;

static const char open_keys[] =
    "SELECT keys FROM usage WHERE NOT is_settled UNION ALL SELECT keys FROM duplicate_usage";

static void
disown (Settlement *self, gint64 *row, guint64 key)
{
  GArray *keys = g_hash_table_lookup (self->duplicate_usage, row);

  if (keys == NULL)
    {
      keys = g_array_new (FALSE, FALSE, sizeof key);
      g_hash_table_insert (self->duplicate_usage, row, keys);
    }
  g_array_append_val (keys, key);
}

static void
claim_keys (Settlement *self, gint64 *row, DwKeySet *open)
{
  sqlite3_stmt *blocks =
      dw_database_query (self->index, "SELECT keys FROM usage WHERE row = ?", "l", *row);

  while (dw_database_next (self->index, blocks))
    {
      DwUnpacker keys = dw_database_unpack (blocks, 0);

      for (guint64 key; dw_usage_table_next_key (&keys, &key);)
        {
          guint8 *is_claimed = dw_key_set_find (open, key);

          if (is_claimed != NULL && *is_claimed)
            disown (self, row, key);
          else if (is_claimed != NULL)
            *is_claimed = TRUE;
        }
    }
}

static void
settle_share (Settlement *self, guint share)
{
  sqlite3_stmt *blocks = dw_database_query (self->index, open_keys, "");
  g_auto (DwKeySet) open = { 0 };

  while (dw_database_next (self->index, blocks))
    {
      DwUnpacker keys = dw_database_unpack (blocks, 0);

      for (guint64 key; dw_usage_table_next_key (&keys, &key);)
        if ((key & 1) != 0 && (key >> 1) % self->n_shares == share)
          dw_key_set_add (&open, key);
    }

  for (guint i = 0; i < self->rows->len; i++)
    claim_keys (self, &g_array_index (self->rows, gint64, i), &open);
}

static void
count_cb (gint64 row, const DwUsage *usage, gpointer totals)
{
  dw_session_count_usage (totals, usage, 1);
}

static void
store_duplicates (DwIndex *index, gint64 row, GArray *keys)
{
  g_autoptr (DwSession) totals = dw_session_new (NULL);
  g_autoptr (GBytes) blob =
      keys != NULL ? g_bytes_new_static (keys->data, keys->len * sizeof (guint64)) : NULL;

  if (dw_database_get_number (index,
                              "SELECT keys = ?2 AND NOT EXISTS (SELECT 1 FROM usage WHERE row = ?1"
                              " AND NOT is_settled) FROM duplicate_usage WHERE row = ?1",
                              "lb", row, blob))
    return;

  dw_database_run (index, "DELETE FROM duplicate_usage WHERE row = ?", "l", row);
  if (blob != NULL)
    dw_database_run (index, "INSERT INTO duplicate_usage VALUES (?, ?)", "lb", row, blob);

  dw_usage_table_foreach (index, row, count_cb, totals);
  dw_usage_table_store_totals (index, row, totals);
}

static GArray *
list_rows (DwIndex *index, const char *sql)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (gint64));
  sqlite3_stmt *found = dw_database_query (index, sql, "");

  while (dw_database_next (index, found))
    g_array_append_val (rows, (gint64){ sqlite3_column_int64 (found, 0) });
  return rows;
}

static void
store_outcome (Settlement *self)
{
  g_autoptr (GArray) earlier = list_rows (self->index, "SELECT row FROM duplicate_usage");
  GHashTableIter iter;
  gpointer row;
  gpointer keys;

  for (guint i = 0; i < earlier->len; i++)
    if (!g_hash_table_contains (self->duplicate_usage, &g_array_index (earlier, gint64, i)))
      store_duplicates (self->index, g_array_index (earlier, gint64, i), NULL);

  g_hash_table_iter_init (&iter, self->duplicate_usage);
  while (g_hash_table_iter_next (&iter, &row, &keys))
    store_duplicates (self->index, *(gint64 *) row, keys);

  dw_database_run (self->index, "UPDATE usage SET is_settled = 1 WHERE NOT is_settled", "");
}

void
dw_usage_table_deduplicate (DwIndex *index)
{
  g_autofree char *sql = g_strdup_printf ("SELECT sum (length (keys)) / 8 FROM (%s)", open_keys);
  gint64 n_keys = dw_database_get_number (index, sql, "");
  g_autoptr (GArray) rows = NULL;
  g_autoptr (GHashTable) duplicate_usage = NULL;
  Settlement self;

  if (n_keys == 0)
    return;

  /* A copy begins when its original does, and goes on for longer. */
  rows = list_rows (index, "SELECT row FROM sessions NOT INDEXED WHERE is_listed"
                           " ORDER BY own_parent_id IS NOT NULL, started_at, forked_from IS NOT"
                           " NULL, updated_at, agent, id");
  duplicate_usage =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, (GDestroyNotify) g_array_unref);
  self = (Settlement){ index, rows, duplicate_usage, (guint) (n_keys / KEYS_AT_ONCE) + 1 };
  for (guint share = 0; share < self.n_shares; share++)
    settle_share (&self, share);
  store_outcome (&self);
}
