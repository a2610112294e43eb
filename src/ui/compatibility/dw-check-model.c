#include "compatibility/dw-check-model.h"

#include "common/dw-widget-util.h"
#include "jobs/dw-reloader.h"

#include <glib/gi18n.h>

/* While an agent writes without a break, local checks take a small share of one core. */
#define REST_FACTOR 20
#define LONGEST_REST_MS 60000
#define PROGRESS_MS 100
#define NO_REVISION (-1)

/* One check, local or full. */
typedef struct
{
  gint64 revision; /* Of the index. A local check does nothing if that is still the same. */

  GMutex lock; /* For the next two. */
  char *activity;
  double fraction;
} Check;

struct _DwCheckModel
{
  GObject parent_instance;
  DwJobRunner *runner;
  DwRefresher *refresher;
  DwReloader *reloader; /* Of local checks. */
  DwCheckReport *report;
  GListStore *results;
  gint64 revision;
  gboolean is_forced; /* The next local check runs even if the index is unchanged. */
  char *error;

  /* While a full check runs. */
  Check *check;
  GCancellable *cancellable;
  guint progress_source;
  char *activity;
  double fraction;
};

enum
{
  PROP_RESULTS = 1,
  PROP_HAS_REPORT,
  PROP_N_ATTENTION,
  PROP_CAN_VALIDATE_ALL,
  PROP_CHECKED_AT,
  PROP_CHECKING,
  PROP_FRACTION,
  PROP_ACTIVITY,
  PROP_ERROR,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];
static guint changed_signal;

G_DEFINE_FINAL_TYPE (DwCheckModel, dw_check_model, G_TYPE_OBJECT)

static void
notify (DwCheckModel *self, guint id)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[id]);
}

static Check *
check_new (gint64 revision)
{
  Check *check = g_new0 (Check, 1);

  check->revision = revision;
  g_mutex_init (&check->lock);
  return check;
}

static void
check_free (gpointer data)
{
  g_autofree Check *check = data;

  g_mutex_clear (&check->lock);
  g_free (check->activity);
}

static void
step_cb (const DwAgent *agent, DwCheckStep step, double fraction, gpointer data)
{
  Check *check = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&check->lock);

  g_free (check->activity);
  check->activity = dw_check_describe_step (agent, step);
  check->fraction = fraction;
}

static gpointer
full_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Check *check = data;
  DwCheckOptions options = { .progress = step_cb, .data = check };
  g_autoptr (DwRefresh) refresh = dw_service_refresh (service, NULL, cancellable, error);

  if (refresh == NULL)
    return NULL;
  check->revision = dw_service_get_revision (service);
  return dw_service_check (service, &options, cancellable, error);
}

static gpointer
local_run (DwService *service, gpointer data, GCancellable *cancellable, GError **error)
{
  Check *check = data;
  gint64 revision = dw_service_get_revision (service);

  if (revision == check->revision)
    return NULL;
  check->revision = revision;
  return dw_service_check (service, &(DwCheckOptions){ .mode = DW_CHECK_LOCAL }, cancellable,
                           error);
}

/* NULL past the end. The list keeps it alive. */
static DwAgentResultItem *
peek_item (DwCheckModel *self, guint position)
{
  g_autoptr (DwAgentResultItem) item =
      g_list_model_get_item (G_LIST_MODEL (self->results), position);

  return item;
}

static DwAgentResultItem *
find_task_state (DwCheckModel *self, DwTaskState state)
{
  DwAgentResultItem *item;

  for (guint i = 0; (item = peek_item (self, i)) != NULL; i++)
    if (dw_agent_task_get_state (dw_agent_result_item_get_task (item)) == state)
      break;
  return item;
}

static int
compare_items (gconstpointer left, gconstpointer right)
{
  return dw_agent_result_item_compare (*(DwAgentResultItem *const *) left,
                                       *(DwAgentResultItem *const *) right);
}

/* Makes the list hold @items in order. Only what moves is removed, so other rows keep their
 * widgets. */
static void
set_items (DwCheckModel *self, GPtrArray *items)
{
  guint position;

  for (guint i = g_list_model_get_n_items (G_LIST_MODEL (self->results)); i-- > 0;)
    if (!g_ptr_array_find (items, peek_item (self, i), NULL) ||
        dw_agent_result_item_update_place (peek_item (self, i)))
      g_list_store_remove (self->results, i);

  g_ptr_array_sort (items, compare_items);
  for (guint i = 0; i < items->len; i++)
    if (!g_list_store_find (self->results, items->pdata[i], &position))
      g_list_store_insert (self->results, i, items->pdata[i]);
}

