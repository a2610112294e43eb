/* The part of a check that runs commands or uses the network, for all agents at once. */
#pragma once

#include "agents/dw-agent.h"
#include "check/versions/dw-command-probes.h"
#include "check/versions/dw-installed.h"
#include "check/versions/dw-upstream.h"

G_BEGIN_DECLS

typedef struct
{
  const DwAgent *agent;
  gboolean has_history; /* Sessions, strays or encrypted files. */

  /* Set by dw_version_check_run(), and then never NULL. */
  DwInstalled *installed;
  DwUpstream *upstream;
  JsonArray *probes;

  /* It has history or a program. Otherwise nothing was fetched or run for it. */
  gboolean is_present;
} DwVersionCheck;

typedef struct
{
  gboolean skip_update;      /* Runs no version command and fetches nothing. */
  gboolean offline;          /* Fetches nothing, and falls back on the cache. */
  double timeout_seconds;    /* For each request; 0 for the default. */
  const char *report_root;   /* Earlier reports are the cache. NULL for none. */
  const char *report_folder; /* Probes log to a folder for each agent here. NULL runs none. */

  /* Names an agent whose answers are still awaited, on the calling thread. May be NULL. */
  void (*progress) (const DwAgent *agent, double fraction, gpointer data);
  gpointer data;
} DwVersionCheckOptions;

DwVersionCheck *dw_version_check_new (const DwAgent *agent, gboolean has_history);
void dw_version_check_free (DwVersionCheck *self);

/* Fills in each DwVersionCheck, and blocks until all are done. If cancelled, what they hold is
 * void. */
void dw_version_check_run (GPtrArray *version_checks, const DwVersionCheckOptions *options,
                           GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwVersionCheck, dw_version_check_free)

G_END_DECLS
