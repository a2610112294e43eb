/* Finding text, and a record's events, within one transcript. */
#include "index/dw-transcript-private.h"

static int
compare_matches (gconstpointer a, gconstpointer b)
{
  const DwMatch *first = a;
  const DwMatch *second = b;

  if (first->event != second->event)
    return first->event < second->event ? -1 : 1;
  return (int) first->field - (int) second->field;
}

static void
add_matches (DwTranscript *self, const DwChunk *chunk, const DwQuery *query, GArray *matches,
             guint limit)
{
  for (guint i = 0; i < chunk->pieces->len && matches->len < limit; i++)
    {
      const DwPiece *piece = &g_array_index (chunk->pieces, DwPiece, i);
      gsize start;
      gsize end = 0;

      while (matches->len < limit && piece->event < self->outline->len &&
             dw_query_match (query, piece->text, piece->length, end, &start, &end) &&
             dw_pager_is_current (&self->pager, chunk, i))
        g_array_append_val (
            matches, ((DwMatch){ piece->event, piece->field, (guint32) start, (guint32) end }));
    }
}

static void
find_in_tier (DwTranscript *self, DwTier tier, const DwQuery *query, GArray *matches, guint limit,
              GCancellable *cancellable)
{
  sqlite3_stmt *numbers = dw_database_query (
      self->index, "SELECT number FROM chunks WHERE row = ? AND tier = ? ORDER BY number", "li",
      self->session->reading_id, tier);

  while (matches->len < limit && !g_cancellable_is_cancelled (cancellable) &&
         dw_database_next (self->index, numbers))
    {
      g_autoptr (DwChunk) chunk = dw_chunk_load (self->index, self->session->reading_id,
                                                 (guint32) sqlite3_column_int (numbers, 0));

      if (chunk != NULL)
        add_matches (self, chunk, query, matches, limit);
    }
}

GArray *
dw_transcript_find (DwTranscript *self, const DwQuery *query, guint limit,
                    GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) matches = g_array_new (FALSE, FALSE, sizeof (DwMatch));

  dw_database_begin (self->index);
  if (!dw_database_get_number (self->index, "SELECT 1 FROM readings WHERE row = ?", "l",
                               self->session->reading_id))
    dw_transcript_fail_missing (self);

  /* Each tier is in the order of events, so the first of all are among the first of each. */
  for (DwTier tier = DW_TIER_PROMPT; tier <= DW_TIER_TOOL; tier++)
    find_in_tier (self, tier, query, matches, limit > 0 ? matches->len + limit : G_MAXUINT,
                  cancellable);
  if (!dw_database_end (self->index, error) ||
      g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  g_array_sort (matches, compare_matches);
  if (limit > 0 && matches->len > limit)
    g_array_set_size (matches, limit);
  return g_steal_pointer (&matches);
}

static guint32
find_source (DwTranscript *self, const char *path)
{
  for (guint32 i = 0; i < self->sources->len; i++)
    {
      g_autofree char *absolute =
          g_build_filename (self->root, g_array_index (self->sources, DwSource, i).path, NULL);

      if (g_strcmp0 (absolute, path) == 0)
        return i;
    }
  return G_MAXUINT32;
}

DwEventId
dw_transcript_find_line (DwTranscript *self, const char *path, guint line)
{
  guint32 source = find_source (self, path);
  DwEventId best = DW_EVENT_NONE;
  guint32 best_line = 0;
  const DwPageEntry *entry;

  dw_database_begin (self->index);
  for (DwEventId id = 0; id < self->outline->len && (entry = dw_pager_get (&self->pager, id)); id++)
    if (entry->place.source == source && entry->place.line <= line && entry->place.line > best_line)
      {
        best = id;
        best_line = entry->place.line;
      }
  dw_database_end (self->index, NULL);
  return best;
}
