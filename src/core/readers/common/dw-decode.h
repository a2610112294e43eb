/* For sources that a reader decodes itself: to leave secrets out of their records, to split them
 * into smaller ones, or because they are not JSON. Each function reports what it cannot decode
 * under @stream, and then returns NULL. */
#pragma once

#include "pass/dw-reader.h"
#include "records/dw-protobuf.h"

G_BEGIN_DECLS

/* These make no record. A source that is absent or empty is no damage. A truncated one is reported,
 * and gives what it still has. */
DwJson *dw_decode_json (DwPass *pass, const char *stream, const guint8 *data, gsize size);
DwJson *dw_decode_json_file (DwPass *pass, const char *stream, const char *path);

/* Valid UTF-8, with no byte order mark and no carriage return before a newline. */
char *dw_decode_text (const char *data, gsize size);
char *dw_decode_text_file (DwPass *pass, const char *path);

/* These submit a record. @hidden may be NULL, or is as for dw_reader_dup_without(). */
const DwJson *dw_decode_submit (DwPass *pass, const char *stream, const DwJson *value,
                                const char *const *hidden);
const DwJson *dw_decode_protobuf (DwPass *pass, const char *stream, const guint8 *data, gsize size,
                                  const DwProtoField *fields);

/* An image whose data no record has in plain base64. This takes either alphabet, and submits. */
void dw_decode_add_image (DwPass *pass, const char *media_type, const char *base64,
                          const char *description);

/* A query on a database that many sessions share, such as an index of titles. It must fit a layout.
 * Observers do not see its rows, and a change to it does not make the unit stale. */
DwRecordIter *dw_decode_open_shared (DwPass *pass, const char *path, const char *table,
                                     const char *sql, const char *argument);

G_END_DECLS
