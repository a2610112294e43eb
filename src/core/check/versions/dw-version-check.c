#include "check/versions/dw-version-check-private.h"

#include "base/dw-text.h"
#include "base/dw-time.h"
#include "os/dw-install.h"
#include "os/dw-locale.h"

/* After the first, a latest version counts as cached; after the second, not at all. */
#define CURRENT_FOR DW_TIME_DAY
#define CACHED_FOR (30 * DW_TIME_DAY)

/* Requests mostly wait, so many can run at once. */
#define N_WAITING_THREADS 16

typedef struct
{
  const DwVersionCheckOptions *options;
  DwUpstreamFetcher *sources;
  GCancellable *cancellable;
  GThreadPool *waiting;
  GAsyncQueue *finished;
} Run;

DwVersionCheck *
dw_version_check_new (const DwAgent *agent, gboolean has_history)
{
  DwVersionCheck *self = g_new0 (DwVersionCheck, 1);

  self->agent = agent;
  self->has_history = has_history;
  return self;
}

void
dw_version_check_free (DwVersionCheck *self)
{
  g_clear_pointer (&self->installed, dw_installed_free);
  g_clear_pointer (&self->upstream, dw_upstream_free);
  g_clear_pointer (&self->probes, g_ptr_array_unref);
  g_free (self);
}

static void
find_latest_cb (gpointer item, gpointer data)
{
  DW_UNTRANSLATED_BLOCK;
  DwVersionCheck *self = item;
  const Run *run = data;

  if (!run->options->skip_update)
    dw_upstream_fetcher_fetch (run->sources, self->agent->spec, self->installed->version,
                               self->upstream, run->cancellable);

  if (run->options->report_folder != NULL)
    {
      g_autofree char *folder =
          g_build_filename (run->options->report_folder, self->agent->key, NULL);
      gboolean is_online =
          !run->options->skip_update && !run->options->offline && !self->upstream->is_degraded;

      self->probes =
          dw_probes_run (self->agent->spec, folder, is_online && self->installed->program != NULL,
                         run->cancellable);
    }
  g_async_queue_push (run->finished, self);
}

static void
find_installed_cb (gpointer item, gpointer data)
{
  DW_UNTRANSLATED_BLOCK;
  DwVersionCheck *self = item;
  const Run *run = data;

  self->upstream = dw_upstream_new ();
  self->installed =
      dw_installed_new (self->agent->spec, run->options->skip_update, run->cancellable);
  self->is_present = self->has_history || self->installed->program != NULL;
  if (self->is_present)
    g_thread_pool_push (run->waiting, self, NULL);
  else
    g_async_queue_push (run->finished, self);
}

static void
await_all (const Run *run, GPtrArray *version_checks)
{
  g_autoptr (GPtrArray) awaited = g_ptr_array_new ();

  g_ptr_array_extend (awaited, version_checks, NULL, NULL);
  while (awaited->len > 0)
    {
      if (run->options->progress != NULL)
        run->options->progress (((DwVersionCheck *) awaited->pdata[0])->agent,
                                1 - (double) awaited->len / version_checks->len,
                                run->options->data);
      g_ptr_array_remove (awaited, g_async_queue_pop (run->finished));
    }
}

static void
use_cached_release (DwVersionCheck *self, const DwReportCache *cache)
{
  const DwSavedResult *fetch = dw_report_cache_find_fetch (cache, self->agent->key);
  const DwAgentSpec *spec = self->agent->spec;

  /* After a change of major version, the earlier answer may be about another package. */
  if (fetch != NULL && dw_time_now () - fetch->report->time <= CACHED_FOR &&
      dw_agent_spec_get_upstream_major (spec, fetch->upstream->release->version) ==
          dw_agent_spec_get_upstream_major (spec, self->installed->version))
    dw_upstream_use_cache (self->upstream, fetch->upstream->release, fetch->report->path,
                           fetch->report->timestamp);
}

