#include "compatibility/dw-check-model.h"

#include "base/dw-time.h"
#include "common/dw-widget-util.h"
#include "index/refresh/dw-refresh.h"
#include "json/dw-object-view.h"

#include <glib/gi18n.h>

/* While an agent writes without a break, local checks take a small share of one core. */
#define REST_FACTOR 20
#define LONGEST_REST_MS 60000
#define PROGRESS_MS 100
#define NO_REVISION (-1)

/* One check, local or full. */
typedef struct
{
  gint64 revision; /* Of the index. A local check does nothing if that is still the same. */
  gint64 took_ms;

  GMutex lock; /* For the next two. */
  char *activity;
  double fraction;
} Check;

struct _DwCheckModel
{
  GObject parent_instance;
  DwJobRunner *runner;
  DwRefresher *refresher;
  JsonObject *report;
  gint64 revision;
  DwCheckModelStatus status;

  GCancellable *cancellable;
  Check *check; /* The one in flight. */
  gboolean is_stale;
  gboolean is_forced;
  guint rest_source;
  guint progress_source;
};

enum
{
  CHANGED,
  PROGRESS,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (DwCheckModel, dw_check_model, G_TYPE_OBJECT)

static void look_if_due (DwCheckModel *self);

static void
check_free (gpointer data)
{
  g_autofree Check *check = data;

  g_mutex_clear (&check->lock);
  g_free (check->activity);
}

/* Takes @activity. */
static void
note_activity (Check *check, char *activity, double fraction)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&check->lock);

  g_free (check->activity);
  check->activity = activity;
  check->fraction = fraction;
}

static void
note_step (const DwAgent *agent, DwCheckStep step, double fraction, gpointer check)
{
  note_activity (check, dw_check_describe_step (agent, step), fraction);
}

static gpointer
full_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Check *check = data;
  DwCheckOptions options = { .progress = note_step, .data = check };
  g_autoptr (DwRefresh) refresh = dw_service_refresh (service, NULL, cancellable, error);

  if (refresh == NULL)
    return NULL;
  check->revision = dw_service_get_revision (service);
  return dw_service_check (service, &options, cancellable, error);
}

static gpointer
local_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Check *check = data;
  gint64 started_at = g_get_monotonic_time ();
  gint64 revision = dw_service_get_revision (service);
  JsonObject *report;

  if (revision == check->revision)
    return NULL;
  check->revision = revision;
  report =
      dw_service_check (service, &(DwCheckOptions){ .mode = DW_CHECK_LOCAL }, cancellable, error);
  check->took_ms = (g_get_monotonic_time () - started_at) / G_TIME_SPAN_MILLISECOND;
  return report;
}

static void
stop (DwCheckModel *self)
{
  g_cancellable_cancel (self->cancellable);
  self->check = NULL;
  self->status.is_checking = FALSE;
  g_clear_handle_id (&self->rest_source, g_source_remove);
  g_clear_handle_id (&self->progress_source, g_source_remove);
}

static void
rest_over_cb (gpointer data)
{
  DwCheckModel *self = data;

  self->rest_source = 0;
  look_if_due (self);
}

static void
check_done (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonObject) report = dw_job_runner_run_finish (task, &error);
  DwCheckModel *self = owner;
  const Check *check = dw_job_get_data (task);
  const char *time_key = self->status.is_checking ? "timestamp_utc" : "checked_utc";

  stop (self);
  self->rest_source =
      g_timeout_add_once (self->is_forced ? 0 : MIN (check->took_ms * REST_FACTOR, LONGEST_REST_MS),
                          rest_over_cb, self);
  if (report != NULL || error != NULL)
    {
      g_free (self->status.error);
      self->status.error = error != NULL ? g_utf8_make_valid (error->message, -1) : NULL;
    }
  if (report != NULL)
    {
      const char *time = dw_view_string (report, time_key);

      g_clear_pointer (&self->report, json_object_unref);
      self->report = json_object_ref (report);
      self->revision = check->revision;
      self->status.checked_at = time != NULL ? dw_time_parse (time) : DW_TIME_UNKNOWN;
      g_signal_emit (self, signals[CHANGED], 0);
    }
  g_signal_emit (self, signals[PROGRESS], 0);
}

static void
start (DwCheckModel *self, const DwJob *job)
{
  self->check = g_new0 (Check, 1);
  self->check->revision = self->is_forced ? NO_REVISION : self->revision;
  g_mutex_init (&self->check->lock);
  self->is_stale = self->is_forced = FALSE;
  dw_job_runner_run_async (self->runner, job, self->check,
                           dw_cancellable_renew (&self->cancellable), check_done, self);
}

