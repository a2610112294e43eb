/* A page says where each of a run of events lies: in its source, and in the chunks. */
#pragma once

#include "index/storage/dw-chunk-private.h"

G_BEGIN_DECLS

#define DW_PAGE_EVENTS 256

typedef struct
{
  guint32 chunk; /* Its number, or 0 for a field with no text. */
  guint32 piece;
} DwPieceRef;

typedef struct
{
  gint64 time;
  DwPlace place;
  guint32 image_value;
  DwPieceRef fields[DW_N_FIELDS];
} DwPageEntry;

GBytes *dw_page_pack (const DwPageEntry *entries, guint n_entries);

/* Appends a page's DwPageEntry to @entries. FALSE if there is no such page. */
gboolean dw_page_load (DwIndex *index, gint64 reading_id, guint number, GArray *entries);

/* Looks up events of one session, and caches the last page. */
typedef struct
{
  DwIndex *index;
  gint64 reading_id;
  guint number;
  GArray *entries;
} DwPager;

void dw_pager_clear (DwPager *self);

/* Valid until the next call. NULL if there is no such event. */
const DwPageEntry *dw_pager_get (DwPager *self, DwEventId event);

/* Whether the piece at @position in @chunk is what its event's field holds now. */
gboolean dw_pager_is_current (DwPager *self, const DwChunk *chunk, guint position);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DwPager, dw_pager_clear)

G_END_DECLS
