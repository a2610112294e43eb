#include "jobs/dw-job-runner.h"

typedef struct
{
  GThreadPool *pool;
  DwService *service; /* Only the pool's thread uses it. */
} Lane;

struct _DwJobRunner
{
  GObject parent_instance;
  DwContext *context;
  Lane lanes[DW_LANE_OWN + 1];
  GQueue calls;
};

/* The data of a job's GTask. Workers hold no reference to the task, so that everything here is
 * freed on the main thread. */
typedef struct
{
  GList link;
  GTask *task;
  DwContext *context;
  const DwJob *job;
  gpointer data;
  gpointer result;
  gint64 duration_ms;
  GAsyncReadyCallback callback;
  gpointer owner; /* Weak. */
  gboolean has_owner;
} Call;

enum
{
  CHANGED,
  CONTEXT_CHANGED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];
static GThread *main_thread;

G_DEFINE_FINAL_TYPE (DwJobRunner, dw_job_runner, G_TYPE_OBJECT)

gboolean
dw_is_main_thread (void)
{
  return g_thread_self () == main_thread;
}

static void
call_free (gpointer data)
{
  g_autofree Call *call = data;

  DW_ASSERT_MAIN_THREAD ();

  if (call->result != NULL && call->job->free_result != NULL)
    call->job->free_result (call->result);
  if (call->data != NULL && call->job->free_data != NULL)
    call->job->free_data (call->data);
  g_clear_weak_pointer (&call->owner);
  dw_context_unref (call->context);
}

static void
task_done_cb (GObject *object, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = G_TASK (result);
  Call *call = g_task_get_task_data (task);
  gboolean is_wanted = (call->owner != NULL || !call->has_owner) &&
                       !g_cancellable_is_cancelled (g_task_get_cancellable (task));

  if (is_wanted && call->callback != NULL)
    call->callback (object, result, call->owner);
  g_queue_unlink (&DW_JOB_RUNNER (object)->calls, &call->link);
}

/* Returns a reference. Making a service is cheap: it opens its index at the first use. */
static DwService *
ref_service (Lane *lane, const Call *call)
{
  if (call->job->lane == DW_LANE_OWN)
    return dw_service_open (call->context, NULL);

  if (lane->service != NULL && dw_service_get_context (lane->service) != call->context)
    g_clear_pointer (&lane->service, dw_service_unref);
  if (lane->service == NULL)
    lane->service = dw_service_open (call->context, NULL);
  return dw_service_ref (lane->service);
}

static void
work_cb (gpointer data, gpointer lane)
{
  Call *call = data;
  GCancellable *cancellable = g_task_get_cancellable (call->task);
  gint64 started_at = g_get_monotonic_time ();
  GError *error = NULL;

  g_assert (!dw_is_main_thread ());

  if (!g_cancellable_set_error_if_cancelled (cancellable, &error))
    {
      g_autoptr (DwService) service = ref_service (lane, call);

      call->result = call->job->run (service, call->data, cancellable, &error);
    }
  call->duration_ms = (g_get_monotonic_time () - started_at) / G_TIME_SPAN_MILLISECOND;

  if (error != NULL)
    g_task_return_error (call->task, error);
  else
    g_task_return_boolean (call->task, TRUE);
}

/* Every task holds a reference, so the lanes are idle by now. */
static void
dw_job_runner_finalize (GObject *object)
{
  DwJobRunner *self = DW_JOB_RUNNER (object);

  for (guint i = 0; i < G_N_ELEMENTS (self->lanes); i++)
    {
      g_thread_pool_free (self->lanes[i].pool, FALSE, TRUE);
      g_clear_pointer (&self->lanes[i].service, dw_service_unref);
    }
  dw_context_unref (self->context);
  G_OBJECT_CLASS (dw_job_runner_parent_class)->finalize (object);
}

static void
dw_job_runner_class_init (DwJobRunnerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = dw_job_runner_finalize;
  main_thread = g_thread_self ();

  signals[CHANGED] = g_signal_new ("changed", DW_TYPE_JOB_RUNNER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 0);
  signals[CONTEXT_CHANGED] = g_signal_new ("context-changed", DW_TYPE_JOB_RUNNER, G_SIGNAL_RUN_LAST,
                                           0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
dw_job_runner_init (DwJobRunner *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->lanes); i++)
    {
      Lane *lane = &self->lanes[i];
      gboolean is_serial = i != DW_LANE_OWN;

      /* An idle exclusive thread never wakes up; a shared one does, to see if it should exit. */
      lane->pool = g_thread_pool_new (work_cb, lane, is_serial ? 1 : -1, is_serial, NULL);
    }
}

