/* Judges the gates that a store can answer. */
#include "session-bench/dw-store-stats-private.h"

#include "base/dw-text.h"

#include <glib/gi18n.h>

#define NEWEST_FOR_DUMPS 5
#define MIN_ANSWERED_PERCENT 90 /* Some calls are interrupted. */
#define MIN_READABLE_PERCENT 10

typedef struct
{
  DwCard *card;
  DwCell *cell;
  const DwStoreStats *stats;
  const DwThresholds *thresholds;
} Judge;

/* One session's part in a gate. */
typedef DwRatio (*RatioFunc) (const DwSampled *sampled);

static DwRatio
one (gboolean holds)
{
  return (DwRatio){ holds != FALSE, 1 };
}

static void
point_to (const Judge *self, const DwSessionStats *session_stats)
{
  if (self->cell->session == NULL && session_stats->session->id != NULL)
    self->cell->session = dw_session_dup_name (session_stats->session);
}

/* Also points to the newest session that falls short. */
static DwRatio
sum (const Judge *self, RatioFunc func)
{
  DwRatio all = { 0 };

  DW_STORE_STATS_FOREACH (sampled, self->stats)
    {
      DwRatio part = func (sampled);

      all.count += part.count;
      all.total += part.total;
      if (part.count < part.total)
        point_to (self, sampled->session_stats);
    }

  self->cell->value = all.count;
  self->cell->total = all.total;
  return all;
}

static void
note_count (const Judge *self, const char *label, guint count)
{
  if (count > 0)
    dw_cell_add_note (self->cell, "%s %u", label, count);
}

static DwCellState
require_percent (DwRatio ratio, guint percent)
{
  return dw_cell_state_for ((guint64) ratio.count * 100 >= (guint64) ratio.total * percent);
}

/* Whether any layout in the sample has a place for reasoning. */
static gboolean
can_store_reasoning (const Judge *self)
{
  DW_STORE_STATS_FOREACH (sampled, self->stats)
    if (sampled->session_stats->traits->spec->reasoning)
      return TRUE;
  return FALSE;
}

static gboolean
can_store_threads (const Judge *self)
{
  DW_STORE_STATS_FOREACH (sampled, self->stats)
    if (sampled->session_stats->traits->spec->threads)
      return TRUE;
  return FALSE;
}

static void
judge_share (const Judge *self)
{
  const DwStoreStats *stats = self->stats;

  if (stats->total_bytes > 0)
    {
      g_autofree char *size = g_format_size ((guint64) stats->total_bytes);

      dw_card_judge_share (self->card, self->thresholds,
                           100 * (double) stats->content_bytes / (double) stats->total_bytes);
      dw_cell_add_note (self->cell,
                        ngettext ("Measured over %s in %u session.",
                                  "Measured over %s in %u sessions.",
                                  stats->n_sessions - stats->n_unread),
                        size, stats->n_sessions - stats->n_unread);
    }
  else if (stats->n_sessions > stats->n_unread)
    dw_cell_set (self->cell, DW_CELL_NOT_RUN,
                 _ ("Content bytes cannot be counted in this format."));

  if (stats->n_unread > 0)
    dw_cell_add_note (self->cell,
                      ngettext ("%u session could not be read: %s",
                                "%u sessions could not be read, the first because: %s",
                                stats->n_unread),
                      stats->n_unread, stats->unread_cause);

  DW_STORE_STATS_FOREACH (sampled, self->stats)
    if (100 * (double) sampled->session_stats->stored.content_bytes <
        self->thresholds->min_content_share * (double) sampled->session_stats->stored.total_bytes)
      point_to (self, sampled->session_stats);
}

static void
note_unknown (const Judge *self, const DwLargest *unknown, GHashTable *noted)
{
  g_autofree char *size = dw_card_format_bytes ((double) unknown->bytes);

  if (unknown->kind != NULL && (double) unknown->bytes > self->thresholds->max_fixed_record_bytes &&
      g_hash_table_add (noted, unknown->kind))
    dw_cell_add_note (self->cell, _ ("Not scored: a record of the unknown kind “%s” takes %s."),
                      unknown->kind, size);
}

