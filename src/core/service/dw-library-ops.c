#include "service/dw-library-ops.h"

#include "index/refresh/dw-auto-keep.h"
#include "library/dw-annotations.h"

#include <glib/gi18n.h>

gboolean
dw_index_star (DwIndex *self, const DwSession *session, gboolean starred, GCancellable *cancellable,
               GError **error)
{
  return dw_annotations_star (dw_index_get_context (self)->config, session, starred, error) &&
         dw_library_sync_apply (self, FALSE, error) &&
         (!starred || dw_index_keep (self, session, NULL, NULL, cancellable, error));
}

gboolean
dw_index_rename (DwIndex *self, const DwSession *session, const char *name, GError **error)
{
  return dw_annotations_rename (dw_index_get_context (self)->config, session, name, error) &&
         dw_library_sync_apply (self, FALSE, error);
}

gboolean
dw_index_tag (DwIndex *self, const DwSession *session, const char *tag, gboolean on, GError **error)
{
  return dw_annotations_tag (dw_index_get_context (self)->config, session, tag, on, error) &&
         dw_library_sync_apply (self, FALSE, error);
}

gboolean
dw_index_keep (DwIndex *self, const DwSession *session, DwProgressFunc progress, gpointer data,
               GCancellable *cancellable, GError **error)
{
  DwKeepOptions options = { session != NULL ? DW_KEEP_FAMILY : DW_KEEP_ALL, session, progress,
                            data };

  return dw_auto_keep_run (self, &options, cancellable, error);
}

GPtrArray *
dw_index_list_versions (DwIndex *self, const DwSession *session, GError **error)
{
  g_autoptr (DwArchive) archive = dw_archive_open (dw_index_get_context (self), error);

  return archive != NULL ? dw_archive_list_versions (archive, session, error) : NULL;
}

static const DwArchiveVersion *
choose_version (GHashTable *kept, const DwSession *session, guint number, GError **error)
{
  g_autofree char *name = dw_session_dup_name (session);
  GPtrArray *versions = g_hash_table_lookup (kept, name);

  if (versions == NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("There is no kept copy of %s"), name);
  else if (number > versions->len)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("The copy of %s has no version %u"),
                 name, number);
  else
    return number > 0 ? versions->pdata[number - 1] : dw_archive_versions_get_fullest (versions);
  return NULL;
}

GStrv
dw_index_restore (DwIndex *self, const DwSession *session, const DwRestoreOptions *options,
                  GError **error)
{
  g_autoptr (GPtrArray) family = dw_auto_keep_list_family (self, session, error);
  g_autoptr (DwArchive) archive =
      family != NULL ? dw_archive_open_to_restore (dw_index_get_context (self), error) : NULL;
  g_autoptr (GHashTable) kept = archive != NULL ? dw_archive_list (archive, error) : NULL;
  g_autoptr (GPtrArray) chosen = g_ptr_array_new ();
  g_auto (GStrv) written = NULL;

  if (kept == NULL)
    return NULL;

  for (guint i = 0; i < family->len; i++)
    {
      const DwArchiveVersion *version =
          i > 0 ? choose_version (kept, family->pdata[i], 0, NULL)
                : choose_version (kept, session, options != NULL ? options->version : 0, error);

      if (version != NULL)
        g_ptr_array_add (chosen, (gpointer) version);
      else if (i == 0)
        return NULL;
    }

  written = dw_archive_restore (archive, chosen, options != NULL ? options->folder : NULL, error);
  if (written == NULL || written[0] != NULL)
    return g_steal_pointer (&written);

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                       _ ("The session’s files are all there already. Nothing was written."));
  return NULL;
}

/* The star goes first, or a refresh would keep the session again. The lock on the copies is held
 * until the index has caught up, for the same reason. */
gboolean
dw_index_forget (DwIndex *self, const DwSession *session, GError **error)
{
  g_autoptr (GPtrArray) family = dw_auto_keep_list_family (self, session, error);
  g_autoptr (DwArchive) archive =
      family != NULL ? dw_archive_open_to_write (dw_index_get_context (self), NULL, error) : NULL;

  if (archive == NULL ||
      !dw_annotations_forget (dw_index_get_context (self)->config, family, error))
    return FALSE;
  for (guint i = 0; i < family->len; i++)
    if (!dw_archive_forget (archive, family->pdata[i], error))
      return FALSE;
  return dw_archive_commit (archive, error) && dw_library_sync_apply (self, TRUE, error);
}

gboolean
dw_index_measure_kept (DwIndex *self, DwKeptSpace *space, GError **error)
{
  g_autofree char *path = dw_archive_dup_path (dw_index_get_context (self)->config);
  g_autoptr (DwArchive) archive = dw_archive_open (dw_index_get_context (self), error);
  g_autoptr (GHashTable) kept = archive != NULL ? dw_archive_list (archive, error) : NULL;
  GHashTableIter iter;
  gpointer versions;
  DwStamp stamp;

  *space = (DwKeptSpace){ 0 };
  if (kept == NULL)
    return FALSE;

  space->n_sessions = g_hash_table_size (kept);
  if (space->n_sessions > 0 && dw_stamp_take (&stamp, path))
    space->stored_size = stamp.size;
  g_hash_table_iter_init (&iter, kept);
  while (g_hash_table_iter_next (&iter, NULL, &versions))
    space->original_size += dw_archive_versions_get_fullest (versions)->size;
  return TRUE;
}
