/* What earlier prebump runs say about the installed build. */
#pragma once

#include "agents/dw-agent.h"
#include "check/dw-verdict.h"
#include "check/report/dw-report-store.h"
#include "check/versions/dw-installed.h"
#include "fingerprint/dw-baseline.h"

G_BEGIN_DECLS

typedef struct
{
  DwAnswer matches;     /* Of this binary's newest pass or mismatch, against today's baseline. */
  JsonObject *evidence; /* Its evidence, with that diff; NULL if there is none. */
  JsonObject *failure;  /* The newest failed run, unless there is a pass. */
} DwPrebumpEvidence;

DwPrebumpEvidence *dw_prebump_evidence_find (GPtrArray *prebump_reports, const DwAgent *agent,
                                             DwInstalled *installed, const DwBaseline *baseline,
                                             GCancellable *cancellable);
void dw_prebump_evidence_free (DwPrebumpEvidence *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwPrebumpEvidence, dw_prebump_evidence_free)

G_END_DECLS
