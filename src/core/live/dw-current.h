/* Which session this process belongs to. It never reads standard input, writes, or guesses. */
#pragma once

#include "live/dw-marker.h"

G_BEGIN_DECLS

typedef struct
{
  DwMarker *marker;   /* If none is stored, one with only what the variables tell. */
  const char *source; /* The name of the variable that gave the id, or "marker". */
} DwCurrent;

/* G_IO_ERROR_NOT_FOUND if no session fits, or several do. */
DwCurrent *dw_current_find (GError **error);
void dw_current_free (DwCurrent *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwCurrent, dw_current_free)

G_END_DECLS
