/* The way to the sink.
 *
 * What a reader adds after the end of its log is provisional: a pass that resumes goes back to that
 * end, and adds it again or not. The sink has it already, so only the differences are sent. */
#include "pass/dw-pass-private.h"

/* A slot is one sending of one field of an event. The event itself counts as a field, and a field
 * that is sent more often than this shares its last slot. */
#define APPENDED DW_N_FIELDS
#define N_SENDINGS 4
#define SLOTS_PER_EVENT ((gsize) (DW_N_FIELDS + 1) * N_SENDINGS)

/* The lowest bits of a hash. */
#define IS_FIXED 1
#define IS_CALL 2
#define N_FLAG_BITS 2

static gboolean
is_call (DwEventKind kind)
{
  return kind == DW_EVENT_TOOL || kind == DW_EVENT_COMMAND;
}

/* Whether only reading from the start can take this back. The index has noted the actions of a
 * settled call, and the parent of a subagent. Text from another source may have been overwritten
 * there, and must then be erased. */
static gboolean
is_fixed (const DwPass *self, DwEventId event, guint field, DwEventKind kind)
{
  return (is_call (kind) && event < self->log.n_settled) || field == DW_FIELD_SUBAGENT ||
         kind == DW_EVENT_UNREAD || kind == DW_EVENT_UNREAD_CONTEXT ||
         self->place.source != self->log.source;
}

/* The field's first slot that is in @table or, with @is_taken false, that is not. Else its last. */
static gsize
find_slot (GHashTable *table, DwEventId event, guint field, gboolean is_taken)
{
  gsize slot = event * SLOTS_PER_EVENT + (gsize) field * N_SENDINGS;

  while ((slot + 1) % N_SENDINGS != 0 &&
         g_hash_table_contains (table, GSIZE_TO_POINTER (slot)) != is_taken)
    slot++;
  return slot;
}

static gboolean
is_followed (const DwPass *self)
{
  return self->log.snapshot != NULL || g_hash_table_size (self->log.sent_earlier) > 0;
}

/* FALSE if the earlier pass sent the same. */
static gboolean
note_sending (DwPass *self, DwEventId event, guint field, DwEventKind kind, guint64 hash)
{
  gpointer value =
      GSIZE_TO_POINTER (hash << N_FLAG_BITS | (is_fixed (self, event, field, kind) ? IS_FIXED : 0) |
                        (is_call (kind) ? IS_CALL : 0));
  gsize slot = find_slot (self->log.sent_earlier, event, field, TRUE);
  gboolean is_different = FALSE;
  gpointer earlier;

  if (self->log.snapshot != NULL)
    g_hash_table_insert (self->log.sent,
                         GSIZE_TO_POINTER (find_slot (self->log.sent, event, field, FALSE)), value);

  /* After a difference, the earlier pass's later sendings no longer hold. */
  while (
      g_hash_table_steal_extended (self->log.sent_earlier, GSIZE_TO_POINTER (slot), NULL, &earlier))
    {
      if (!is_different &&
          GPOINTER_TO_SIZE (earlier) >> N_FLAG_BITS == GPOINTER_TO_SIZE (value) >> N_FLAG_BITS)
        return FALSE;

      is_different = TRUE;
      if ((GPOINTER_TO_SIZE (earlier) & IS_FIXED) != 0)
        dw_pass_restart (self);
      if (++slot % N_SENDINGS == 0)
        break;
    }
  return TRUE;
}

/* The sink drops the events from @first on. */
static void
forget_from (DwPass *self, DwEventId first)
{
  GHashTableIter iter;
  gpointer slot;
  gpointer value;

  g_hash_table_iter_init (&iter, self->log.sent_earlier);
  while (g_hash_table_iter_next (&iter, &slot, &value))
    if (GPOINTER_TO_SIZE (slot) / SLOTS_PER_EVENT >= first)
      {
        if ((GPOINTER_TO_SIZE (value) & IS_FIXED) != 0)
          dw_pass_restart (self);
        g_hash_table_iter_remove (&iter);
      }
}

void
dw_pass_send_event (DwPass *self, DwOutlineItem item, gint64 time, DwPlace place,
                    guint32 image_value)
{
  const DwSink *sink = self->options.sink;
  DwEventId event = dw_pass_get_next_event (self);

  g_array_append_val (self->reading->outline, item);
  if (sink == NULL || dw_pass_is_before_log (self))
    return;

  if (is_followed (self))
    {
      const gint64 numbers[] = { item.kind,  time,         place.source,
                                 place.line, place.offset, image_value };

      if (!note_sending (self, event, APPENDED, item.kind, dw_hash (numbers, sizeof numbers, 0)))
        return;
      forget_from (self, event);
    }
  sink->append (sink->data, event, time, place, image_value);
}

void
dw_pass_send_field (DwPass *self, DwEventId event, DwEventKind kind, DwField field,
                    const char *text, gsize length)
{
  const DwSink *sink = self->options.sink;

  if (sink == NULL || dw_pass_is_before_log (self))
    return;
  if (!is_followed (self) || note_sending (self, event, field, kind, dw_hash (text, length, 0)))
    sink->update (sink->data, event, kind, field, text, length);
  else if (sink->repeat != NULL && is_call (kind) && event >= self->log.n_settled_earlier)
    sink->repeat (sink->data, event, kind, field, text, length);
}

static gboolean
is_provisional_call_cb (gpointer slot, gpointer value, gpointer data)
{
  return GPOINTER_TO_SIZE (slot) / SLOTS_PER_EVENT >= ((const DwLog *) data)->n_settled_earlier &&
         (GPOINTER_TO_SIZE (value) & IS_CALL) != 0;
}

void
dw_pass_resume_sending (DwPass *self)
{
  const DwSink *sink = self->options.sink;

  self->log.n_settled_earlier = dw_pass_get_next_event (self);
  if (sink != NULL && sink->reopen != NULL &&
      g_hash_table_find (self->log.sent_earlier, is_provisional_call_cb, &self->log) != NULL)
    sink->reopen (sink->data, self->log.n_settled_earlier);
}

void
dw_pass_finish_sending (DwPass *self)
{
  if (g_hash_table_size (self->log.sent_earlier) > 0)
    dw_pass_restart (self);
}
