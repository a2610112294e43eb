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
} DwSessionSize;

void dw_session_size_clear (DwSessionSize *self);

/* The bytes of every string under one of Session-Bench's content keys. */
gint64 dw_count_content (const DwJson *value);

typedef struct DwSizeMeter DwSizeMeter;

/* With @only_bytes, it fills in just the two sums. */
DwSizeMeter *dw_size_meter_new (const DwUnit *unit, const DwTraits *traits, gboolean only_bytes,
                                DwSessionSize *weight);
void dw_size_meter_free (DwSizeMeter *self);
DwObserver dw_size_meter_observe (DwSizeMeter *self);

/* After the pass. Rows are weighed here, since records leave out columns and lose their sizes. */
gboolean dw_size_meter_finish (DwSizeMeter *self, const DwReading *reading, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwSizeMeter, dw_size_meter_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DwSessionSize, dw_session_size_clear)

G_END_DECLS
