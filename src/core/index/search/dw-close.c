/* First as many words as some session has together are kept, the rare ones before the common. Each
 * other word is then replaced by the variant that such sessions have most, or else left out. */
#include "index/search/dw-close.h"

#include "index/search/dw-scope-private.h"
#include "index/search/dw-threads-private.h"
#include "index/search/dw-variants-private.h"
#include "index/search/dw-weights-private.h"

#include <string.h>

/* How many words may be tried with variants, and on how many sessions a variant is chosen. */
#define MAX_TRIES 6
#define ENOUGH_SESSIONS 8

/* One letter more, less or other turns most short words into different ones. That is worth trying
 * from this many letters, for a word that no session has and for one that some have. */
#define MIN_ABSENT_TO_EDIT 4
#define MIN_PRESENT_TO_EDIT 6

typedef enum
{
  UNKNOWN,
  LACKS,
  HAS,
} Presence;

typedef struct
{
  DwNeedle *original;
  guint weight;
  gboolean is_absent;
  gboolean is_kept;
  gboolean was_tried;
  gboolean is_taken_in; /* By the variant of a neighbour. */
  DwVariant variant;    /* Its text is NULL while the word is as it was typed. */

  /* Where the word, or its variant, is one of the needles. */
  DwCandidates *candidates;
  guint needle;
  guint8 *presence; /* For each session. */
} Word;

typedef struct
{
  DwScope *scope;
  GCancellable *cancellable;
  GPtrArray *candidates; /* Owns those of the words. */
  Word *words;
  GPtrArray *by_rarity; /* The words, the rarest first. */
  guint n_words;
  guint n_tries_left;
} Closer;

static DwListed *
get_session (const Closer *self, guint position)
{
  return &g_array_index (self->scope->sessions, DwListed, position);
}

static DwCandidates *
find_candidates (Closer *self, GPtrArray *needles, guint tiers)
{
  return dw_candidates_find (self->scope->index, needles, self->scope->query->tiers & tiers,
                             self->cancellable);
}

/* Reads no chunk. */
static gboolean
may_have (Closer *self, guint position, Word *word)
{
  const DwListed *session = get_session (self, position);
  DwCandidateRange range;

  if (word->presence[position] != UNKNOWN)
    return word->presence[position] == HAS;

  range = dw_candidates_of_reading (word->candidates, session->reading_id);
  for (const DwCandidate *at = range.first; at != range.end; at++)
    if (dw_candidates_get_chance (word->candidates, at, word->needle) != DW_FIT_NONE)
      return TRUE;

  word->presence[position] =
      dw_scope_title_has (self->scope, session, word->candidates->needles->pdata[word->needle])
          ? HAS
          : LACKS;
  return word->presence[position] == HAS;
}

static gboolean
has (Closer *self, guint position, Word *word)
{
  const DwListed *session = get_session (self, position);

  if (word->presence[position] == UNKNOWN)
    word->presence[position] =
        dw_scope_title_has (self->scope, session, word->candidates->needles->pdata[word->needle]) ||
                dw_candidates_count (word->candidates, session->reading_id, word->needle, 1) > 0
            ? HAS
            : LACKS;
  return word->presence[position] == HAS;
}

static gboolean
holds_for_kept (Closer *self, guint position, gboolean (*test) (Closer *, guint, Word *))
{
  for (guint i = 0; i < self->n_words; i++)
    {
      Word *word = self->by_rarity->pdata[i];

      if (word->is_kept && !test (self, position, word))
        return FALSE;
    }
  return TRUE;
}

static gboolean
is_result (Closer *self, guint position)
{
  return holds_for_kept (self, position, may_have) && holds_for_kept (self, position, has) &&
         dw_scope_admits (self->scope, get_session (self, position));
}

static gboolean
is_no_result_cb (guint position, gpointer data)
{
  return !is_result (data, position);
}

/* Whether some session has all the kept words. */
static gboolean
has_results (Closer *self)
{
  return dw_threads_spread (self->scope->sessions->len, is_no_result_cb, self);
}

/* Variants */

/* The newest sessions with the kept words vote for the variants that they have. */
typedef struct
{
  Closer *closer;
  DwCandidates *variants;
  gboolean is_in_titles;
  guint8 **ballots; /* For each session that votes, whether it has each variant. */
  int n_ballots;    /* Atomic. */
} Election;

