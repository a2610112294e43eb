#include "check/loss/dw-outcome.h"

#include <string.h>

#define VISIBLE_FLAGS (DW_EVENT_INHERITED | DW_EVENT_ERROR | DW_EVENT_ANSWERED)

/* What the sink was told of an event. */
typedef struct
{
  gint64 time;
  guint64 fields[DW_N_FIELDS]; /* 0 for an empty one. */
} Fields;

typedef struct
{
  guint64 hash;
  DwEventKind kind;
} Event;

static void
append_cb (gpointer data, DwEventId event, gint64 time, DwPlace place, guint32 image_value)
{
  Fields fields = { time, { [DW_FIELD_OUTPUT] = image_value } };

  g_array_append_val (data, fields);
}

static void
update_cb (gpointer data, DwEventId event, DwEventKind kind, DwField field, const char *text,
           gsize length)
{
  g_array_index ((GArray *) data, Fields, event).fields[field] =
      length > 0 ? dw_hash (text, length, field) | 1 : 0;
}

static int
compare_events (gconstpointer left, gconstpointer right)
{
  const Event *a = left;
  const Event *b = right;

  return a->hash < b->hash ? -1 : a->hash > b->hash;
}

static void
add_event (DwOutcome *self, const DwOutlineItem *item, const Fields *fields)
{
  Event event = {
    dw_hash (fields, sizeof *fields, (guint64) item->kind << 8 | (item->flags & VISIBLE_FLAGS)),
    item->kind,
  };
  gboolean has_input = fields->fields[DW_FIELD_INPUT] != 0;
  gboolean has_output = fields->fields[DW_FIELD_OUTPUT] != 0;

  g_array_append_val (self->events, event);
  self->inputs += fields->fields[DW_FIELD_INPUT];

  /* A result that has found its call is worth more than the two apart. */
  if (item->kind == DW_EVENT_TOOL)
    self->n_parts += has_input + has_output + (has_input && has_output);
  else if (item->kind == DW_EVENT_NOTICE)
    self->n_notices++;
  else
    self->n_parts += fields->fields[DW_FIELD_TEXT] != 0 || has_output;
}

static guint64
hash_details (const DwSession *session)
{
  const char *const texts[] = { session->id,     session->title,     session->cwd,
                                session->branch, session->parent_id, session->forked_from,
                                session->model };
  const gint64 times[] = { session->started_at, session->updated_at };
  guint64 hash = dw_hash (&session->cost, sizeof session->cost, dw_hash (times, sizeof times, 0));

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    hash = texts[i] != NULL ? dw_hash (texts[i], strlen (texts[i]), hash) : hash + 1;
  for (GStrv file = session->edited_files; *file != NULL; file++)
    hash = dw_hash (*file, strlen (*file), hash);
  return hash;
}

DwOutcome *
dw_outcome_new (DwUnit *unit, const DwPassOptions *options, GCancellable *cancellable,
                GError **error)
{
  g_autoptr (GArray) fields = g_array_new (FALSE, FALSE, sizeof (Fields));
  const DwSink sink = { append_cb, update_cb, fields };
  DwPassOptions own = options != NULL ? *options : (DwPassOptions){ 0 };
  DwReading *reading;
  DwOutcome *self;

  own.sink = &sink;
  reading = dw_pass_run (unit, &own, cancellable, error);
  if (reading == NULL)
    return NULL;

  self = g_new0 (DwOutcome, 1);
  self->reading = reading;
  self->events = g_array_new (FALSE, FALSE, sizeof (Event));
  if (!reading->is_listed)
    return self;

  for (guint i = 0; i < fields->len; i++)
    {
      const DwOutlineItem *item = &g_array_index (reading->outline, DwOutlineItem, i);

      if (item->kind != DW_EVENT_UNREAD && dw_event_is_shown (item->kind, item->flags))
        add_event (self, item, &g_array_index (fields, Fields, i));
    }
  g_array_sort (self->events, compare_events);
  self->details = hash_details (reading->session);
  self->n_parts++;
  return self;
}

void
dw_outcome_free (DwOutcome *self)
{
  dw_reading_free (self->reading);
  g_array_unref (self->events);
  g_free (self);
}

/* The events of @whole that @self does not have. */
static DwLoss
subtract_events (const DwOutcome *whole, const DwOutcome *self)
{
  const Event *own = (const Event *) (gconstpointer) self->events->data;
  DwLoss loss = { 0 };
  guint at = 0;

  for (guint i = 0; i < whole->events->len; i++)
    {
      const Event *event = &g_array_index (whole->events, Event, i);
      DwYieldKind kind = dw_yield_kind_for_event (event->kind);

      while (at < self->events->len && own[at].hash < event->hash)
        at++;
      if (at < self->events->len && own[at].hash == event->hash)
        {
          at++;
          continue;
        }

      loss.events++;
      if (kind < G_N_ELEMENTS (loss.kinds))
        loss.kinds[kind]++;
    }
  return loss;
}

/* The tokens that @whole has beyond @self, count by count. */
static guint64
subtract_tokens (const DwOutcome *whole, const DwOutcome *self)
{
  const guint64 *counts = dw_fingerprint_get_yield (whole->reading->fingerprint)->counts;
  const guint64 *own = dw_fingerprint_get_yield (self->reading->fingerprint)->counts;
  guint64 sum = 0;

  for (DwYieldKind kind = DW_YIELD_INPUT; kind < DW_N_YIELD_KINDS; kind++)
    sum += counts[kind] - MIN (counts[kind], own[kind]);
  return sum;
}

DwLoss
dw_outcome_compare (const DwOutcome *self, const DwOutcome *whole)
{
  DwLoss loss = subtract_events (whole, self);
  guint64 n_wrong = subtract_events (self, whole).events;
  guint64 n_gone = subtract_tokens (whole, self);
  guint64 n_extra = subtract_tokens (self, whole);

  loss.events = MAX (loss.events, n_wrong);
  loss.tokens = MAX (n_gone, n_extra);
  loss.sessions = loss.events > 0 || loss.tokens > 0 || self->details != whole->details;
  return loss;
}

static DwYieldSet
get_shortfall (const DwOutcome *self)
{
  return dw_yield_get_shortfall (dw_fingerprint_get_yield (self->reading->fingerprint));
}

gboolean
dw_outcome_is_fuller (const DwOutcome *self, const DwOutcome *other)
{
  DwYieldSet gained = get_shortfall (other) & ~get_shortfall (self);
  DwYieldSet lost = get_shortfall (self) & ~get_shortfall (other);
  DwYieldSet wanted = DW_YIELD_BIT (DW_YIELD_PROMPTS) | DW_YIELD_BIT (DW_YIELD_REPLIES);

  /* Any bookkeeping could be made a notice, and any notice something else. */
  if (self->n_parts != other->n_parts)
    return self->n_parts > other->n_parts &&
           self->n_parts + self->n_notices > other->n_parts + other->n_notices;

  /* Having both sides of a conversation comes first: only replies can be short of tokens. */
  if (((gained | lost) & wanted) == 0)
    wanted = DW_YIELD_BIT (DW_YIELD_TIMES) | DW_YIELDS_TOKENS;
  return (gained & wanted) != 0 && (lost & wanted) == 0;
}
