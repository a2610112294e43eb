#include "compatibility/dw-agent-task.h"

#include <glib/gi18n.h>

#define PROGRESS_MS 100
#define MAX_LINES 400 /* The report's folder has the whole log. */
#define MAX_LINE_CHARS 240

/* One run of the agent. */
typedef struct
{
  const char *agent; /* Interned. */
  char *candidate;   /* A version to download, or NULL for the installed build. */
  gboolean is_live;
  gboolean uses_real_home;
  GAsyncQueue *lines;
  guint n_lines;
  int step; /* Atomic. */
} Run;

struct _DwAgentTask
{
  GObject parent_instance;
  DwJobRunner *runner;
  const char *agent; /* Interned. */
  DwTaskState state;
  char *message;
  GtkTextBuffer *log;
  GCancellable *cancellable;
  DwRepairPlan *plan;     /* The last one found, until it is applied. */
  const char *when_saved; /* The outcome of the change that is being saved. */

  Run *run; /* The one in flight. */
  guint progress_source;
};

enum
{
  PROP_STATE = 1,
  PROP_MESSAGE,
  PROP_LOG,
  N_PROPS,
};

enum
{
  FINISHED,
  PLANNED,
  N_SIGNALS,
};

static GParamSpec *properties[N_PROPS];
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (DwAgentTask, dw_agent_task, G_TYPE_OBJECT)

static const DwAgent *
find_agent (DwService *service, const char *key)
{
  return dw_context_find_agent (dw_service_get_context (service), key);
}

static void
set_state (DwAgentTask *self, DwTaskState state, const char *message)
{
  gboolean is_new = state != self->state;

  self->state = state;
  if (g_strcmp0 (message, self->message) != 0)
    {
      g_free (self->message);
      self->message = message != NULL ? g_utf8_make_valid (message, -1) : NULL;
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_MESSAGE]);
    }
  if (is_new)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_STATE]);
}

static void
begin (DwAgentTask *self, DwTaskState state, const char *message)
{
  gtk_text_buffer_set_text (self->log, "", 0);
  set_state (self, state, message);
}

static void
take_log_lines (DwAgentTask *self)
{
  GtkTextIter end;
  char *line;

  gtk_text_buffer_get_end_iter (self->log, &end);
  while ((line = g_async_queue_try_pop (self->run->lines)) != NULL)
    {
      if (!gtk_text_iter_is_start (&end))
        gtk_text_buffer_insert (self->log, &end, "\n", -1);
      gtk_text_buffer_insert (self->log, &end, line, -1);
      g_free (line);
    }
}

static void
finish (DwAgentTask *self, DwTaskState state, const char *message)
{
  if (self->run != NULL)
    take_log_lines (self);
  self->run = NULL;
  g_clear_handle_id (&self->progress_source, g_source_remove);
  set_state (self, state, message);
  g_signal_emit (self, signals[FINISHED], 0);
}

/* Running the agent */

static void
run_free (gpointer data)
{
  g_autofree Run *run = data;

  g_free (run->candidate);
  g_async_queue_unref (run->lines);
}

static void
note_step (const DwAgent *agent, DwPrebumpStep step, gpointer data)
{
  Run *run = data;

  g_atomic_int_set (&run->step, step);
  g_async_queue_push (run->lines, g_strconcat ("▸ ", dw_prebump_step_get_label (step), NULL));
}

static void
note_line (const DwAgent *agent, const char *line, gpointer data)
{
  Run *run = data;

  if (++run->n_lines <= MAX_LINES)
    g_async_queue_push (run->lines,
                        dw_text_to_line (run->n_lines < MAX_LINES ? line : "…", MAX_LINE_CHARS));
}

static gpointer
prebump_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Run *run = data;
  DwPrebumpOptions options = {
    .agents = (const char *[]){ run->agent, NULL },
    .live = run->is_live,
    .allow_real_home = run->uses_real_home,
    .on_step = note_step,
    .on_log = note_line,
    .data = run,
    .candidate = run->candidate,
    .may_download = run->candidate != NULL,
  };

  return dw_service_prebump (service, &options, cancellable, error);
}