/* NULL if the session has no variant. */
static guint8 *
dup_ballot (const Election *self, const DwListed *session)
{
  const DwCandidates *variants = self->variants;
  DwCandidateRange range = dw_candidates_of_reading (variants, session->reading_id);
  g_autofree guint8 *is_found = g_new0 (guint8, variants->needles->len);
  gboolean has_any = FALSE;

  for (guint i = 0; self->is_in_titles && i < variants->needles->len; i++)
    if (dw_scope_title_has (self->closer->scope, session, variants->needles->pdata[i]))
      has_any = is_found[i] = TRUE;

  for (const DwCandidate *at = range.first; at != range.end; at++)
    {
      const DwChance *chances = dw_candidates_get_chances (variants, at);
      g_autoptr (DwCandidateText) text = NULL;

      for (guint i = 0; i < at->n_chances; i++)
        {
          guint needle = chances[i].needle;

          if (!is_found[needle] && text == NULL)
            text = dw_candidate_text_load (variants, at);
          if (!is_found[needle] && text != NULL && dw_candidate_text_count (text, needle, 1) > 0)
            has_any = is_found[needle] = TRUE;
        }
    }
  return has_any ? g_steal_pointer (&is_found) : NULL;
}

static gboolean
vote_cb (guint position, gpointer data)
{
  Election *self = data;
  g_autofree guint8 *ballot = holds_for_kept (self->closer, position, may_have)
                                  ? dup_ballot (self, get_session (self->closer, position))
                                  : NULL;

  if (ballot == NULL || !is_result (self->closer, position))
    return TRUE;

  self->ballots[position] = g_steal_pointer (&ballot);
  return g_atomic_int_add (&self->n_ballots, 1) + 1 < ENOUGH_SESSIONS;
}

static GPtrArray *
make_needles (GPtrArray *variants)
{
  GPtrArray *needles = dw_needles_new ();

  for (guint i = 0; i < variants->len; i++)
    g_ptr_array_add (
        needles, dw_needle_new (((const DwVariant *) variants->pdata[i])->text, DW_NEEDLE_WHOLE));
  return needles;
}

/* The variant with the most votes, else NULL. */
static const DwVariant *
elect (Closer *self, GPtrArray *variants, guint tiers)
{
  guint n_sessions = self->scope->sessions->len;
  g_autoptr (GPtrArray) needles = make_needles (variants);
  g_autoptr (DwCandidates) candidates = find_candidates (self, needles, tiers);
  g_autofree guint8 **ballots = g_new0 (guint8 *, n_sessions);
  g_autofree guint *votes = g_new0 (guint, variants->len);
  Election election = { self, candidates, tiers == 1U << DW_TIER_TITLE, ballots };
  guint n_voters = 0;
  guint winner = 0;

  dw_threads_spread (n_sessions, vote_cb, &election);
  for (guint i = 0; i < n_sessions; i++)
    {
      g_autofree guint8 *ballot = ballots[i];

      /* A thread may have gone on to a later session than was needed. */
      if (ballot != NULL && n_voters++ < ENOUGH_SESSIONS)
        for (guint j = 0; j < variants->len; j++)
          votes[j] += ballot[j] * ((const DwVariant *) variants->pdata[j])->likelihood;
    }

  for (guint i = 0; i < variants->len; i++)
    if (votes[i] > votes[winner])
      winner = i;
  return n_voters > 0 ? variants->pdata[winner] : NULL;
}

static GBytes *
sign_titles (const Closer *self)
{
  g_autoptr (GString) titles = g_string_new (NULL);

  for (guint i = 0; i < self->scope->sessions->len; i++)
    g_string_append_c (g_string_append (titles, get_session (self, i)->title), '\n');
  return dw_signature_new (titles->str, titles->len);
}

/* Signatures rule out few chunks for a split word, or for all the letter edits together. */
static gboolean
is_quick (const DwVariant *variant)
{
  return variant->likelihood == DW_LIKELY && variant->kind != DW_WORD_SPLIT;
}

/* What people and models wrote is a better dictionary than what tools printed, and a smaller one.
 */
static const DwVariant *
choose_variant (Closer *self, const GArray *variants)
{
  static const struct
  {
    guint tiers;
    gboolean with_quick;
    gboolean with_others;
  } rounds[] = {
    { 1U << DW_TIER_PROMPT | 1U << DW_TIER_REPLY, TRUE, TRUE },
    { 1U << DW_TIER_TOOL, TRUE, FALSE },
    { 1U << DW_TIER_TOOL, FALSE, TRUE },
    { 1U << DW_TIER_TITLE, TRUE, TRUE },
  };
  const DwVariant *winner = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (rounds) && winner == NULL; i++)
    {
      g_autoptr (GBytes) titles =
          rounds[i].tiers == 1U << DW_TIER_TITLE ? sign_titles (self) : NULL;
      g_autoptr (GPtrArray) standing = g_ptr_array_new ();

      for (guint j = 0; j < variants->len; j++)
        {
          DwVariant *variant = &g_array_index (variants, DwVariant, j);

          if ((is_quick (variant) ? rounds[i].with_quick : rounds[i].with_others) &&
              (titles == NULL || dw_signature_admits (titles, variant->text)))
            g_ptr_array_add (standing, variant);
        }
      if (standing->len > 0)
        winner = elect (self, standing, rounds[i].tiers);
    }
  return winner;
}

