/* The copy of a run's session that stays with the report when the sandbox is gone. */
#pragma once

#include "agents/dw-unit.h"

G_BEGIN_DECLS

/* Copies the unit's files, and the further @sources that its reader opened, to the same places
 * below @root. @sources may be NULL. In a database only the session tables keep their rows. */
gboolean dw_specimen_write (const DwUnit *unit, const GPtrArray *sources, const char *root,
                            GError **error);

G_END_DECLS
