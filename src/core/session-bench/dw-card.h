/* One agent's report card: a cell for each gate, with its evidence. */
#pragma once

#include "session-bench/dw-gates.h"

G_BEGIN_DECLS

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

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwCard, dw_card_free)

G_END_DECLS