static const char *
get_joinable (const Closer *self, const Word *word, int neighbour)
{
  gssize position = word - self->words + neighbour;

  return position >= 0 && position < (gssize) self->n_words && !word[neighbour].is_taken_in &&
                 word[neighbour].variant.text == NULL
             ? word[neighbour].original->text
             : NULL;
}

static void
adopt (Closer *self, Word *word, const DwVariant *variant)
{
  g_autoptr (GPtrArray) needles = dw_needles_new ();

  g_ptr_array_add (needles, dw_needle_new (variant->text, DW_NEEDLE_ANYWHERE));
  word->variant = *variant;
  word->variant.text = g_strdup (variant->text);
  word->is_kept = TRUE;
  word->candidates = find_candidates (self, needles, G_MAXUINT);
  word->needle = 0;
  memset (word->presence, UNKNOWN, self->scope->sessions->len);
  g_ptr_array_add (self->candidates, word->candidates);
  if (variant->neighbour != 0)
    {
      word[variant->neighbour].is_taken_in = TRUE;
      word[variant->neighbour].is_kept = FALSE;
    }
}

/* Keeps a word that is not kept, as a variant, if one goes with the others. */
static gboolean
replace (Closer *self, Word *word)
{
  g_autoptr (GArray) variants = NULL;
  const DwVariant *winner;

  if (self->n_tries_left == 0 || word->was_tried || word->is_taken_in)
    return FALSE;

  self->n_tries_left--;
  word->was_tried = TRUE;
  variants = dw_variants_list (
      word->original->text, get_joinable (self, word, -1), get_joinable (self, word, 1),
      word->original->n_chars >= (word->is_absent ? MIN_ABSENT_TO_EDIT : MIN_PRESENT_TO_EDIT));
  winner = choose_variant (self, variants);
  if (winner != NULL)
    adopt (self, word, winner);
  return winner != NULL;
}

/* Choosing the words */

static void
keep_present_words (Closer *self)
{
  for (Word *word = self->words; word < self->words + self->n_words; word++)
    {
      word->is_kept = TRUE;
      word->is_absent = !has_results (self);
      word->is_kept = FALSE;
    }
  for (Word *word = self->words; word < self->words + self->n_words; word++)
    word->is_kept = !word->is_absent;
}

/* Succeeds if all kept words but one go together. It would rather replace that than leave it out,
 * and rather leave out a common word than a rare one. */
static gboolean
give_up_one (Closer *self)
{
  Word *commonest = NULL;

  for (guint i = 0; i < self->n_words; i++)
    {
      Word *word = self->by_rarity->pdata[i];

      if (!word->is_kept)
        continue;
      word->is_kept = FALSE;
      if (has_results (self))
        {
          if (replace (self, word))
            return TRUE;
          commonest = word;
        }
      word->is_kept = TRUE;
    }

  if (commonest != NULL)
    commonest->is_kept = FALSE;
  return commonest != NULL;
}

static void
keep_by_rarity (Closer *self)
{
  for (guint i = 0; i < self->n_words; i++)
    self->words[i].is_kept = FALSE;
  for (guint i = 0; i < self->n_words; i++)
    {
      Word *word = self->by_rarity->pdata[i];

      word->is_kept = !word->is_absent;
      word->is_kept = word->is_kept && has_results (self);
    }
}

static void
choose_words (Closer *self)
{
  /* With no word kept, it is the filters that fail. */
  if (!has_results (self))
    {
      for (guint i = 0; i < self->n_words; i++)
        self->words[i].is_kept = TRUE;
      return;
    }

  keep_present_words (self);
  if (!has_results (self) && !give_up_one (self))
    keep_by_rarity (self);
  for (guint i = 0; i < self->n_words; i++)
    if (!((Word *) self->by_rarity->pdata[i])->is_kept)
      replace (self, self->by_rarity->pdata[i]);
}