void
dw_version_check_run (GPtrArray *version_checks, const DwVersionCheckOptions *options,
                      GCancellable *cancellable)
{
  g_autoptr (DwUpstreamFetcher) sources =
      dw_upstream_fetcher_new (options->timeout_seconds, options->offline);
  g_autoptr (GAsyncQueue) finished = g_async_queue_new ();
  Run run = { options, sources, cancellable, NULL, finished };
  GThreadPool *working;

  /* Version commands keep a processor busy, and too many at once would run out of time. */
  working = g_thread_pool_new (find_installed_cb, &run, (int) g_get_num_processors (), FALSE, NULL);
  run.waiting = g_thread_pool_new (find_latest_cb, &run, N_WAITING_THREADS, FALSE, NULL);
  for (guint i = 0; i < version_checks->len; i++)
    g_thread_pool_push (working, version_checks->pdata[i], NULL);
  await_all (&run, version_checks);
  g_thread_pool_free (working, FALSE, TRUE);
  g_thread_pool_free (run.waiting, FALSE, TRUE);

  for (guint i = 0; i < version_checks->len; i++)
    {
      DwVersionCheck *versions = version_checks->pdata[i];

      if (versions->upstream->is_degraded && versions->upstream->version == NULL &&
          options->cache != NULL)
        use_cached_release (versions, options->cache);
      if (versions->probes == NULL)
        versions->probes = dw_probe_result_array_new ();
      dw_upstream_reconcile (versions->upstream, versions->probes);
      dw_upstream_finish (versions->upstream, versions->agent->spec);
    }
}

/* Where a check or a prebump run saw the program, or NULL if it did not record that. */
static const DwFreshness *
get_sighting (const DwSavedResult *saved)
{
  return saved->prebump != NULL ? saved->prebump->freshness : saved->freshness;
}

/* The sandbox can see programs in the home folder, and so whether one of those has changed. */
static void
use_cached_program (DwInstalled *self, const DwFreshness *sighting)
{
  DwStamp visible;

  self->search = DW_PROGRAM_CACHED;
  if (sighting->program_path == NULL)
    return;

  self->program = g_new0 (DwProgram, 1);
  self->program->real_path = g_strdup (sighting->program_path);
  self->program->stamp.mtime_ns = sighting->program_time * 1000000;
  if (dw_stamp_take (&visible, sighting->program_path) &&
      dw_stamp_get_time (&visible) / 1000 != sighting->program_time / 1000)
    {
      self->program->stamp = visible;
      g_clear_pointer (&self->stamp, g_free);
    }
}

static gboolean
is_same_program (const DwInstalled *installed, const DwFreshness *sighting)
{
  return installed->program != NULL && sighting != NULL &&
         g_strcmp0 (sighting->program_path, installed->program->real_path) == 0 &&
         sighting->program_time == dw_stamp_get_time (&installed->program->stamp);
}

/* For Flatpak: the program as it was last seen, with the hash of a prebump run that saw it so. */
static DwInstalled *
new_installed_from_history (const GPtrArray *history)
{
  DwInstalled *self = g_new0 (DwInstalled, 1);

  self->search = DW_PROGRAM_NOT_SOUGHT;
  self->out = g_strdup ("");
  self->err = g_strdup ("skipped");
  for (guint i = 0; i < history->len; i++)
    {
      const DwSavedResult *saved = history->pdata[i];

      if (self->search == DW_PROGRAM_NOT_SOUGHT && saved->installed != NULL)
        dw_text_fill (&self->stamp, saved->installed->stamp);
      if (self->search == DW_PROGRAM_NOT_SOUGHT && get_sighting (saved) != NULL)
        use_cached_program (self, get_sighting (saved));
      if (saved->prebump != NULL && saved->prebump->binary != NULL &&
          is_same_program (self, get_sighting (saved)))
        dw_text_fill (&self->sha256, saved->prebump->binary->sha256);
    }

  if (self->program == NULL)
    g_clear_pointer (&self->stamp, g_free);
  return self;
}

