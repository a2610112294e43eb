/* A store.db is a graph of blobs that name each other by their SHA-256. A @reference is a string of
 * base64. If it names no blob, it is the blob itself; if it is NULL, so is the result. */
#pragma once

#include "pass/dw-reader.h"
#include "readers/cursor/dw-cursor-schema.h"

G_BEGIN_DECLS

/* NULL if there is no blob with this id in hex. */
GBytes *dw_cursor_blob_find (DwPass *pass, const char *id);

GBytes *dw_cursor_blob_load (DwPass *pass, const DwJson *reference);
char *dw_cursor_blob_dup_text (DwPass *pass, const DwJson *reference);

/* Submits the blob as a record of @stream, and gives a copy. */
DwJson *dw_cursor_blob_decode (DwPass *pass, const DwJson *reference, const char *stream,
                               const DwProtoField *fields);

G_END_DECLS
