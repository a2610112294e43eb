#include "index/search/dw-threads-private.h"

/* More would only wait for the index. */
#define MAX_THREADS 4

/* Work that is over sooner is not worth starting a thread for. */
#define TIME_ALONE_US 500

typedef struct
{
  DwItemFunc func;
  gpointer data;
  guint n_items;
  int next;     /* Atomic. */
  int is_ended; /* Atomic. */
} Spread;

void
dw_threads_run (guint max_threads, GThreadFunc func, gpointer data)
{
  GThread *threads[MAX_THREADS] = { NULL };
  guint n_threads = MIN (max_threads, MIN (g_get_num_processors (), MAX_THREADS));

  for (guint i = 1; i < n_threads; i++)
    threads[i] = g_thread_try_new ("search", func, data, NULL);
  func (data);
  for (guint i = 1; i < n_threads; i++)
    g_clear_pointer (&threads[i], g_thread_join);
}

static gboolean
do_next_item (Spread *self)
{
  guint position;

  if (g_atomic_int_get (&self->is_ended))
    return FALSE;

  position = (guint) g_atomic_int_add (&self->next, 1);
  if (position >= self->n_items)
    return FALSE;
  if (self->func (position, self->data))
    return TRUE;

  g_atomic_int_set (&self->is_ended, TRUE);
  return FALSE;
}

static gpointer
work_cb (gpointer data)
{
  while (do_next_item (data))
    ;
  return NULL;
}

gboolean
dw_threads_spread (guint n_items, DwItemFunc func, gpointer data)
{
  Spread spread = { func, data, n_items };
  gint64 deadline = g_get_monotonic_time () + TIME_ALONE_US;

  while (g_get_monotonic_time () < deadline)
    if (!do_next_item (&spread))
      return spread.is_ended;
  dw_threads_run (n_items - (guint) spread.next, work_cb, &spread);
  return spread.is_ended;
}
