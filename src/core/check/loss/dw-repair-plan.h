/* What Driftwood can do by itself about a change to an agent's format. */
#pragma once

#include "check/dw-check.h"

G_BEGIN_DECLS

typedef struct
{
  const char *agent;  /* The key; interned. */
  GPtrArray *repairs; /* DwRepair, in the order in which they apply. */
  GPtrArray *roots;   /* DwNewRoot. */
  GArray *found;      /* For each of those, a DwLoss: what lies only there. */
  DwLoss lost;        /* Without them, in all of the agent's sessions that are listed. */
} DwRepairPlan;

/* Blocks. Each part of the plan was seen to bring something back. */
DwRepairPlan *dw_repair_plan_new (DwIndex *index, const DwAgent *agent, GCancellable *cancellable,
                                  GError **error);
void dw_repair_plan_free (DwRepairPlan *self);

gboolean dw_repair_plan_is_empty (const DwRepairPlan *self);

/* Adds it to the user's repairs. Only a context that is made afterwards has them. */
gboolean dw_repair_plan_save (const DwRepairPlan *self, const DwConfig *config, GError **error);

JsonObject *dw_repair_plan_to_json (const DwRepairPlan *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwRepairPlan, dw_repair_plan_free)

G_END_DECLS