static int
compare_rarity (gconstpointer a, gconstpointer b)
{
  guint first = (*(Word *const *) a)->weight;
  guint second = (*(Word *const *) b)->weight;

  return (first < second) - (first > second);
}

static void
closer_init (Closer *self)
{
  GPtrArray *needles = self->scope->query->needles;
  DwCandidates *candidates = find_candidates (self, needles, G_MAXUINT);
  g_autofree guint *weights = dw_weights_dup (candidates);

  self->candidates = g_ptr_array_new_with_free_func ((GDestroyNotify) dw_candidates_free);
  g_ptr_array_add (self->candidates, candidates);
  self->n_words = needles->len;
  self->words = g_new0 (Word, self->n_words);
  self->by_rarity = g_ptr_array_new ();
  for (guint i = 0; i < self->n_words; i++)
    {
      self->words[i] = (Word){ needles->pdata[i], weights[i], .candidates = candidates, .needle = i,
                               .presence = g_new0 (guint8, self->scope->sessions->len) };
      g_ptr_array_add (self->by_rarity, &self->words[i]);
    }
  g_ptr_array_sort (self->by_rarity, compare_rarity);
}

static void
closer_clear (Closer *self)
{
  for (guint i = 0; i < self->n_words; i++)
    {
      g_free (self->words[i].variant.text);
      g_free (self->words[i].presence);
    }
  g_free (self->words);
  g_ptr_array_unref (self->by_rarity);
  g_ptr_array_unref (self->candidates);
}

/* The outcome */

static void
change_free (gpointer data)
{
  g_autofree DwWordChange *change = data;

  g_free (change->from);
  g_free (change->to);
}

static DwWordChange *
change_new (const Word *word)
{
  int neighbour = word->variant.neighbour;
  DwWordChange change = { word->is_kept ? word->variant.kind : DW_WORD_LEFT_OUT, NULL,
                          g_strdup (word->variant.text), word->is_absent };

  change.from = neighbour == 0 ? g_strdup (word->original->text)
                               : g_strjoin (" ", word[MIN (neighbour, 0)].original->text,
                                            word[MAX (neighbour, 0)].original->text, NULL);
  return g_memdup2 (&change, sizeof change);
}

static void
tell_outcome (const Closer *self, DwCloseQuery *outcome)
{
  g_autoptr (GPtrArray) needles = dw_needles_new ();
  g_autoptr (GString) words = g_string_new (NULL);

  for (const Word *word = self->words; word < self->words + self->n_words; word++)
    {
      DwNeedle *needle = word->candidates->needles->pdata[word->needle];
      const char *mark = strchr (needle->text, ' ') != NULL ? "\"" : "";

      if (!word->is_taken_in && (!word->is_kept || word->variant.text != NULL))
        g_ptr_array_add (outcome->changes, change_new (word));
      if (!word->is_kept)
        continue;
      g_ptr_array_add (needles, dw_needle_ref (needle));
      g_string_append_printf (words, "%s%s%s%s", words->len > 0 ? " " : "", mark, needle->text,
                              mark);
    }

  if (outcome->changes->len > 0 && needles->len > 0)
    {
      outcome->query = dw_query_with_needles (self->scope->query, needles);
      outcome->words = g_strdup (words->str);
    }
}

DwCloseQuery *
dw_index_find_close_query (DwIndex *self, const DwQuery *query, const DwFilter *filter,
                           gboolean only_leaves_out, GCancellable *cancellable, GError **error)
{
  g_autoptr (DwCloseQuery) outcome = NULL;
  g_autoptr (DwScope) scope = NULL;
  Closer closer = { .cancellable = cancellable, .n_tries_left = only_leaves_out ? 0 : MAX_TRIES };

  g_return_val_if_fail (self != NULL && query != NULL, NULL);

  outcome = g_new0 (DwCloseQuery, 1);
  outcome->changes = g_ptr_array_new_with_free_func (change_free);
  if (query->needles->len == 0 || ((const DwNeedle *) query->needles->pdata[0])->text == NULL)
    return g_steal_pointer (&outcome);

  dw_database_begin (self);
  closer.scope = scope = dw_scope_new (self, query, filter, cancellable);
  closer_init (&closer);
  if (closer.n_words > 0)
    {
      choose_words (&closer);
      tell_outcome (&closer, outcome);
    }
  closer_clear (&closer);
  if (!dw_database_end (self, error) || g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  return g_steal_pointer (&outcome);
}

void
dw_close_query_free (DwCloseQuery *self)
{
  g_ptr_array_unref (self->changes);
  g_clear_pointer (&self->query, dw_query_unref);
  g_free (self->words);
  g_free (self);
}
