/* What the index does not hold, and reads from the session's source: raw records and images. */
#include "index/dw-transcript-private.h"

#include "index/dw-catalog.h"
#include "records/dw-records.h"

#include <glib/gi18n.h>
#include <string.h>

typedef struct
{
  const DwEvent *event;
  gboolean wants_image;
  GCancellable *done;
  GBytes *found;
} Hunt;

static GBytes *
decode_image (const DwJson *data)
{
  const char *comma = g_str_has_prefix (data->string, "data:") ? strchr (data->string, ',') : NULL;
  gsize size;
  guchar *image = g_base64_decode (comma != NULL ? comma + 1 : data->string, &size);

  return g_bytes_new_take (image, size);
}

static GBytes *
find_image (const DwJson *record, guint32 image_value)
{
  for (const DwJson *value = record; value < record + record->span; value++)
    if (value->type == DW_JSON_STRING && dw_event_hash_image (value) == image_value)
      return decode_image (value);
  return NULL;
}

static void
record_cb (gpointer data, const DwRecord *record)
{
  Hunt *hunt = data;
  DwPlace place = hunt->event->place;

  if (hunt->found != NULL)
    return;

  if (hunt->wants_image)
    hunt->found = find_image (record->json, hunt->event->image_value);
  else if (record->place.source == place.source && record->place.offset == place.offset)
    hunt->found = g_bytes_new (record->text, record->length);

  if (hunt->found != NULL)
    g_cancellable_cancel (hunt->done);
}

static void
read_line (DwUnit *unit, const DwSource *source, Hunt *hunt)
{
  DwPlace place = hunt->event->place;
  g_autoptr (GInputStream) stream = dw_store_read (unit->store, source->path, place.offset, NULL);
  g_autoptr (DwRecords) lines =
      stream != NULL ? dw_records_new_lines (stream, place.offset, place.line - 1) : NULL;
  DwRecord record = { .place = place };

  if (lines != NULL && lines->next (lines, &record, NULL) == DW_RECORDS_GOOD)
    record_cb (hunt, &record);
}

/* A record with no offset, such as a row, is found by reading the session up to it. */
static void
read_again (DwUnit *unit, Hunt *hunt)
{
  DwObserver observer = { .record = record_cb, .data = hunt };
  DwPassOptions options = { .observers = &observer, .n_observers = 1 };
  g_autoptr (DwReading) reading = dw_pass_run (unit, &options, hunt->done, NULL);
}

static GBytes *
load (DwTranscript *self, const DwEvent *event, gboolean wants_image, GError **error)
{
  g_autoptr (DwUnit) unit = dw_index_get_unit (self->index, self->session, error);
  g_autoptr (GCancellable) done = g_cancellable_new ();
  Hunt hunt = { event, wants_image, done };
  const DwSource *source = event->place.source < self->sources->len
                               ? &g_array_index (self->sources, DwSource, event->place.source)
                               : NULL;

  if (unit == NULL)
    return NULL;

  if (source != NULL && source->format == DW_FORMAT_LINES && event->place.offset >= 0)
    read_line (unit, source, &hunt);
  if (hunt.found == NULL)
    read_again (unit, &hunt);

  if (hunt.found == NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("%s: the record is no longer there"),
                 self->session->path);
  return hunt.found;
}

char *
dw_transcript_load_record (DwTranscript *self, const DwEvent *event, GError **error)
{
  g_autoptr (GBytes) text = load (self, event, FALSE, error);

  if (text == NULL)
    return NULL;
  return g_utf8_make_valid (g_bytes_get_data (text, NULL), (gssize) g_bytes_get_size (text));
}

GBytes *
dw_transcript_load_image (DwTranscript *self, const DwEvent *event, GError **error)
{
  if (event->image_value != 0)
    return load (self, event, TRUE, error);

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                       _ ("The session names this image, but does not hold it"));
  return NULL;
}

typedef struct
{
  const char *path;
  guint line;
  GCancellable *done;
  char *found;
} LineHunt;

static void
line_cb (gpointer data, const DwRecord *record)
{
  LineHunt *hunt = data;

  if (hunt->found != NULL || record->text == NULL || record->place.line != hunt->line ||
      g_strcmp0 (record->path, hunt->path) != 0)
    return;
  hunt->found = g_utf8_make_valid (record->text, (gssize) record->length);
  g_cancellable_cancel (hunt->done);
}

static void
bad_line_cb (gpointer data, const DwRecord *record, const GError *error)
{
  line_cb (data, record);
}

char *
dw_transcript_load_line (DwTranscript *self, const char *path, guint line, GError **error)
{
  g_autoptr (DwUnit) unit = dw_index_get_unit (self->index, self->session, error);
  g_autoptr (GCancellable) done = g_cancellable_new ();
  LineHunt hunt = { path, line, done };
  DwObserver observer = { .record = line_cb, .bad_record = bad_line_cb, .data = &hunt };
  DwPassOptions options = { .observers = &observer, .n_observers = 1 };
  g_autoptr (DwReading) reading = unit != NULL ? dw_pass_run (unit, &options, done, NULL) : NULL;

  if (unit != NULL && hunt.found == NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("%s: the record is no longer there"),
                 path);
  return hunt.found;
}
