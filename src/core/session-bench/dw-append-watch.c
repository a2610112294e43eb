#include "session-bench/dw-append-watch-private.h"

#include "os/dw-files.h"

#include <string.h>

#define INTERVAL_US (G_GUINT64_CONSTANT (20) * 1000)

typedef struct
{
  char *bytes;
  gsize size;
  DwGrowth growth;
} Snapshot;

struct DwAppendWatch
{
  GStrv folders;
  const char *folder;    /* The one being walked. */
  GHashTable *snapshots; /* By absolute path. Only the thread uses it while it runs. */
  GAsyncQueue *stop;
  GThread *thread;
};

static void
snapshot_free (gpointer data)
{
  g_free (((Snapshot *) data)->bytes);
  g_free (data);
}

static void
visit_cb (const char *relative, gpointer data)
{
  DwAppendWatch *self = data;
  g_autofree char *path = g_canonicalize_filename (relative, self->folder);
  const Snapshot *earlier = g_hash_table_lookup (self->snapshots, path);
  Snapshot now = { .growth = earlier != NULL ? earlier->growth : DW_GROWTH_UNSEEN };

  if (!g_str_has_suffix (path, ".jsonl") ||
      !g_file_get_contents (path, &now.bytes, &now.size, NULL))
    return;

  if (earlier != NULL && earlier->size > 0)
    {
      if (now.size < earlier->size || memcmp (now.bytes, earlier->bytes, earlier->size) != 0)
        now.growth = DW_GROWTH_REWRITTEN;
      else if (now.size > earlier->size)
        now.growth = MAX (now.growth, DW_GROWTH_APPENDED);
    }
  g_hash_table_replace (self->snapshots, g_steal_pointer (&path), g_memdup2 (&now, sizeof now));
}

static void
look (DwAppendWatch *self)
{
  static const DwWalker walker = { .visit = visit_cb };

  for (GStrv folder = self->folders; *folder != NULL; folder++)
    {
      self->folder = *folder;
      dw_files_walk (*folder, &walker, self);
    }
}

static gpointer
watch (gpointer data)
{
  DwAppendWatch *self = data;

  while (g_async_queue_timeout_pop (self->stop, INTERVAL_US) == NULL)
    look (self);
  look (self);
  return NULL;
}

DwAppendWatch *
dw_append_watch_new (GStrv folders)
{
  DwAppendWatch *self = g_new0 (DwAppendWatch, 1);

  self->folders = folders;
  self->snapshots = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, snapshot_free);
  self->stop = g_async_queue_new ();
  look (self);
  self->thread = g_thread_new ("append-watch", watch, self);
  return self;
}

static void
stop (DwAppendWatch *self)
{
  g_async_queue_push (self->stop, self);
  g_clear_pointer (&self->thread, g_thread_join);
}

DwGrowth
dw_append_watch_finish (DwAppendWatch *self, const char *path)
{
  const Snapshot *snapshot;

  stop (self);
  snapshot = g_hash_table_lookup (self->snapshots, path);
  return snapshot != NULL ? snapshot->growth : DW_GROWTH_UNSEEN;
}

void
dw_append_watch_free (DwAppendWatch *self)
{
  stop (self);
  g_async_queue_unref (self->stop);
  g_hash_table_unref (self->snapshots);
  g_strfreev (self->folders);
  g_free (self);
}
