/* Which sessions are running. "changed" tells rows to ask again.
 *
 * The marker folder is watched. Processes and the clock cannot be, so they are polled, but only
 * while some row has a badge that could go out.
 */
#pragma once

#include "jobs/dw-job-runner.h"
#include "model/dw-session.h"

G_BEGIN_DECLS

/* The first two are not translated yet. */
typedef struct
{
  const char *label;
  const char *meaning;
  const char *css_class;
} DwBadge;

#define DW_TYPE_BADGES (dw_badges_get_type ())
G_DECLARE_FINAL_TYPE (DwBadges, dw_badges, DW, BADGES, GObject)

DwBadges *dw_badges_new (DwJobRunner *runner);

/* NULL for a session that is at rest. */
const DwBadge *dw_badges_get (DwBadges *self, const DwSession *session);

/* Nothing is polled while the window cannot be seen. */
void dw_badges_set_paused (DwBadges *self, gboolean is_paused);

G_END_DECLS