/* Agents are validated one after another. */
static void
start_waiting_task (DwCheckModel *self)
{
  DwAgentResultItem *next = find_task_state (self, DW_TASK_WAITING);

  if (next != NULL && find_task_state (self, DW_TASK_RUNNING) == NULL)
    dw_agent_task_validate (dw_agent_result_item_get_task (next), FALSE);
}

static void
task_finished_cb (DwCheckModel *self)
{
  dw_check_model_reload (self);
  start_waiting_task (self);
}

/* A row whose outcome was dismissed goes to its new place with the next report, and so not while
 * its button is being clicked. */
static void
task_state_cb (DwCheckModel *self, GParamSpec *pspec, DwAgentTask *task)
{
  notify (self, PROP_CAN_VALIDATE_ALL);
  if (dw_agent_task_get_state (task) == DW_TASK_IDLE)
    dw_check_model_reload (self);
}

/* Returns a reference to the agent's item, which is made if need be. */
static DwAgentResultItem *
update_item (DwCheckModel *self, DwAgentResult *result)
{
  DwAgentResultItem *item = dw_check_model_find_item (self, result->agent);

  if (item != NULL)
    {
      dw_agent_result_item_set_result (item, result);
      return g_object_ref (item);
    }

  item = dw_agent_result_item_new (self->runner, result);
  dw_ui_connect (dw_agent_result_item_get_task (item), "finished", task_finished_cb, self);
  dw_ui_connect (dw_agent_result_item_get_task (item), "notify::state", task_state_cb, self);
  return item;
}

static void
update_results (DwCheckModel *self)
{
  g_autoptr (GPtrArray) items = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < self->report->results->len; i++)
    g_ptr_array_add (items, update_item (self, self->report->results->pdata[i]));
  set_items (self, items);
}

static gboolean
is_due_for_validation (DwAgentResultItem *item)
{
  const DwDecision *decision = &dw_agent_result_item_get_result (item)->decision;

  return (decision->stale_sample || decision->needs_prebump) &&
         dw_agent_result_item_can_validate (item, FALSE) &&
         !dw_agent_task_is_busy (dw_agent_result_item_get_task (item));
}

static gboolean
can_validate_all (DwCheckModel *self)
{
  DwAgentResultItem *item;

  for (guint i = 0; (item = peek_item (self, i)) != NULL; i++)
    if (is_due_for_validation (item))
      return TRUE;
  return FALSE;
}

void
dw_check_model_validate_all (DwCheckModel *self)
{
  DwAgentResultItem *item;

  g_return_if_fail (DW_IS_CHECK_MODEL (self));

  for (guint i = 0; (item = peek_item (self, i)) != NULL; i++)
    if (is_due_for_validation (item))
      dw_agent_task_wait (dw_agent_result_item_get_task (item));
  start_waiting_task (self);
}

static void
take_outcome (DwCheckModel *self, GAsyncResult *task)
{
  g_autoptr (GError) error = NULL;
  DwCheckReport *report = dw_job_runner_run_finish (task, &error);

  if (report == NULL && error == NULL)
    return;

  g_free (self->error);
  self->error = error != NULL ? g_utf8_make_valid (error->message, -1) : NULL;
  notify (self, PROP_ERROR);
  if (report == NULL)
    return;

  g_clear_pointer (&self->report, dw_check_report_unref);
  self->report = report;
  self->revision = ((const Check *) dw_job_get_data (task))->revision;
  update_results (self);
  notify (self, PROP_HAS_REPORT);
  notify (self, PROP_N_ATTENTION);
  notify (self, PROP_CAN_VALIDATE_ALL);
  notify (self, PROP_CHECKED_AT);
  g_signal_emit (self, changed_signal, 0);
}

static void
local_done_cb (GObject *runner, GAsyncResult *task, gpointer owner)
{
  DwCheckModel *self = owner;

  self->is_forced = FALSE;
  dw_reloader_done (self->reloader, task);
  take_outcome (self, task);
}

static void
start_local_check (gpointer owner, GCancellable *cancellable)
{
  static const DwJob job = { DW_LANE_SUMMARY, local_run, check_free,
                             (GDestroyNotify) dw_check_report_unref };
  DwCheckModel *self = owner;

  dw_job_runner_run_async (self->runner, &job,
                           check_new (self->is_forced ? NO_REVISION : self->revision), cancellable,
                           local_done_cb, self);
}

