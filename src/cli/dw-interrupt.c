#include "dw-interrupt.h"

#include <glib-unix.h>
#include <signal.h>

typedef struct
{
  DwInterrupt *interrupt;
  int number;
} Watch;

static const int signals[] = { SIGINT, SIGTERM, SIGHUP };

struct DwInterrupt
{
  GCancellable *cancellable;
  GMainContext *context;
  GThread *thread; /* The command's own is blocked. */
  Watch watches[G_N_ELEMENTS (signals)];
  int received;
  int is_over;
};

static gboolean
signal_cb (gpointer data)
{
  const Watch *watch = data;

  watch->interrupt->received = watch->number;
  g_cancellable_cancel (watch->interrupt->cancellable);
  return G_SOURCE_CONTINUE;
}

static gpointer
watch_worker (gpointer data)
{
  DwInterrupt *self = data;

  while (!g_atomic_int_get (&self->is_over))
    g_main_context_iteration (self->context, TRUE);
  return NULL;
}

/* As under nohup. */
static gboolean
is_ignored (int number)
{
  struct sigaction action;

  return sigaction (number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

DwInterrupt *
dw_interrupt_new (void)
{
  DwInterrupt *self = g_new0 (DwInterrupt, 1);

  self->cancellable = g_cancellable_new ();
  self->context = g_main_context_new ();
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    if (!is_ignored (signals[i]))
      {
        g_autoptr (GSource) source = g_unix_signal_source_new (signals[i]);

        self->watches[i] = (Watch){ self, signals[i] };
        g_source_set_callback (source, signal_cb, &self->watches[i], NULL);
        g_source_attach (source, self->context);
      }
  self->thread = g_thread_new ("interrupt", watch_worker, self);
  return self;
}

GCancellable *
dw_interrupt_get_cancellable (DwInterrupt *self)
{
  return self->cancellable;
}

void
dw_interrupt_free (DwInterrupt *self)
{
  g_atomic_int_set (&self->is_over, TRUE);
  g_main_context_wakeup (self->context);
  g_thread_join (self->thread);

  /* With their sources gone, the signals have their default effect again. */
  g_main_context_unref (self->context);
  if (self->received != 0)
    (void) raise (self->received);

  g_object_unref (self->cancellable);
  g_free (self);
}
