#include "live/dw-liveness.h"

#include "live/dw-marker-rules.h"
#include "live/dw-marker.h"
#include "os/dw-pid.h"

#define MINUTE G_GINT64_CONSTANT (60000)
#define RECENT (2 * MINUTE)

/* An editor or a server outlives the sessions that it holds. */
#define UNATTENDED (30 * MINUTE)

typedef struct
{
  DwMarker *marker;
  DwMarkerState state;
  gboolean shares_process;
} Entry;

struct DwLiveSnapshot
{
  GPtrArray *markers;
  Entry *entries;
  GHashTable *by_name; /* "agent:id" to Entry. */
  GHashTable *by_path; /* The newest Entry for each transcript. */
};

static void
add_entry (DwLiveSnapshot *self, Entry *entry, DwMarker *marker, const char *scope)
{
  const DwMarkerRules *rules = dw_marker_rules_find (marker->agent);
  const Entry *existing;

  entry->marker = marker;
  entry->state = dw_marker_get_state (marker, scope);
  entry->shares_process =
      rules != NULL && dw_json_equals (rules->block, "process_holds", "many_sessions");
  g_hash_table_insert (self->by_name, g_strdup_printf ("%s:%s", marker->agent, marker->id), entry);

  if (marker->transcript_path == NULL)
    return;
  existing = g_hash_table_lookup (self->by_path, marker->transcript_path);
  if (existing == NULL || existing->marker->updated_at < marker->updated_at)
    g_hash_table_insert (self->by_path, marker->transcript_path, entry);
}

DwLiveSnapshot *
dw_live_snapshot_take (const DwConfig *config)
{
  g_return_val_if_fail (config != NULL, NULL);

  g_autoptr (DwMarkerFolder) folder = config->is_demo ? NULL : dw_marker_folder_open (FALSE, NULL);
  g_autofree char *scope = dw_pid_dup_scope ();
  DwLiveSnapshot *self = g_new0 (DwLiveSnapshot, 1);

  self->markers = folder != NULL ? dw_marker_folder_list (folder) : g_ptr_array_new ();
  self->entries = g_new0 (Entry, self->markers->len);
  self->by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->by_path = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < self->markers->len; i++)
    add_entry (self, &self->entries[i], self->markers->pdata[i], scope);

  if (folder != NULL)
    dw_marker_folder_prune (folder, self->markers, scope);
  return self;
}

void
dw_live_snapshot_free (DwLiveSnapshot *self)
{
  g_hash_table_unref (self->by_name);
  g_hash_table_unref (self->by_path);
  g_ptr_array_unref (self->markers);
  g_free (self->entries);
  g_free (self);
}

static const Entry *
find_entry (const DwLiveSnapshot *self, const DwSession *session)
{
  g_autofree char *name = dw_session_dup_name (session);
  const Entry *entry = g_hash_table_lookup (self->by_name, name);

  if (entry == NULL && session->path != NULL)
    entry = g_hash_table_lookup (self->by_path, session->path);
  return entry;
}

/* A time far in the future is a wrong clock, and says nothing about now. */
static gboolean
is_within (gint64 time, gint64 now, gint64 span)
{
  return time >= now - span && time <= now + RECENT;
}

DwLiveness
dw_live_snapshot_get (const DwLiveSnapshot *self, const DwSession *session, gint64 now)
{
  g_return_val_if_fail (self != NULL && session != NULL, DW_LIVENESS_NONE);

  const Entry *entry = find_entry (self, session);
  DwMarkerState state = entry != NULL ? entry->state : DW_MARKER_UNKNOWN;
  gint64 span = state == DW_MARKER_RUNNING ? UNATTENDED : RECENT;
  gboolean has_changed = is_within (session->updated_at, now, span) ||
                         (entry != NULL && is_within (entry->marker->updated_at, now, span));

  if (state == DW_MARKER_UNKNOWN)
    return has_changed ? DW_LIVENESS_RECENT : DW_LIVENESS_NONE;
  if (state == DW_MARKER_OVER || (entry->shares_process && !has_changed))
    return DW_LIVENESS_NONE;
  if (entry->marker->last_event == DW_HOOK_EVENT_PROMPT)
    return DW_LIVENESS_WORKING;
  return entry->marker->last_event == DW_HOOK_EVENT_STOP ? DW_LIVENESS_IDLE : DW_LIVENESS_LIVE;
}

char *
dw_live_dup_folder (void)
{
  g_autoptr (DwMarkerFolder) folder = dw_marker_folder_open (TRUE, NULL);

  return folder != NULL ? g_strdup (folder->path) : NULL;
}
