#include "index/search/dw-verifier-private.h"

#include <string.h>

#define MAX_HITS 3

/* Two words of one weight in a tool's output then beat the same words apart in the best tiers. */
#define CLOSENESS_FACTOR 4

static const DwInterest best_of_any = { .is_only_best = TRUE };

typedef struct
{
  guint8 found; /* The value of the best match so far, else 0. */
  guint8 bound;
} Word;

/* How a passage compares with the others of its session, by its members in turn. */
typedef struct
{
  guint score;
  guint text_score; /* Of all the words in its text. */
  DwTier tier;
  guint32 chunk;
  guint position;
} Merit;

typedef struct
{
  Merit merit;
  DwHit *hit;
} Choice;

/* What is left to learn from a candidate. */
typedef struct
{
  gboolean is_scored;
  guint most; /* A bound on the hits that it has yet to offer; 0 once it has none. */
} Prospect;

struct DwVerifier
{
  DwScanner *scanner; /* That of the latest call. */
  const DwQuery *query;
  const DwListed *session;
  DwCandidateRange range;
  Prospect *prospects; /* For each candidate. */

  Word *words;
  guint closeness;
  guint closeness_bound;
  guint closeness_needed; /* To reach the cutoff. */

  Choice choices[MAX_HITS + 1]; /* Best first, each of another event. */
  guint n_choices;
};

/* Any match at a word's start is above any inside a word. */
static guint8
get_value (DwFit fit, DwTier tier)
{
  return fit != DW_FIT_NONE ? (guint8) (fit * DW_TIER_UNSEARCHED - tier) : 0;
}

static guint
count_words (const DwVerifier *self)
{
  return self->query->needles->len;
}

static guint
get_closeness_bound (const DwVerifier *self, const DwCandidate *candidate)
{
  return dw_tally_get_closeness_bound (dw_scanner_get_bound (self->scanner, candidate));
}

static Prospect *
get_prospect (const DwVerifier *self, const DwCandidate *candidate)
{
  return &self->prospects[candidate - self->range.first];
}

static gboolean
is_scored (const DwVerifier *self, const DwCandidate *candidate)
{
  return get_prospect (self, candidate)->is_scored;
}

/* FALSE if a word has no match and no chance left. */
static gboolean
update_bounds (DwVerifier *self)
{
  self->closeness_bound = self->closeness;
  for (guint i = 0; i < count_words (self); i++)
    self->words[i].bound = self->words[i].found;

  for (const DwCandidate *at = self->range.first; at != self->range.end; at++)
    {
      const DwChance *chances = dw_candidates_get_chances (self->scanner->candidates, at);

      if (is_scored (self, at))
        continue;
      for (guint i = 0; i < at->n_chances; i++)
        {
          Word *word = &self->words[chances[i].needle];

          word->bound = MAX (word->bound, get_value (chances[i].fit, at->tier));
        }
      self->closeness_bound = MAX (self->closeness_bound, get_closeness_bound (self, at));
    }

  for (guint i = 0; i < count_words (self); i++)
    if (self->words[i].bound == 0)
      return FALSE;
  return TRUE;
}

/* Hits */

static gboolean
is_better (Merit one, Merit other)
{
  if (one.score != other.score)
    return one.score > other.score;
  if (one.text_score != other.text_score)
    return one.text_score > other.text_score;
  if (one.tier != other.tier)
    return one.tier < other.tier;
  return one.chunk != other.chunk ? one.chunk < other.chunk : one.position < other.position;
}

static gboolean
is_wanted (const DwVerifier *self, Merit merit)
{
  return self->n_choices == 0 ||
         (dw_score_is_worth_showing (merit.score, self->choices[0].merit.score) &&
          (self->n_choices < MAX_HITS || is_better (merit, self->choices[MAX_HITS - 1].merit)));
}

static void
remove_choice (DwVerifier *self, guint position)
{
  dw_hit_free (self->choices[position].hit);
  self->n_choices--;
  memmove (self->choices + position, self->choices + position + 1,
           (self->n_choices - position) * sizeof (Choice));
}

static void
add_choice (DwVerifier *self, Choice choice)
{
  guint position = self->n_choices++;

  for (; position > 0 && is_better (choice.merit, self->choices[position - 1].merit); position--)
    self->choices[position] = self->choices[position - 1];
  self->choices[position] = choice;

  for (guint i = self->n_choices; i-- > 1;)
    for (guint j = 0; j < i; j++)
      if (self->choices[j].hit->event == self->choices[i].hit->event)
        {
          remove_choice (self, i);
          break;
        }
  if (self->n_choices > MAX_HITS)
    remove_choice (self, MAX_HITS);
}

/* For the piece that was just scanned. One that repeats the title is the last among its equals. */
static void
offer_hit (DwVerifier *self, const DwPiece *piece, Merit merit)
{
  const DwPassage *passage = dw_scanner_get_best (self->scanner);
  gboolean repeats_title = merit.tier == DW_TIER_PROMPT &&
                           dw_piece_repeats_title (piece, passage->end, self->session->title);
  DwHit *hit = dw_hit_new (piece, passage->start, passage->end);
  DwMatchCounter counter = { self->query, piece->text, piece->length };

  hit->repeats_title = repeats_title;
  hit->nth = dw_match_counter_count_before (&counter, passage->start);
  if (repeats_title)
    merit.tier = DW_TIER_UNSEARCHED;
  add_choice (self, (Choice){ merit, hit });
}

