#include "live/dw-marker.h"

#include "base/dw-shell.h"
#include "base/dw-time.h"
#include "os/dw-pid.h"

#include <string.h>

#define VERSION 1
#define MAX_ID_LENGTH 1024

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

  if (self->ended_at != DW_TIME_UNKNOWN)
    return DW_MARKER_OVER;
  if (self->pid == 0 || g_strcmp0 (self->pid_scope, scope) != 0)
    return DW_MARKER_UNKNOWN;
  if (dw_pid_get_status (self->pid, &status) && status.start == self->pid_start &&
      !status.is_zombie)
    return DW_MARKER_RUNNING;
  return DW_MARKER_OVER;
}
