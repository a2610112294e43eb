/* The newest released version of an agent, and how it is known. */
#pragma once

#include "json/dw-json-builder.h"

G_BEGIN_DECLS

typedef enum
{
  DW_LATEST_FETCHED,
  DW_LATEST_CACHED,
  DW_LATEST_NOT_CONFIGURED,
  DW_LATEST_FETCH_FAILED,
  DW_LATEST_NO_VERSION,
} DwLatestStatus;

typedef struct
{
  char *version;        /* The higher of the source's and a probe's, or NULL. */
  char *source_version; /* From a source or the cache, or NULL. */
  const char *provenance;
  gboolean is_configured;
  gboolean is_cached;
  gboolean is_degraded;       /* Offline or rate-limited, which is not the source's fault. */
  gboolean monitoring_failed; /* Sources were asked, and answered badly. */
  JsonObject *source_used;    /* May be NULL. */
  JsonArray *errors;
  JsonObject *reconciliation; /* NULL unless a probe has a "latest_version_key". */
} DwUpstream;

/* Knows nothing yet. */
DwUpstream *dw_upstream_new (const DwJson *descriptor);
void dw_upstream_free (DwUpstream *self);

/* Takes the version from an earlier report, if the "upstream" there is a fetch that succeeded. */
gboolean dw_upstream_use_cache (DwUpstream *self, const DwJson *upstream, const char *report,
                                const char *timestamp);

/* Hears the first of @probes, as dw_probes_run() gives them, that names a latest version. */
void dw_upstream_reconcile (DwUpstream *self, JsonArray *probes);

DwLatestStatus dw_upstream_get_status (const DwUpstream *self);

gboolean dw_upstream_has_keywords (const DwUpstream *self, const DwJson *descriptor);

/* A report's "upstream" and "risk". */
JsonObject *dw_upstream_to_json (const DwUpstream *self);
JsonObject *dw_upstream_risk_to_json (const DwUpstream *self, const DwJson *descriptor);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwUpstream, dw_upstream_free)

G_END_DECLS
