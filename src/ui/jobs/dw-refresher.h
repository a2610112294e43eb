/* Keeps the index up to date while the window is open, and has the runner emit "changed".
 *
 * Each field of its status is also a read-only property.
 */
#pragma once

#include "jobs/dw-job-runner.h"

G_BEGIN_DECLS

typedef struct
{
  gboolean has_finished; /* Once, since the start or since the config changed. */
  guint done;            /* Both are 0 unless a refresh is taking a while. */
  guint total;
  double fraction;     /* Their ratio. It keeps its last value, for a bar that is sliding away. */
  char *error;         /* Why the last refresh failed. */
  char *library_error; /* Why it could not read the library, or keep a copy. */
} DwRefreshStatus;

#define DW_TYPE_REFRESHER (dw_refresher_get_type ())
G_DECLARE_FINAL_TYPE (DwRefresher, dw_refresher, DW, REFRESHER, GObject)

DwRefresher *dw_refresher_new (DwJobRunner *runner);

/* Refreshes soon, even if the watcher saw no change. */
void dw_refresher_request (DwRefresher *self);

const DwRefreshStatus *dw_refresher_get_status (DwRefresher *self);

/* Whether no refresh is running or due. */
gboolean dw_refresher_is_idle (DwRefresher *self);

G_END_DECLS
