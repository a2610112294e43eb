#include "agents/dw-unit.h"

#include "agents/dw-shared-files.h"

#include <string.h>

static void
file_free (gpointer data)
{
  g_free (((DwFile *) data)->path);
  g_free (data);
}

DwUnit *
dw_unit_new (const DwAgent *agent, const char *root, const char *machine, const char *key,
             DwStore *store)
{
  g_return_val_if_fail (agent != NULL && root != NULL, NULL);

  DwUnit *self = g_atomic_rc_box_new0 (DwUnit);

  self->agent = agent;
  self->root = g_strdup (root);
  self->machine = g_strdup (machine);
  self->key = g_strdup (key);
  self->files = g_ptr_array_new_with_free_func (file_free);
  self->store = store != NULL ? store : dw_shared_files_new_store (agent, root, machine);
  return self;
}

DwUnit *
dw_unit_new_member (const DwUnit *container, const char *member, const char *revision,
                    gint64 changed_at)
{
  g_return_val_if_fail (container != NULL && member != NULL, NULL);

  DwUnit *self =
      dw_unit_new (container->agent, container->root, container->machine, container->key, NULL);

  g_ptr_array_unref (self->files);
  self->files = g_ptr_array_ref (container->files);
  self->member = g_strdup (member);
  self->revision = g_strdup (revision);
  self->changed_at = changed_at > 0 ? changed_at : container->changed_at;
  return self;
}

DwUnit *
dw_unit_new_joined (GPtrArray *fragments)
{
  g_return_val_if_fail (fragments != NULL && fragments->len > 0, NULL);

  const DwUnit *last = fragments->pdata[fragments->len - 1];
  DwUnit *self = dw_unit_new (last->agent, last->root, last->machine, last->key, NULL);

  g_ptr_array_unref (self->files);
  self->files = g_ptr_array_ref (last->files);
  self->member = g_strdup (last->member);
  self->kept_version = last->kept_version;
  self->fragments = g_ptr_array_ref (fragments);
  return self;
}

DwUnit *
dw_unit_ref (DwUnit *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  DwUnit *self = data;

  g_free (self->root);
  g_free (self->machine);
  g_free (self->key);
  g_ptr_array_unref (self->files);
  g_free (self->member);
  g_free (self->revision);
  g_clear_pointer (&self->content, g_bytes_unref);
  g_clear_pointer (&self->fragments, g_ptr_array_unref);
  dw_store_free (self->store);
}

void
dw_unit_unref (DwUnit *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

gboolean
dw_unit_stamp (const DwUnit *self, const char *path, DwFormat format, DwStamp *stamp)
{
  g_autofree char *log = format == DW_FORMAT_SQLITE ? g_strconcat (path, "-wal", NULL) : NULL;
  DwStamp log_stamp;

  if (!self->store->stamp (self->store, path, stamp))
    return FALSE;

  /* Reading leaves an empty log behind, and as root touches its ctime; neither is a change. */
  if (log != NULL && self->store->stamp (self->store, log, &log_stamp) && log_stamp.size > 0)
    {
      stamp->size += log_stamp.size;
      stamp->mtime_ns = MAX (stamp->mtime_ns, log_stamp.mtime_ns);
      stamp->ctime_ns ^= log_stamp.mtime_ns;
    }
  return TRUE;
}

static gboolean
comes_before (const DwFile *a, const DwFile *b)
{
  if ((a->layout->role == DW_ROLE_SIDECAR) != (b->layout->role == DW_ROLE_SIDECAR))
    return b->layout->role == DW_ROLE_SIDECAR;
  return a->layout != b->layout ? a->layout < b->layout : strcmp (a->path, b->path) < 0;
}

gboolean
dw_unit_add_matched_file (DwUnit *self, const char *path, const DwLayout *layout)
{
  DwFile file = { layout, (char *) path };
  guint position = self->files->len;

  if (!dw_unit_stamp (self, path, layout->format, &file.stamp))
    return FALSE;

  while (position > 0 && comes_before (&file, self->files->pdata[position - 1]))
    position--;

  file.path = g_strdup (path);
  g_ptr_array_insert (self->files, (int) position, g_memdup2 (&file, sizeof file));
  if (layout->role != DW_ROLE_SIDECAR && self->member == NULL)
    self->changed_at = MAX (self->changed_at, dw_stamp_get_time (&file.stamp));
  return TRUE;
}

gboolean
dw_unit_add_file (DwUnit *self, const char *path)
{
  g_return_val_if_fail (self != NULL && path != NULL, FALSE);

  const DwLayout *layout = dw_agent_match_layout (self->agent, path, NULL);

  return layout != NULL && dw_unit_add_matched_file (self, path, layout);
}

const DwFile *
dw_unit_get_main (const DwUnit *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->files->len > 0 ? self->files->pdata[0] : NULL;
}

const DwFile *
dw_unit_find_file (const DwUnit *self, const char *layout)
{
  g_return_val_if_fail (self != NULL && layout != NULL, NULL);

  for (guint i = 0; i < self->files->len; i++)
    {
      const DwFile *file = self->files->pdata[i];

      if (g_str_equal (file->layout->name, layout))
        return file;
    }
  return NULL;
}