static void
judge_dumps (const Judge *self)
{
  g_autoptr (GHashTable) noted = g_hash_table_new (g_str_hash, g_str_equal);
  const DwSessionStats *largest = NULL;

  DW_STORE_STATS_FOREACH (sampled, self->stats)
    if (sampled->position < NEWEST_FOR_DUMPS)
      {
        const DwSessionSize *stored = &sampled->session_stats->stored;

        note_unknown (self, &stored->unknown, noted);
        if (stored->bookkeeping.bytes > (largest != NULL ? largest->stored.bookkeeping.bytes : 0))
          largest = sampled->session_stats;
      }

  dw_card_judge_dump (self->card, self->thresholds,
                      largest != NULL ? (double) largest->stored.bookkeeping.bytes : -1);
  if (largest == NULL)
    return;

  dw_cell_add_note (self->cell, _ ("Its kind is “%s”."), largest->stored.bookkeeping.kind);
  point_to (self, largest);
}

static DwRatio
get_timed (const DwSampled *sampled)
{
  return sampled->session_stats->timed;
}

static void
judge_times (const Judge *self)
{
  DwRatio timed = sum (self, get_timed);

  if (timed.total > 0)
    dw_cell_set (self->cell, require_percent (timed, 100),
                 _ ("Prompts, replies and calls with a time of their own: %u of %u."), timed.count,
                 timed.total);
}

static DwRatio
get_attributed (const DwSampled *sampled)
{
  return sampled->session_stats->attributed;
}

static void
judge_models (const Judge *self)
{
  DwRatio attributed = sum (self, get_attributed);

  if (attributed.total > 0)
    dw_cell_set (self->cell, require_percent (attributed, 100),
                 _ ("Replies that a record ties to a model: %u of %u."), attributed.count,
                 attributed.total);
}

static DwRatio
has_tokens (const DwSampled *sampled)
{
  return one (sampled->session_stats->session->has_tokens);
}

static void
judge_tokens (const Judge *self)
{
  DwRatio counted = sum (self, has_tokens);

  dw_cell_set (self->cell, dw_cell_state_for (counted.count > 0),
               _ ("Sessions with token counts: %u of %u."), counted.count, counted.total);
}

static DwRatio
has_cost (const DwSampled *sampled)
{
  return one (sampled->session_stats->has_cost);
}

static void
judge_cost (const Judge *self)
{
  DwRatio priced = sum (self, has_cost);

  dw_cell_set (self->cell, dw_cell_state_for (priced.count > 0),
               _ ("Sessions in which the agent wrote a dollar amount: %u of %u."), priced.count,
               priced.total);
}

static DwRatio
get_answered (const DwSampled *sampled)
{
  return sampled->session_stats->answered;
}

static void
judge_calls (const Judge *self)
{
  DwRatio answered = sum (self, get_answered);

  if (answered.total == 0)
    dw_cell_set (self->cell, DW_CELL_NOT_RUN, _ ("These sessions have no tool calls."));
  else
    dw_cell_set (self->cell, require_percent (answered, MIN_ANSWERED_PERCENT),
                 _ ("Tool calls with a stored result: %u of %u. It takes %u%% to pass."),
                 answered.count, answered.total, MIN_ANSWERED_PERCENT);
}

static DwRatio
get_readable (const DwSampled *sampled)
{
  return sampled->session_stats->readable;
}

static void
judge_reasoning (const Judge *self)
{
  DwRatio readable = sum (self, get_readable);

  if (readable.total > 0)
    {
      dw_cell_set (self->cell, require_percent (readable, MIN_READABLE_PERCENT),
                   _ ("Reasoning records with readable text: %u of %u. It takes %u%% to pass."),
                   readable.count, readable.total, MIN_READABLE_PERCENT);
      return;
    }

  if (!can_store_reasoning (self))
    dw_cell_set (self->cell, DW_CELL_FAIL, _ ("The format has no place for reasoning."));
  else
    dw_cell_set (self->cell, DW_CELL_NOT_RUN, _ ("These sessions show no sign of reasoning."));

  DW_STORE_STATS_FOREACH (sampled, self->stats)
    if (sampled->session_stats->has_reasoning_tokens)
      {
        dw_cell_set (self->cell, DW_CELL_FAIL,
                     _ ("The usage shows reasoning tokens, but no reasoning was kept."));
        point_to (self, sampled->session_stats);
      }
}

