/* Asks the sources in a descriptor's "upstream" for the newest release. */
#pragma once

#include "check/versions/dw-upstream.h"

G_BEGIN_DECLS

/* The variables that may hold a GitHub token, ending in NULL. The token is for GitHub's API alone,
 * so version commands and probes never see them. */
extern const char *const dw_github_token_variables[];

/* What the requests of one check share. Several threads may use it at once. */
typedef struct DwUpstreamFetcher DwUpstreamFetcher;

DwUpstreamFetcher *dw_upstream_fetcher_new (double timeout_seconds, gboolean offline);
void dw_upstream_fetcher_free (DwUpstreamFetcher *self);

/* Tries each source in order until one answers, and fills in @upstream. Blocks. */
void dw_upstream_fetcher_fetch (DwUpstreamFetcher *self, const DwJson *descriptor,
                                DwUpstream *upstream, GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwUpstreamFetcher, dw_upstream_fetcher_free)

G_END_DECLS
