#include "readers/common/dw-decode.h"

#include "base/dw-text.h"
#include "readers/common/dw-reader-util.h"
#include "json/dw-json-truncated.h"
#include "json/dw-json-writer.h"

#include <string.h>

DwJson *
dw_decode_json (DwPass *pass, const char *stream, const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  DwJson *value = size > 0 ? dw_json_parse ((const char *) data, (gssize) size, &error) : NULL;
  g_autofree char *closed = NULL;

  if (error == NULL)
    return value;

  dw_pass_report (pass, stream, error->message);
  closed = dw_json_close_truncated ((const char *) data, size);
  return closed != NULL ? dw_json_parse (closed, -1, NULL) : NULL;
}

DwJson *
dw_decode_json_file (DwPass *pass, const char *stream, const char *path)
{
  g_autoptr (GBytes) bytes = dw_pass_load (pass, path, DW_OPEN_DEFAULT);

  if (bytes == NULL)
    return NULL;
  return dw_decode_json (pass, stream, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

char *
dw_decode_text (const char *data, gsize size)
{
  char *text = g_utf8_make_valid (size > 0 ? data : "", (gssize) size);
  const char *from =
      text + (g_str_has_prefix (text, DW_BYTE_ORDER_MARK) ? strlen (DW_BYTE_ORDER_MARK) : 0);
  char *to = text;

  for (; *from != '\0'; from++)
    if (from[0] != '\r' || from[1] != '\n')
      *to++ = *from;
  *to = '\0';
  return text;
}

char *
dw_decode_text_file (DwPass *pass, const char *path)
{
  g_autoptr (GBytes) bytes = dw_pass_load (pass, path, DW_OPEN_DEFAULT);

  if (bytes == NULL)
    return NULL;
  return dw_decode_text (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

const DwJson *
dw_decode_submit (DwPass *pass, const char *stream, const DwJson *value, const char *const *hidden)
{
  g_autofree char *text = NULL;

  if (value == NULL)
    return NULL;

  text = hidden != NULL ? dw_reader_dup_without (value, hidden) : dw_json_to_text (value);
  return dw_pass_submit (pass, stream, text, -1);
}

const DwJson *
dw_decode_protobuf (DwPass *pass, const char *stream, const guint8 *data, gsize size,
                    const DwProtoField *fields)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) text = dw_protobuf_to_json (data, size, fields, &error);

  if (text != NULL)
    return dw_pass_submit (pass, stream, text->str, (gssize) text->len);

  dw_pass_report (pass, stream, error->message);
  return NULL;
}

void
dw_decode_add_image (DwPass *pass, const char *media_type, const char *base64,
                     const char *description)
{
  g_autoptr (GString) record = g_string_new ("{\"data\":");
  g_autofree char *own_type = g_strdup (media_type);
  g_autofree char *own_description = g_strdup (description);
  DwPlace place = dw_pass_get_place (pass);

  dw_json_append_string (record, base64, -1);
  g_string_append_c (record, '}');
  g_strdelimit (g_strdelimit (record->str, "-", '+'), "_", '/');

  dw_pass_add_image (pass, own_type,
                     dw_reader_pick (dw_pass_submit (pass, "image", record->str, -1), "data", NULL),
                     own_description);
  dw_pass_set_place (pass, place);
}

DwRecordIter *
dw_decode_open_shared (DwPass *pass, const char *path, const char *table, const char *sql,
                       const char *argument)
{
  const DwUnit *unit = dw_pass_get_unit (pass);
  g_autofree char *own_path = g_strdup (path);
  DwFile file = { dw_agent_match_layout (unit->agent, path, NULL), own_path, { 0 } };

  if (file.layout == NULL || !unit->store->stamp (unit->store, path, &file.stamp))
    return NULL;
  return dw_pass_open_query (pass, &file, table, sql, argument, DW_OPEN_QUIET | DW_OPEN_UNWATCHED);
}
