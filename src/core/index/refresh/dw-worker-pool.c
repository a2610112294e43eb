#include "index/refresh/dw-worker-pool.h"

#include "os/dw-memory.h"

#define DRAFTS_PER_DELIVERY 16
#define MAX_WAITING_DRAFTS 192

struct DwCrew
{
  const DwContext *context;
  GThreadPool *pool;
  GCancellable *cancellable;
  GAsyncQueue *deliveries;
  GMutex mutex;
  GCond has_room;
  guint n_waiting;
};

typedef struct
{
  DwCrew *crew;
  DwDelivery *delivery;
} Errand;

static DwDelivery *
delivery_new (DwJob *job)
{
  DwDelivery *self = g_new0 (DwDelivery, 1);

  self->job = job;
  self->drafts = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_draft_free);
  return self;
}

void
dw_delivery_free (DwDelivery *self)
{
  g_ptr_array_unref (self->drafts);
  g_free (self);
}

static void
deliver (DwCrew *self, DwDelivery *delivery)
{
  g_mutex_lock (&self->mutex);
  while (self->n_waiting > MAX_WAITING_DRAFTS)
    g_cond_wait (&self->has_room, &self->mutex);
  self->n_waiting += delivery->drafts->len;
  g_mutex_unlock (&self->mutex);
  g_async_queue_push (self->deliveries, delivery);
}

static void
draft_cb (DwDraft *draft, gpointer data)
{
  Errand *errand = data;
  DwDelivery *delivery = errand->delivery;

  g_ptr_array_add (delivery->drafts, draft);
  if (delivery->drafts->len < DRAFTS_PER_DELIVERY)
    return;

  errand->delivery = delivery_new (delivery->job);
  deliver (errand->crew, delivery);
}

static void
work_cb (gpointer job, gpointer data)
{
  DwCrew *self = data;
  Errand errand = { self, delivery_new (job) };

  dw_job_run (job, self->context, draft_cb, &errand, self->cancellable);
  errand.delivery->is_last = TRUE;
  deliver (self, errand.delivery);
}

DwCrew *
dw_crew_new (const DwContext *context, guint n_workers)
{
  DwCrew *self = g_new0 (DwCrew, 1);

  dw_memory_return_large_blocks ();
  self->context = context;
  self->cancellable = g_cancellable_new ();
  self->deliveries = g_async_queue_new ();
  g_mutex_init (&self->mutex);
  g_cond_init (&self->has_room);
  self->pool = g_thread_pool_new (work_cb, self, (int) n_workers, TRUE, NULL);
  return self;
}

void
dw_crew_free (DwCrew *self)
{
  g_thread_pool_free (self->pool, FALSE, TRUE);
  g_object_unref (self->cancellable);
  g_async_queue_unref (self->deliveries);
  g_mutex_clear (&self->mutex);
  g_cond_clear (&self->has_room);
  g_free (self);
}

void
dw_crew_add (DwCrew *self, DwJob *job)
{
  g_thread_pool_push (self->pool, job, NULL);
}

void
dw_crew_cancel (DwCrew *self)
{
  g_cancellable_cancel (self->cancellable);
}

DwDelivery *
dw_crew_take (DwCrew *self, gint64 timeout_us)
{
  DwDelivery *delivery = g_async_queue_timeout_pop (self->deliveries, (guint64) timeout_us);

  if (delivery == NULL)
    return NULL;

  g_mutex_lock (&self->mutex);
  self->n_waiting -= delivery->drafts->len;
  g_cond_broadcast (&self->has_room);
  g_mutex_unlock (&self->mutex);
  return delivery;
}
