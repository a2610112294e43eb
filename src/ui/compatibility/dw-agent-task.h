/* What the user has asked to be done about one agent, and how that went. It does one thing at a
 * time, and outlives the widgets that show it. Main thread only.
 *
 * Read-only properties:
 *   "state"    a DwTaskState.
 *   "message"  plain text: the current step, or the outcome.
 *   "log"      a GtkTextBuffer with the steps and output of a run of the agent.
 *
 * Signals:
 *   "finished"  it is no longer busy, and the agent's result may have changed.
 *   "planned" (DwRepairPlan *plan)  a repair was found; dw_agent_task_apply_repair() applies it.
 */
#pragma once

#include "jobs/dw-job-runner.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

typedef enum
{
  DW_TASK_IDLE,
  DW_TASK_WAITING, /* For its turn to be validated. */
  DW_TASK_RUNNING,
  DW_TASK_SAVING, /* This cannot be cancelled. */

  /* The outcome shows until it is dismissed. */
  DW_TASK_SUCCEEDED,
  DW_TASK_INCONCLUSIVE,
  DW_TASK_FAILED,
} DwTaskState;

#define DW_TYPE_AGENT_TASK (dw_agent_task_get_type ())
G_DECLARE_FINAL_TYPE (DwAgentTask, dw_agent_task, DW, AGENT_TASK, GObject)

DwAgentTask *dw_agent_task_new (DwJobRunner *runner, const char *agent);

/* As the runner's current context has it. */
const DwAgent *dw_agent_task_get_agent (DwAgentTask *self);

DwTaskState dw_agent_task_get_state (DwAgentTask *self);
gboolean dw_agent_task_is_busy (DwAgentTask *self);

void dw_agent_task_wait (DwAgentTask *self);
void dw_agent_task_validate (DwAgentTask *self, gboolean is_live);

/* Downloads the release @version and tries it. The user must have agreed to that. */
void dw_agent_task_test_upgrade (DwAgentTask *self, const char *version);

void dw_agent_task_accept (DwAgentTask *self);
void dw_agent_task_undo_accept (DwAgentTask *self);
void dw_agent_task_plan_repair (DwAgentTask *self);
void dw_agent_task_apply_repair (DwAgentTask *self);
void dw_agent_task_undo_repairs (DwAgentTask *self);

void dw_agent_task_cancel (DwAgentTask *self);

/* Forgets an outcome. It does nothing while the task is busy. */
void dw_agent_task_dismiss (DwAgentTask *self);

G_END_DECLS
