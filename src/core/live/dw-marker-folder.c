#include "live/dw-marker-folder.h"

#include "base/dw-text.h"
#include "base/dw-time.h"
#include "os/dw-files.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <string.h>

#define LOCK_WAIT_MS 100
#define MAX_MARKER_SIZE ((gsize) 64 * 1024)
#define MAX_PLAIN_ID 128

/* A marker whose process cannot be seen from here may be alive in a sandbox, so it stays longer. */
#define KEEP_OVER DW_TIME_DAY
#define KEEP_UNKNOWN (30 * DW_TIME_DAY)

static gboolean
check_private (const char *path, gboolean create, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (create && !dw_files_make_private_folder (path, error))
    return FALSE;
  if (dw_files_check_private_folder (path, &cause))
    return TRUE;
  if (!g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_NOT_DIRECTORY))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }

  g_set_error (
      error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
      _ ("%s: not used for markers, because it is a link, is someone else’s or is open to others"),
      path);
  return FALSE;
}

static char *
dup_checked_path (gboolean create, GError **error)
{
  const char *chosen = g_getenv ("DRIFTWOOD_MARKER_DIR");
  g_autofree char *parent = dw_paths_dup_runtime_folder ();
  g_autofree char *path = NULL;

  /* A trailing slash would make the check follow a link. */
  if (!dw_text_is_blank (chosen))
    path = g_canonicalize_filename (chosen, NULL);
  else if (check_private (parent, create, error))
    path = g_build_filename (parent, "sessions", NULL);

  return path != NULL && check_private (path, create, error) ? g_steal_pointer (&path) : NULL;
}

DwMarkerFolder *
dw_marker_folder_open (gboolean create, GError **error)
{
  g_autofree char *path = dup_checked_path (create, error);
  DwMarkerFolder *self;

  if (path == NULL)
    return NULL;

  self = g_new0 (DwMarkerFolder, 1);
  self->path = g_steal_pointer (&path);
  return self;
}

void
dw_marker_folder_free (DwMarkerFolder *self)
{
  g_clear_pointer (&self->lock, dw_file_lock_free);
  g_free (self->path);
  g_free (self);
}

gboolean
dw_marker_folder_lock (DwMarkerFolder *self)
{
  if (self->lock == NULL)
    self->lock = dw_file_lock_try (self->path, LOCK_WAIT_MS, NULL);
  return self->lock != NULL;
}

static char *
dup_marker_path (const DwMarkerFolder *self, const char *agent, const char *id)
{
  gsize plain = strspn (id, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-");
  g_autofree char *digest = NULL;

  if (id[plain] != '\0' || plain > MAX_PLAIN_ID)
    digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, id, -1);
  return g_strdup_printf ("%s/%s--%s.json", self->path, agent, digest != NULL ? digest : id);
}

/* A marker counts only under its own name, so one can never lead to another file. */
static DwMarker *
load_path (const DwMarkerFolder *self, const char *path)
{
  g_autoptr (GInputStream) stream = dw_files_open (path, NULL);
  g_autofree char *text = g_malloc (MAX_MARKER_SIZE);
  g_autoptr (DwMarker) marker = NULL;
  g_autoptr (DwJson) json = NULL;
  g_autofree char *proper = NULL;
  gsize size = 0;

  if (stream == NULL || !g_input_stream_read_all (stream, text, MAX_MARKER_SIZE, &size, NULL, NULL))
    return NULL;
  json = dw_json_parse (text, (gssize) size, NULL);
  marker = dw_marker_new_from_json (json);
  if (marker == NULL)
    return NULL;

  proper = dup_marker_path (self, marker->agent, marker->id);
  return g_str_equal (path, proper) ? g_steal_pointer (&marker) : NULL;
}

DwMarker *
dw_marker_folder_load (DwMarkerFolder *self, const char *agent, const char *id)
{
  g_autofree char *path = dup_marker_path (self, agent, id);

  return load_path (self, path);
}

GPtrArray *
dw_marker_folder_list (DwMarkerFolder *self)
{
  GPtrArray *markers = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_marker_free);
  g_autoptr (GDir) folder = g_dir_open (self->path, 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *path = g_strdup_printf ("%s/%s", self->path, name);
      DwMarker *marker = g_str_has_suffix (name, ".json") ? load_path (self, path) : NULL;

      if (marker != NULL)
        g_ptr_array_add (markers, marker);
    }
  return markers;
}

/* A marker means nothing after a crash of the machine, so it is not worth the wait for fsync(),
 * which g_file_set_contents() makes whenever it replaces a file. */
gboolean
dw_marker_folder_save (DwMarkerFolder *self, const DwMarker *marker, GError **error)
{
  g_autoptr (JsonObject) object = dw_marker_to_json (marker);
  g_autofree char *text = dw_object_to_text (object);
  g_autofree char *path = dup_marker_path (self, marker->agent, marker->id);
  g_autofree char *draft = g_strdup_printf ("%s.%08x.tmp", path, g_random_int ());

  if (g_file_set_contents_full (draft, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error) &&
      (g_rename (draft, path) == 0 || dw_files_fail (error, path)))
    return TRUE;

  g_unlink (draft);
  return FALSE;
}

static gboolean
has_expired (const DwMarker *marker, const char *scope)
{
  gint64 age = dw_time_now () - MAX (marker->updated_at, marker->ended_at);
  DwMarkerState state = age > KEEP_OVER ? dw_marker_get_state (marker, scope) : DW_MARKER_RUNNING;

  return state == DW_MARKER_OVER || (state == DW_MARKER_UNKNOWN && age > KEEP_UNKNOWN);
}

void
dw_marker_folder_prune (DwMarkerFolder *self, GPtrArray *markers, const char *scope)
{
  for (guint i = 0; i < markers->len; i++)
    {
      const DwMarker *listed = markers->pdata[i];
      g_autoptr (DwMarker) marker = NULL;
      g_autofree char *path = NULL;

      if (!has_expired (listed, scope))
        continue;
      if (!dw_marker_folder_lock (self))
        return;

      path = dup_marker_path (self, listed->agent, listed->id);
      marker = load_path (self, path);
      if (marker != NULL && has_expired (marker, scope))
        g_unlink (path);
    }
}