/* Half an index would give false findings. */
static void
update_pause (DwCheckModel *self)
{
  dw_reloader_set_paused (self->reloader,
                          self->check != NULL ||
                              !dw_refresher_get_status (self->refresher)->has_finished);
}

static void
index_changed_cb (DwCheckModel *self)
{
  dw_reloader_set_paused (self->reloader, TRUE);
  dw_reloader_invalidate (self->reloader);
  update_pause (self);
}

static void
restart_local_checks (DwCheckModel *self, gboolean is_forced)
{
  self->is_forced = is_forced;
  dw_reloader_set_paused (self->reloader, TRUE);
  dw_reloader_restart (self->reloader);
  update_pause (self);
}

void
dw_check_model_reload (DwCheckModel *self)
{
  g_return_if_fail (DW_IS_CHECK_MODEL (self));
  restart_local_checks (self, TRUE);
}

/* Takes @activity. NULL keeps the previous one. */
static void
set_progress (DwCheckModel *self, char *activity, double fraction)
{
  self->fraction = fraction;
  if (activity != NULL)
    {
      g_free (self->activity);
      self->activity = activity;
      notify (self, PROP_ACTIVITY);
    }
  notify (self, PROP_FRACTION);
}

static gboolean
progress_cb (gpointer data)
{
  DwCheckModel *self = data;
  char *activity;
  double fraction;

  g_mutex_lock (&self->check->lock);
  activity = g_steal_pointer (&self->check->activity);
  fraction = self->check->fraction;
  g_mutex_unlock (&self->check->lock);
  set_progress (self, activity, fraction);
  return G_SOURCE_CONTINUE;
}

static void
stop_full_check (DwCheckModel *self)
{
  dw_cancellable_clear (&self->cancellable);
  g_clear_handle_id (&self->progress_source, g_source_remove);
  self->check = NULL;
}

static void
full_done_cb (GObject *runner, GAsyncResult *task, gpointer owner)
{
  DwCheckModel *self = owner;

  take_outcome (self, task);
  stop_full_check (self);
  update_pause (self);
  notify (self, PROP_CHECKING);
}

void
dw_check_model_run_check (DwCheckModel *self)
{
  static const DwJob job = { DW_LANE_OWN, full_run, check_free,
                             (GDestroyNotify) dw_check_report_unref };

  g_return_if_fail (DW_IS_CHECK_MODEL (self));

  if (self->check != NULL)
    return;

  self->check = check_new (NO_REVISION);
  for (guint i = 0; peek_item (self, i) != NULL; i++)
    dw_agent_task_dismiss (dw_agent_result_item_get_task (peek_item (self, i)));
  restart_local_checks (self, FALSE);
  dw_job_runner_run_async (self->runner, &job, self->check,
                           dw_cancellable_renew (&self->cancellable), full_done_cb, self);
  self->progress_source = g_timeout_add (PROGRESS_MS, progress_cb, self);
  set_progress (self, g_strdup (_ ("Looking for new sessions…")), 0);
  notify (self, PROP_CHECKING);
}

void
dw_check_model_cancel_check (DwCheckModel *self)
{
  g_return_if_fail (DW_IS_CHECK_MODEL (self));

  stop_full_check (self);
  dw_check_model_reload (self);
  notify (self, PROP_CHECKING);
}

GListModel *
dw_check_model_get_results (DwCheckModel *self)
{
  g_return_val_if_fail (DW_IS_CHECK_MODEL (self), NULL);
  return G_LIST_MODEL (self->results);
}

DwCheckReport *
dw_check_model_get_report (DwCheckModel *self)
{
  g_return_val_if_fail (DW_IS_CHECK_MODEL (self), NULL);
  return self->report;
}

DwAgentResultItem *
dw_check_model_find_item (DwCheckModel *self, const char *agent)
{
  DwAgentResultItem *item;

  g_return_val_if_fail (DW_IS_CHECK_MODEL (self) && agent != NULL, NULL);

  for (guint i = 0; (item = peek_item (self, i)) != NULL; i++)
    if (g_str_equal (dw_agent_result_item_get_result (item)->agent, agent))
      break;
  return item;
}

guint
dw_check_model_count_attention (DwCheckModel *self)
{
  guint count = 0;

  g_return_val_if_fail (DW_IS_CHECK_MODEL (self), 0);

  for (guint i = 0; self->report != NULL && i < self->report->results->len; i++)
    count += ((const DwAgentResult *) self->report->results->pdata[i])->decision.needs_attention;
  return count;
}