static void
use_version_of_check (DwInstalled *self, const DwInstalled *saved)
{
  if (self->version != NULL || self->stamp == NULL || g_strcmp0 (self->stamp, saved->stamp) != 0)
    return;

  self->exit_code = saved->exit_code;
  g_free (self->err);
  self->err = g_strdup (saved->err != NULL ? saved->err : "");
  dw_text_update (&self->out, saved->out);
  dw_text_update (&self->version, saved->version);
  dw_text_update (&self->prerelease, saved->prerelease);
}

static void
use_version_of_prebump (DwInstalled *self, const DwBinary *binary)
{
  if (self->version != NULL || binary == NULL)
    return;

  self->version = g_strdup (binary->version);
  self->prerelease = g_strdup (binary->prerelease);
  if (!dw_installed_is_binary (self, binary, NULL))
    {
      g_clear_pointer (&self->version, g_free);
      g_clear_pointer (&self->prerelease, g_free);
    }
}

static DwInstalled *
new_installed_from_cache (const DwAgent *agent, const DwReportCache *cache)
{
  g_autoptr (GPtrArray) history = dw_report_cache_list (cache, agent->key);
  DwInstalled *self = dw_flatpak_is_inside () ? new_installed_from_history (history)
                                              : dw_installed_new (agent->spec, TRUE, NULL);

  for (guint i = 0; i < history->len; i++)
    {
      const DwSavedResult *saved = history->pdata[i];

      if (saved->prebump != NULL)
        use_version_of_prebump (self, saved->prebump->binary);
      else
        use_version_of_check (self, saved->installed);
    }
  return self;
}

gint64
dw_version_check_use_cache (DwVersionCheck *self, DwReportCache *cache)
{
  DwSavedResult *weekly = dw_report_cache_find_weekly (cache, self->agent->key);
  gboolean is_current = weekly != NULL && dw_time_now () - weekly->report->time <= CURRENT_FOR;

  self->installed = new_installed_from_cache (self->agent, cache);
  self->is_present = self->has_history || self->installed->program != NULL;
  self->probes = weekly != NULL ? g_steal_pointer (&weekly->probes) : dw_probe_result_array_new ();
  self->upstream = is_current ? g_steal_pointer (&weekly->upstream) : dw_upstream_new ();
  if (self->upstream->version == NULL && !self->upstream->has_failed)
    use_cached_release (self, cache);
  dw_upstream_finish (self->upstream, self->agent->spec);
  return weekly != NULL ? weekly->report->time : DW_TIME_UNKNOWN;
}

void
dw_version_check_use_recording (DwVersionCheck *self, const DwJson *recorded)
{
  DwInstalled *installed = self->installed = g_new0 (DwInstalled, 1);
  DwUpstream *upstream = self->upstream = dw_upstream_new ();

  installed->search = DW_PROGRAM_CACHED;
  installed->version = g_strdup (dw_json_string (recorded, "installed"));
  installed->out = g_strdup (installed->version != NULL ? installed->version : "");
  installed->err = g_strdup ("");
  if (installed->version != NULL)
    {
      installed->program = g_new0 (DwProgram, 1);
      installed->program->real_path = g_strdup (dw_json_string (recorded, "path"));
      installed->program->stamp.mtime_ns = dw_json_time (recorded, "installed_at") * 1000000;
    }

  upstream->version = g_strdup (dw_json_string (recorded, "latest"));
  upstream->source_version = g_strdup (upstream->version);
  upstream->provenance = upstream->version != NULL ? DW_PROVENANCE_SOURCE : DW_PROVENANCE_NONE;
  dw_upstream_finish (upstream, self->agent->spec);
  self->probes = dw_probe_result_array_new ();
  self->is_present = self->has_history || installed->program != NULL;
}
