#include "index/search/dw-verifier-private.h"

#include "base/dw-text.h"
#include "index/storage/dw-database-private.h"

#include <string.h>

#define MAX_HITS 3

/* In characters. A narrow list still shows the match, with what little comes before it. */
#define MAX_BEFORE 28
#define MAX_MATCH 200
#define MAX_AFTER 110

typedef struct
{
  const DwChunk *chunk;
  guint position;
  guint n_needles;
} Choice;

static void
append_line (GString *snippet, const char *from, const char *to)
{
  g_autofree char *part = g_strndup (from, (gsize) (to - from));
  g_autofree char *plain = dw_text_strip_controls (part);

  for (const char *at = plain; *at != '\0'; at++)
    {
      if (!g_ascii_isspace (*at))
        g_string_append_c (snippet, *at);
      else if (snippet->len > 0 && snippet->str[snippet->len - 1] != ' ')
        g_string_append_c (snippet, ' ');
    }
}

static const char *
step_on (const char *at, const char *end, guint count)
{
  for (; at < end && count > 0; count--)
    at = g_utf8_next_char (at);
  return at;
}

/* The start of the line if that is near, else the start of a word. */
static const char *
find_opening (const char *text, const char *match)
{
  const char *word = NULL;
  const char *at = match;

  for (guint count = 0; at > text && at[-1] != '\n'; count++)
    {
      if (at[-1] == ' ' && at < match)
        word = at;
      if (count == MAX_BEFORE)
        return word != NULL ? word : at;
      at = g_utf8_prev_char (at);
    }
  return at;
}

DwHit *
dw_hit_new (const DwPiece *piece, gsize start, gsize end)
{
  const char *limit = piece->text + piece->length;
  const char *match = piece->text + start;
  const char *match_end = step_on (match, piece->text + end, MAX_MATCH);
  const char *opening = find_opening (piece->text, match);
  const char *closing = step_on (match_end, limit, MAX_AFTER);
  GString *snippet = g_string_new (opening > piece->text && opening[-1] != '\n' ? "…" : "");
  DwHit *self = g_new0 (DwHit, 1);

  append_line (snippet, opening, match);
  self->start = (guint) snippet->len;
  append_line (snippet, match, match_end);
  self->end = (guint) snippet->len;
  append_line (snippet, match_end, closing);
  if (snippet->len > self->end && snippet->str[snippet->len - 1] == ' ')
    g_string_truncate (snippet, snippet->len - 1);
  if (closing < limit)
    g_string_append (snippet, "…");

  self->event = piece->event;
  self->kind = piece->kind;
  self->field = piece->field;
  self->snippet = g_string_free (snippet, FALSE);
  return self;
}

static void
hit_free (DwHit *self)
{
  g_free (self->snippet);
  g_free (self);
}

DwVerifier
dw_verifier_init (DwIndex *index, gint64 reading_id, GCancellable *cancellable)
{
  return (DwVerifier){ { index, reading_id },
                       cancellable,
                       g_ptr_array_new_with_free_func ((GDestroyNotify) dw_chunk_free) };
}

void
dw_verifier_clear (DwVerifier *self)
{
  dw_pager_clear (&self->pager);
  g_ptr_array_unref (self->chunks);
}

static const DwPiece *
get_piece (const DwChunk *chunk, guint position)
{
  return &g_array_index (chunk->pieces, DwPiece, position);
}

gboolean
dw_text_has_needle (DwIndex *index, const char *text, gsize length, const DwNeedle *needle)
{
  GError *error = NULL;
  gsize start;
  gsize end;
  gboolean is_found =
      index->failure == NULL && dw_needle_find (needle, text, length, 0, &start, &end, &error);

  if (error != NULL)
    dw_database_fail (index, error);
  return is_found;
}

static gboolean
piece_has (DwVerifier *self, const DwPiece *piece, const DwNeedle *needle)
{
  return dw_text_has_needle (self->pager.index, piece->text, piece->length, needle);
}

static gboolean
chunk_has (DwVerifier *self, const DwChunk *chunk, const DwNeedle *needle)
{
  for (guint i = 0; i < chunk->pieces->len; i++)
    if (piece_has (self, get_piece (chunk, i), needle) &&
        dw_pager_is_current (&self->pager, chunk, i))
      return TRUE;
  return FALSE;
}

static gboolean
verify_chunk (DwVerifier *self, const DwNeedle *needle, guint32 number)
{
  g_autoptr (DwChunk) chunk = NULL;

  for (guint i = 0; i < self->chunks->len; i++)
    if (((DwChunk *) self->chunks->pdata[i])->number == number)
      return chunk_has (self, self->chunks->pdata[i], needle);

  chunk = dw_chunk_load (self->pager.index, self->pager.reading_id, number);
  if (chunk == NULL || !chunk_has (self, chunk, needle))
    return FALSE;

  g_ptr_array_add (self->chunks, g_steal_pointer (&chunk));
  return TRUE;
}

gboolean
dw_verifier_verify (DwVerifier *self, const DwNeedle *needle, DwCandidateRange *range, DwTier last)
{
  for (; range->at != range->end && range->at->tier <= last; range->at++)
    if (!g_cancellable_is_cancelled (self->cancellable) &&
        verify_chunk (self, needle, range->at->number))
      return TRUE;
  return FALSE;
}

static int
compare_choices (gconstpointer a, gconstpointer b)
{
  const Choice *first = a;
  const Choice *second = b;
  const DwPiece *one = get_piece (first->chunk, first->position);
  const DwPiece *other = get_piece (second->chunk, second->position);

  if (first->n_needles != second->n_needles)
    return first->n_needles > second->n_needles ? -1 : 1;
  return (int) dw_tier_of (one->kind, one->field) - (int) dw_tier_of (other->kind, other->field);
}

static void
add_choices (DwVerifier *self, GArray *choices, const DwChunk *chunk, const DwQuery *query)
{
  for (guint position = 0; position < chunk->pieces->len; position++)
    {
      Choice choice = { chunk, position };

      for (guint i = 0; i < query->needles->len; i++)
        choice.n_needles +=
            (guint) piece_has (self, get_piece (chunk, position), query->needles->pdata[i]);
      if (choice.n_needles > 0)
        g_array_append_val (choices, choice);
    }
}

static gboolean
has_event (GPtrArray *hits, DwEventId event)
{
  for (guint i = 0; i < hits->len; i++)
    if (((DwHit *) hits->pdata[i])->event == event)
      return TRUE;
  return FALSE;
}

GPtrArray *
dw_verifier_list_hits (DwVerifier *self, const DwQuery *query)
{
  GPtrArray *hits = g_ptr_array_new_with_free_func ((GDestroyNotify) hit_free);
  g_autoptr (GArray) choices = g_array_new (FALSE, FALSE, sizeof (Choice));

  for (guint i = 0; i < self->chunks->len; i++)
    add_choices (self, choices, self->chunks->pdata[i], query);
  g_array_sort (choices, compare_choices);

  for (guint i = 0; i < choices->len && hits->len < MAX_HITS; i++)
    {
      const Choice *choice = &g_array_index (choices, Choice, i);
      const DwPiece *piece = get_piece (choice->chunk, choice->position);
      gsize start;
      gsize end;

      if (!has_event (hits, piece->event) &&
          dw_pager_is_current (&self->pager, choice->chunk, choice->position) &&
          dw_query_match (query, piece->text, piece->length, 0, &start, &end))
        g_ptr_array_add (hits, dw_hit_new (piece, start, end));
    }
  return hits;
}
