#include "records/dw-records.h"

#include "os/dw-files.h"
#include "json/dw-json-truncated.h"

#include <glib/gi18n.h>
#include <string.h>

#define READ_SIZE ((gsize) 64 * 1024)

void
dw_records_free (DwRecords *self)
{
  self->free (self);
}

void
dw_records_set_too_large (GError **error)
{
  g_autofree char *most = g_format_size_full (DW_RECORD_MAX_SIZE, G_FORMAT_SIZE_IEC_UNITS);

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
               _ ("the record is larger than %s, or than the available memory"), most);
}

GBytes *
dw_records_read_all (GInputStream *stream, GError **error)
{
  g_autofree char *data = NULL;
  gboolean fits = !dw_file_stream_exceeds (stream, DW_RECORD_MAX_SIZE, FALSE);
  gsize capacity = 0;
  gsize size = 0;

  while (size == capacity)
    {
      gsize n_read;
      char *grown;

      capacity = MIN (MAX (capacity * 2, READ_SIZE), DW_RECORD_MAX_SIZE + 1);
      grown = size < capacity && fits ? g_try_realloc (data, capacity + 1) : NULL;
      if (grown == NULL)
        {
          dw_records_set_too_large (error);
          return NULL;
        }

      data = grown;
      if (!g_input_stream_read_all (stream, data + size, capacity - size, &n_read, NULL, error))
        return NULL;
      size += n_read;
    }

  data[size] = '\0';
  return g_bytes_new_take (g_realloc (g_steal_pointer (&data), size + 1), size);
}

/* One document */

typedef struct
{
  DwRecords records;
  GInputStream *stream; /* NULL once it has been read. */
  GBytes *content;
  DwJsonParser *parser;
  char *closed;          /* What a truncated document still has, as text. */
  const DwJson *pending; /* The same parsed, until it has been given. */
} Document;

static DwRecordsStatus
document_next (DwRecords *records, DwRecord *record, GError **error)
{
  Document *self = (Document *) records;
  g_autoptr (GInputStream) stream = g_steal_pointer (&self->stream);

  record->place.line = 1;
  record->place.offset = 0;
  if (self->pending != NULL)
    {
      record->json = g_steal_pointer (&self->pending);
      record->text = self->closed;
      record->length = strlen (self->closed);
      return DW_RECORDS_GOOD;
    }
  if (stream == NULL)
    return DW_RECORDS_END;

  self->content = dw_records_read_all (stream, error);
  if (self->content == NULL)
    return DW_RECORDS_FAILED;

  record->text = g_bytes_get_data (self->content, &record->length);
  while (record->length > 0 && (guchar) record->text[record->length - 1] <= ' ')
    record->length--;
  if (record->length == 0)
    return DW_RECORDS_END;

  record->json = dw_json_parser_parse (self->parser, record->text, (gssize) record->length, error);
  if (record->json != NULL)
    return DW_RECORDS_GOOD;

  self->closed = dw_json_close_truncated (record->text, record->length);
  if (self->closed != NULL)
    self->pending = dw_json_parser_parse (self->parser, self->closed, -1, NULL);
  return self->pending != NULL ? DW_RECORDS_BAD : DW_RECORDS_FAILED;
}

static void
document_free (DwRecords *records)
{
  Document *self = (Document *) records;

  g_clear_object (&self->stream);
  g_clear_pointer (&self->content, g_bytes_unref);
  dw_json_parser_free (self->parser);
  g_free (self->closed);
  g_free (self);
}

DwRecords *
dw_records_new_document (GInputStream *stream)
{
  Document *self = g_new0 (Document, 1);

  self->records = (DwRecords){ document_next, document_free };
  self->stream = g_object_ref (stream);
  self->parser = dw_json_parser_new ();
  return &self->records;
}
