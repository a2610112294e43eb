#include "transcript/dw-selection.h"

int
dw_text_point_compare (const DwTextPoint *a, const DwTextPoint *b)
{
  if (a->event != b->event)
    return a->event < b->event ? -1 : 1;
  if (a->row != b->row)
    return a->row < b->row ? -1 : 1;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

gboolean
dw_selection_is_empty (const DwSelection *self)
{
  return dw_text_point_compare (&self->anchor, &self->cursor) == 0;
}

const DwTextPoint *
dw_selection_get_start (const DwSelection *self)
{
  return dw_text_point_compare (&self->anchor, &self->cursor) < 0 ? &self->anchor : &self->cursor;
}

const DwTextPoint *
dw_selection_get_end (const DwSelection *self)
{
  return dw_text_point_compare (&self->anchor, &self->cursor) < 0 ? &self->cursor : &self->anchor;
}

/* The text may have changed since the offset was taken, as a live session's last reply does. */
static gsize
fit_offset (const char *text, gsize offset)
{
  offset = MIN (offset, strlen (text));
  while (offset > 0 && ((guchar) text[offset] & 0xc0) == 0x80)
    offset--;
  return offset;
}

gboolean
dw_selection_clip (const DwSelection *self, const DwRow *row, gsize *start, gsize *end)
{
  const DwTextPoint *first = dw_selection_get_start (self);
  const DwTextPoint *last = dw_selection_get_end (self);
  DwTextPoint head = { row->entry->spec.event, row->index, 0 };
  DwTextPoint tail = { head.event, head.row, MAX (strlen (row->text), 1) };

  *start = *end = 0;
  if (dw_selection_is_empty (self) || dw_text_point_compare (last, &head) <= 0 ||
      dw_text_point_compare (first, &tail) >= 0)
    return FALSE;
  *start = fit_offset (row->text, dw_text_point_compare (first, &head) > 0 ? first->offset : 0);
  *end =
      fit_offset (row->text, dw_text_point_compare (last, &tail) < 0 ? last->offset : tail.offset);
  return TRUE;
}

/* Moves over one character, or FALSE at the end. @passed gets that character. */
static gboolean
pass (const char *text, gsize *offset, int direction, gunichar *passed)
{
  const char *at = text + *offset;

  if (direction > 0 ? *at == '\0' : at == text)
    return FALSE;
  if (direction < 0)
    at = g_utf8_prev_char (at);
  *passed = g_utf8_get_char (at);
  *offset = (direction > 0 ? g_utf8_next_char (at) : at) - text;
  return TRUE;
}

static gboolean
is_part (gunichar character, DwTextUnit unit)
{
  if (unit == DW_UNIT_LINE)
    return character != '\n';
  return g_unichar_isalnum (character) || g_unichar_ismark (character) || character == '_';
}

/* Moves over the characters that are part of a @unit, or over those that are not. */
static gsize
skip (const char *text, gsize offset, DwTextUnit unit, int direction, gboolean are_parts)
{
  gunichar passed;

  for (gsize next = offset;
       pass (text, &next, direction, &passed) && is_part (passed, unit) == are_parts;)
    offset = next;
  return offset;
}

gsize
dw_text_unit_step (const char *text, gsize offset, DwTextUnit unit, int direction)
{
  gunichar passed;

  offset = fit_offset (text, offset);
  if (unit != DW_UNIT_CHARACTER)
    return skip (text, skip (text, offset, unit, direction, FALSE), unit, direction, TRUE);
  pass (text, &offset, direction, &passed);
  return offset;
}

void
dw_text_unit_find (const char *text, gsize offset, DwTextUnit unit, gsize *start, gsize *end)
{
  offset = fit_offset (text, offset);
  *start = skip (text, offset, unit, -1, TRUE);
  *end = skip (text, offset, unit, 1, TRUE);
}