/* Reading */

static void
raise_word (DwVerifier *self, DwChance match, DwTier tier)
{
  Word *word = &self->words[match.needle];

  word->found = MAX (word->found, get_value (match.fit, tier));
}

/* Looks for each word that could do better in this text than it has so far. */
static void
raise_words (DwVerifier *self, const DwCandidate *candidate, DwCandidateText *text)
{
  DwChance *chances = dw_candidates_get_chances (self->scanner->candidates, candidate);

  for (DwChance *at = chances; at < chances + candidate->n_chances; at++)
    if (get_value (at->fit, candidate->tier) > self->words[at->needle].found)
      {
        at->fit = dw_candidate_text_get_fit (text, at->needle);
        raise_word (self, *at, candidate->tier);
      }
}

static Merit
get_merit_bound (const DwVerifier *self, const DwCandidate *candidate, guint position)
{
  guint most = get_prospect (self, candidate)->most;

  return (Merit){ most, most, candidate->tier, candidate->number, position };
}

static gboolean
may_offer_hit (const DwVerifier *self, const DwCandidate *candidate, guint position)
{
  return get_prospect (self, candidate)->most > 0 &&
         is_wanted (self, get_merit_bound (self, candidate, position));
}

/* What a piece needs to raise the closeness far enough, or to be a hit. */
static DwInterest
get_interest (const DwVerifier *self, gboolean with_hits)
{
  DwInterest interest = { with_hits ? 0 : G_MAXUINT, self->closeness, TRUE };

  if (self->closeness_needed > self->closeness)
    interest.closeness = self->closeness_needed - 1;
  if (self->n_choices > 0)
    interest.sum = MAX (interest.sum, dw_score_get_least_shown (self->choices[0].merit.score));
  if (self->n_choices == MAX_HITS)
    interest.sum = MAX (interest.sum, self->choices[MAX_HITS - 1].merit.score);
  return interest;
}

static void
read_piece (DwVerifier *self, const DwCandidate *candidate, DwCandidateText *text, guint position,
            gboolean with_hits)
{
  const DwPiece *piece = &g_array_index (text->chunk->pieces, DwPiece, position);
  DwScanner *scanner = self->scanner;
  Merit merit = { 0, 0, candidate->tier, candidate->number, position };
  gboolean is_hit;

  if (!dw_scanner_scan (scanner, candidate, piece->text, piece->length,
                        get_interest (self, with_hits)))
    return;

  merit.score = dw_scanner_get_best (scanner)->score;
  merit.text_score = scanner->tally.sum;
  is_hit = with_hits && is_wanted (self, merit);
  if ((!is_hit && scanner->closeness <= self->closeness) ||
      !dw_candidate_text_is_current (text, position))
    return;

  self->closeness = MAX (self->closeness, scanner->closeness);
  if (is_hit)
    offer_hit (self, piece, merit);
}

/* Hits are gathered on the way only while the session stands to win. */
static void
read_chunk (DwVerifier *self, const DwCandidate *candidate)
{
  g_autoptr (DwCandidateText) text = dw_candidate_text_load (self->scanner->candidates, candidate);
  Prospect *prospect = get_prospect (self, candidate);
  gboolean with_hits = self->closeness >= self->closeness_needed;
  guint position = 0;
  guint most = 0;
  DwTally bound;

  prospect->is_scored = TRUE;
  if (text == NULL)
    return;

  raise_words (self, candidate, text);
  bound = dw_scanner_get_bound (self->scanner, candidate);
  prospect->most = MIN (prospect->most, bound.sum);
  while (position < text->chunk->pieces->len &&
         (dw_tally_get_closeness_bound (bound) > get_interest (self, FALSE).closeness ||
          (with_hits && may_offer_hit (self, candidate, position))))
    {
      read_piece (self, candidate, text, position++, with_hits);
      most = MAX (most, self->scanner->most);
    }

  if (with_hits)
    prospect->most = 0;
  else if (position == text->chunk->pieces->len)
    prospect->most = MIN (prospect->most, most);
}

/* For the title that was just scanned. */
static void
score_title (DwVerifier *self)
{
  for (guint i = 0; i < self->scanner->words->len; i++)
    raise_word (self, g_array_index (self->scanner->words, DwChance, i), DW_TIER_TITLE);
  self->closeness = self->scanner->closeness;
}

