#include "pass/dw-memory-session.h"

#include "agents/dw-discovery.h"

static void
append_cb (gpointer data, DwEventId id, gint64 time, DwPlace place, guint32 image_value)
{
  DwEvent *event = g_new0 (DwEvent, 1);

  *event = (DwEvent){ .id = id, .time = time, .place = place, .image_value = image_value };
  g_ptr_array_add (data, event);
}

static void
update_cb (gpointer data, DwEventId id, DwEventKind kind, DwField field, const char *text,
           gsize length)
{
  DwEvent *event = ((GPtrArray *) data)->pdata[id];

  g_free (event->fields[field]);
  event->fields[field] = length > 0 ? g_strndup (text, length) : NULL;
}

DwMemorySession *
dw_memory_session_new (DwUnit *unit, const DwObserver *observers, guint n_observers,
                       GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) events = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_event_free);
  DwSink sink = { append_cb, update_cb, events };
  DwPassOptions options = { &sink, observers, n_observers, .needs_no_checkpoint = TRUE };
  DwReading *reading = dw_pass_run (unit, &options, cancellable, error);
  DwMemorySession *self;

  if (reading == NULL)
    return NULL;

  for (guint i = 0; i < events->len; i++)
    {
      DwEvent *event = events->pdata[i];

      event->kind = g_array_index (reading->outline, DwOutlineItem, i).kind;
      event->flags = g_array_index (reading->outline, DwOutlineItem, i).flags;
    }

  self = g_new0 (DwMemorySession, 1);
  self->unit = dw_unit_ref (unit);
  self->reading = reading;
  self->events = g_steal_pointer (&events);
  return self;
}

void
dw_memory_session_free (DwMemorySession *self)
{
  dw_unit_unref (self->unit);
  g_clear_pointer (&self->reading, dw_reading_free);
  g_ptr_array_unref (self->events);
  g_free (self);
}

static GPtrArray *
find_units (const DwAgent *agent, const DwHome *home, GError **error)
{
  g_autoptr (GPtrArray) units = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_unit_unref);
  g_autoptr (DwDiscovery) discovery = dw_discovery_new ();

  dw_discover_home (discovery, agent, home);
  for (guint i = 0; i < discovery->units->len; i++)
    {
      DwUnit *unit = discovery->units->pdata[i];
      GPtrArray *members;

      if (dw_unit_get_main (unit)->layout->role != DW_ROLE_CONTAINER)
        {
          g_ptr_array_add (units, dw_unit_ref (unit));
          continue;
        }

      members = dw_discover_members (unit, error);
      if (members == NULL)
        return NULL;
      g_ptr_array_extend_and_steal (units, members);
    }
  return g_steal_pointer (&units);
}

/* By id, and among copies of one session the one to list comes first. */
static int
compare_loaded (gconstpointer a, gconstpointer b)
{
  const DwMemorySession *first = *(const DwMemorySession *const *) a;
  const DwMemorySession *second = *(const DwMemorySession *const *) b;
  int order = g_strcmp0 (first->reading->session->id, second->reading->session->id);

  if (order == 0)
    order = dw_unit_get_main (second->unit)->layout->priority -
            dw_unit_get_main (first->unit)->layout->priority;
  return order != 0 ? order : (int) second->events->len - (int) first->events->len;
}

static void
apply_labels (GPtrArray *all, const DwReading *reading)
{
  for (guint i = 0; i < reading->labels->len; i++)
    for (guint j = 0; j < all->len; j++)
      {
        const DwLabel *label = reading->labels->pdata[i];
        DwSession *session = ((DwMemorySession *) all->pdata[j])->reading->session;

        if ((label->agent == NULL || g_str_equal (label->agent, session->agent)) &&
            g_strcmp0 (label->id, session->id) == 0)
          {
            dw_text_update (&session->title, label->title);
            dw_text_update (&session->orchestrator, label->orchestrator);
          }
      }
}

GPtrArray *
dw_memory_sessions_load (const DwAgent *agent, const DwHome *home, const DwObserver *observers,
                         guint n_observers, GError **error)
{
  g_autoptr (GPtrArray) all =
      g_ptr_array_new_with_free_func ((GDestroyNotify) dw_memory_session_free);
  g_autoptr (GPtrArray) units = find_units (agent, home, error);
  const char *previous = NULL;

  if (units == NULL)
    return NULL;

  for (guint i = 0; i < units->len; i++)
    {
      DwMemorySession *loaded =
          dw_memory_session_new (units->pdata[i], observers, n_observers, NULL, error);

      if (loaded == NULL)
        return NULL;
      g_ptr_array_add (all, loaded);
    }

  for (guint i = 0; i < all->len; i++)
    apply_labels (all, ((DwMemorySession *) all->pdata[i])->reading);

  g_ptr_array_sort (all, compare_loaded);
  for (guint i = 0; i < all->len;)
    {
      const DwReading *reading = ((DwMemorySession *) all->pdata[i])->reading;

      if (!reading->is_listed || g_strcmp0 (reading->session->id, previous) == 0)
        g_ptr_array_remove_index (all, i);
      else
        {
          previous = reading->session->id;
          i++;
        }
    }
  return g_steal_pointer (&all);
}
