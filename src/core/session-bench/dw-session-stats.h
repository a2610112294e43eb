/* What the gates need to know of one session, from observing a pass over it. */
#pragma once

#include "session-bench/dw-naive-reader.h"
#include "session-bench/dw-session-size.h"

G_BEGIN_DECLS

typedef struct
{
  guint count;
  guint total;
} DwRatio;

/* What cannot be read from a session's main file alone. */
typedef enum
{
  DW_LACKS_TITLE = 1 << 0,
  DW_LACKS_FOLDER = 1 << 1,
  DW_LACKS_MODEL = 1 << 2,
} DwLacks;

typedef struct
{
  DwSession *session; /* As the pass gave it. */
  const DwTraits *traits;
  DwSessionSize weight;
  gboolean has_reply;   /* In words, or by a call. */
  gboolean has_records; /* FALSE for a subagent within its parent's file. */

  DwRatio timed;      /* Of the prompts, replies and calls. */
  DwRatio attributed; /* Of the replies. */
  DwRatio answered;   /* Of the calls. */
  DwRatio readable;   /* Of the reasoning. */
  gboolean has_reasoning_tokens;
  gboolean has_cost;
  gboolean has_thread;
  gboolean is_split; /* Its conversation is in more than one file. */
  char *format_version;
  DwNaiveResult naive;
  DwLacks lacks;
} DwSessionStats;

/* Both block, and fail as dw_pass_run() does. @traits must outlive the result. */
DwSessionStats *dw_session_stats_new (DwUnit *unit, const DwTraits *traits,
                                      GCancellable *cancellable, GError **error);

/* Fills in only the sums of bytes, which is much quicker. */
gboolean dw_session_size_measure (DwUnit *unit, const DwTraits *traits, DwSessionSize *weight,
                                  GCancellable *cancellable, GError **error);

void dw_session_stats_free (DwSessionStats *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwSessionStats, dw_session_stats_free)

G_END_DECLS
