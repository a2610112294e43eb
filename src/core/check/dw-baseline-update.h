/* Finding what a baseline lacks, in every session there is, and adding it. */
#pragma once

#include "check/dw-check.h"

G_BEGIN_DECLS

typedef struct
{
  const DwAgent *agent;
  const DwJson *rules;
  DwSample *sample;
  guint n_sessions;
  GPtrArray *builds; /* The writers' versions, sorted, and ending in NULL. */
  gint64 written_at; /* The time of the newest shape in a store's sessions. */
} DwBaselineUpdate;

/* How sessions enter a built-in baseline. */
typedef struct
{
  const char *evidence;      /* See dw_baseline_add_evidence(). */
  const char *const *builds; /* In place of those that the sessions name; may be NULL. */
  const char *note;          /* May be NULL. */
  gboolean is_common;        /* New buckets are expected of every sample. */
  gboolean allows_breaking;  /* The reader has learned them. */
} DwExtension;

/* Sessions other than the user's own. Each member may be NULL. */
typedef struct
{
  const char *const *homes;
  const char *const *record_files; /* JSON lines that lie in no store. */
  const char *stream;              /* Of those; NULL for the agent's first. */
} DwBaselineSources;

/* Reads the newest @max_sessions, or with 0 all. */
DwBaselineUpdate *dw_baseline_update_new (const DwAgent *agent, const DwBaselineSources *sources,
                                          guint max_sessions, GError **error);
void dw_baseline_update_free (DwBaselineUpdate *self);

/* The same for the user's own sessions, and the last prebump run if that did not match. */
DwBaselineUpdate *dw_baseline_update_new_for_user (DwIndex *index, const DwAgent *agent,
                                                   guint max_sessions, GError **error);

/* Whatever the baseline lacks is a finding here, even if older builds wrote it too. */
DwDiff *dw_baseline_update_diff (const DwBaselineUpdate *self, const DwBaseline *baseline);

/* Both add what a baseline lacks, but for names that look private and changes that lose something:
 * to the user's accepted changes, or to the file at @path. In a new file, all is common and nothing
 * is breaking. Accepting fails with G_IO_ERROR_NOT_SUPPORTED if every change loses something. */
gboolean dw_baseline_update_accept (const DwBaselineUpdate *self, const DwConfig *config,
                                    GError **error);
gboolean dw_baseline_update_extend (const DwBaselineUpdate *self, const char *path,
                                    const DwExtension *extension, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwBaselineUpdate, dw_baseline_update_free)

G_END_DECLS
