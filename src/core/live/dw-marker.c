#include "live/dw-marker.h"

#include "base/dw-shell.h"
#include "base/dw-text.h"
#include "base/dw-time.h"
#include "os/dw-files.h"
#include "os/dw-pid.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <string.h>

#define VERSION 1
#define MAX_ID_LENGTH 1024

#define LOCK_WAIT_MS 100
#define MAX_MARKER_SIZE ((gsize) 64 * 1024)
#define MAX_PLAIN_ID 128

/* A marker whose process cannot be seen from here may be alive in a sandbox, so it stays longer. */
#define KEEP_OVER DW_TIME_DAY
#define KEEP_UNKNOWN (30 * DW_TIME_DAY)

static const char *const event_names[] = { NULL, "start", "prompt", "stop", "end" };

DwHookEvent
dw_hook_event_parse (const char *name)
{
  for (DwHookEvent event = DW_HOOK_EVENT_START; event <= DW_HOOK_EVENT_END; event++)
    if (g_strcmp0 (name, event_names[event]) == 0)
      return event;
  return DW_HOOK_EVENT_NONE;
}

gboolean
dw_marker_id_is_valid (const char *id)
{
  return id != NULL && id[0] != '\0' && strlen (id) <= MAX_ID_LENGTH && dw_shell_is_printable (id);
}

DwMarker *
dw_marker_new (const char *agent, const char *id)
{
  g_return_val_if_fail (agent != NULL && id != NULL, NULL);

  DwMarker *self = g_new0 (DwMarker, 1);

  self->agent = g_strdup (agent);
  self->id = g_strdup (id);
  return self;
}

void
dw_marker_free (DwMarker *self)
{
  g_free (self->agent);
  g_free (self->id);
  g_free (self->orchestrator);
  g_free (self->cwd);
  g_free (self->transcript_path);
  g_free (self->pid_scope);
  g_free (self);
}

DwMarker *
dw_marker_new_from_json (const DwJson *json)
{
  const char *agent = dw_json_string (json, "agent");
  const char *id = dw_json_string (json, "agent_session_id");
  DwMarker *self;

  if (dw_json_int (json, "version") != VERSION || agent == NULL || !dw_marker_id_is_valid (id))
    return NULL;

  self = dw_marker_new (agent, id);
  self->orchestrator = g_strdup (dw_json_string (json, "orchestrator"));
  self->cwd = g_strdup (dw_json_string (json, "cwd"));
  self->transcript_path = g_strdup (dw_json_string (json, "transcript_path"));
  self->pid = dw_json_int (json, "pid");
  self->pid_start = dw_json_int (json, "pid_start");
  self->pid_scope = g_strdup (dw_json_string (json, "pid_scope"));
  self->last_event = dw_hook_event_parse (dw_json_string (json, "last_event"));
  self->started_at = dw_json_time (json, "started_at");
  self->updated_at = dw_json_time (json, "updated_at");
  self->ended_at = dw_json_time (json, "ended_at");
  return self;
}

static void
set_known_int (JsonObject *object, const char *key, gint64 value)
{
  if (value != 0)
    json_object_set_int_member (object, key, value);
  else
    json_object_set_null_member (object, key);
}

JsonObject *
dw_marker_to_json (const DwMarker *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  JsonObject *object = json_object_new ();

  json_object_set_int_member (object, "version", VERSION);
  json_object_set_string_member (object, "agent", self->agent);
  json_object_set_string_member (object, "agent_session_id", self->id);
  json_object_set_string_member (object, "orchestrator", self->orchestrator);
  json_object_set_string_member (object, "cwd", self->cwd);
  json_object_set_string_member (object, "transcript_path", self->transcript_path);
  set_known_int (object, "pid", self->pid);
  set_known_int (object, "pid_start", self->pid_start);
  json_object_set_string_member (object, "pid_scope", self->pid_scope);
  json_object_set_string_member (object, "last_event", event_names[self->last_event]);
  dw_object_set_time (object, "started_at", self->started_at);
  dw_object_set_time (object, "updated_at", self->updated_at);
  dw_object_set_time (object, "ended_at", self->ended_at);
  return object;
}

gboolean
dw_marker_has_process (const DwMarker *self, gint64 pid, gint64 start, const char *scope)
{
  return pid != 0 && self->pid == pid && self->pid_start == start &&
         g_strcmp0 (self->pid_scope, scope) == 0;
}

DwMarkerState
dw_marker_get_state (const DwMarker *self, const char *scope)
{
  DwPidStatus status;

  g_return_val_if_fail (self != NULL, DW_MARKER_UNKNOWN);

  if (self->ended_at != DW_TIME_UNKNOWN)
    return DW_MARKER_OVER;
  if (self->pid == 0 || g_strcmp0 (self->pid_scope, scope) != 0)
    return DW_MARKER_UNKNOWN;
  if (dw_pid_get_status (self->pid, &status) && status.start == self->pid_start &&
      !status.is_zombie)
    return DW_MARKER_RUNNING;
  return DW_MARKER_OVER;
}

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

/* The file's name must match its content, so that a marker cannot redirect a write or a delete. */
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
  g_return_val_if_fail (self != NULL && agent != NULL && id != NULL, NULL);

  g_autofree char *path = dup_marker_path (self, agent, id);

  return load_path (self, path);
}

GPtrArray *
dw_marker_folder_list (DwMarkerFolder *self)
{
  g_return_val_if_fail (self != NULL, NULL);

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
  g_return_val_if_fail (self != NULL && marker != NULL, FALSE);

  g_autoptr (JsonObject) object = dw_marker_to_json (marker);
  g_autofree char *text = dw_object_to_text (object);
  g_autofree char *path = dup_marker_path (self, marker->agent, marker->id);
  g_autofree char *temporary = g_strdup_printf ("%s.%08x.tmp", path, g_random_int ());

  if (g_file_set_contents_full (temporary, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error) &&
      (g_rename (temporary, path) == 0 || dw_files_fail (error, path)))
    return TRUE;

  g_unlink (temporary);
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
