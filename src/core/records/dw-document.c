#include "records/dw-records.h"

typedef struct
{
  DwRecords records;
  GInputStream *stream; /* NULL once it has been read. */
  GBytes *content;
  DwJsonParser *parser;
} Document;

static DwRecordsStatus
document_next (DwRecords *records, DwRecord *record, GError **error)
{
  Document *self = (Document *) records;
  g_autoptr (GInputStream) stream = g_steal_pointer (&self->stream);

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

  record->place.line = 1;
  record->place.offset = 0;
  record->json = dw_json_parser_parse (self->parser, record->text, (gssize) record->length, error);
  return record->json != NULL ? DW_RECORDS_GOOD : DW_RECORDS_FAILED;
}

static void
document_free (DwRecords *records)
{
  Document *self = (Document *) records;

  g_clear_object (&self->stream);
  g_clear_pointer (&self->content, g_bytes_unref);
  dw_json_parser_free (self->parser);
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
