/* How tall the events are, measured or guessed, and what lies at an offset. */
#include "transcript/dw-row-model-private.h"

#define GUESSED_FOLD_HEIGHT 28.0F
#define GUESSED_MESSAGE_HEIGHT 110.0F

void
dw_row_model_set_height (DwRowModel *self, DwRow *row, int height)
{
  DwEventId event = row->entry->spec.event;

  if (event < self->heights->len && dw_row_model_get_entry (self, event) == row->entry)
    HEIGHT (self, event) += (float) height - row->height;
  row->height = (float) height;
}

static double
measure_event (DwRowModel *self, DwEventId event)
{
  DwEventKind kind = g_array_index (self->folds->outline, DwOutlineItem, event).kind;

  if (!(dw_fold_state_get_display (self->folds, event) & DW_DISPLAY_VISIBLE))
    return 0;
  if (HEIGHT (self, event) > 0)
    return HEIGHT (self, event);
  return kind == DW_EVENT_USER || kind == DW_EVENT_ASSISTANT ? GUESSED_MESSAGE_HEIGHT
                                                             : GUESSED_FOLD_HEIGHT;
}

static double
measure_span (DwRowModel *self, DwEventId first, DwEventId end, const DwEntry *entry,
              guint first_row, guint end_row)
{
  double height = 0;

  for (DwEventId event = first; event < MIN (end, self->heights->len); event++)
    height += measure_event (self, event);
  for (guint i = first_row; i < end_row; i++)
    height += ((DwRow *) entry->rows->pdata[i])->height;
  return height;
}

double
dw_row_model_measure_before (DwRowModel *self, const DwRow *row)
{
  return measure_span (self, 0, row->entry->spec.event, row->entry, 0, row->index);
}

double
dw_row_model_measure_after (DwRowModel *self, const DwRow *row)
{
  return measure_span (self, row->entry->spec.event + 1, DW_EVENT_NONE, row->entry, row->index + 1,
                       row->entry->rows->len);
}

DwTranscriptPosition
dw_row_model_locate (DwRowModel *self, double offset)
{
  DwTranscriptPosition spot = { .match = -1 };
  DwEntry *entry;

  while (spot.event + 1 < self->heights->len && offset >= measure_event (self, spot.event))
    offset -= measure_event (self, spot.event++);

  entry = dw_row_model_get_entry (self, spot.event);
  for (guint i = 0; entry != NULL && i < entry->rows->len && offset > 0; i++)
    {
      double height = MAX (((DwRow *) entry->rows->pdata[i])->height, 1);

      spot.row = i;
      spot.fraction = MIN (offset / height, 1);
      offset -= height;
    }
  return spot;
}
