/* What a hook does: find out which session called it, and write that session's marker. */
#pragma once

#include "live/dw-marker.h"

G_BEGIN_DECLS

/* All but the event may be left zero, to be found out. */
typedef struct
{
  const char *agent;
  DwHookEvent event;
  const char *session;
  gint64 pid;
} DwHookRequest;

/* Gives the marker as it was written. Unless a session is named, it reads the hook's payload from
 * standard input, for one second at most. */
DwMarker *dw_hook_handle (const DwHookRequest *request, GError **error);

G_END_DECLS
