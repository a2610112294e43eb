#include "check/versions/dw-version-check.h"

#include "base/dw-time.h"
#include "check/versions/dw-upstream-fetch.h"
#include "os/dw-locale.h"

#define CACHE_LIFETIME (30 * DW_TIME_DAY)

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
  g_clear_pointer (&self->probes, json_array_unref);
  g_free (self);
}

static void
ask_world_cb (gpointer item, gpointer data)
{
  DW_UNTRANSLATED_BLOCK;
  DwVersionCheck *self = item;
  const Run *run = data;
  const DwJson *descriptor = self->agent->descriptor;

  if (!run->options->skip_update)
    dw_upstream_fetcher_fetch (run->sources, descriptor, self->upstream, run->cancellable);

  if (run->options->report_folder != NULL)
    {
      g_autofree char *folder =
          g_build_filename (run->options->report_folder, self->agent->key, NULL);
      gboolean is_online =
          !run->options->skip_update && !run->options->offline && !self->upstream->is_degraded;

      self->probes = dw_probes_run (
          descriptor, folder, is_online && self->installed->program != NULL, run->cancellable);
    }
  g_async_queue_push (run->finished, self);
}

static void
ask_program_cb (gpointer item, gpointer data)
{
  DW_UNTRANSLATED_BLOCK;
  DwVersionCheck *self = item;
  const Run *run = data;
  const DwJson *descriptor = self->agent->descriptor;

  self->upstream = dw_upstream_new (descriptor);
  self->installed = dw_installed_new (descriptor, run->options->skip_update, run->cancellable);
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

/* A report's own time, else its folder's: a copied or touched file keeps its place in the order. */
static gint64
report_time (const DwJson *report, const char *folder_name)
{
  gint64 time = dw_json_time (report, "timestamp_utc");
  g_autofree char *compact = g_strdelimit (g_strdup (folder_name), "-", 'T');
  g_autoptr (GDateTime) named = g_date_time_new_from_iso8601 (compact, NULL);

  return time == DW_TIME_UNKNOWN && named != NULL ? g_date_time_to_unix (named) * 1000 : time;
}

/* @newest has, for each of @needy, the time of the report that it has its version from. */
static void
offer_report (GPtrArray *needy, gint64 *newest, const char *root, const char *folder_name)
{
  g_autofree char *path = g_build_filename (root, folder_name, "report.json", NULL);
  g_autoptr (DwJson) report = dw_json_load (path, NULL);
  gint64 time = report_time (report, folder_name);
  gint64 age = dw_time_now () - time;

  for (guint i = 0; i < needy->len && age <= CACHE_LIFETIME && age > -DW_TIME_DAY; i++)
    {
      const DwVersionCheck *versions = needy->pdata[i];
      const DwJson *result = dw_json_member (dw_json_get (report, "results"), versions->agent->key);

      if (time > newest[i] &&
          dw_upstream_use_cache (versions->upstream, dw_json_get (result, "upstream"), path,
                                 dw_json_string (report, "timestamp_utc")))
        newest[i] = time;
    }
}

static void
fall_back_on_cache (GPtrArray *version_checks, const char *root)
{
  g_autoptr (GPtrArray) needy = g_ptr_array_new ();
  g_autofree gint64 *newest = g_new0 (gint64, version_checks->len);
  g_autoptr (GDir) listing = NULL;
  const char *name;

  for (guint i = 0; i < version_checks->len; i++)
    {
      DwVersionCheck *versions = version_checks->pdata[i];

      if (versions->upstream->is_degraded && versions->upstream->version == NULL)
        g_ptr_array_add (needy, versions);
    }

  if (needy->len > 0 && root != NULL)
    listing = g_dir_open (root, 0, NULL);
  while (listing != NULL && (name = g_dir_read_name (listing)) != NULL)
    if (!g_str_has_suffix (name, "-prebump"))
      offer_report (needy, newest, root, name);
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
  working = g_thread_pool_new (ask_program_cb, &run, (int) g_get_num_processors (), FALSE, NULL);
  run.waiting = g_thread_pool_new (ask_world_cb, &run, N_WAITING_THREADS, FALSE, NULL);
  for (guint i = 0; i < version_checks->len; i++)
    g_thread_pool_push (working, version_checks->pdata[i], NULL);
  await_all (&run, version_checks);
  g_thread_pool_free (working, FALSE, TRUE);
  g_thread_pool_free (run.waiting, FALSE, TRUE);

  fall_back_on_cache (version_checks, options->report_root);
  for (guint i = 0; i < version_checks->len; i++)
    {
      DwVersionCheck *versions = version_checks->pdata[i];

      if (versions->probes == NULL)
        versions->probes = json_array_new ();
      dw_upstream_reconcile (versions->upstream, versions->probes);
    }
}
