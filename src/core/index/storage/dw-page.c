#include "index/storage/dw-page-private.h"

typedef struct
{
  gint64 time;
  gint64 line;
  gint64 offset;
  gint64 chunks[DW_N_FIELDS];
} Previous;

GBytes *
dw_page_pack (const DwPageEntry *entries, guint n_entries)
{
  GString *packed = g_string_sized_new ((gsize) n_entries * 16);
  Previous previous = { 0 };

  for (const DwPageEntry *entry = entries; entry < entries + n_entries; entry++)
    {
      guint fields = 0;

      for (guint field = 0; field < DW_N_FIELDS; field++)
        fields |= (guint) (entry->fields[field].chunk != 0) << field;

      dw_pack_step (packed, &previous.time, entry->time);
      dw_pack_step (packed, &previous.line, entry->place.line);
      dw_pack_step (packed, &previous.offset, entry->place.offset);
      dw_pack_number (packed, entry->place.source);
      dw_pack_number (packed, (guint64) entry->image_value << DW_N_FIELDS | fields);
      for (guint field = 0; field < DW_N_FIELDS; field++)
        if (entry->fields[field].chunk != 0)
          {
            dw_pack_step (packed, &previous.chunks[field], entry->fields[field].chunk);
            dw_pack_number (packed, entry->fields[field].piece);
          }
    }
  return g_string_free_to_bytes (packed);
}

static DwPageEntry
unpack_entry (DwUnpacker *packed, Previous *previous)
{
  DwPageEntry entry = { 0 };
  guint64 fields;

  entry.time = dw_unpack_step (packed, &previous->time);
  entry.place.line = (guint32) dw_unpack_step (packed, &previous->line);
  entry.place.offset = dw_unpack_step (packed, &previous->offset);
  entry.place.source = (guint32) dw_unpack_number (packed);
  fields = dw_unpack_number (packed);
  entry.image_value = (guint32) (fields >> DW_N_FIELDS);
  for (guint field = 0; field < DW_N_FIELDS; field++)
    if ((fields >> field & 1) != 0)
      {
        entry.fields[field].chunk = (guint32) dw_unpack_step (packed, &previous->chunks[field]);
        entry.fields[field].piece = (guint32) dw_unpack_number (packed);
      }
  return entry;
}

gboolean
dw_page_load (DwIndex *index, gint64 reading_id, guint number, GArray *entries)
{
  sqlite3_stmt *found =
      dw_database_query (index, "SELECT events FROM pages WHERE reading_id = ? AND number = ?",
                         "li", reading_id, number);
  Previous previous = { 0 };

  if (!dw_database_next (index, found))
    return FALSE;

  for (DwUnpacker packed = dw_database_unpack (found, 0); dw_unpacker_has_more (&packed);)
    {
      DwPageEntry entry = unpack_entry (&packed, &previous);

      g_array_append_val (entries, entry);
    }
  sqlite3_reset (found);
  return TRUE;
}

void
dw_pager_clear (DwPager *self)
{
  g_clear_pointer (&self->entries, g_array_unref);
}

const DwPageEntry *
dw_pager_get (DwPager *self, DwEventId event)
{
  guint position = event % DW_PAGE_EVENTS;

  if (self->entries == NULL)
    self->entries = g_array_new (FALSE, FALSE, sizeof (DwPageEntry));

  if (self->number != event / DW_PAGE_EVENTS || position >= self->entries->len)
    {
      self->number = event / DW_PAGE_EVENTS;
      g_array_set_size (self->entries, 0);
      dw_page_load (self->index, self->reading_id, self->number, self->entries);
    }
  return position < self->entries->len ? &g_array_index (self->entries, DwPageEntry, position)
                                       : NULL;
}

gboolean
dw_pager_is_current (DwPager *self, const DwChunk *chunk, guint position)
{
  const DwPiece *piece = &g_array_index (chunk->pieces, DwPiece, position);
  const DwPageEntry *entry = dw_pager_get (self, piece->event);

  return entry != NULL && entry->fields[piece->field].chunk == chunk->number &&
         entry->fields[piece->field].piece == position;
}
