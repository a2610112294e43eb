/* One agent's way through a check: its sessions, then the survey, then its member of "results". */
#pragma once

#include "check/dw-check.h"
#include "check/sessions/dw-sampling.h"
#include "check/versions/dw-version-check.h"

G_BEGIN_DECLS

typedef struct
{
  const DwAgent *agent;
  DwVersionCheck *versions;
  DwInventory *inventory;
  guint n_sealed;

  /* NULL in a daily check. */
  DwBaseline *baseline;
  GError *baseline_error; /* The user's accepted changes could not be read, and are left out. */
  DwSampling *sampling;
  JsonObject *contract;
} DwAgentCheck;

/* Looks at the agent's sessions. The survey is still to be run. */
DwAgentCheck *dw_agent_check_new (DwIndex *index, const DwAgent *agent, DwCheckMode mode,
                                  GCancellable *cancellable, GError **error);
void dw_agent_check_free (DwAgentCheck *self);

/* @prebump_reports has DwSavedReport. */
JsonObject *dw_agent_check_conclude (DwAgentCheck *self, const DwCheckOptions *options,
                                     GPtrArray *prebump_reports, GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwAgentCheck, dw_agent_check_free)

G_END_DECLS
