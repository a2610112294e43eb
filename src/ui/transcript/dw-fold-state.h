/* Which events a transcript shows, and how. It needs only the outline, so it covers a session of
 * any size without loading an event. */
#pragma once

#include "model/dw-event.h"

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
  DW_LOOK_UNFOLDED = 1 << 0,
  DW_LOOK_WHOLE = 1 << 1,      /* Long text is not cut to a preview. */
  DW_LOOK_WITH_INPUT = 1 << 2, /* An edit shows its arguments as well as its diff. */
  DW_LOOK_RUN_OPEN = 1 << 3,   /* On the first event of a run. */
  DW_LOOK_CHOICES = (1 << 4) - 1,

  /* What dw_plan_update() works out. */
  DW_LOOK_VISIBLE = 1 << 4,
  DW_LOOK_YOURS = 1 << 5,
  DW_LOOK_STARTS_TURN = 1 << 6,
  DW_LOOK_STARTS_RUN = 1 << 7, /* Of enough tool calls to fold into one line. */
  DW_LOOK_IN_RUN = 1 << 8,
  DW_LOOK_STARTS_FORK = 1 << 9, /* The first event that was not inherited. */
  DW_LOOK_ENDS_YOURS = 1 << 10, /* The last event of a turn of the person's. */
} DwLook;

/* All that decides an event's rows, besides its text. It has no padding, so memcmp() compares. */
typedef struct
{
  DwEventId event;
  guint8 kind;
  guint8 flags;
  guint16 look;
  DwEventId run_end; /* These three are 0 unless the event starts a run. */
  guint32 n_calls;
  guint32 n_failed;
} DwEntrySpec;

typedef struct
{
  GArray *outline; /* DwEventMark. */
  GArray *looks;   /* A DwLook for each event, as guint16. */
  DwChips chips;   /* None lets everything through. */
  gboolean shows_hidden;
  DwEventId last_run; /* The latest run that was opened for being at the end. */
} DwPlan;

DwPlan *dw_plan_new (void);
void dw_plan_free (DwPlan *self);

/* Choices stay with their events. Call dw_plan_update() after any change. */
void dw_plan_set_outline (DwPlan *self, GArray *outline);
void dw_plan_choose (DwPlan *self, DwEventId event, DwLook choices, gboolean on);
void dw_plan_update (DwPlan *self);

/* Changes whatever hides @event: the chips, the toggle or a folded run. It updates the plan. */
void dw_plan_uncover (DwPlan *self, DwEventId event);

static inline DwLook
dw_plan_get_look (const DwPlan *self, DwEventId event)
{
  return event < self->looks->len ? g_array_index (self->looks, guint16, event) : 0;
}

DwEntrySpec dw_plan_get_spec (const DwPlan *self, DwEventId event);

/* Whether the chips and the toggle let @event through, though its run may be folded. */
gboolean dw_plan_admits (const DwPlan *self, DwEventId event);

/* These go from @event in a @direction of 1 or -1, and give DW_EVENT_NONE at the end. Going from
 * DW_EVENT_NONE finds the first or the last. A stop is an event of the chips, or else a prompt. */
DwEventId dw_plan_step (const DwPlan *self, DwEventId event, int direction);
DwEventId dw_plan_find_stop (const DwPlan *self, DwEventId event, int direction);

/* How many events each chip has, and how many the toggle hides. */
void dw_plan_count (const DwPlan *self, guint chips[DW_N_CHIPS], guint *n_hidden);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwPlan, dw_plan_free)

G_END_DECLS
