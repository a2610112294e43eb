#include "library/dw-alignment-private.h"

#include "base/dw-text.h"

#include <string.h>

#define NONE (-1)

typedef struct
{
  GPtrArray *events;
  int *partners; /* Positions on the other side, or NONE. */
} Side;

typedef struct
{
  Side before;
  Side after;
} Alignment;

/* The unpaired events with one key. */
typedef struct
{
  guint64 key;
  guint n_before;
  GQueue after; /* Positions. */
} Group;

static const char *
get_text (const DwEvent *event, DwField field)
{
  return event->fields[field] != NULL ? event->fields[field] : "";
}

gboolean
dw_event_is_continued_by (const DwEvent *before, const DwEvent *after)
{
  for (DwField field = 0; field < DW_N_FIELDS; field++)
    if (!g_str_has_prefix (get_text (after, field), get_text (before, field)))
      return FALSE;
  return before->image_value == after->image_value;
}

static guint64
hash_moment (const DwEvent *event)
{
  return dw_hash (&event->time, sizeof event->time, event->kind);
}

static guint64
hash_all (const DwEvent *event)
{
  guint64 hash = hash_moment (event) + event->image_value;

  for (DwField field = 0; field < DW_N_FIELDS; field++)
    hash = dw_hash (get_text (event, field), strlen (get_text (event, field)), hash);
  return hash;
}

static void
pair (Alignment *self, int before, int after)
{
  self->before.partners[before] = after;
  self->after.partners[after] = before;
}

static gboolean
is_free (const Side *side, int position)
{
  return position >= 0 && position < (int) side->events->len && side->partners[position] == NONE;
}

static void
group_free (gpointer data)
{
  g_queue_clear (&((Group *) data)->after);
  g_free (data);
}

static Group *
ensure_group (GHashTable *groups, guint64 key)
{
  Group *group = g_hash_table_lookup (groups, &key);

  if (group == NULL)
    {
      group = g_new0 (Group, 1);
      group->key = key;
      g_hash_table_add (groups, group);
    }
  return group;
}

/* Pairs, in order, the events with one key, if neither side has more than @most of them. With a
 * limit, both sides must also have equally many. */
static void
pair_by_key (Alignment *self, guint64 (*get_key) (const DwEvent *event), guint most)
{
  g_autoptr (GHashTable) groups =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, group_free, NULL);
  g_autofree Group **own = g_new0 (Group *, self->before.events->len + 1);

  for (int i = 0; i < (int) self->after.events->len; i++)
    if (is_free (&self->after, i))
      g_queue_push_tail (&ensure_group (groups, get_key (self->after.events->pdata[i]))->after,
                         GINT_TO_POINTER (i));

  for (int i = 0; i < (int) self->before.events->len; i++)
    if (is_free (&self->before, i))
      {
        own[i] = ensure_group (groups, get_key (self->before.events->pdata[i]));
        own[i]->n_before++;
      }

  for (int i = 0; i < (int) self->before.events->len; i++)
    if (own[i] != NULL && own[i]->after.length > 0 &&
        (most == 0 || (own[i]->n_before <= most && own[i]->n_before == own[i]->after.length)))
      {
        pair (self, i, GPOINTER_TO_INT (g_queue_pop_head (&own[i]->after)));
        own[i]->n_before--;
      }
}

static GHashTable *
collect_words (const DwEvent *event)
{
  GHashTable *words = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (DwField field = 0; field < DW_N_FIELDS; field++)
    for (const char *at = get_text (event, field); *at != '\0'; at += strspn (at, " \t\r\n"))
      {
        gsize length = strcspn (at, " \t\r\n");

        g_hash_table_add (words, g_strndup (at, length));
        at += length;
      }
  return words;
}

/* The share of the words of the longer that both have. */
static double
measure_likeness (const DwEvent *a, const DwEvent *b)
{
  g_autoptr (GHashTable) ours = collect_words (a);
  g_autoptr (GHashTable) theirs = collect_words (b);
  guint most = MAX (g_hash_table_size (ours), g_hash_table_size (theirs));
  guint n_shared = 0;
  GHashTableIter iter;
  gpointer word;

  g_hash_table_iter_init (&iter, ours);
  while (g_hash_table_iter_next (&iter, &word, NULL))
    n_shared += g_hash_table_contains (theirs, word);
  return most > 0 ? (double) n_shared / most : 1;
}

