/* Finds which events of a rewritten session are the ones that it had before. */
#pragma once

#include "model/dw-event.h"

G_BEGIN_DECLS

/* For each DwEvent of @before, its counterpart in @after, whose text may differ, or NULL if it was
 * dropped. Where the store's times do not settle it, places and words do. */
GPtrArray *dw_align_events (GPtrArray *before, GPtrArray *after);

/* Whether @after has every text of @before, perhaps continued, as while a reply is written. */
gboolean dw_event_is_continued_by (const DwEvent *before, const DwEvent *after);

G_END_DECLS
