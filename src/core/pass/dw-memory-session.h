/* Whole sessions in memory, with no index: for fresh sandboxes, samples and tests. */
#pragma once

#include "pass/dw-pass.h"

G_BEGIN_DECLS

typedef struct
{
  DwUnit *unit;
  DwReading *reading;
  GPtrArray *events; /* DwEvent. */
} DwLoaded;

DwLoaded *dw_loaded_new (DwUnit *unit, const DwObserver *observers, guint n_observers,
                         GCancellable *cancellable, GError **error);
void dw_loaded_free (DwLoaded *self);

/* A DwLoaded for every listed session of @agent in @home, sorted by id. */
GPtrArray *dw_load_home (const DwAgent *agent, const DwHome *home, const DwObserver *observers,
                         guint n_observers, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwLoaded, dw_loaded_free)

G_END_DECLS
