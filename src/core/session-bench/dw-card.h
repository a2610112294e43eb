/* The gates of Session-Bench v0.3, which grades the record that a coding agent leaves on disk, and
 * one agent's report card: a cell for each gate, with its evidence. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  DW_GATE_S1,
  DW_GATE_S2,
  DW_GATE_S3,
  DW_GATE_C1,
  DW_GATE_C2,
  DW_GATE_C3,
  DW_GATE_C4,
  DW_GATE_C5,
  DW_GATE_C6,
  DW_GATE_C7,
  DW_GATE_T1,
  DW_GATE_T2,
  DW_GATE_T3,
  DW_GATE_O1,
  DW_GATE_O2,
  DW_GATE_O3,
  DW_GATE_O4,
  DW_GATE_P1,
  DW_GATE_P2,
  DW_GATE_P3,
  DW_N_GATES,
} DwGateId;

/* In all of these, the texts are not yet translated. */
typedef struct
{
  const char *id;
  const char *name;
  const char *rule;
} DwGate;

/* A run of gates. Its name is also its key in JSON. */
typedef struct
{
  const char *name;
  DwGateId first;
  DwGateId last;
} DwArea;

/* Something that a user may want of a format, and the gates that give it. */
typedef struct
{
  const char *name;
  guint n_gates;
  DwGateId gates[2];
} DwNeed;

#define DW_N_AREAS 5
#define DW_N_NEEDS 4

extern const DwGate dw_gates[DW_N_GATES];
extern const DwArea dw_areas[DW_N_AREAS];
extern const DwNeed dw_needs[DW_N_NEEDS];

/* DW_N_GATES if there is none. @id may be NULL. */
DwGateId dw_gate_find (const char *id);

typedef enum
{
  DW_CELL_NOT_RUN, /* Could not be judged. This alone makes a rank provisional. */
  DW_CELL_PASS,
  DW_CELL_FAIL,
  DW_CELL_NOT_APPLICABLE,
  DW_CELL_UNTESTED,
} DwCellState;

typedef enum
{
  DW_CELL_NO_ORIGIN,
  DW_CELL_PUBLISHED, /* On the published board. The others are on the local one. */
  DW_CELL_MEASURED,
  DW_CELL_PROBED,
  DW_CELL_CITED,
} DwCellOrigin;

/* Any string may be NULL. */
typedef struct
{
  DwCellState state;
  DwCellOrigin origin;
  char *date;    /* An ISO 8601 day. */
  char *version; /* Of the agent that the evidence is about. */
  char *message; /* The evidence, translated. */
  GPtrArray *notes;
  char *session; /* "agent:id" of one that shows a failure. */
  char *link;
  double value; /* What was measured or counted; negative if nothing was. */
  double total; /* What a count is out of; likewise. */
} DwCell;

typedef struct
{
  guint cleared;
  guint scored;
  guint not_run;
} DwScore;

typedef struct
{
  char *id;
  char *name;
  char *version; /* May be NULL, like @format. */
  char *format;
  guint n_sessions; /* On the local board. */
  guint n_sampled;
  DwCell cells[DW_N_GATES];

  /* Set by dw_board_rank(). The range is for a provisional rank only; 0 is none. */
  DwScore score;
  guint rank;
  guint rank_best;
  guint rank_worst;
} DwCard;

DwCard *dw_card_new (const char *id, const char *name);
void dw_card_free (DwCard *self);

/* Applies the rules between gates: T3 depends on T2, and P2 is never scored. */
void dw_card_settle (DwCard *self);

DwScore dw_card_count (const DwCard *self, DwGateId first, DwGateId last);
gboolean dw_card_meets (const DwCard *self, const DwNeed *need);

/* "S1 C4": the gates in that state. */
char *dw_card_dup_gates (const DwCard *self, DwCellState state);

/* "3", "5†" if provisional, or a dash. */
char *dw_card_dup_rank (const DwCard *self);

/* "3–6", or NULL. */
char *dw_card_dup_range (const DwCard *self);

void dw_cell_set (DwCell *self, DwCellState state, const char *format, ...) G_GNUC_PRINTF (3, 4);
void dw_cell_add_note (DwCell *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Translated: "Measured · 2026-12-26 · version 1.10.0". Empty for a cell with no origin. */
char *dw_cell_dup_source (const DwCell *self);

static inline DwCellState
dw_cell_state_for (gboolean passes)
{
  return passes ? DW_CELL_PASS : DW_CELL_FAIL;
}

/* Names are for JSON, and labels are translated. */
const char *dw_cell_state_get_name (DwCellState state);
const char *dw_cell_state_get_label (DwCellState state);
const char *dw_cell_origin_get_name (DwCellOrigin origin);

/* The three gates that are computed from a number, alike on both boards. */
typedef struct
{
  double max_probe_bytes;
  double min_content_share; /* In percent. */
  double max_fixed_record_bytes;
} DwThresholds;

void dw_card_judge_probe (DwCard *card, const DwThresholds *thresholds, double bytes);
void dw_card_judge_share (DwCard *card, const DwThresholds *thresholds, double percent);

/* Negative @bytes mean that a search found no bookkeeping. */
void dw_card_judge_dump (DwCard *card, const DwThresholds *thresholds, double bytes);

/* With the locale's separators. */
char *dw_card_format_bytes (double bytes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwCard, dw_card_free)

G_END_DECLS
