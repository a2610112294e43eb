/* A marker is a file that says "this process is running that session". Markers are kept in
 * $DRIFTWOOD_MARKER_DIR, else /tmp/driftwood-UID/sessions. The place is fixed because a hook, an
 * agent's shell and the window often have different environments. */
#pragma once

#include "os/dw-files.h"
#include "json/dw-json-builder.h"

G_BEGIN_DECLS

typedef enum
{
  DW_HOOK_EVENT_NONE,
  DW_HOOK_EVENT_START,
  DW_HOOK_EVENT_PROMPT,
  DW_HOOK_EVENT_STOP,
  DW_HOOK_EVENT_END,
} DwHookEvent;

/* What is unknown is NULL, 0 or DW_TIME_UNKNOWN. */
typedef struct
{
  char *agent;
  char *id;
  char *orchestrator;
  char *cwd;
  char *transcript_path; /* As a hook gave it: compared, and never opened. */
  gint64 pid;
  gint64 pid_start;
  char *pid_scope;
  DwHookEvent last_event;
  gint64 started_at;
  gint64 updated_at;
  gint64 ended_at;
} DwMarker;

typedef enum
{
  DW_MARKER_UNKNOWN, /* It has no pid, or one from another scope. */
  DW_MARKER_RUNNING,
  DW_MARKER_OVER, /* It ended, or its process is gone. */
} DwMarkerState;

DwMarker *dw_marker_new (const char *agent, const char *id);
void dw_marker_free (DwMarker *self);

/* NULL unless @json is a marker of the version that Driftwood writes. */
DwMarker *dw_marker_new_from_json (const DwJson *json);
JsonObject *dw_marker_to_json (const DwMarker *self);

/* @scope is this process's, from dw_pid_dup_scope(). */
DwMarkerState dw_marker_get_state (const DwMarker *self, const char *scope);
gboolean dw_marker_has_process (const DwMarker *self, gint64 pid, gint64 start, const char *scope);

/* Not empty, at most 1,024 bytes, and printable. */
gboolean dw_marker_id_is_valid (const char *id);

/* DW_HOOK_EVENT_NONE for any other text. */
DwHookEvent dw_hook_event_parse (const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwMarker, dw_marker_free)

typedef struct
{
  char *path;
  DwFileLock *lock; /* NULL until dw_marker_folder_lock(). */
} DwMarkerFolder;

/* Refuses a folder that is a link, is someone else's, or is open to others. Without @create, one
 * that is absent is G_IO_ERROR_NOT_FOUND. */
DwMarkerFolder *dw_marker_folder_open (gboolean create, GError **error);

/* Also releases the lock. */
void dw_marker_folder_free (DwMarkerFolder *self);

/* Waits 100 ms at most. */
gboolean dw_marker_folder_lock (DwMarkerFolder *self);

/* NULL if there is none, or it cannot be read. */
DwMarker *dw_marker_folder_load (DwMarkerFolder *self, const char *agent, const char *id);

/* Every DwMarker that can be read. */
GPtrArray *dw_marker_folder_list (DwMarkerFolder *self);

gboolean dw_marker_folder_save (DwMarkerFolder *self, const DwMarker *marker, GError **error);

/* Deletes those of @markers that expired, unless they have changed meanwhile. */
void dw_marker_folder_prune (DwMarkerFolder *self, GPtrArray *markers, const char *scope);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwMarkerFolder, dw_marker_folder_free)

G_END_DECLS
