#include "jobs/dw-reloader.h"

struct DwReloader
{
  DwReloadFunc func;
  gpointer owner;
  guint rest_factor;
  guint longest_rest_ms;

  GCancellable *running; /* NULL between loads. */
  guint rest_source;
  gboolean is_stale; /* The data has changed since the last load began. */
  gboolean is_paused;
};

static void
load_if_due (DwReloader *self)
{
  DW_ASSERT_MAIN_THREAD ();

  if (!self->is_stale || self->is_paused || self->running != NULL || self->rest_source != 0)
    return;
  self->is_stale = FALSE;
  self->running = g_cancellable_new ();
  self->func (self->owner, self->running);
}

static void
rest_over_cb (gpointer data)
{
  DwReloader *self = data;

  self->rest_source = 0;
  load_if_due (self);
}

static void
stop (DwReloader *self)
{
  dw_cancellable_clear (&self->running);
  g_clear_handle_id (&self->rest_source, g_source_remove);
}

DwReloader *
dw_reloader_new (DwReloadFunc func, gpointer owner, guint rest_factor, guint longest_rest_ms)
{
  DwReloader *self = g_new0 (DwReloader, 1);

  self->func = func;
  self->owner = owner;
  self->rest_factor = rest_factor;
  self->longest_rest_ms = longest_rest_ms;
  return self;
}

void
dw_reloader_free (DwReloader *self)
{
  stop (self);
  g_free (self);
}

void
dw_reloader_invalidate (DwReloader *self)
{
  self->is_stale = TRUE;
  load_if_due (self);
}

void
dw_reloader_restart (DwReloader *self)
{
  stop (self);
  dw_reloader_invalidate (self);
}

void
dw_reloader_done (DwReloader *self, GAsyncResult *result)
{
  gint64 rest_ms = dw_job_get_duration_ms (result) * self->rest_factor;

  g_return_if_fail (self->running != NULL);

  g_clear_object (&self->running);
  self->rest_source = g_timeout_add_once (MIN (rest_ms, self->longest_rest_ms), rest_over_cb, self);
}

void
dw_reloader_set_paused (DwReloader *self, gboolean is_paused)
{
  self->is_paused = is_paused;
  load_if_due (self);
}

gboolean
dw_reloader_is_current (DwReloader *self)
{
  return self->running == NULL && !self->is_stale;
}
