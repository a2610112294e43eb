/* Reads a session the obvious way, and compares the messages with the real reader's. */
/* Readers join fragments and strip wrappers, which is no fault of a format. So a message counts as
 * found if either its record or its text was, and as repeated only if both say so. */
#include "session-bench/dw-session-stats-private.h"

#include "base/dw-text.h"

typedef struct
{
  guint64 record;
  guint64 text;
} Piece;

struct DwNaiveReader
{
  const DwTraits *traits;
  GArray *pieces;
  guint64 record;
};

guint64
dw_naive_reader_hash (const char *text, gsize length)
{
  const char *end = text + length;

  while (text < end && g_ascii_isspace (*text))
    text++;
  while (text < end && g_ascii_isspace (end[-1]))
    end--;
  return dw_hash (text, (gsize) (end - text), 0);
}

guint64
dw_place_get_key (DwPlace place)
{
  return ((guint64) place.source << 44) ^ (guint64) place.offset;
}

DwNaiveReader *
dw_naive_reader_new (const DwTraits *traits)
{
  DwNaiveReader *self = g_new0 (DwNaiveReader, 1);

  self->traits = traits;
  self->pieces = g_array_new (FALSE, FALSE, sizeof (Piece));
  return self;
}

void
dw_naive_reader_free (DwNaiveReader *self)
{
  g_array_unref (self->pieces);
  g_free (self);
}

static void
text_cb (const DwJson *value, gpointer data)
{
  DwNaiveReader *self = data;

  if (value->type == DW_JSON_STRING && !dw_text_is_blank (value->string))
    g_array_append_val (
        self->pieces,
        ((Piece){ self->record, dw_naive_reader_hash (value->string, value->length) }));
}

void
dw_naive_reader_read (DwNaiveReader *self, const DwRecord *record)
{
  self->record = dw_place_get_key (record->place);
  dw_selector_run (self->traits->selectors[DW_TRAIT_MESSAGES], record, text_cb, self);
}

/* The keys point into the pieces and the traces. */
static GHashTable *
tally_new (void)
{
  return g_hash_table_new (g_int64_hash, g_int64_equal);
}

static guint
tally_get (GHashTable *tally, const guint64 *key)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (tally, key));
}

static void
tally_add (GHashTable *tally, const guint64 *key)
{
  g_hash_table_insert (tally, (gpointer) key, GUINT_TO_POINTER (tally_get (tally, key) + 1));
}

static guint
count_repeats (const DwNaiveReader *self, const GArray *events, GHashTable *naive_texts)
{
  g_autoptr (GHashTable) records = tally_new ();
  g_autoptr (GHashTable) texts = tally_new ();
  guint count = 0;

  for (guint i = 0; i < events->len; i++)
    {
      tally_add (records, &g_array_index (events, Piece, i).record);
      tally_add (texts, &g_array_index (events, Piece, i).text);
    }

  for (guint i = 0; i < self->pieces->len; i++)
    {
      const Piece *piece = &g_array_index (self->pieces, Piece, i);
      guint n_real = tally_get (texts, &piece->text);

      count += tally_get (records, &piece->record) == 0 && n_real > 0 &&
               tally_get (naive_texts, &piece->text) > n_real;
    }
  return count;
}

DwNaiveResult
dw_naive_reader_compare (const DwNaiveReader *self, const GArray *outline, const GArray *traces)
{
  g_autoptr (GHashTable) records = tally_new ();
  g_autoptr (GHashTable) texts = tally_new ();
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (Piece));
  DwNaiveResult result = { 0 };

  if (dw_selector_is_empty (self->traits->selectors[DW_TRAIT_MESSAGES]))
    return result;

  for (guint i = 0; i < self->pieces->len; i++)
    {
      tally_add (records, &g_array_index (self->pieces, Piece, i).record);
      tally_add (texts, &g_array_index (self->pieces, Piece, i).text);
    }

  for (guint i = 0; i < outline->len; i++)
    {
      const DwOutlineItem *mark = &g_array_index (outline, DwOutlineItem, i);
      const DwTrace *trace = &g_array_index (traces, DwTrace, i);
      Piece event = { dw_place_get_key (trace->place), trace->text };
      gboolean is_found = tally_get (records, &event.record) + tally_get (texts, &event.text) > 0;

      g_array_append_val (events, event);
      if (mark->kind != DW_EVENT_USER && mark->kind != DW_EVENT_ASSISTANT)
        continue;

      if ((mark->flags & DW_EVENT_ABANDONED) != 0)
        result.n_abandoned += is_found;
      else if ((mark->flags & DW_EVENT_INHERITED) == 0)
        result.n_missed += !is_found;
    }

  result.is_judged = TRUE;
  if (!self->traits->spec->streamed)
    result.n_repeated = count_repeats (self, events, texts);
  return result;
}
