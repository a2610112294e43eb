#include "records/dw-records.h"

#include "os/dw-files.h"

#include <glib/gi18n.h>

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
