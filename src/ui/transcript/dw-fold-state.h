/* Which events a transcript shows, and how. It needs only the outline, so it covers a session of
 * any size without loading an event. */
#pragma once

#include "driftwood.h"

G_BEGIN_DECLS

typedef enum
{
  DW_CHIP_YOU = 1 << 0,
  DW_CHIP_AGENT = 1 << 1,
  DW_CHIP_TOOLS = 1 << 2,
  DW_CHIP_ERRORS = 1 << 3,
} DwChips;

#define DW_N_CHIPS 4

typedef enum
{
  /* The user's choices. */
  DW_DISPLAY_UNFOLDED = 1 << 0,
  DW_DISPLAY_WHOLE = 1 << 1,      /* Long text is not cut to a preview. */
  DW_DISPLAY_WITH_INPUT = 1 << 2, /* A call also shows what its diff or its view stands for. */
  DW_DISPLAY_RUN_OPEN = 1 << 3,   /* On the first event of a run. */
  DW_DISPLAY_CHOICES = (1 << 4) - 1,

  /* Computed by dw_fold_state_update(). */
  DW_DISPLAY_VISIBLE = 1 << 4,
  DW_DISPLAY_YOURS = 1 << 5,
  DW_DISPLAY_STARTS_TURN = 1 << 6,
  DW_DISPLAY_STARTS_RUN = 1 << 7, /* Of enough tool calls to fold into one line. */
  DW_DISPLAY_IN_RUN = 1 << 8,
  DW_DISPLAY_STARTS_FORK = 1 << 9, /* The first event that was not inherited. */
  DW_DISPLAY_ENDS_YOURS = 1 << 10, /* The last event of a turn of the person's. */
  DW_DISPLAY_RUNNING = 1 << 15,    /* A call whose result a running agent is waiting for. */
} DwEventDisplay;

/* All that decides an event's rows, besides its text. It has no padding, so memcmp() compares. */
typedef struct
{
  DwEventId event;
  guint8 kind;
  guint8 flags;
  guint16 display;
  DwEventId run_end; /* These three are 0 unless the event starts a run. */
  guint32 n_calls;
  guint32 n_failed;
} DwEntrySpec;

typedef struct
{
  GArray *outline;  /* DwOutlineItem. */
  GArray *displays; /* A DwEventDisplay for each event, as guint16. */
  DwChips chips;    /* None lets everything through. */
  gboolean shows_hidden;
  gboolean is_running; /* The agent may be at work on the session. */
  DwEventId last_run;  /* The latest run that was opened for being at the end. */
} DwFoldState;

DwFoldState *dw_fold_state_new (void);
void dw_fold_state_free (DwFoldState *self);

/* Choices stay with their events. Call dw_fold_state_update() after any change. */
void dw_fold_state_set_outline (DwFoldState *self, GArray *outline);
void dw_fold_state_choose (DwFoldState *self, DwEventId event, DwEventDisplay choices, gboolean on);
gboolean dw_fold_state_set_running (DwFoldState *self, gboolean is_running); /* TRUE if changed. */
void dw_fold_state_update (DwFoldState *self);

/* Changes whatever hides @event: the chips, the toggle or a folded run. It updates the state. */
void dw_fold_state_uncover (DwFoldState *self, DwEventId event);

static inline DwEventDisplay
dw_fold_state_get_display (const DwFoldState *self, DwEventId event)
{
  return event < self->displays->len ? g_array_index (self->displays, guint16, event) : 0;
}

DwEntrySpec dw_fold_state_get_spec (const DwFoldState *self, DwEventId event);

/* Whether the chips and the toggle let @event through, though its run may be folded. */
gboolean dw_fold_state_admits (const DwFoldState *self, DwEventId event);

/* These go from @event in a @direction of 1 or -1, and return DW_EVENT_NONE at the end. Going from
 * DW_EVENT_NONE finds the first or the last. A stop is an event of the chips, or else a prompt. */
DwEventId dw_fold_state_step (const DwFoldState *self, DwEventId event, int direction);
DwEventId dw_fold_state_find_stop (const DwFoldState *self, DwEventId event, int direction);

/* How many events each chip has, and how many the toggle hides. */
void dw_fold_state_count (const DwFoldState *self, guint chips[DW_N_CHIPS], guint *n_hidden);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwFoldState, dw_fold_state_free)

G_END_DECLS