DwJobRunner *
dw_job_runner_new (DwContext *context)
{
  DwJobRunner *self = g_object_new (DW_TYPE_JOB_RUNNER, NULL);

  self->context = dw_context_ref (context);
  return self;
}

DwContext *
dw_job_runner_get_context (DwJobRunner *self)
{
  DW_ASSERT_MAIN_THREAD ();

  return self->context;
}

static gpointer
do_nothing (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  return NULL;
}

void
dw_job_runner_set_context (DwJobRunner *self, DwContext *context)
{
  /* Any job with the new context makes a lane drop its old service. */
  static const DwJob jobs[DW_LANE_OWN] = {
    { DW_LANE_TRANSCRIPT, do_nothing }, { DW_LANE_LIST, do_nothing },
    { DW_LANE_SUMMARY, do_nothing },    { DW_LANE_REFRESH, do_nothing },
    { DW_LANE_EDIT, do_nothing },
  };
  g_autoptr (DwContext) previous = dw_job_runner_get_context (self);

  self->context = dw_context_ref (context);
  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++)
    dw_job_runner_run_async (self, &jobs[i], NULL, NULL, NULL, NULL);
  g_signal_emit (self, signals[CONTEXT_CHANGED], 0);
}

void
dw_job_runner_run_async (DwJobRunner *self, const DwJob *job, gpointer data,
                         GCancellable *cancellable, GAsyncReadyCallback callback, gpointer owner)
{
  Call *call;

  g_return_if_fail (DW_IS_JOB_RUNNER (self));
  g_return_if_fail (owner == NULL || G_IS_OBJECT (owner));
  DW_ASSERT_MAIN_THREAD ();

  call = g_new0 (Call, 1);
  call->context = dw_context_ref (self->context);
  call->job = job;
  call->data = data;
  call->callback = callback;
  call->has_owner = owner != NULL;
  g_set_weak_pointer (&call->owner, owner);

  call->task = g_task_new (self, cancellable, task_done_cb, NULL);
  g_task_set_source_tag (call->task, dw_job_runner_run_async);
  g_task_set_task_data (call->task, call, call_free);

  call->link.data = call;
  g_queue_push_tail_link (&self->calls, &call->link);
  g_thread_pool_push (self->lanes[job->lane].pool, call, NULL);
}

static Call *
get_call (GAsyncResult *result)
{
  g_assert (g_async_result_is_tagged (result, dw_job_runner_run_async));
  DW_ASSERT_MAIN_THREAD ();

  return g_task_get_task_data (G_TASK (result));
}

gpointer
dw_job_runner_run_finish (GAsyncResult *result, GError **error)
{
  Call *call = get_call (result);

  return g_task_propagate_boolean (call->task, error) ? g_steal_pointer (&call->result) : NULL;
}

gpointer
dw_job_get_data (GAsyncResult *result)
{
  return get_call (result)->data;
}

gint64
dw_job_get_duration_ms (GAsyncResult *result)
{
  return get_call (result)->duration_ms;
}

gboolean
dw_job_runner_is_busy (DwJobRunner *self)
{
  return self->calls.length > 0;
}

void
dw_job_runner_drain (DwJobRunner *self)
{
  DW_ASSERT_MAIN_THREAD ();

  while (dw_job_runner_is_busy (self))
    {
      for (GList *link = self->calls.head; link != NULL; link = link->next)
        g_cancellable_cancel (g_task_get_cancellable (((Call *) link->data)->task));
      g_main_context_iteration (NULL, TRUE);
    }
}

void
dw_job_runner_emit_changed (DwJobRunner *self)
{
  DW_ASSERT_MAIN_THREAD ();

  g_signal_emit (self, signals[CHANGED], 0);
}

void
dw_cancellable_clear (GCancellable **cancellable)
{
  g_cancellable_cancel (*cancellable);
  g_clear_object (cancellable);
}

GCancellable *
dw_cancellable_renew (GCancellable **cancellable)
{
  dw_cancellable_clear (cancellable);
  *cancellable = g_cancellable_new ();
  return *cancellable;
}