DwVerifier *
dw_verifier_new (DwScanner *scanner, const DwQuery *query, const DwListed *session)
{
  DwCandidateRange range = dw_candidates_of_reading (scanner->candidates, session->reading_id);
  gboolean is_in_title =
      dw_scanner_scan (scanner, NULL, session->title, session->searched_title_length, best_of_any);
  g_autoptr (DwVerifier) self = NULL;

  if (range.first == range.end && !is_in_title && query->needles->len > 0)
    return NULL;

  self = g_new (DwVerifier, 1);
  *self = (DwVerifier){ scanner, query, session, range };
  self->prospects = g_new (Prospect, range.first != NULL ? (gsize) (range.end - range.first) : 0);
  for (const DwCandidate *at = range.first; at != range.end; at++)
    *get_prospect (self, at) = (Prospect){ FALSE, dw_scanner_get_bound (scanner, at).sum };
  self->words = g_new0 (Word, count_words (self));
  if (is_in_title)
    score_title (self);
  return update_bounds (self) ? g_steal_pointer (&self) : NULL;
}

void
dw_verifier_free (DwVerifier *self)
{
  for (guint i = 0; i < self->n_choices; i++)
    dw_hit_free (self->choices[i].hit);
  g_free (self->prospects);
  g_free (self->words);
  g_free (self);
}

static guint
get_words_bound (const DwVerifier *self)
{
  guint bound = 0;

  for (guint i = 0; i < count_words (self); i++)
    bound += self->scanner->weights[i] * self->words[i].bound;
  return bound;
}

guint
dw_verifier_get_bound (const DwVerifier *self)
{
  return get_words_bound (self) + self->closeness_bound * CLOSENESS_FACTOR;
}

guint
dw_verifier_get_least (const DwVerifier *self)
{
  guint least = self->closeness * CLOSENESS_FACTOR;

  for (guint i = 0; i < count_words (self); i++)
    {
      if (self->words[i].found == 0)
        return 0;
      least += self->scanner->weights[i] * self->words[i].found;
    }
  return least;
}

/* The word that is likeliest to lower the bound most, else G_MAXUINT. */
static guint
choose_word (const DwVerifier *self)
{
  guint chosen = G_MAXUINT;
  guint most = 0;

  for (guint i = 0; i < count_words (self); i++)
    {
      guint doubt =
          self->scanner->weights[i] * (guint) (self->words[i].bound - self->words[i].found);

      if (doubt > most)
        chosen = i;
      most = MAX (most, doubt);
    }
  return chosen;
}

gboolean
dw_verifier_is_settled (const DwVerifier *self)
{
  return choose_word (self) == G_MAXUINT && self->closeness == self->closeness_bound;
}

static void
verify_word (DwVerifier *self, guint needle)
{
  const Word *word = &self->words[needle];

  for (const DwCandidate *at = self->range.first;
       at != self->range.end && word->found < word->bound; at++)
    if (!is_scored (self, at) &&
        get_value (dw_candidates_get_chance (self->scanner->candidates, at, needle), at->tier) ==
            word->bound)
      read_chunk (self, at);
}

static void
verify_closeness (DwVerifier *self)
{
  for (const DwCandidate *at = self->range.first;
       at != self->range.end && self->closeness < self->closeness_bound; at++)
    if (!is_scored (self, at) && get_closeness_bound (self, at) == self->closeness_bound)
      read_chunk (self, at);
}

gboolean
dw_verifier_step (DwVerifier *self, DwScanner *scanner, guint cutoff)
{
  guint needle;

  self->scanner = scanner;
  self->closeness_needed =
      (cutoff - MIN (cutoff, get_words_bound (self)) + CLOSENESS_FACTOR - 1) / CLOSENESS_FACTOR;
  needle = choose_word (self);
  if (needle != G_MAXUINT)
    verify_word (self, needle);
  else
    verify_closeness (self);
  return update_bounds (self);
}

static DwHit *
make_title_hit (DwVerifier *self)
{
  DwPiece piece = { DW_EVENT_NONE, DW_EVENT_USER, DW_FIELD_TEXT, self->session->title,
                    self->session->searched_title_length };
  const DwPassage *passage;
  DwHit *hit;

  if (!dw_scanner_scan (self->scanner, NULL, piece.text, piece.length, best_of_any))
    return NULL;

  passage = dw_scanner_get_best (self->scanner);
  hit = dw_hit_new (&piece, passage->start, passage->end);
  hit->repeats_title = TRUE;
  return hit;
}

GPtrArray *
dw_verifier_list_hits (DwVerifier *self, DwScanner *scanner)
{
  GPtrArray *hits = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_hit_free);
  DwHit *title_hit;

  self->scanner = scanner;
  self->closeness_needed = 0;
  for (const DwCandidate *at = self->range.first; at != self->range.end; at++)
    if (may_offer_hit (self, at, 0))
      read_chunk (self, at);

  for (guint i = 0; i < self->n_choices; i++)
    {
      Choice *choice = &self->choices[i];

      if (i == 0 || (!choice->hit->repeats_title &&
                     dw_score_is_worth_showing (choice->merit.score, self->choices[0].merit.score)))
        g_ptr_array_add (hits, choice->hit);
      else
        dw_hit_free (choice->hit);
    }
  self->n_choices = 0;

  title_hit = hits->len == 0 ? make_title_hit (self) : NULL;
  if (title_hit != NULL)
    g_ptr_array_add (hits, title_hit);
  return hits;
}
