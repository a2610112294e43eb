#include "readers/cursor/dw-cursor-blobs.h"

#include "readers/common/dw-decode.h"

#define ID_SIZE 32

GBytes *
dw_cursor_blob_find (DwPass *pass, const char *id)
{
  g_autoptr (DwRecordIter) rows =
      dw_pass_open_query (pass, dw_unit_get_main (dw_pass_get_unit (pass)), "blobs",
                          "SELECT id, data FROM blobs WHERE id = ?1", id, DW_OPEN_QUIET);
  const guint8 *data;
  gsize size = 0;

  if (dw_record_iter_next (rows) == NULL)
    return NULL;

  data = dw_record_iter_get_column (rows, "data", &size);
  return g_bytes_new (data, data != NULL ? size : 0);
}

GBytes *
dw_cursor_blob_load (DwPass *pass, const DwJson *reference)
{
  g_autofree guint8 *data = NULL;
  GBytes *blob = NULL;
  gsize size = 0;

  if (!dw_json_is (reference, DW_JSON_STRING))
    return NULL;

  data = g_base64_decode (reference->string, &size);
  if (size == ID_SIZE)
    {
      char id[ID_SIZE * 2 + 1];

      for (gsize i = 0; i < ID_SIZE; i++)
        g_snprintf (id + i * 2, 3, "%02x", data[i]);
      blob = dw_cursor_blob_find (pass, id);
    }
  return blob != NULL ? blob : g_bytes_new_take (g_steal_pointer (&data), size);
}

char *
dw_cursor_blob_dup_text (DwPass *pass, const DwJson *reference)
{
  g_autoptr (GBytes) blob = dw_cursor_blob_load (pass, reference);

  return blob != NULL ? dw_decode_text (g_bytes_get_data (blob, NULL), g_bytes_get_size (blob))
                      : NULL;
}

DwJson *
dw_cursor_blob_decode (DwPass *pass, const DwJson *reference, const char *stream,
                       const DwProtoField *fields)
{
  g_autoptr (GBytes) blob = dw_cursor_blob_load (pass, reference);

  if (blob == NULL)
    return NULL;
  return dw_json_copy (dw_decode_protobuf (pass, stream, g_bytes_get_data (blob, NULL),
                                           g_bytes_get_size (blob), fields));
}
