#include "transcript/dw-entry.h"

#define ESTIMATED_LINE_CHARS 90
#define ESTIMATED_LINE_HEIGHT 20

static void
row_free (gpointer data)
{
  DwRow *row = data;

  g_free (row->text);
  g_free (row->markup);
  g_free (row->label);
  g_strfreev (row->cells);
  g_clear_object (&row->texture);
  g_clear_pointer (&row->colours, g_array_unref);
  g_free (row);
}

DwEntry *
dw_entry_new (const DwEntrySpec *spec, DwEvent *event)
{
  DwEntry *self = g_atomic_rc_box_new0 (DwEntry);

  self->spec = *spec;
  self->event = event;
  self->rows = g_ptr_array_new_with_free_func (row_free);
  self->pool = g_ptr_array_new_with_free_func (g_free);

  self->digest = dw_hash (spec, sizeof *spec, event->time);
  for (guint field = 0; field < DW_N_FIELDS; field++)
    {
      gsize length = event->fields[field] != NULL ? strlen (event->fields[field]) : 0;

      self->digest = dw_hash (event->fields[field], length, self->digest);
      self->size += length;
    }
  return self;
}

DwEntry *
dw_entry_ref (DwEntry *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
entry_clear (gpointer data)
{
  DwEntry *self = data;

  dw_event_free (self->event);
  g_clear_pointer (&self->view, dw_call_view_free);
  g_ptr_array_unref (self->rows);
  g_ptr_array_unref (self->pool);
}

void
dw_entry_unref (DwEntry *self)
{
  g_atomic_rc_box_release_full (self, entry_clear);
}

gpointer
dw_entry_keep (DwEntry *self, gpointer memory)
{
  g_ptr_array_add (self->pool, memory);
  return memory;
}

static double
guess_lines (const char *text, gsize length)
{
  double lines = 0.5;

  for (gsize i = 0; i < length; i++)
    lines += text[i] == '\n' ? 0.7 : 1.0 / ESTIMATED_LINE_CHARS;
  return lines;
}

DwRow *
dw_entry_add_row (DwEntry *self, DwRowType type, DwField field, char *text)
{
  DwRow *row = g_new0 (DwRow, 1);

  row->entry = self;
  row->index = self->rows->len;
  row->type = type;
  row->field = field;
  row->text = text != NULL ? text : g_strdup ("");
  row->is_first = row->is_last = TRUE;
  row->height = (float) (guess_lines (row->text, strlen (row->text)) + 1) * ESTIMATED_LINE_HEIGHT;
  g_ptr_array_add (self->rows, row);
  return row;
}

gsize
dw_row_fit (const char *text, gsize length)
{
  gsize after_line = 0;
  gsize after_word = 0;
  guint n_lines = 0;
  gsize at;

  for (at = 0; at < MIN (length, DW_ROW_MAX_BYTES); at++)
    if (text[at] == ' ')
      after_word = at + 1;
    else if (text[at] == '\n')
      {
        after_line = at + 1;
        if (++n_lines == DW_ROW_MAX_LINES)
          return after_line;
      }

  if (at == length)
    return length;
  if (after_line > 0)
    return after_line;
  if (after_word > DW_ROW_MAX_BYTES / 2)
    return after_word;
  while (((guchar) text[at] & 0xc0) == 0x80)
    at--;
  return at;
}

void
dw_entry_add_block (DwEntry *self, DwRowType type, DwField field, const char *block, gsize length)
{
  gsize offset = 0;

  do
    {
      gsize fit = dw_row_fit (block + offset, length - offset);
      gsize shown = fit > 0 && block[offset + fit - 1] == '\n' ? fit - 1 : fit;
      DwRow *row = dw_entry_add_row (self, type, field, g_strndup (block + offset, shown));

      row->block = block;
      row->offset = offset;
      row->is_first = offset == 0;
      row->ends_line = shown < fit;
      offset += fit;
      row->is_last = offset == length;
    }
  while (offset < length);
}

/* DW_FIELD_NONE looks in every field. With fewer than @nth matches, @position gets the last. */
static void
find_match (const DwEntry *self, const DwQuery *query, DwField field, guint nth,
            DwTranscriptPosition *position)
{
  for (guint i = 0; i < self->rows->len; i++)
    {
      const DwRow *row = self->rows->pdata[i];
      gsize length = strlen (row->text);
      gsize start;
      gsize end = 0;

      if (row->field == DW_FIELD_NONE || (field != DW_FIELD_NONE && row->field != field))
        continue;
      for (int match = 0; dw_query_match (query, row->text, length, end, &start, &end); match++)
        {
          position->row = i;
          position->match = match;
          position->fraction =
              guess_lines (row->text, start) / (guess_lines (row->text, length) + 1);
          if (nth-- == 0)
            return;
          if (end == start)
            break;
        }
    }
}

DwTranscriptPosition
dw_entry_locate (const DwEntry *self, const DwQuery *query, DwField field, guint nth)
{
  DwTranscriptPosition position = { .event = self->spec.event, .match = -1 };
  gboolean is_in_diff = field == DW_FIELD_INPUT && self->event->fields[DW_FIELD_DIFF] != NULL &&
                        !(self->spec.display & DW_DISPLAY_WITH_INPUT);

  if (field == DW_FIELD_INPUT && self->view != NULL && self->view->body != NULL &&
      !(self->spec.display & DW_DISPLAY_WITH_INPUT))
    field = DW_FIELD_TEXT;
  if (query != NULL)
    find_match (self, query, is_in_diff ? DW_FIELD_DIFF : field, nth, &position);
  if (query != NULL && position.match < 0 && !is_in_diff)
    find_match (self, query, DW_FIELD_NONE, 0, &position);
  return position;
}
