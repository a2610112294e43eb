/* The newest released version of an agent, and how it is known: from a source, from an earlier
 * report, or from a probe. Strings may be NULL. */
#pragma once

#include "agents/dw-descriptor.h"
#include "check/dw-verdict.h"

G_BEGIN_DECLS

/* A command from the config that must succeed, or a passive look at the newest sessions. */
typedef struct
{
  char *label;
  gboolean ok;
  gboolean is_passive;

  /* Of a passive one. */
  char *bucket;
  GStrv numeric_keys;
  gboolean is_explained_by_drift; /* It failed, but a breaking finding says more. */

  /* Of a command. */
  GStrv argv; /* NULL if the config's is invalid, so that nothing was run. */
  int exit_code;
  char *parse;
  char *latest_version_key;
  DwJson *output; /* If it was wanted as JSON, and is an object. */
  GStrv captured; /* If it was wanted as lines. */
  char *stdout_file;
  char *stderr_file;
  char *log_error;
} DwProbeResult;

/* An empty array that owns the DwProbeResult added to it. */
GPtrArray *dw_probe_result_array_new (void);

/* A source's answer. Reference counted. */
typedef struct
{
  char *version;
  char *url;
  gboolean has_notes; /* It is a release on GitHub, which has the rest. */
  char *html_url;
  char *tag_name;
  char *name;
  char *body;
  char *published_at;
} DwRelease;

DwRelease *dw_release_new (void);

typedef struct
{
  char *code; /* Such as "fetch_failed". */
  char *kind; /* Of the source. */
  char *detail;
  char *url;
} DwSourceError;

typedef enum
{
  DW_PROVENANCE_NONE,
  DW_PROVENANCE_SOURCE,
  DW_PROVENANCE_CACHE,
  DW_PROVENANCE_PROBE,
  DW_PROVENANCE_BOTH, /* A source and a probe agree. */
} DwProvenance;

/* A probe's latest version beside the source's. */
typedef struct
{
  char *probe_label;
  char *probe_version_key;
  char *probe_version;
  char *probe_error; /* A code for why it has none. */
  char *source_version;
  char *chosen_version;
  DwProvenance provenance;
  gboolean sources_disagree;
} DwReconciliation;

typedef struct
{
  char *version;        /* The higher of the source's and a probe's. */
  char *source_version; /* From a source or the cache. */
  DwProvenance provenance;
  DwRelease *release; /* May be NULL. */
  GPtrArray *errors;  /* DwSourceError */
  gboolean is_configured;
  gboolean is_degraded; /* Offline or rate-limited, which is not the source's fault. */
  gboolean has_failed;  /* Sources were asked, and answered badly. */

  gboolean is_cached;
  char *cached_report;
  char *cached_timestamp;

  DwReconciliation *reconciliation; /* NULL unless a probe names a latest version. */
  GStrv schema_keywords;            /* The agent's risk keywords that the release mentions. */
  GStrv usage_keywords;
} DwUpstream;

/* With nothing known yet. */
DwUpstream *dw_upstream_new (void);
void dw_upstream_free (DwUpstream *self);

/* Uses the @release that an earlier report fetched. */
void dw_upstream_use_cache (DwUpstream *self, DwRelease *release, const char *report,
                            const char *timestamp);

/* Compares the version with that of the first of @probes that is meant to name one. */
void dw_upstream_reconcile (DwUpstream *self, const GPtrArray *probes);

/* Fills in what depends on the descriptor: the keywords, and whether there is a source. */
void dw_upstream_finish (DwUpstream *self, const DwAgentSpec *spec);

DwLatestStatus dw_upstream_get_status (const DwUpstream *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwUpstream, dw_upstream_free)

G_END_DECLS
