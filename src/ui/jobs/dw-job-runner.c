#include "jobs/dw-job-runner.h"

typedef struct
{
  GThreadPool *pool;
  DwIndex *index;     /* This and @retired belong to the pool's thread. */
  GPtrArray *retired; /* Connections for earlier contexts, which open transcripts may still use. */
} Lane;

struct _DwJobRunner
{
  GObject parent_instance;
  DwContext *context;
  Lane lanes[DW_LANE_OWN + 1];
  GQueue calls;
};

typedef struct
{
  GList link;
  DwJobRunner *runner;
  DwContext *context;
  const DwJob *job;
  gpointer owner; /* Weak. */
  gboolean has_owner;
  gpointer data;
  GCancellable *cancellable;
  gpointer result;
  GError *error;
} Call;

enum
{
  CHANGED,
  CONTEXT_CHANGED,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (DwJobRunner, dw_job_runner, G_TYPE_OBJECT)

static gboolean
finish_call_cb (gpointer data)
{
  g_autofree Call *call = data;
  const DwJob *job = call->job;
  gboolean is_wanted =
      (call->owner != NULL || !call->has_owner) && !g_cancellable_is_cancelled (call->cancellable);

  if (is_wanted && job->done != NULL)
    job->done (call->owner, call->result, call->error, call->data);
  if (call->result != NULL && job->free_result != NULL)
    job->free_result (call->result);
  if (call->data != NULL && job->free_data != NULL)
    job->free_data (call->data);

  g_queue_unlink (&call->runner->calls, &call->link);
  g_clear_weak_pointer (&call->owner);
  g_clear_error (&call->error);
  g_clear_object (&call->cancellable);
  dw_context_unref (call->context);
  g_object_unref (call->runner);
  return G_SOURCE_REMOVE;
}

static DwIndex *
open_lane (Lane *lane, Call *call)
{
  if (lane->index != NULL && dw_index_get_context (lane->index) != call->context)
    {
      if (call->job->lane == DW_LANE_TRANSCRIPT)
        g_ptr_array_add (lane->retired, g_steal_pointer (&lane->index));
      g_clear_pointer (&lane->index, dw_index_free);
    }
  if (lane->index == NULL)
    lane->index = dw_index_open (call->context, &call->error);
  return lane->index;
}

static void
run_call (Lane *lane, Call *call)
{
  g_autoptr (DwIndex) own = NULL;
  DwIndex *index;

  if (call->job->lane == DW_LANE_OWN)
    index = own = dw_index_open (call->context, &call->error);
  else
    index = open_lane (lane, call);
  if (index != NULL)
    call->result = call->job->run (index, call->data, call->cancellable, &call->error);
}

static void
work_cb (gpointer data, gpointer lane)
{
  Call *call = data;

  if (!g_cancellable_is_cancelled (call->cancellable))
    run_call (lane, call);
  g_idle_add_full (G_PRIORITY_DEFAULT, finish_call_cb, call, NULL);
}

/* Every call holds a reference, so the lanes are idle by now. */
static void
dw_job_runner_finalize (GObject *object)
{
  DwJobRunner *self = DW_JOB_RUNNER (object);

  for (guint i = 0; i < G_N_ELEMENTS (self->lanes); i++)
    {
      g_thread_pool_free (self->lanes[i].pool, FALSE, TRUE);
      g_clear_pointer (&self->lanes[i].index, dw_index_free);
      g_ptr_array_unref (self->lanes[i].retired);
    }
  dw_context_unref (self->context);
  G_OBJECT_CLASS (dw_job_runner_parent_class)->finalize (object);
}

static void
dw_job_runner_class_init (DwJobRunnerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = dw_job_runner_finalize;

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

      /* Exclusive threads sleep for good; shared ones wake up to see if they should retire. */
      lane->pool = g_thread_pool_new (work_cb, lane, is_serial ? 1 : -1, is_serial, NULL);
      lane->retired = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_index_free);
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
  return self->context;
}

void
dw_job_runner_set_context (DwJobRunner *self, DwContext *context)
{
  g_autoptr (DwContext) previous = self->context;

  self->context = dw_context_ref (context);
  g_signal_emit (self, signals[CONTEXT_CHANGED], 0);
}

void
dw_job_runner_run (DwJobRunner *self, const DwJob *job, gpointer owner, gpointer data,
                   GCancellable *cancellable)
{
  Call *call = g_new0 (Call, 1);

  call->runner = g_object_ref (self);
  call->context = dw_context_ref (self->context);
  call->job = job;
  call->has_owner = owner != NULL;
  call->data = data;
  g_set_weak_pointer (&call->owner, owner);
  g_set_object (&call->cancellable, cancellable);

  call->link.data = call;
  g_queue_push_tail_link (&self->calls, &call->link);
  g_thread_pool_push (self->lanes[job->lane].pool, call, NULL);
}

gboolean
dw_job_runner_is_busy (DwJobRunner *self)
{
  return self->calls.length > 0;
}

void
dw_job_runner_finish (DwJobRunner *self)
{
  while (dw_job_runner_is_busy (self))
    {
      for (GList *link = self->calls.head; link != NULL; link = link->next)
        g_cancellable_cancel (((Call *) link->data)->cancellable);
      g_main_context_iteration (NULL, TRUE);
    }
}

void
dw_job_runner_emit_changed (DwJobRunner *self)
{
  g_signal_emit (self, signals[CHANGED], 0);
}

GCancellable *
dw_cancellable_renew (GCancellable **cancellable)
{
  g_cancellable_cancel (*cancellable);
  g_clear_object (cancellable);
  *cancellable = g_cancellable_new ();
  return *cancellable;
}