static gboolean
progress_cb (gpointer data)
{
  DwAgentTask *self = data;

  take_log_lines (self);
  set_state (self, DW_TASK_RUNNING,
             dw_prebump_step_get_label (g_atomic_int_get (&self->run->step)));
  return G_SOURCE_CONTINUE;
}

static DwTaskState
judge (const DwPrebumpResult *result)
{
  if (result->failure != DW_FAILURE_NONE || dw_finding_array_has_breaking (result->diff->findings))
    return DW_TASK_FAILED;
  return dw_prebump_result_get_message (result) == NULL ? DW_TASK_SUCCEEDED : DW_TASK_INCONCLUSIVE;
}

static char *
describe_validation (const DwPrebumpResult *result)
{
  const char *message = dw_prebump_result_get_message (result);

  if (judge (result) == DW_TASK_FAILED)
    return g_strdup_printf (_ ("The validation failed. %s"), message);
  if (result->diff->findings->len > 0)
    return g_strdup (_ ("The new session has changes, but nothing is lost."));
  return g_strdup (message != NULL ? message
                                   : _ ("Passed. Driftwood reads what this build writes."));
}

static void
finish_validation (DwAgentTask *self, const DwPrebumpResult *result)
{
  g_autofree char *message = describe_validation (result);

  finish (self, judge (result), message);
}

static void
finish_upgrade_test (DwAgentTask *self, const DwPrebumpResult *result)
{
  g_autofree char *answer = dw_candidate_dup_answer (result, dw_agent_task_get_agent (self)->name);
  DwUpgrade upgrade = dw_prebump_result_get_upgrade (result);

  if (upgrade == DW_UPGRADE_SAFE)
    finish (self, DW_TASK_SUCCEEDED, answer);
  else if (upgrade == DW_UPGRADE_LOSSY || result->failure != DW_FAILURE_NONE)
    finish (self, DW_TASK_FAILED, answer);
  else
    finish (self, DW_TASK_INCONCLUSIVE, answer);
}

static void
prebump_done (GObject *object, GAsyncResult *task, gpointer owner)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DwPrebumpReport) report = dw_job_runner_run_finish (task, &error);

  if (report == NULL)
    finish (owner, DW_TASK_FAILED, error->message);
  else if (((const Run *) dw_job_get_data (task))->candidate != NULL)
    finish_upgrade_test (owner, report->results->pdata[0]);
  else
    finish_validation (owner, report->results->pdata[0]);
}

/* Takes @run. */
static void
start_run (DwAgentTask *self, Run *run)
{
  static const DwJob job = { DW_LANE_OWN, prebump_run, run_free,
                             (GDestroyNotify) dw_prebump_report_free };

  run->agent = self->agent;
  run->step = run->candidate != NULL ? DW_PREBUMP_STEP_DOWNLOAD : DW_PREBUMP_STEP_IDENTIFY;
  run->lines = g_async_queue_new_full (g_free);
  self->run = run;
  self->progress_source = g_timeout_add (PROGRESS_MS, progress_cb, self);
  begin (self, DW_TASK_RUNNING, dw_prebump_step_get_label (run->step));
  dw_job_runner_run_async (self->runner, &job, run, dw_cancellable_renew (&self->cancellable),
                           prebump_done, self);
}

void
dw_agent_task_wait (DwAgentTask *self)
{
  g_return_if_fail (!dw_agent_task_is_busy (self));
  begin (self, DW_TASK_WAITING, _ ("Waiting for its turn"));
}

void
dw_agent_task_validate (DwAgentTask *self, gboolean is_live)
{
  Run *run;

  g_return_if_fail (!dw_agent_task_is_busy (self) || self->state == DW_TASK_WAITING);

  run = g_new0 (Run, 1);
  run->is_live = is_live;
  run->uses_real_home = is_live && dw_agent_task_get_agent (self)->spec->prebump->real_home_session;
  start_run (self, run);
}

void
dw_agent_task_test_upgrade (DwAgentTask *self, const char *version)
{
  Run *run;

  g_return_if_fail (!dw_agent_task_is_busy (self) && version != NULL);

  run = g_new0 (Run, 1);
  run->candidate = g_strdup (version);
  start_run (self, run);
}