/* Half an index would give findings that are none. */
static void
look_if_due (DwCheckModel *self)
{
  static const DwJob job = { DW_LANE_SUMMARY, local_run, check_free,
                             (GDestroyNotify) json_object_unref };

  if (self->is_stale && self->check == NULL && self->rest_source == 0 &&
      dw_refresher_get_status (self->refresher)->has_finished)
    start (self, &job);
}

static void
index_changed_cb (DwCheckModel *self)
{
  self->is_stale = TRUE;
  look_if_due (self);
}

void
dw_check_model_reload (DwCheckModel *self)
{
  if (!self->status.is_checking)
    stop (self);
  self->is_forced = TRUE;
  index_changed_cb (self);
}

static gboolean
progress_cb (gpointer data)
{
  DwCheckModel *self = data;

  g_mutex_lock (&self->check->lock);
  if (self->check->activity != NULL)
    {
      g_free (self->status.activity);
      self->status.activity = g_steal_pointer (&self->check->activity);
    }
  self->status.fraction = self->check->fraction;
  g_mutex_unlock (&self->check->lock);
  g_signal_emit (self, signals[PROGRESS], 0);
  return G_SOURCE_CONTINUE;
}

void
dw_check_model_run_check (DwCheckModel *self)
{
  static const DwJob job = { DW_LANE_OWN, full_run, check_free,
                             (GDestroyNotify) json_object_unref };

  if (self->status.is_checking)
    return;
  stop (self);
  self->status.is_checking = TRUE;
  self->status.fraction = 0;
  g_free (self->status.activity);
  self->status.activity = g_strdup (_ ("Looking for new sessions…"));
  start (self, &job);
  self->progress_source = g_timeout_add (PROGRESS_MS, progress_cb, self);
  g_signal_emit (self, signals[PROGRESS], 0);
}

void
dw_check_model_cancel_check (DwCheckModel *self)
{
  stop (self);
  dw_check_model_reload (self);
  g_signal_emit (self, signals[PROGRESS], 0);
}

JsonObject *
dw_check_model_get_report (DwCheckModel *self)
{
  return self->report;
}

JsonObject *
dw_check_model_get_result (DwCheckModel *self, const char *agent)
{
  return dw_view_object (dw_view_object (self->report, "results"), agent);
}

const DwCheckModelStatus *
dw_check_model_get_status (DwCheckModel *self)
{
  return &self->status;
}

guint
dw_check_model_count_attention (DwCheckModel *self)
{
  GPtrArray *agents = dw_job_runner_get_context (self->runner)->agents;
  guint count = 0;

  for (guint i = 0; i < agents->len; i++)
    {
      JsonObject *result =
          dw_check_model_get_result (self, ((const DwAgent *) agents->pdata[i])->key);

      count += result != NULL && dw_result_needs_attention (result);
    }
  return count;
}

gboolean
dw_check_model_is_current (DwCheckModel *self)
{
  return self->check == NULL && !self->is_stale;
}

static void
dw_check_model_dispose (GObject *object)
{
  DwCheckModel *self = DW_CHECK_MODEL (object);

  stop (self);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->refresher);
  g_clear_object (&self->runner);
  g_clear_pointer (&self->report, json_object_unref);
  g_clear_pointer (&self->status.activity, g_free);
  g_clear_pointer (&self->status.error, g_free);
  G_OBJECT_CLASS (dw_check_model_parent_class)->dispose (object);
}

static void
dw_check_model_class_init (DwCheckModelClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = dw_check_model_dispose;
  signals[CHANGED] = g_signal_new ("changed", DW_TYPE_CHECK_MODEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 0);
  signals[PROGRESS] = g_signal_new ("progress", DW_TYPE_CHECK_MODEL, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 0);
}

static void
dw_check_model_init (DwCheckModel *self)
{
  self->revision = NO_REVISION;
}

DwCheckModel *
dw_check_model_new (DwJobRunner *runner, DwRefresher *refresher)
{
  DwCheckModel *self = g_object_new (DW_TYPE_CHECK_MODEL, NULL);

  self->runner = g_object_ref (runner);
  self->refresher = g_object_ref (refresher);
  dw_ui_connect (runner, "changed", index_changed_cb, self);
  dw_ui_connect (runner, "context-changed", dw_check_model_reload, self);
  return self;
}
