#include "index/refresh/dw-watcher.h"

#include "os/dw-files.h"
#include "os/dw-notify.h"

#include <errno.h>
#include <glib-unix.h>
#include <unistd.h>

#define BURST (100 * G_TIME_SPAN_MILLISECOND)
#define QUICKEST_RESCAN (2 * G_TIME_SPAN_SECOND)
#define SLOWEST_RESCAN (30 * G_TIME_SPAN_SECOND)

typedef struct
{
  gboolean is_whole;  /* Any name in the folder counts. */
  GPtrArray *awaited; /* Otherwise only these, which lead to folders that do not exist yet. */
} Watch;

typedef struct
{
  char *path;
  char *name; /* NULL for the whole folder. */
  gint64 changed_at;
} Wish;

struct _DwWatcher
{
  GObject parent_instance;
  int fd;
  guint fd_source;
  guint max_watches;
  GSource *timer;

  GMutex lock;         /* For the timer's time and all below. */
  GHashTable *watches; /* From a number to a Watch. */
  gboolean is_complete;
  gint64 rescan_delay;
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE (DwWatcher, dw_watcher, G_TYPE_OBJECT)

static void
watch_free (gpointer data)
{
  g_autofree Watch *watch = data;

  g_ptr_array_unref (watch->awaited);
}

static void
wish_clear (gpointer data)
{
  Wish *wish = data;

  g_free (wish->path);
  g_free (wish->name);
}

/* Call it with the lock held. */
static void
emit_within (DwWatcher *self, gint64 delay)
{
  gint64 planned = g_source_get_ready_time (self->timer);
  gint64 time = g_get_monotonic_time () + delay;

  if (planned < 0 || time < planned)
    g_source_set_ready_time (self->timer, time);
}

static gboolean
timer_dispatch (GSource *timer, GSourceFunc func, gpointer data)
{
  DwWatcher *self = data;

  g_mutex_lock (&self->lock);
  g_source_set_ready_time (timer, -1);
  g_mutex_unlock (&self->lock);
  g_signal_emit (self, changed_signal, 0);
  return G_SOURCE_CONTINUE;
}

/* Any reader of a database, ourselves included, writes its "-shm" and may make or remove an empty
 * "-wal". If that counted, each scan would cause the next. */
static gboolean
is_left_by_reader (DwNotifyKind kind, const char *name)
{
  return g_str_has_suffix (name, "-shm") ||
         (kind == DW_NOTIFY_NAMED && g_str_has_suffix (name, "-wal"));
}

static gboolean
is_wanted (const Watch *watch, DwNotifyKind kind, const char *name)
{
  if (watch->is_whole)
    return !is_left_by_reader (kind, name);
  for (guint i = 0; kind == DW_NOTIFY_NAMED && i < watch->awaited->len; i++)
    if (g_str_equal (watch->awaited->pdata[i], name))
      return TRUE;
  return FALSE;
}

static void
event_cb (int number, DwNotifyKind kind, const char *name, gpointer data)
{
  DwWatcher *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const Watch *watch = g_hash_table_lookup (self->watches, GINT_TO_POINTER (number));

  if (kind == DW_NOTIFY_LOST || (watch != NULL && is_wanted (watch, kind, name)))
    emit_within (self, BURST);
}

static gboolean
readable_cb (int fd, GIOCondition condition, gpointer self)
{
  dw_notify_read (fd, event_cb, self);
  return G_SOURCE_CONTINUE;
}

/* The folder itself, or else its nearest ancestor and the name that is awaited there. */
static Wish
wish_for (const char *folder)
{
  Wish wish = { .path = g_strdup (folder) };
  DwStamp stamp;

  while (!dw_stamp_take (&stamp, wish.path) && strlen (wish.path) > 1)
    {
      g_autofree char *missing = wish.path;

      g_free (wish.name);
      wish.name = g_path_get_basename (missing);
      wish.path = g_path_get_dirname (missing);
    }
  wish.changed_at = stamp.mtime_ns;
  return wish;
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  gint64 first = ((const Wish *) a)->changed_at;
  gint64 second = ((const Wish *) b)->changed_at;

  return (first < second) - (first > second);
}

static GArray *
list_wishes (GPtrArray *folders)
{
  GArray *wishes = g_array_sized_new (FALSE, FALSE, sizeof (Wish), folders->len);

  g_array_set_clear_func (wishes, wish_clear);
  for (guint i = 0; i < folders->len; i++)
    {
      Wish wish = wish_for (folders->pdata[i]);

      g_array_append_val (wishes, wish);
    }
  g_array_sort (wishes, compare_newest_first);
  return wishes;
}

/* FALSE if watches have run out. A folder that cannot be read has nothing to watch for. */
static gboolean
grant (DwWatcher *self, GHashTable *watches, Wish *wish)
{
  Watch *watch;
  int number;

  if (self->fd < 0 || g_hash_table_size (watches) >= self->max_watches)
    return FALSE;
  number = dw_notify_add (self->fd, wish->path);
  if (number < 0)
    return errno != ENOSPC && errno != ENOMEM;

  watch = g_hash_table_lookup (watches, GINT_TO_POINTER (number));
  if (watch == NULL)
    {
      watch = g_new0 (Watch, 1);
      watch->awaited = g_ptr_array_new_with_free_func (g_free);
      g_hash_table_insert (watches, GINT_TO_POINTER (number), watch);
    }
  if (wish->name == NULL)
    watch->is_whole = TRUE;
  else
    g_ptr_array_add (watch->awaited, g_steal_pointer (&wish->name));
  return TRUE;
}

/* Drops the watches that @watches lacks, and tells whether it has any that are new. */
static gboolean
replace_watches (DwWatcher *self, GHashTable *watches)
{
  g_autoptr (GHashTable) previous = self->watches;
  guint n_kept = 0;
  GHashTableIter iter;
  gpointer number;

  self->watches = g_hash_table_ref (watches);
  g_hash_table_iter_init (&iter, previous);
  while (g_hash_table_iter_next (&iter, &number, NULL))
    if (g_hash_table_contains (watches, number))
      n_kept++;
    else
      dw_notify_remove (self->fd, GPOINTER_TO_INT (number));
  return n_kept < g_hash_table_size (watches);
}

void
dw_watcher_set_folders (DwWatcher *self, GPtrArray *folders, gboolean found_changes)
{
  g_autoptr (GArray) wishes = list_wishes (folders);
  g_autoptr (GHashTable) watches = g_hash_table_new_full (NULL, NULL, NULL, watch_free);
  gboolean is_complete = TRUE;

  for (guint i = 0; i < wishes->len && is_complete; i++)
    is_complete = grant (self, watches, &g_array_index (wishes, Wish, i));

  g_mutex_lock (&self->lock);
  self->is_complete = is_complete;
  self->rescan_delay =
      CLAMP (found_changes ? 0 : self->rescan_delay * 2, QUICKEST_RESCAN, SLOWEST_RESCAN);

  /* What was written between the scan and a new watch has been seen by neither. */
  if (replace_watches (self, watches))
    emit_within (self, BURST);
  else if (!is_complete)
    emit_within (self, self->rescan_delay);
  g_mutex_unlock (&self->lock);
}

gboolean
dw_watcher_is_complete (DwWatcher *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->is_complete;
}

gboolean
dw_watcher_is_pending (DwWatcher *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return g_source_get_ready_time (self->timer) >= 0;
}

static void
dw_watcher_finalize (GObject *object)
{
  DwWatcher *self = DW_WATCHER (object);

  g_clear_handle_id (&self->fd_source, g_source_remove);
  if (self->fd >= 0)
    close (self->fd);
  g_source_destroy (self->timer);
  g_source_unref (self->timer);
  g_hash_table_unref (self->watches);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (dw_watcher_parent_class)->finalize (object);
}

static void
dw_watcher_class_init (DwWatcherClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = dw_watcher_finalize;
  changed_signal = g_signal_new ("changed", DW_TYPE_WATCHER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
dw_watcher_init (DwWatcher *self)
{
  static GSourceFuncs timer_funcs = { .dispatch = timer_dispatch };

  g_mutex_init (&self->lock);
  self->watches = g_hash_table_new (NULL, NULL);
  self->is_complete = TRUE;
  self->timer = g_source_new (&timer_funcs, sizeof (GSource));
  g_source_set_callback (self->timer, NULL, self, NULL);
  g_source_attach (self->timer, NULL);

  self->fd = dw_notify_open ();
  if (self->fd >= 0)
    self->fd_source = g_unix_fd_add (self->fd, G_IO_IN, readable_cb, self);
}

DwWatcher *
dw_watcher_new (guint max_watches)
{
  DwWatcher *self = g_object_new (DW_TYPE_WATCHER, NULL);

  self->max_watches = max_watches;
  return self;
}