/* Accepting and repairing */

static gpointer
accept_run (DwService *service, gpointer agent, GCancellable *cancellable, GError **error)
{
  dw_service_accept (service, find_agent (service, agent), cancellable, error);
  return NULL;
}

static gpointer
undo_accept_run (DwService *service, gpointer agent, GCancellable *cancellable, GError **error)
{
  dw_service_undo_accept (service, find_agent (service, agent), error);
  return NULL;
}

static gpointer
apply_repair_run (DwService *service, gpointer plan, GCancellable *cancellable, GError **error)
{
  return dw_service_apply_repair (service, plan, error);
}

static gpointer
undo_repairs_run (DwService *service, gpointer agent, GCancellable *cancellable, GError **error)
{
  return dw_service_undo_repairs (service, find_agent (service, agent), error);
}

/* A change to the repairs gives the context that obeys them. */
static void
saved_cb (GObject *runner, GAsyncResult *task, gpointer owner)
{
  DwAgentTask *self = owner;
  g_autoptr (GError) error = NULL;
  g_autoptr (DwContext) context = dw_job_runner_run_finish (task, &error);

  if (context != NULL)
    dw_job_runner_set_context (self->runner, context);
  if (error != NULL)
    finish (self, DW_TASK_FAILED, error->message);
  else
    finish (self, DW_TASK_SUCCEEDED, self->when_saved);
}

static void
save (DwAgentTask *self, const DwJob *job, gconstpointer data, const char *when_saved)
{
  self->when_saved = when_saved;
  begin (self, DW_TASK_SAVING, _ ("Saving"));
  dw_job_runner_run_async (self->runner, job, (gpointer) data, NULL, saved_cb, self);
}

void
dw_agent_task_accept (DwAgentTask *self)
{
  static const DwJob job = { DW_LANE_OWN, accept_run };

  g_return_if_fail (!dw_agent_task_is_busy (self));
  save (self, &job, self->agent, _ ("The harmless changes are accepted."));
}

void
dw_agent_task_undo_accept (DwAgentTask *self)
{
  static const DwJob job = { DW_LANE_OWN, undo_accept_run };

  g_return_if_fail (!dw_agent_task_is_busy (self));
  save (self, &job, self->agent, _ ("The built-in baseline is back."));
}

void
dw_agent_task_apply_repair (DwAgentTask *self)
{
  static const DwJob job = { DW_LANE_EDIT, apply_repair_run, (GDestroyNotify) dw_repair_plan_free,
                             (GDestroyNotify) dw_context_unref };

  g_return_if_fail (!dw_agent_task_is_busy (self) && self->plan != NULL);
  save (self, &job, g_steal_pointer (&self->plan), _ ("The repair is applied."));
}

void
dw_agent_task_undo_repairs (DwAgentTask *self)
{
  static const DwJob job = { DW_LANE_EDIT, undo_repairs_run, NULL,
                             (GDestroyNotify) dw_context_unref };

  g_return_if_fail (!dw_agent_task_is_busy (self));
  save (self, &job, self->agent, _ ("The repairs are undone."));
}

static gpointer
plan_run (DwService *service, gpointer agent, GCancellable *cancellable, GError **error)
{
  return dw_service_plan_repair (service, find_agent (service, agent), cancellable, error);
}

static void
planned_cb (GObject *runner, GAsyncResult *task, gpointer owner)
{
  DwAgentTask *self = owner;
  g_autoptr (GError) error = NULL;

  g_clear_pointer (&self->plan, dw_repair_plan_free);
  self->plan = dw_job_runner_run_finish (task, &error);
  if (self->plan == NULL)
    finish (self, DW_TASK_FAILED, error->message);
  else if (dw_repair_plan_is_empty (self->plan))
    finish (self, DW_TASK_FAILED, _ ("No repair brings anything back. Please report the changes."));
  else
    {
      finish (self, DW_TASK_IDLE, NULL);
      g_signal_emit (self, signals[PLANNED], 0, self->plan);
    }
}

