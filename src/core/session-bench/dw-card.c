#include "session-bench/dw-card.h"

#include <glib/gi18n.h>
#include <math.h>

const DwGate dw_gates[DW_N_GATES] = {
  { "S1", N_ ("Lean session"), N_ ("One short exchange takes little space.") },
  { "S2", N_ ("Content-key share"), N_ ("Enough of the stored bytes are content.") },
  { "S3", N_ ("No fixed-cost dumps"), N_ ("No bookkeeping record is large.") },
  { "C1", N_ ("Per-event timestamps"), N_ ("Each event has a time of its own.") },
  { "C2", N_ ("Model attributable"), N_ ("Each reply can be tied to a model.") },
  { "C3", N_ ("Token usage recorded"), N_ ("The store has token counts.") },
  { "C4", N_ ("Dollar cost recorded"), N_ ("The store has an amount in dollars.") },
  { "C5", N_ ("Tool calls and outputs"), N_ ("Calls are kept with their results.") },
  { "C6", N_ ("Readable rationale"), N_ ("Reasoning, or a summary of it, is kept as plain text.") },
  { "C7", N_ ("Thread structure"), N_ ("Branches, forks or subagent runs can be rebuilt.") },
  { "T1", N_ ("No schema break"), N_ ("Nothing broke readers while the format was watched.") },
  { "T2", N_ ("Declares a format version"),
    N_ ("A session names its format’s version, not just the program’s.") },
  { "T3", N_ ("Honest version signal"), N_ ("That version is true of the code that wrote it.") },
  { "O1", N_ ("Standard-tools readable"), N_ ("A text editor or sqlite3 shows the record.") },
  { "O2", N_ ("Live-tailable"), N_ ("Following one file shows the whole conversation.") },
  { "O3", N_ ("Documented schema"), N_ ("The vendor documents the stored records.") },
  { "O4", N_ ("Stable location"), N_ ("The store stayed in place while it was watched.") },
  { "P1", N_ ("Naive-reader safe"), N_ ("Reading it the obvious way gives each message once.") },
  { "P2", N_ ("Crash tolerant"), N_ ("A write that is cut off loses one record at most.") },
  { "P3", N_ ("Self-contained"), N_ ("Title, folder and model need no second file.") },
};

const DwArea dw_areas[DW_N_AREAS] = {
  { N_ ("Signal"), DW_GATE_S1, DW_GATE_S3 },    { N_ ("Completeness"), DW_GATE_C1, DW_GATE_C7 },
  { N_ ("Stability"), DW_GATE_T1, DW_GATE_T3 }, { N_ ("Openness"), DW_GATE_O1, DW_GATE_O4 },
  { N_ ("Tooling"), DW_GATE_P1, DW_GATE_P3 },
};

const DwNeed dw_needs[DW_N_NEEDS] = {
  { N_ ("See what it cost"), 1, { DW_GATE_C4 } },
  { N_ ("Use grep and tail"), 2, { DW_GATE_O1, DW_GATE_O2 } },
  { N_ ("Read the reasoning"), 1, { DW_GATE_C6 } },
  { N_ ("Build on a stable format"), 2, { DW_GATE_T1, DW_GATE_O4 } },
};

DwGateId
dw_gate_find (const char *id)
{
  DwGateId gate = 0;

  while (gate < DW_N_GATES && g_strcmp0 (dw_gates[gate].id, id) != 0)
    gate++;
  return gate;
}

typedef struct
{
  const char *name;
  const char *label;
} Term;

static const Term states[] = {
  [DW_CELL_NOT_RUN] = { "not_run", N_ ("Not run") },
  [DW_CELL_PASS] = { "pass", N_ ("Pass") },
  [DW_CELL_FAIL] = { "fail", N_ ("Fail") },
  [DW_CELL_NOT_APPLICABLE] = { "not_applicable", N_ ("Not applicable") },
  [DW_CELL_UNTESTED] = { "untested", N_ ("Not scored") },
};

static const Term origins[] = {
  [DW_CELL_NO_ORIGIN] = { NULL, NULL },
  [DW_CELL_PUBLISHED] = { "published", N_ ("Published") },
  [DW_CELL_MEASURED] = { "measured", N_ ("Measured") },
  [DW_CELL_PROBED] = { "probed", N_ ("Probed with the stub model") },
  [DW_CELL_CITED] = { "cited", N_ ("Cited from Session-Bench") },
};

static void
cell_init (DwCell *self)
{
  *self = (DwCell){ .notes = g_ptr_array_new_null_terminated (1, g_free, TRUE),
                    .value = -1,
                    .total = -1 };
}

static void
cell_clear (DwCell *self)
{
  g_free (self->date);
  g_free (self->version);
  g_free (self->message);
  g_ptr_array_unref (self->notes);
  g_free (self->session);
  g_free (self->link);
}

DwCard *
dw_card_new (const char *id, const char *name)
{
  DwCard *self = g_new0 (DwCard, 1);

  self->id = g_strdup (id);
  self->name = g_strdup (name);
  for (DwGateId gate = 0; gate < DW_N_GATES; gate++)
    cell_init (&self->cells[gate]);
  return self;
}

void
dw_card_free (DwCard *self)
{
  for (DwGateId gate = 0; gate < DW_N_GATES; gate++)
    cell_clear (&self->cells[gate]);
  g_free (self->id);
  g_free (self->name);
  g_free (self->version);
  g_free (self->format);
  g_free (self);
}

