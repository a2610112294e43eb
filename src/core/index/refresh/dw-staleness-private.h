/* What the index remembers of a unit, to recognise it and to tell when it has changed. */
#pragma once

#include "base/dw-pack.h"
#include "pass/dw-pass.h"

G_BEGIN_DECLS

/* A hash of where the unit lies. Never 0. */
gint64 dw_unit_get_identity (const DwUnit *unit);

/* A hash of what decides the reading of an agent's units: the versions of its reader and of the
 * pass, and parts of its descriptor. When it changes, that agent's units are reread. */
guint64 dw_agent_hash_rules (const DwAgent *agent);

/* A hash of the unit's present state. Never 0. */
gint64 dw_unit_get_stamp (const DwUnit *unit, guint64 rules);

/* The sources that the stamp does not cover, as they were when read. NULL if there are none. */
GBytes *dw_watched_pack (const DwUnit *unit, GPtrArray *sources);
gboolean dw_watched_has_changed (const DwUnit *unit, GBytes *watched);

/* A stamp that no unit ever has, so that the next refresh reads the unit again. 0 stays 0. */
static inline gint64
dw_stamp_mark_failed (gint64 stamp)
{
  return stamp & ~G_GINT64_CONSTANT (1);
}

G_END_DECLS
