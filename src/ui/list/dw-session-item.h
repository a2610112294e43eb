/* One row of the session list. A worker may make one; then only the main thread uses it.
 *
 * "changed" is emitted when its fields are replaced.
 */
#pragma once

#include "index/search/dw-search.h"

G_BEGIN_DECLS

#define DW_TYPE_SESSION_ITEM (dw_session_item_get_type ())
G_DECLARE_FINAL_TYPE (DwSessionItem, dw_session_item, DW, SESSION_ITEM, GObject)

typedef struct
{
  DwSession *session;
  char *heading; /* Shown above the first row of a group. */
  guint depth;   /* 1 for a subagent below its parent, and so on. */
  gboolean can_unfold;
  gboolean is_unfolded;
  DwQuery *query; /* What found it, if it is the result of a search. */
  DwHit hit;      /* The best one; without any, its snippet is NULL. */
} DwSessionFields;

struct _DwSessionItem
{
  GObject parent_instance;
  char *key; /* "agent:id" */
  DwSessionFields fields;
};

DwSessionItem *dw_session_item_new (DwSession *session);

/* Trades fields with @newer, an item for the same session. */
void dw_session_item_update (DwSessionItem *self, DwSessionItem *newer);

/* Makes @store equal to @items with the fewest removals and insertions. A list view anchors its
 * scroll position to an item, so an item that stays is updated in place. */
void dw_session_items_merge (GListStore *store, GPtrArray *items);

G_END_DECLS
