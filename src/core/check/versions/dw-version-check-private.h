/* The part of a check that runs commands or uses the network, for all agents at once. */
#pragma once

#include "agents/dw-agent.h"
#include "check/report/dw-report-store.h"

G_BEGIN_DECLS

typedef struct
{
  const DwAgent *agent;
  gboolean has_history; /* Sessions, moved or not, or encrypted files. */

  /* Never NULL after the check, until the caller steals them. */
  DwInstalled *installed;
  DwUpstream *upstream;
  GPtrArray *probes; /* DwProbeResult */

  /* It has history or a program. Otherwise nothing was fetched or run for it. */
  gboolean is_present;
} DwVersionCheck;

typedef struct
{
  gboolean skip_update;      /* Runs no version command and fetches nothing. */
  gboolean offline;          /* Fetches nothing, and falls back on the cache. */
  double timeout_seconds;    /* For each request; 0 for the default. */
  DwReportCache *cache;      /* May be NULL. */
  const char *report_folder; /* Probes log to a folder for each agent here. NULL runs none. */

  /* Names an agent whose answers are still awaited, on the calling thread. May be NULL. */
  void (*progress) (const DwAgent *agent, double fraction, gpointer data);
  gpointer data;
} DwVersionCheckOptions;

DwVersionCheck *dw_version_check_new (const DwAgent *agent, gboolean has_history);
void dw_version_check_free (DwVersionCheck *self);

/* Fills in each DwVersionCheck, and blocks until all are done. If cancelled, what they hold is
 * meaningless. */
void dw_version_check_run (GPtrArray *version_checks, const DwVersionCheckOptions *options,
                           GCancellable *cancellable);

/* Fills in @self from saved reports, and starts no process. It takes the probes and the latest
 * version out of @cache. Returns the time of the weekly report that it used, or DW_TIME_UNKNOWN. */
gint64 dw_version_check_use_cache (DwVersionCheck *self, DwReportCache *cache);

/* Fills in @self from the agent's entry in the "programs" of demo.json, which may be NULL. It
 * looks at nothing on this computer. */
void dw_version_check_use_recording (DwVersionCheck *self, const DwJson *recorded);

/* In dw-command-probes.c. Runs the agent's probes in order, and leaves their logs in @folder, which
 * is made if need be. One that has the agent's own program use the network is left out unless
 * @can_ask_vendor. */
GPtrArray *dw_probes_run (const DwAgentSpec *spec, const char *folder, gboolean can_ask_vendor,
                          GCancellable *cancellable);

/* The rest is in dw-upstream-fetch.c. */

/* The variables that may hold a GitHub token, ending in NULL. The token is for GitHub's API alone,
 * so version commands and probes never see them. */
extern const char *const dw_github_token_variables[];

/* What the requests of one check share. Several threads may use it at once. */
typedef struct DwUpstreamFetcher DwUpstreamFetcher;

DwUpstreamFetcher *dw_upstream_fetcher_new (double timeout_seconds, gboolean offline);
void dw_upstream_fetcher_free (DwUpstreamFetcher *self);

/* Tries in order each source for the @installed version, which may be NULL, until one answers, and
 * fills in @upstream. Blocks. */
void dw_upstream_fetcher_fetch (DwUpstreamFetcher *self, const DwAgentSpec *spec,
                                const char *installed, DwUpstream *upstream,
                                GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwUpstreamFetcher, dw_upstream_fetcher_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwVersionCheck, dw_version_check_free)

G_END_DECLS