static DwRatio
has_thread (const DwSampled *sampled)
{
  return one (sampled->is_subagent || sampled->session_stats->has_thread);
}

static void
judge_threads (const Judge *self)
{
  DwRatio linked = sum (self, has_thread);

  if (linked.count > 0)
    dw_cell_set (self->cell, DW_CELL_PASS,
                 _ ("Sessions with a branch, or a link to a parent or a subagent: %u of %u."),
                 linked.count, linked.total);
  else if (!can_store_threads (self))
    dw_cell_set (self->cell, DW_CELL_FAIL,
                 _ ("The format has no way to record a branch, a fork or a subagent."));
  else
    dw_cell_set (self->cell, DW_CELL_NOT_RUN,
                 _ ("These sessions have no branch, fork or subagent."));
}

static DwRatio
has_version (const DwSampled *sampled)
{
  const DwSessionStats *session_stats = sampled->session_stats;

  return session_stats->has_records ? one (session_stats->format_version != NULL) : (DwRatio){ 0 };
}

GStrv
dw_store_gates_dup_versions (const DwStoreStats *stats)
{
  g_autoptr (GHashTable) versions = g_hash_table_new (g_str_hash, g_str_equal);

  DW_STORE_STATS_FOREACH (sampled, stats)
    if (sampled->session_stats->format_version != NULL)
      g_hash_table_add (versions, sampled->session_stats->format_version);
  return dw_text_dup_sorted_keys (versions);
}

static void
judge_version (const Judge *self)
{
  g_auto (GStrv) versions = dw_store_gates_dup_versions (self->stats);
  g_autofree char *list = g_strjoinv (", ", versions);
  DwRatio versioned = sum (self, has_version);

  if (versioned.total > 0)
    dw_cell_set (self->cell, require_percent (versioned, 100),
                 _ ("Sessions that name a format version: %u of %u."), versioned.count,
                 versioned.total);
  if (*list != '\0')
    dw_cell_add_note (self->cell, _ ("Format versions: %s."), list);
}

static DwRatio
is_plain (const DwSampled *sampled)
{
  return one (sampled->session_stats->stored.binary == NULL);
}

static void
judge_plainness (const Judge *self)
{
  DwRatio plain = sum (self, is_plain);
  guint n_compressed = self->stats->n_compressed;

  dw_cell_set (self->cell, require_percent (plain, 100),
               _ ("Sessions stored as plain text or JSON: %u of %u."), plain.count, plain.total);
  DW_STORE_STATS_FOREACH (sampled, self->stats)
    if (sampled->session_stats->stored.binary != NULL && self->cell->notes->len == 0)
      dw_cell_add_note (self->cell, _ ("“%s” is not UTF-8 text."),
                        sampled->session_stats->stored.binary);

  if (n_compressed > 0)
    dw_cell_add_note (self->cell,
                      ngettext ("%u session is in a compressed archive, which is not scored.",
                                "%u sessions are in compressed archives, which are not scored.",
                                n_compressed),
                      n_compressed);
}

static DwRatio
is_tailable (const DwSampled *sampled)
{
  const DwSessionStats *session_stats = sampled->session_stats;

  return one (session_stats->traits->spec->appended && !session_stats->is_split);
}

static void
judge_tailing (const Judge *self)
{
  DwRatio tailable = sum (self, is_tailable);
  guint n_split = 0;

  dw_cell_set (self->cell, require_percent (tailable, 100),
               _ ("Sessions in one file that is appended to, line by line: %u of %u."),
               tailable.count, tailable.total);
  DW_STORE_STATS_FOREACH (sampled, self->stats)
    n_split += sampled->session_stats->is_split != FALSE;
  note_count (self, _ ("Conversations that are spread over several files:"), n_split);
}