void
dw_agent_task_plan_repair (DwAgentTask *self)
{
  static const DwJob job = { DW_LANE_OWN, plan_run, NULL, (GDestroyNotify) dw_repair_plan_free };

  g_return_if_fail (!dw_agent_task_is_busy (self));

  begin (self, DW_TASK_RUNNING, _ ("Looking for a repair"));
  dw_job_runner_run_async (self->runner, &job, (gpointer) self->agent,
                           dw_cancellable_renew (&self->cancellable), planned_cb, self);
}

/* The object */

void
dw_agent_task_cancel (DwAgentTask *self)
{
  g_return_if_fail (DW_IS_AGENT_TASK (self));

  if (self->state != DW_TASK_WAITING && self->state != DW_TASK_RUNNING)
    return;
  dw_cancellable_clear (&self->cancellable);
  finish (self, DW_TASK_INCONCLUSIVE, _ ("Cancelled."));
}

void
dw_agent_task_dismiss (DwAgentTask *self)
{
  if (!dw_agent_task_is_busy (self))
    begin (self, DW_TASK_IDLE, NULL);
}

const DwAgent *
dw_agent_task_get_agent (DwAgentTask *self)
{
  g_return_val_if_fail (DW_IS_AGENT_TASK (self), NULL);
  return dw_context_find_agent (dw_job_runner_get_context (self->runner), self->agent);
}

DwTaskState
dw_agent_task_get_state (DwAgentTask *self)
{
  g_return_val_if_fail (DW_IS_AGENT_TASK (self), DW_TASK_IDLE);
  return self->state;
}

gboolean
dw_agent_task_is_busy (DwAgentTask *self)
{
  g_return_val_if_fail (DW_IS_AGENT_TASK (self), FALSE);
  return self->state != DW_TASK_IDLE && self->state < DW_TASK_SUCCEEDED;
}

static void
dw_agent_task_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  DwAgentTask *self = DW_AGENT_TASK (object);

  switch (id)
    {
    case PROP_STATE:
      g_value_set_uint (value, self->state);
      break;
    case PROP_MESSAGE:
      g_value_set_string (value, self->message);
      break;
    case PROP_LOG:
      g_value_set_object (value, self->log);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_agent_task_dispose (GObject *object)
{
  DwAgentTask *self = DW_AGENT_TASK (object);

  dw_cancellable_clear (&self->cancellable);
  g_clear_handle_id (&self->progress_source, g_source_remove);
  g_clear_object (&self->runner);
  g_clear_object (&self->log);
  g_clear_pointer (&self->message, g_free);
  g_clear_pointer (&self->plan, dw_repair_plan_free);
  G_OBJECT_CLASS (dw_agent_task_parent_class)->dispose (object);
}

static void
dw_agent_task_class_init (DwAgentTaskClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = dw_agent_task_get_property;
  object_class->dispose = dw_agent_task_dispose;
  properties[PROP_STATE] = g_param_spec_uint ("state", NULL, NULL, 0, DW_TASK_FAILED, 0, flags);
  properties[PROP_MESSAGE] = g_param_spec_string ("message", NULL, NULL, NULL, flags);
  properties[PROP_LOG] = g_param_spec_object ("log", NULL, NULL, GTK_TYPE_TEXT_BUFFER, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  signals[FINISHED] = g_signal_new ("finished", DW_TYPE_AGENT_TASK, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 0);
  signals[PLANNED] = g_signal_new ("planned", DW_TYPE_AGENT_TASK, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void
dw_agent_task_init (DwAgentTask *self)
{
  self->log = gtk_text_buffer_new (NULL);
  gtk_text_buffer_set_enable_undo (self->log, FALSE);
}

DwAgentTask *
dw_agent_task_new (DwJobRunner *runner, const char *agent)
{
  DwAgentTask *self;

  g_return_val_if_fail (DW_IS_JOB_RUNNER (runner) && agent != NULL, NULL);

  self = g_object_new (DW_TYPE_AGENT_TASK, NULL);
  self->runner = g_object_ref (runner);
  self->agent = g_intern_string (agent);
  return self;
}