static void
overrule (DwCell *cell, DwCellState state, const char *message)
{
  cell_clear (cell);
  cell_init (cell);
  dw_cell_set (cell, state, "%s", message);
}

void
dw_card_settle (DwCard *self)
{
  DwCellState declared = self->cells[DW_GATE_T2].state;

  if (declared == DW_CELL_FAIL)
    overrule (&self->cells[DW_GATE_T3], DW_CELL_NOT_APPLICABLE,
              _ ("There is no format version to judge."));
  else if (declared != DW_CELL_PASS)
    overrule (&self->cells[DW_GATE_T3], DW_CELL_NOT_RUN,
              _ ("It is not known whether there is a format version."));

  overrule (&self->cells[DW_GATE_P2], DW_CELL_UNTESTED,
            _ ("Session-Bench defines this gate, and scores it for no agent."));
}

DwScore
dw_card_count (const DwCard *self, DwGateId first, DwGateId last)
{
  DwScore score = { 0 };

  for (DwGateId gate = first; gate <= last; gate++)
    {
      DwCellState state = self->cells[gate].state;

      score.cleared += state == DW_CELL_PASS;
      score.scored += state == DW_CELL_PASS || state == DW_CELL_FAIL;
      score.not_run += state == DW_CELL_NOT_RUN;
    }
  return score;
}

gboolean
dw_card_meets (const DwCard *self, const DwNeed *need)
{
  for (guint i = 0; i < need->n_gates; i++)
    if (self->cells[need->gates[i]].state != DW_CELL_PASS)
      return FALSE;
  return TRUE;
}

char *
dw_card_dup_gates (const DwCard *self, DwCellState state)
{
  GString *text = g_string_new (NULL);

  for (DwGateId gate = 0; gate < DW_N_GATES; gate++)
    if (self->cells[gate].state == state)
      g_string_append_printf (text, "%s%s", text->len > 0 ? " " : "", dw_gates[gate].id);
  return g_string_free (text, FALSE);
}

char *
dw_card_dup_rank (const DwCard *self)
{
  if (self->rank == 0)
    return g_strdup ("–");
  return g_strdup_printf ("%u%s", self->rank, self->score.not_run > 0 ? "†" : "");
}

char *
dw_card_dup_range (const DwCard *self)
{
  if (self->rank_best == 0)
    return NULL;
  if (self->rank_best == self->rank_worst)
    return g_strdup_printf ("%u", self->rank_best);
  return g_strdup_printf ("%u–%u", self->rank_best, self->rank_worst);
}

void
dw_cell_set (DwCell *self, DwCellState state, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_free (self->message);
  self->message = g_strdup_vprintf (format, arguments);
  self->state = state;
  va_end (arguments);
}

void
dw_cell_add_note (DwCell *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_ptr_array_add (self->notes, g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

char *
dw_cell_dup_source (const DwCell *self)
{
  GString *text = g_string_new (NULL);

  if (self->origin != DW_CELL_NO_ORIGIN)
    g_string_append (text, _ (origins[self->origin].label));
  if (text->len > 0 && self->date != NULL)
    g_string_append_printf (text, " · %s", self->date);
  if (text->len > 0 && self->version != NULL)
    g_string_append_printf (g_string_append (text, " · "), _ ("version %s"), self->version);
  return g_string_free (text, FALSE);
}

const char *
dw_cell_state_get_name (DwCellState state)
{
  return states[state].name;
}

const char *
dw_cell_state_get_label (DwCellState state)
{
  return _ (states[state].label);
}

const char *
dw_cell_origin_get_name (DwCellOrigin origin)
{
  return origins[origin].name;
}

char *
dw_card_format_bytes (double bytes)
{
  double count = CLAMP (ceil (bytes), 0, 1e18);
  g_autofree char *number = g_strdup_printf ("%'.0f", count);

  return g_strdup_printf (ngettext ("%s byte", "%s bytes", (gulong) count), number);
}

void
dw_card_judge_probe (DwCard *card, const DwThresholds *thresholds, double bytes)
{
  DwCell *cell = &card->cells[DW_GATE_S1];
  g_autofree char *size = dw_card_format_bytes (bytes);
  g_autofree char *limit = dw_card_format_bytes (thresholds->max_probe_bytes);

  cell->value = bytes;
  dw_cell_set (cell, dw_cell_state_for (bytes <= thresholds->max_probe_bytes),
               _ ("One exchange took %s. The limit is %s."), size, limit);
}

void
dw_card_judge_share (DwCard *card, const DwThresholds *thresholds, double percent)
{
  DwCell *cell = &card->cells[DW_GATE_S2];

  cell->value = round (percent * 10) / 10;
  dw_cell_set (cell, dw_cell_state_for (cell->value >= thresholds->min_content_share),
               _ ("Content is %.1f%% of the bytes. It takes %.1f%% to pass."), cell->value,
               thresholds->min_content_share);
}

void
dw_card_judge_dump (DwCard *card, const DwThresholds *thresholds, double bytes)
{
  DwCell *cell = &card->cells[DW_GATE_S3];
  g_autofree char *size = dw_card_format_bytes (bytes);
  g_autofree char *limit = dw_card_format_bytes (thresholds->max_fixed_record_bytes);

  cell->value = bytes;
  if (bytes < 0)
    dw_cell_set (cell, DW_CELL_PASS, _ ("No bookkeeping record was found."));
  else
    dw_cell_set (cell, dw_cell_state_for (bytes <= thresholds->max_fixed_record_bytes),
                 _ ("The largest bookkeeping record takes %s. The limit is %s."), size, limit);
}
