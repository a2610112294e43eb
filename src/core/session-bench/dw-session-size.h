/* Weighs one session as it is stored: its bytes, its content and its largest bookkeeping. */
#pragma once

#include "pass/dw-pass.h"
#include "session-bench/dw-traits.h"

G_BEGIN_DECLS

typedef struct
{
  gint64 bytes;
  char *kind; /* NULL if there was no such record. */
} DwLargest;

typedef struct
{
  gint64 total_bytes;
  gint64 content_bytes;
  DwLargest bookkeeping;
  DwLargest unknown; /* Of a kind that no baseline has. */
  char *binary;      /* A file or column that is not text, or NULL. */
  gboolean is_compressed;
} DwWeight;

void dw_weight_clear (DwWeight *self);

/* The bytes of every string under one of Session-Bench's content keys. */
gint64 dw_count_content (const DwJson *value);

typedef struct DwScale DwScale;

/* With @only_bytes, it fills in just the two sums. */
DwScale *dw_scale_new (const DwUnit *unit, const DwTraits *traits, gboolean only_bytes,
                       DwWeight *weight);
void dw_scale_free (DwScale *self);
DwObserver dw_scale_observe (DwScale *self);

/* After the pass. Rows are weighed here, since records leave out columns and lose their sizes. */
gboolean dw_scale_finish (DwScale *self, const DwReading *reading, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwScale, dw_scale_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DwWeight, dw_weight_clear)

G_END_DECLS
