#pragma once

#include "list/dw-session-item.h"

G_BEGIN_DECLS

/* Makes @store equal to @items, both of DwSessionItem, with the fewest removals and insertions. A
 * list view holds its place by an item, so those that stay must stay the same objects. */
void dw_item_merge (GListStore *store, GPtrArray *items);

G_END_DECLS
