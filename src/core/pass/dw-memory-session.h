/* Whole sessions in memory, with no index: for fresh sandboxes, samples and tests. */
#pragma once

#include "pass/dw-pass.h"

G_BEGIN_DECLS

typedef struct
{
  DwUnit *unit;
  DwReading *reading;
  GPtrArray *events; /* DwEvent. */
} DwMemorySession;

DwMemorySession *dw_memory_session_new (DwUnit *unit, const DwObserver *observers,
                                        guint n_observers, GCancellable *cancellable,
                                        GError **error);
void dw_memory_session_free (DwMemorySession *self);

/* Its events and usage, as the one file of a unit that has only events. */
GBytes *dw_memory_session_pack (const DwMemorySession *self);

/* A DwMemorySession for every listed session of @agent in @home, sorted by id. */
GPtrArray *dw_memory_sessions_load (const DwAgent *agent, const DwHome *home,
                                    const DwObserver *observers, guint n_observers, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwMemorySession, dw_memory_session_free)

G_END_DECLS
