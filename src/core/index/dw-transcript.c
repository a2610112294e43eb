#include "index/dw-transcript-private.h"

#include "index/dw-catalog.h"

#include <glib/gi18n.h>

#define CACHED_CHUNKS 8

static void
source_clear (gpointer data)
{
  g_free (((DwSource *) data)->path);
}

static void
load_reading (DwTranscript *self)
{
  sqlite3_stmt *found = dw_database_query (
      self->index,
      "SELECT outline, sources, root FROM readings JOIN units USING (row) WHERE row = ?", "l",
      self->session->reading_id);
  g_autoptr (GBytes) outline =
      dw_database_next (self->index, found) ? dw_database_decompress (self->index, found, 0) : NULL;

  if (outline == NULL)
    {
      dw_database_fail_damaged (self->index);
      return;
    }

  g_array_append_vals (self->outline, g_bytes_get_data (outline, NULL),
                       (guint) (g_bytes_get_size (outline) / sizeof (DwOutlineItem)));
  self->root = g_strdup (dw_sqlite_text (found, 2));
  for (DwUnpacker sources = dw_database_unpack (found, 1); dw_unpacker_has_more (&sources);)
    {
      DwSource source = { g_strdup (dw_unpack_string (&sources)) };

      source.format = (DwFormat) dw_unpack_number (&sources);
      g_array_append_val (self->sources, source);
    }
}

DwTranscript *
dw_transcript_open (DwIndex *index, const char *agent, const char *id, GError **error)
{
  g_autoptr (DwTranscript) self = g_new0 (DwTranscript, 1);

  self->index = index;
  self->outline = g_array_new (FALSE, FALSE, sizeof (DwOutlineItem));
  self->sources = g_array_new (FALSE, FALSE, sizeof (DwSource));
  g_array_set_clear_func (self->sources, source_clear);

  dw_database_begin (index);
  self->session = dw_index_get_session (index, agent, id, error);
  if (self->session == NULL)
    {
      dw_database_end (index, NULL);
      return NULL;
    }

  self->pager = (DwPager){ index, self->session->reading_id };
  load_reading (self);
  return dw_database_end (index, error) ? g_steal_pointer (&self) : NULL;
}

void
dw_transcript_free (DwTranscript *self)
{
  if (self->is_pinned)
    dw_database_end (self->index, NULL);
  g_clear_pointer (&self->session, dw_session_unref);
  g_array_unref (self->outline);
  g_array_unref (self->sources);
  g_free (self->root);
  dw_pager_clear (&self->pager);
  g_queue_clear_full (&self->chunks, (GDestroyNotify) dw_chunk_free);
  g_free (self);
}

DwSession *
dw_transcript_get_session (DwTranscript *self)
{
  return self->session;
}

GArray *
dw_transcript_get_outline (DwTranscript *self)
{
  return self->outline;
}

void
dw_transcript_fail_missing (DwTranscript *self)
{
  if (dw_database_get_number (self->index, "SELECT 1 FROM readings WHERE row = ?", "l",
                              self->session->reading_id))
    dw_database_fail_damaged (self->index);
  else
    dw_database_fail (self->index, g_error_new_literal (G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
                                                        _ ("The session has changed")));
}

static const DwChunk *
get_chunk (DwTranscript *self, guint32 number)
{
  DwChunk *chunk = NULL;

  for (const GList *link = self->chunks.head; link != NULL && chunk == NULL; link = link->next)
    if (((DwChunk *) link->data)->number == number)
      chunk = link->data;

  if (chunk != NULL)
    g_queue_remove (&self->chunks, chunk);
  else if ((chunk = dw_chunk_load (self->index, self->session->reading_id, number)) == NULL)
    return NULL;

  g_queue_push_head (&self->chunks, chunk);
  if (self->chunks.length > CACHED_CHUNKS)
    dw_chunk_free (g_queue_pop_tail (&self->chunks));
  return chunk;
}

gboolean
dw_transcript_pin (DwTranscript *self, GError **error)
{
  gint64 n_chunks;

  if (!self->is_pinned)
    dw_database_begin (self->index);
  self->is_pinned = TRUE;

  dw_database_begin (self->index);
  n_chunks = dw_database_get_number (self->index, "SELECT n_chunks FROM readings WHERE row = ?",
                                     "l", self->session->reading_id);
  for (guint32 number = 1; number <= n_chunks && self->index->failure == NULL; number++)
    if (get_chunk (self, number) == NULL)
      dw_transcript_fail_missing (self);
  for (DwEventId id = 0; id < self->outline->len; id += DW_PAGE_EVENTS)
    if (dw_pager_get (&self->pager, id) == NULL)
      dw_transcript_fail_missing (self);
  return dw_database_end (self->index, error);
}

static char *
dup_field (DwTranscript *self, DwPieceRef ref)
{
  const DwChunk *chunk = get_chunk (self, ref.chunk);

  if (chunk != NULL && ref.piece < chunk->pieces->len)
    return g_strdup (g_array_index (chunk->pieces, DwPiece, ref.piece).text);

  dw_transcript_fail_missing (self);
  return NULL;
}

static void
fill_event (DwTranscript *self, DwEvent *event, guint fields)
{
  const DwPageEntry *entry = dw_pager_get (&self->pager, event->id);

  if (entry == NULL)
    {
      dw_transcript_fail_missing (self);
      return;
    }

  event->kind = g_array_index (self->outline, DwOutlineItem, event->id).kind;
  event->flags = g_array_index (self->outline, DwOutlineItem, event->id).flags;
  event->time = entry->time;
  event->place = entry->place;
  event->image_value = entry->image_value;
  for (guint field = 0; field < DW_N_FIELDS; field++)
    if ((fields >> field & 1) != 0 && entry->fields[field].chunk != 0)
      event->fields[field] = dup_field (self, entry->fields[field]);
}

DwEvent *
dw_transcript_load_event (DwTranscript *self, DwEventId id, guint fields, GError **error)
{
  g_autoptr (DwEvent) event = g_new0 (DwEvent, 1);

  if (id >= self->outline->len)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("The session has no event %u"), id);
      return NULL;
    }

  event->id = id;
  dw_database_begin (self->index);
  fill_event (self, event, fields);
  return dw_database_end (self->index, error) ? g_steal_pointer (&event) : NULL;
}
