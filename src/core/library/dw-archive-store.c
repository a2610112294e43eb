/* One version of a kept copy, behind the interface of an agent's own folder. */
#include "base/dw-glob.h"
#include "library/dw-archive-frames-private.h"
#include "library/dw-archive-private.h"

#include <glib/gi18n.h>

typedef struct
{
  DwStore store;
  char *database;
  GHashTable *files;
} KeptStore;

static const DwArchivedFile *
find_file (DwStore *store, const char *path, GError **error)
{
  const DwArchivedFile *file = g_hash_table_lookup (((KeptStore *) store)->files, path);

  if (file == NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _ ("%s: not in the kept copy"), path);
  return file;
}

static GInputStream *
kept_open (DwStore *store, const char *path, GError **error)
{
  const DwArchivedFile *file = find_file (store, path, error);

  if (file == NULL)
    return NULL;
  return dw_archive_frames_open (((KeptStore *) store)->database, file->file_id, file->size, error);
}

static sqlite3 *
kept_open_database (DwStore *store, const char *path, GError **error)
{
  g_autoptr (GInputStream) stream = kept_open (store, path, error);

  return stream != NULL ? dw_archive_rows_open (stream, find_file (store, path, NULL)->size, error)
                        : NULL;
}

static gboolean
kept_stamp (DwStore *store, const char *path, DwStamp *stamp)
{
  const DwArchivedFile *file = find_file (store, path, NULL);

  *stamp = file != NULL ? (DwStamp){ file->size, file->source.mtime_ns, 0, (guint64) file->file_id }
                        : (DwStamp){ 0 };
  return file != NULL;
}

static GStrv
kept_find (DwStore *store, const char *glob, DwProblem **unlisted)
{
  g_auto (GStrv) paths = dw_text_dup_sorted_keys (((KeptStore *) store)->files);
  g_autoptr (GStrvBuilder) found = g_strv_builder_new ();

  for (GStrv path = paths; *path != NULL; path++)
    if (dw_glob_match (glob, *path, NULL))
      g_strv_builder_add (found, *path);
  return g_strv_builder_end (found);
}

static void
kept_free (DwStore *store)
{
  KeptStore *self = (KeptStore *) store;

  g_free (self->database);
  g_hash_table_unref (self->files);
  g_free (self);
}

DwStore *
dw_archive_store_new (const char *database, GHashTable *files)
{
  KeptStore *self = g_new0 (KeptStore, 1);

  self->store = (DwStore){ kept_open, kept_open_database, kept_stamp, kept_find, kept_free };
  self->database = g_strdup (database);
  self->files = g_hash_table_ref (files);
  return &self->store;
}