static gboolean
may_pair (const Alignment *self, int before, int after)
{
  return is_free (&self->before, before) && is_free (&self->after, after) &&
         hash_moment (self->before.events->pdata[before]) ==
             hash_moment (self->after.events->pdata[after]);
}

/* Pairs the events from these two on, in the direction @step, while they are equal or continued.
 * With @loosely it is enough that most of their words are the same. */
static void
pair_run (Alignment *self, int before, int after, int step, gboolean loosely)
{
  for (; may_pair (self, before, after); before += step, after += step)
    {
      const DwEvent *ours = self->before.events->pdata[before];
      const DwEvent *theirs = self->after.events->pdata[after];

      if (!dw_event_is_continued_by (ours, theirs) &&
          !(loosely && measure_likeness (ours, theirs) > 0.5))
        return;
      pair (self, before, after);
    }
}

/* The starts of both sides count as a pair, unless the session has become shorter. */
static void
extend_pairs (Alignment *self, gboolean loosely)
{
  if (self->after.events->len >= self->before.events->len)
    pair_run (self, 0, 0, 1, loosely);
  for (int i = 0; i < (int) self->before.events->len; i++)
    for (int step = -1; step <= 1 && self->before.partners[i] != NONE; step += 2)
      pair_run (self, i + step, self->before.partners[i] + step, step, loosely);
}

/* A gap that is equally long on both sides was edited in place, if it is one event or each of its
 * events kept a word. */
static void
fill_gap (Alignment *self, int first, int end)
{
  int n_before = (int) self->before.events->len;
  int start = first > 0 ? self->before.partners[first - 1] + 1 : 0;
  int stop = end < n_before ? self->before.partners[end] : (int) self->after.events->len;
  gboolean is_last = end == n_before && first > 0;

  /* The last may also be followed by new turns. */
  if (stop - start != end - first && !is_last)
    return;

  for (int i = 0; i < end - first; i++)
    if (!may_pair (self, first + i, start + i) ||
        ((end - first > 1 || n_before == 1 || stop - start != 1) &&
         measure_likeness (self->before.events->pdata[first + i],
                           self->after.events->pdata[start + i]) <= 0))
      return;
  for (int i = 0; i < end - first; i++)
    pair (self, first + i, start + i);
}

static void
fill_gaps (Alignment *self)
{
  for (int first = 0, end = 0; first < (int) self->before.events->len; first = end + 1)
    {
      for (end = first; is_free (&self->before, end);)
        end++;
      if (end > first)
        fill_gap (self, first, end);
    }
}

/* Some stores give no event a time, or all the same. */
static gboolean
has_own_times (GPtrArray *events)
{
  gint64 last = 0;
  gboolean vary = FALSE;

  for (guint i = 0; i < events->len; i++)
    {
      const DwEvent *event = events->pdata[i];

      if (event->time == 0 && event->kind <= DW_EVENT_ASSISTANT)
        return FALSE;
      vary |= last != 0 && event->time != 0 && event->time != last;
      last = event->time != 0 ? event->time : last;
    }
  return vary || (events->len == 1 && last != 0);
}

static int *
new_partners (GPtrArray *events)
{
  int *partners = g_new0 (int, events->len + 1);

  for (guint i = 0; i < events->len; i++)
    partners[i] = NONE;
  return partners;
}

GPtrArray *
dw_align_events (GPtrArray *before, GPtrArray *after)
{
  g_autofree int *ours = new_partners (before);
  g_autofree int *theirs = new_partners (after);
  Alignment self = { { before, ours }, { after, theirs } };
  GPtrArray *counterparts = g_ptr_array_sized_new (before->len);

  /* From the surest evidence to the weakest. */
  pair_by_key (&self, hash_all, 1);
  extend_pairs (&self, FALSE);
  if (has_own_times (before))
    pair_by_key (&self, hash_moment, G_MAXUINT);
  extend_pairs (&self, TRUE);
  fill_gaps (&self);
  pair_by_key (&self, hash_all, 0);

  for (guint i = 0; i < before->len; i++)
    g_ptr_array_add (counterparts, ours[i] != NONE ? after->pdata[ours[i]] : NULL);
  return counterparts;
}
