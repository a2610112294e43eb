/* Which sessions are running. On "changed", rows get their badge again.
 *
 * The marker folder is watched. Processes and the clock cannot be, so they are polled, but only
 * while some row has a badge that could expire.
 */
#pragma once

#include "jobs/dw-job-runner.h"

G_BEGIN_DECLS

/* The first two are untranslated; pass them to _(). */
typedef struct
{
  const char *label;
  const char *meaning;
  const char *css_class;
  gboolean may_be_working; /* The agent runs, and is not known to be waiting. */
} DwBadge;

#define DW_TYPE_BADGES (dw_badges_get_type ())
G_DECLARE_FINAL_TYPE (DwBadges, dw_badges, DW, BADGES, GObject)

DwBadges *dw_badges_new (DwJobRunner *runner);

/* NULL for an inactive session. */
const DwBadge *dw_badges_get (DwBadges *self, const DwSession *session);

/* Nothing is polled while the window cannot be seen. */
void dw_badges_set_paused (DwBadges *self, gboolean is_paused);

G_END_DECLS
