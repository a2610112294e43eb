/* Where each session was left, and what was unfolded in it. */
#pragma once

#include "transcript/dw-row-list.h"

G_BEGIN_DECLS

typedef struct DwPlaces DwPlaces;

DwPlaces *dw_places_new (void);
void dw_places_free (DwPlaces *self);

/* In both, @list shows @model, which is open. The second is FALSE if there is no place to go to. */
void dw_places_save (DwPlaces *self, DwRowModel *model, DwRowList *list);
gboolean dw_places_restore (DwPlaces *self, DwRowModel *model, DwRowList *list);

G_END_DECLS
