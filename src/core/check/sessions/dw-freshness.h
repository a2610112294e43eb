/* Whether a sample can speak for the installed build. */
#pragma once

#include "check/versions/dw-installed.h"
#include "json/dw-json-builder.h"

G_BEGIN_DECLS

typedef struct
{
  gint64 sample_time;         /* DW_TIME_UNKNOWN with no sample. */
  const char *writer_version; /* The highest in the sample, or NULL. */
  gboolean force_fresh;
  const char *mode_context; /* NULL for "normal". */
} DwFreshnessInput;

/* The descriptor's freshness window, in milliseconds. */
gint64 dw_freshness_get_window (const DwJson *descriptor);

/* A report's "sample_freshness". */
JsonObject *dw_freshness_new (const DwJson *descriptor, const DwInstalled *installed,
                              const DwFreshnessInput *input);

G_END_DECLS
