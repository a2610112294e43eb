#include "jobs/dw-refresher.h"

#include "common/dw-widget-util.h"
#include "index/refresh/dw-refresh.h"
#include "index/refresh/dw-watcher.h"

#define MAX_WATCHES 8192
#define PROGRESS_MS 250
#define LONGEST_PAUSE_MS 500
#define RETRY_SECONDS 5

struct _DwRefresher
{
  GObject parent_instance;
  DwJobRunner *runner;
  DwWatcher *watcher;
  GCancellable *cancellable;
  DwRefreshStatus status;
  gint64 revision;

  struct Run *run; /* The one in flight. */
  gboolean is_requested;
  guint progress_source;
  guint pause_source;
  guint retry_source;
};

typedef struct Run
{
  DwWatcher *watcher;
  gint64 started_at;
  guint done; /* Atomic, like the next. */
  guint total;
  gint64 revision;
} Run;

static guint progress_signal;

G_DEFINE_FINAL_TYPE (DwRefresher, dw_refresher, G_TYPE_OBJECT)

static void
run_free (gpointer data)
{
  g_autofree Run *run = data;

  g_object_unref (run->watcher);
}

static void
note_progress (guint done, guint total, gpointer data)
{
  Run *run = data;

  g_atomic_int_set (&run->total, total);
  g_atomic_int_set (&run->done, done);
}

static gpointer
refresh_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Run *run = data;
  DwRefreshOptions options = { .progress = note_progress, .data = run };
  DwRefresh *refresh = dw_service_refresh (service, &options, cancellable, error);
  g_autoptr (GPtrArray) folders = NULL;

  run->revision = dw_service_get_revision (service);
  if (refresh == NULL)
    return NULL;

  folders = dw_service_list_watch_folders (service, refresh);
  dw_watcher_set_folders (run->watcher, folders, refresh->n_read + refresh->n_removed > 0);
  return refresh;
}

static gboolean
progress_cb (gpointer data)
{
  DwRefresher *self = data;
  guint done = g_atomic_int_get (&self->run->done);
  gboolean has_advanced = done != self->status.done;

  self->status.done = done;
  self->status.total = g_atomic_int_get (&self->run->total);
  g_signal_emit (self, progress_signal, 0);
  if (has_advanced)
    dw_job_runner_emit_changed (self->runner);
  return G_SOURCE_CONTINUE;
}

static void
pause_over_cb (gpointer data)
{
  DwRefresher *self = data;

  self->pause_source = 0;
  if (self->is_requested)
    dw_refresher_request (self);
}

static gboolean
retry_cb (gpointer data)
{
  DwRefresher *self = data;

  self->retry_source = 0;
  dw_refresher_request (self);
  return G_SOURCE_REMOVE;
}

static void
refresh_done (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwRefresh) refresh = dw_job_runner_run_finish (task, &error);
  DwRefresher *self = owner;
  const Run *run = dw_job_get_data (task);
  gint64 took_ms = (g_get_monotonic_time () - run->started_at) / G_TIME_SPAN_MILLISECOND;
  gboolean has_changed = !self->status.has_finished || run->revision != self->revision;

  self->run = NULL;
  self->revision = run->revision;
  g_clear_handle_id (&self->progress_source, g_source_remove);
  g_free (self->status.error);
  g_free (self->status.library_error);
  self->status = (DwRefreshStatus){
    .has_finished = TRUE,
    .error = error != NULL ? g_utf8_make_valid (error->message, -1) : NULL,
  };

  if (refresh != NULL && refresh->library_error != NULL)
    self->status.library_error = g_utf8_make_valid (refresh->library_error->message, -1);

  /* An agent that writes without a break must not keep a core busy. */
  self->pause_source =
      g_timeout_add_once (MIN (2 * took_ms, LONGEST_PAUSE_MS), pause_over_cb, self);
  if (refresh != NULL && refresh->n_postponed > 0)
    self->retry_source = g_timeout_add_seconds (RETRY_SECONDS, retry_cb, self);

  if (has_changed)
    dw_job_runner_emit_changed (self->runner);
  g_signal_emit (self, progress_signal, 0);
}

void
dw_refresher_request (DwRefresher *self)
{
  static const DwJob job = { DW_LANE_REFRESH, refresh_run, run_free,
                             (GDestroyNotify) dw_refresh_free };

  self->is_requested = self->run != NULL || self->pause_source != 0;
  if (self->is_requested)
    return;

  g_clear_handle_id (&self->retry_source, g_source_remove);
  self->run = g_new0 (Run, 1);
  self->run->watcher = g_object_ref (self->watcher);
  self->run->started_at = g_get_monotonic_time ();
  self->progress_source = g_timeout_add (PROGRESS_MS, progress_cb, self);
  dw_job_runner_run_async (self->runner, &job, self->run, dw_cancellable_renew (&self->cancellable),
                           refresh_done, self);
}

static void
stop (DwRefresher *self)
{
  g_cancellable_cancel (self->cancellable);
  self->run = NULL;
  g_clear_handle_id (&self->progress_source, g_source_remove);
  g_clear_handle_id (&self->pause_source, g_source_remove);
  g_clear_handle_id (&self->retry_source, g_source_remove);
}

static void
context_changed_cb (DwRefresher *self)
{
  stop (self);
  self->status.has_finished = FALSE;
  dw_refresher_request (self);
  g_signal_emit (self, progress_signal, 0);
}

const DwRefreshStatus *
dw_refresher_get_status (DwRefresher *self)
{
  return &self->status;
}

gboolean
dw_refresher_is_idle (DwRefresher *self)
{
  return self->run == NULL && self->pause_source == 0 && !dw_watcher_is_pending (self->watcher);
}

static void
dw_refresher_dispose (GObject *object)
{
  DwRefresher *self = DW_REFRESHER (object);

  stop (self);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->watcher);
  g_clear_object (&self->runner);
  g_clear_pointer (&self->status.error, g_free);
  g_clear_pointer (&self->status.library_error, g_free);
  G_OBJECT_CLASS (dw_refresher_parent_class)->dispose (object);
}

static void
dw_refresher_class_init (DwRefresherClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = dw_refresher_dispose;
  progress_signal = g_signal_new ("progress", DW_TYPE_REFRESHER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
}

static void
dw_refresher_init (DwRefresher *self)
{
  self->watcher = dw_watcher_new (MAX_WATCHES);
  dw_ui_connect (self->watcher, "changed", dw_refresher_request, self);
}

DwRefresher *
dw_refresher_new (DwJobRunner *runner)
{
  DwRefresher *self = g_object_new (DW_TYPE_REFRESHER, NULL);

  self->runner = g_object_ref (runner);
  dw_ui_connect (runner, "context-changed", context_changed_cb, self);
  dw_refresher_request (self);
  return self;
}
