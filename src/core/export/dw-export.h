/* A session as one file. Events are written one at a time, so its size does not matter. */
#pragma once

#include "export/dw-session-redactor.h"
#include "index/dw-index.h"
#include "model/dw-session.h"

G_BEGIN_DECLS

typedef enum
{
  DW_EXPORT_MARKDOWN,
  DW_EXPORT_HTML,
  DW_EXPORT_JSON,
  DW_N_EXPORT_FORMATS,
} DwExportFormat;

typedef struct
{
  DwExportFormat format;
  gboolean keep_secrets; /* Masks nothing. */
  gboolean all;          /* With rewound turns and injected context. */
} DwExportOptions;

/* "md", "html" or "json": both the name and the file extension. */
const char *dw_export_format_get_name (DwExportFormat format);
gboolean dw_export_format_parse (const char *name, DwExportFormat *format);

/* A file name made of the session's title. It shows in more places than the file's contents do, so
 * it is always masked. */
char *dw_export_suggest_name (const DwSession *session, DwRedactor *redactor,
                              DwExportFormat format);

/* With no @stream it only counts what it would mask. @redactions may be NULL. */
gboolean dw_export (DwIndex *index, const DwSession *session, const DwExportOptions *options,
                    GOutputStream *stream, DwRedactions *redactions, GCancellable *cancellable,
                    GError **error);

/* If it fails, what was at @path is still there. */
gboolean dw_export_to_file (DwIndex *index, const DwSession *session,
                            const DwExportOptions *options, const char *path,
                            DwRedactions *redactions, GCancellable *cancellable, GError **error);

G_END_DECLS
