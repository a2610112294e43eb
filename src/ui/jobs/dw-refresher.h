/* Keeps the index up to date while the window is open, and has the service emit "changed".
 *
 * "progress" is emitted whenever its status changes.
 */
#pragma once

#include "jobs/dw-job-runner.h"

G_BEGIN_DECLS

typedef struct
{
  gboolean has_finished; /* Once, since the start or since the config changed. */
  guint done;            /* Both are 0 unless a refresh is taking a while. */
  guint total;
  char *error;         /* Why the last refresh failed. */
  char *library_error; /* Why it could not read the library, or keep a copy. */
} DwRefreshStatus;

#define DW_TYPE_REFRESHER (dw_refresher_get_type ())
G_DECLARE_FINAL_TYPE (DwRefresher, dw_refresher, DW, REFRESHER, GObject)

DwRefresher *dw_refresher_new (DwJobRunner *runner);

/* Refreshes soon, although no watch asked for it. */
void dw_refresher_request (DwRefresher *self);

const DwRefreshStatus *dw_refresher_get_status (DwRefresher *self);

/* Whether no refresh is running or planned. */
gboolean dw_refresher_is_idle (DwRefresher *self);

G_END_DECLS