static DwRatio
is_naive_safe (const DwSampled *sampled)
{
  const DwNaiveResult *naive = &sampled->session_stats->naive;

  return naive->is_judged ? one (naive->n_repeated + naive->n_abandoned + naive->n_missed == 0)
                          : (DwRatio){ 0 };
}

static void
judge_naive_reading (const Judge *self)
{
  DwRatio safe = sum (self, is_naive_safe);
  DwNaiveResult all = { 0 };

  if (safe.total == 0)
    {
      dw_cell_set (self->cell, DW_CELL_NOT_RUN,
                   _ ("No obvious way to read these sessions is known."));
      return;
    }

  DW_STORE_STATS_FOREACH (sampled, self->stats)
    {
      all.n_repeated += sampled->session_stats->naive.n_repeated;
      all.n_abandoned += sampled->session_stats->naive.n_abandoned;
      all.n_missed += sampled->session_stats->naive.n_missed;
    }

  dw_cell_set (self->cell, require_percent (safe, 100),
               _ ("Sessions that read right in the obvious way: %u of %u."), safe.count,
               safe.total);
  note_count (self, _ ("Messages that it repeats:"), all.n_repeated);
  note_count (self, _ ("Messages that it takes from abandoned branches:"), all.n_abandoned);
  note_count (self, _ ("Messages that it misses:"), all.n_missed);
}

static DwRatio
is_self_contained (const DwSampled *sampled)
{
  return sampled->is_subagent ? (DwRatio){ 0 } : one (sampled->session_stats->lacks == 0);
}

static guint
count_lacking (const Judge *self, DwLacks fact)
{
  guint count = 0;

  DW_STORE_STATS_FOREACH (sampled, self->stats)
    count += !sampled->is_subagent && (sampled->session_stats->lacks & fact) != 0;
  return count;
}

static void
judge_containment (const Judge *self)
{
  DwRatio whole = sum (self, is_self_contained);

  if (whole.total > 0)
    dw_cell_set (self->cell, require_percent (whole, 100),
                 _ ("Sessions that need no second file and no guess: %u of %u."), whole.count,
                 whole.total);
  note_count (self, _ ("Titles that are in another file:"), count_lacking (self, DW_LACKS_TITLE));
  note_count (self, _ ("Folders that are in another file, guessed or missing:"),
              count_lacking (self, DW_LACKS_FOLDER));
  note_count (self, _ ("Models that are in another file:"), count_lacking (self, DW_LACKS_MODEL));
}

static const struct
{
  DwGateId gate;
  void (*judge) (const Judge *self);
} judges[] = {
  { DW_GATE_S2, judge_share },         { DW_GATE_S3, judge_dumps },
  { DW_GATE_C1, judge_times },         { DW_GATE_C2, judge_models },
  { DW_GATE_C3, judge_tokens },        { DW_GATE_C4, judge_cost },
  { DW_GATE_C5, judge_calls },         { DW_GATE_C6, judge_reasoning },
  { DW_GATE_C7, judge_threads },       { DW_GATE_T2, judge_version },
  { DW_GATE_O1, judge_plainness },     { DW_GATE_O2, judge_tailing },
  { DW_GATE_P1, judge_naive_reading }, { DW_GATE_P3, judge_containment },
};

void
dw_store_gates_judge (DwCard *card, const DwStoreStats *stats, const DwThresholds *thresholds,
                      const char *today)
{
  for (gsize i = 0; i < G_N_ELEMENTS (judges); i++)
    {
      DwCell *cell = &card->cells[judges[i].gate];
      Judge self = { card, cell, stats, thresholds };

      dw_cell_set (cell, DW_CELL_NOT_RUN, _ ("No session on this computer can show it."));
      if (stats->sample->len == 0 && (judges[i].gate != DW_GATE_S2 || stats->n_sessions == 0))
        continue;

      judges[i].judge (&self);
      cell->origin = DW_CELL_MEASURED;
      cell->date = g_strdup (today);
      cell->version = g_strdup (card->version);
      if (cell->state != DW_CELL_FAIL)
        g_clear_pointer (&cell->session, g_free);
      else if (stats->sample->len > 0)
        point_to (&self, g_array_index (stats->sample, DwSampled, 0).session_stats);
    }
}
