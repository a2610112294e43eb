#include "list/dw-session-item.h"

#define NOWHERE G_MAXUINT

static guint changed_signal;

G_DEFINE_FINAL_TYPE (DwSessionItem, dw_session_item, G_TYPE_OBJECT)

static void
dw_session_item_finalize (GObject *object)
{
  DwSessionItem *self = DW_SESSION_ITEM (object);

  g_free (self->key);
  g_free (self->fields.heading);
  g_clear_pointer (&self->fields.query, dw_query_unref);
  g_free (self->fields.hit.snippet);
  dw_session_unref (self->fields.session);
  G_OBJECT_CLASS (dw_session_item_parent_class)->finalize (object);
}

static void
dw_session_item_class_init (DwSessionItemClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = dw_session_item_finalize;
  changed_signal = g_signal_new ("changed", DW_TYPE_SESSION_ITEM, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
dw_session_item_init (DwSessionItem *self)
{
  self->fields.hit.event = DW_EVENT_NONE;
}

DwSessionItem *
dw_session_item_new (DwSession *session)
{
  DwSessionItem *self = g_object_new (DW_TYPE_SESSION_ITEM, NULL);

  self->key = dw_session_dup_name (session);
  self->fields.session = dw_session_ref (session);
  return self;
}

void
dw_session_item_update (DwSessionItem *self, DwSessionItem *newer)
{
  DwSessionFields older = self->fields;

  self->fields = newer->fields;
  newer->fields = older;
  g_signal_emit (self, changed_signal, 0);
}

/* For each of @items, where the store has that session. */
static guint *
find_positions (GListModel *model, GPtrArray *items)
{
  g_autoptr (GHashTable) by_key = g_hash_table_new (g_str_hash, g_str_equal);
  guint *positions = g_new (guint, items->len + 1);

  for (guint i = 0; i < g_list_model_get_n_items (model); i++)
    {
      g_autoptr (DwSessionItem) item = g_list_model_get_item (model, i);

      g_hash_table_insert (by_key, item->key, GUINT_TO_POINTER (i + 1));
    }
  for (guint i = 0; i < items->len; i++)
    {
      const DwSessionItem *item = items->pdata[i];

      positions[i] = GPOINTER_TO_UINT (g_hash_table_lookup (by_key, item->key)) - 1;
    }
  return positions;
}

/* The indices of the longest rising run of @positions: the items that need not move. */
static GArray *
find_steady (const guint *positions, guint count)
{
  g_autofree guint *before = g_new (guint, count + 1);
  GArray *ends = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < count; i++)
    {
      guint low = 0;
      guint high = ends->len;

      if (positions[i] == NOWHERE)
        continue;
      while (low < high)
        {
          guint middle = (low + high) / 2;

          if (positions[g_array_index (ends, guint, middle)] < positions[i])
            low = middle + 1;
          else
            high = middle;
        }
      before[i] = low > 0 ? g_array_index (ends, guint, low - 1) : NOWHERE;
      g_array_set_size (ends, MAX (ends->len, low + 1));
      g_array_index (ends, guint, low) = i;
    }

  for (guint i = ends->len; i > 1; i--)
    g_array_index (ends, guint, i - 2) = before[g_array_index (ends, guint, i - 1)];
  return ends;
}

void
dw_session_items_merge (GListStore *store, GPtrArray *items)
{
  GListModel *model = G_LIST_MODEL (store);
  guint n_old = g_list_model_get_n_items (model);
  g_autofree guint *positions = find_positions (model, items);
  g_autoptr (GArray) steady = find_steady (positions, items->len);
  guint next_old = 0;
  guint next_new = 0;

  /* Each turn replaces what lies before one steady item, or after the last. */
  for (guint i = 0; i <= steady->len; i++)
    {
      guint to = i < steady->len ? g_array_index (steady, guint, i) : items->len;
      guint from = i < steady->len ? positions[to] : n_old;
      g_autoptr (DwSessionItem) item = NULL;

      if (from > next_old || to > next_new)
        g_list_store_splice (store, next_new, from - next_old,
                             to > next_new ? items->pdata + next_new : NULL, to - next_new);
      if (i == steady->len)
        break;

      item = g_list_model_get_item (model, to);
      dw_session_item_update (item, items->pdata[to]);
      next_old = from + 1;
      next_new = to + 1;
    }
}
