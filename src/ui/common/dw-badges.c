#include "common/dw-badges.h"

#include "common/dw-widget-util.h"

#include <glib/gi18n.h>

#define POLL_SECONDS 2

struct _DwBadges
{
  GObject parent_instance;
  DwJobRunner *runner;
  DwWatcher *watcher;
  DwLiveSnapshot *snapshot;
  GCancellable *cancellable;
  guint poll_source;
  gboolean is_paused;
};

typedef struct
{
  DwWatcher *watcher;
  DwLiveSnapshot *snapshot;
} Scan;

static guint changed_signal;

G_DEFINE_FINAL_TYPE (DwBadges, dw_badges, G_TYPE_OBJECT)

static void
scan_free (gpointer data)
{
  g_autofree Scan *scan = data;

  g_object_unref (scan->watcher);
  g_clear_pointer (&scan->snapshot, dw_live_snapshot_free);
}

static gpointer
scan_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Scan *scan = data;
  const DwConfig *config = dw_service_get_context (service)->config;
  g_autofree char *folder = config->is_demo ? NULL : dw_live_dup_folder ();
  g_autoptr (GPtrArray) folders = g_ptr_array_new ();

  if (folder != NULL)
    g_ptr_array_add (folders, folder);
  dw_watcher_set_folders (scan->watcher, folders, FALSE);
  scan->snapshot = dw_live_snapshot_take (config);
  return NULL;
}

static void
scanned_cb (GObject *object, GAsyncResult *task, gpointer owner)
{
  DwBadges *self = owner;
  Scan *scan = dw_job_get_data (task);

  g_clear_pointer (&self->snapshot, dw_live_snapshot_free);
  self->snapshot = g_steal_pointer (&scan->snapshot);
  g_signal_emit (self, changed_signal, 0);
}

static void
update (DwBadges *self)
{
  static const DwJob job = { DW_LANE_LIST, scan_run, scan_free };
  Scan *scan;

  if (self->is_paused)
    return;
  scan = g_new0 (Scan, 1);
  scan->watcher = g_object_ref (self->watcher);
  dw_job_runner_run_async (self->runner, &job, scan, dw_cancellable_renew (&self->cancellable),
                           scanned_cb, self);
}

static gboolean
poll_cb (gpointer data)
{
  DwBadges *self = data;

  self->poll_source = 0;
  update (self);
  return G_SOURCE_REMOVE;
}

const DwBadge *
dw_badges_get (DwBadges *self, const DwSession *session)
{
  static const DwBadge badges[] = {
    [DW_LIVENESS_RECENT] = { N_ ("Recent"), N_ ("Changed in the last two minutes"), "recent" },
    [DW_LIVENESS_LIVE] = { N_ ("Live"), N_ ("The agent is running"), "live", TRUE },
    [DW_LIVENESS_WORKING] = { N_ ("Live · working"), N_ ("The agent is answering"), "live", TRUE },
    [DW_LIVENESS_IDLE] = { N_ ("Live · idle"), N_ ("The agent is waiting for you"), "live" },
  };
  DwLiveness liveness = self->snapshot != NULL
                            ? dw_live_snapshot_get (self->snapshot, session, dw_time_now ())
                            : DW_LIVENESS_NONE;

  if (liveness == DW_LIVENESS_NONE)
    return NULL;
  if (self->poll_source == 0)
    self->poll_source = g_timeout_add_seconds (POLL_SECONDS, poll_cb, self);
  return &badges[liveness];
}

void
dw_badges_set_paused (DwBadges *self, gboolean is_paused)
{
  gboolean was_paused = self->is_paused;

  self->is_paused = is_paused;
  if (was_paused)
    update (self);
}

static void
dw_badges_dispose (GObject *object)
{
  DwBadges *self = DW_BADGES (object);

  g_cancellable_cancel (self->cancellable);
  g_clear_handle_id (&self->poll_source, g_source_remove);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->watcher);
  g_clear_object (&self->runner);
  g_clear_pointer (&self->snapshot, dw_live_snapshot_free);
  G_OBJECT_CLASS (dw_badges_parent_class)->dispose (object);
}

static void
dw_badges_class_init (DwBadgesClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = dw_badges_dispose;
  changed_signal = g_signal_new ("changed", DW_TYPE_BADGES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
dw_badges_init (DwBadges *self)
{
  self->watcher = dw_watcher_new (1);
  dw_ui_connect (self->watcher, "changed", update, self);
}

DwBadges *
dw_badges_new (DwJobRunner *runner)
{
  DwBadges *self = g_object_new (DW_TYPE_BADGES, NULL);

  self->runner = g_object_ref (runner);
  update (self);
  return self;
}
