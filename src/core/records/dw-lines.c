#include "records/dw-records.h"

#include "base/dw-text.h"
#include "os/dw-files.h"

#include <string.h>

#define FIRST_CAPACITY ((gsize) 120 * 1024)
#define TRUSTED_CAPACITY ((gsize) 48 * 1024 * 1024)

typedef struct
{
  DwRecords records;
  GInputStream *stream;
  DwJsonParser *parser;
  char *buffer; /* Followed by DW_JSON_PADDING more bytes. */
  gsize capacity;
  gsize start; /* What is not yet consumed; this is at records.offset in the file. */
  gsize end;
  gboolean at_end;
} Lines;

static void
consume (Lines *self, gsize length)
{
  self->start += length;
  self->records.offset += (gint64) length;
}

static gboolean
make_room (Lines *self)
{
  gsize capacity = MIN (self->capacity * 2, DW_RECORD_MAX_SIZE + 1);
  char *grown;

  if (self->start > 0)
    {
      memmove (self->buffer, self->buffer + self->start, self->end - self->start);
      self->end -= self->start;
      self->start = 0;
    }
  if (self->end < self->capacity)
    return TRUE;

  /* A line that will be refused should not cost its size in memory first. */
  if (self->capacity >= TRUSTED_CAPACITY &&
      dw_file_stream_exceeds (self->stream,
                              DW_RECORD_MAX_SIZE - MIN (self->end, DW_RECORD_MAX_SIZE), TRUE))
    return FALSE;

  grown = capacity > self->end ? g_try_realloc (self->buffer, capacity + DW_JSON_PADDING) : NULL;
  if (grown == NULL)
    return FALSE;

  self->buffer = grown;
  self->capacity = capacity;
  return TRUE;
}

static gboolean
fill (Lines *self, GError **error)
{
  gssize n_read;

  if (!make_room (self))
    {
      dw_records_set_too_large (error);
      return FALSE;
    }

  n_read = g_input_stream_read (self->stream, self->buffer + self->end,
                                MIN (self->capacity - self->end, FIRST_CAPACITY), NULL, error);
  self->at_end = n_read <= 0;
  self->end += (gsize) MAX (n_read, 0);
  memset (self->buffer + self->end, 0, DW_JSON_PADDING);
  return n_read >= 0;
}

/* A crash can leave runs of NULs anywhere between records. */
static gboolean
skip_blanks (Lines *self, GError **error)
{
  static const char nuls[512] = { 0 };

  for (;;)
    {
      const char *at = self->buffer + self->start;

      if (self->start == self->end)
        {
          if (self->at_end)
            return TRUE;
          if (!fill (self, error))
            return FALSE;
        }
      else if (*at == '\0' && self->end - self->start >= sizeof nuls &&
               memcmp (at, nuls, sizeof nuls) == 0)
        consume (self, sizeof nuls);
      else if (*at == '\n' || *at == '\r' || *at == ' ' || *at == '\t' || *at == '\0')
        {
          self->records.newlines += *at == '\n';
          consume (self, 1);
        }
      else if (*at == DW_BYTE_ORDER_MARK[0] && memcmp (at, DW_BYTE_ORDER_MARK, 3) == 0)
        consume (self, 3);
      else
        return TRUE;
    }
}

/* Buffers up to the next newline or the end, and returns that length. */
static gboolean
buffer_line (Lines *self, gsize *length, GError **error)
{
  for (*length = 0;;)
    {
      const char *line = self->buffer + self->start;
      gsize available = self->end - self->start;
      const char *newline = memchr (line + *length, '\n', available - *length);

      *length = newline != NULL ? (gsize) (newline - line) : available;
      if (newline != NULL || self->at_end)
        return TRUE;
      if (!fill (self, error))
        return FALSE;
    }
}

static void
skip_long_line (Lines *self)
{
  const char *newline = NULL;

  while (newline == NULL && !self->at_end)
    {
      consume (self, self->end - self->start);
      fill (self, NULL);
      newline = memchr (self->buffer + self->start, '\n', self->end - self->start);
    }
  if (newline != NULL)
    consume (self, (gsize) (newline - self->buffer) - self->start);
}

static DwRecordsStatus
lines_next (DwRecords *records, DwRecord *record, GError **error)
{
  Lines *self = (Lines *) records;
  g_autoptr (GError) failure = NULL;
  gboolean is_finished;
  gsize length;

  if (!skip_blanks (self, error))
    return DW_RECORDS_FAILED;
  if (self->start == self->end)
    return DW_RECORDS_END;

  record->place.line = records->newlines + 1;
  record->place.offset = records->offset;
  if (!buffer_line (self, &length, error))
    {
      if (self->at_end)
        return DW_RECORDS_FAILED;
      skip_long_line (self);
      return DW_RECORDS_BAD;
    }

  is_finished = self->start + length < self->end;
  record->text = self->buffer + self->start;
  record->length = strnlen (record->text, length);
  record->length -= record->text[record->length - 1] == '\r';
  record->json = dw_json_parser_parse_padded (self->parser, record->text, record->length, &failure);
  if (record->json == NULL && !is_finished)
    return DW_RECORDS_END;

  consume (self, record->length);
  if (record->json != NULL)
    return DW_RECORDS_GOOD;

  g_propagate_error (error, g_steal_pointer (&failure));
  return DW_RECORDS_BAD;
}

static void
lines_free (DwRecords *records)
{
  Lines *self = (Lines *) records;

  g_object_unref (self->stream);
  dw_json_parser_free (self->parser);
  g_free (self->buffer);
  g_free (self);
}

DwRecords *
dw_records_new_lines (GInputStream *stream, gint64 offset, guint32 newlines)
{
  Lines *self = g_new0 (Lines, 1);

  self->records = (DwRecords){ lines_next, lines_free, offset, newlines };
  self->stream = g_object_ref (stream);
  self->parser = dw_json_parser_new ();
  self->capacity = FIRST_CAPACITY;
  self->buffer = g_malloc (self->capacity + DW_JSON_PADDING);
  return &self->records;
}
