/* Which sessions are running now, from their markers and their processes. */
#pragma once

#include "config/dw-config.h"
#include "model/dw-session.h"

G_BEGIN_DECLS

typedef enum
{
  DW_LIVENESS_NONE,
  DW_LIVENESS_RECENT,  /* No process is known, but the session changed in the last two minutes. */
  DW_LIVENESS_LIVE,    /* Its process is running, as in the two states below. */
  DW_LIVENESS_WORKING, /* The agent has a prompt to answer. */
  DW_LIVENESS_IDLE,    /* The agent waits for the person. */
} DwLiveness;

/* The markers and their processes at one moment. Immutable: any thread may read one. */
typedef struct DwLiveSnapshot DwLiveSnapshot;

/* Reads the marker folder, so it belongs on a worker. It also deletes markers that ended more than
 * a day ago. It never fails: what cannot be read is left out, and the demo has no markers. */
DwLiveSnapshot *dw_live_snapshot_take (const DwConfig *config);
void dw_live_snapshot_free (DwLiveSnapshot *self);

/* Touches no disk. @now is a time as from dw_time_now(). */
DwLiveness dw_live_snapshot_get (const DwLiveSnapshot *self, const DwSession *session, gint64 now);

/* The folder to watch, created if missing. NULL if it is not safe to use. */
char *dw_live_dup_folder (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwLiveSnapshot, dw_live_snapshot_free)

G_END_DECLS