gboolean
dw_check_model_is_current (DwCheckModel *self)
{
  g_return_val_if_fail (DW_IS_CHECK_MODEL (self), FALSE);
  return self->check == NULL && dw_reloader_is_current (self->reloader);
}

static void
dw_check_model_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  DwCheckModel *self = DW_CHECK_MODEL (object);

  switch (id)
    {
    case PROP_RESULTS:
      g_value_set_object (value, self->results);
      break;
    case PROP_HAS_REPORT:
      g_value_set_boolean (value, self->report != NULL);
      break;
    case PROP_N_ATTENTION:
      g_value_set_uint (value, dw_check_model_count_attention (self));
      break;
    case PROP_CAN_VALIDATE_ALL:
      g_value_set_boolean (value, can_validate_all (self));
      break;
    case PROP_CHECKED_AT:
      g_value_set_int64 (value, self->report != NULL ? self->report->checked_at : DW_TIME_UNKNOWN);
      break;
    case PROP_CHECKING:
      g_value_set_boolean (value, self->check != NULL);
      break;
    case PROP_FRACTION:
      g_value_set_double (value, self->fraction);
      break;
    case PROP_ACTIVITY:
      g_value_set_string (value, self->activity);
      break;
    case PROP_ERROR:
      g_value_set_string (value, self->error);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
dw_check_model_dispose (GObject *object)
{
  DwCheckModel *self = DW_CHECK_MODEL (object);

  stop_full_check (self);
  g_clear_pointer (&self->reloader, dw_reloader_free);
  g_clear_object (&self->refresher);
  g_clear_object (&self->runner);
  g_clear_object (&self->results);
  g_clear_pointer (&self->report, dw_check_report_unref);
  g_clear_pointer (&self->activity, g_free);
  g_clear_pointer (&self->error, g_free);
  G_OBJECT_CLASS (dw_check_model_parent_class)->dispose (object);
}

static void
dw_check_model_class_init (DwCheckModelClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = dw_check_model_get_property;
  object_class->dispose = dw_check_model_dispose;
  properties[PROP_RESULTS] = g_param_spec_object ("results", NULL, NULL, G_TYPE_LIST_MODEL, flags);
  properties[PROP_HAS_REPORT] = g_param_spec_boolean ("has-report", NULL, NULL, FALSE, flags);
  properties[PROP_N_ATTENTION] =
      g_param_spec_uint ("n-attention", NULL, NULL, 0, G_MAXUINT, 0, flags);
  properties[PROP_CAN_VALIDATE_ALL] =
      g_param_spec_boolean ("can-validate-all", NULL, NULL, FALSE, flags);
  properties[PROP_CHECKED_AT] =
      g_param_spec_int64 ("checked-at", NULL, NULL, G_MININT64, G_MAXINT64, DW_TIME_UNKNOWN, flags);
  properties[PROP_CHECKING] = g_param_spec_boolean ("checking", NULL, NULL, FALSE, flags);
  properties[PROP_FRACTION] = g_param_spec_double ("fraction", NULL, NULL, 0, 1, 0, flags);
  properties[PROP_ACTIVITY] = g_param_spec_string ("activity", NULL, NULL, NULL, flags);
  properties[PROP_ERROR] = g_param_spec_string ("error", NULL, NULL, NULL, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);
  changed_signal = g_signal_new ("changed", DW_TYPE_CHECK_MODEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
dw_check_model_init (DwCheckModel *self)
{
  self->revision = NO_REVISION;
  self->results = g_list_store_new (DW_TYPE_AGENT_RESULT_ITEM);
  self->reloader = dw_reloader_new (start_local_check, self, REST_FACTOR, LONGEST_REST_MS);
}

DwCheckModel *
dw_check_model_new (DwJobRunner *runner, DwRefresher *refresher)
{
  DwCheckModel *self;

  g_return_val_if_fail (DW_IS_JOB_RUNNER (runner) && DW_IS_REFRESHER (refresher), NULL);

  self = g_object_new (DW_TYPE_CHECK_MODEL, NULL);
  self->runner = g_object_ref (runner);
  self->refresher = g_object_ref (refresher);
  dw_ui_connect (runner, "changed", index_changed_cb, self);
  dw_ui_connect (runner, "context-changed", dw_check_model_reload, self);
  return self;
}
