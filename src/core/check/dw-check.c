#include "check/dw-check.h"

#include "base/dw-time.h"
#include "check/dw-agent-check.h"
#include "check/versions/dw-version-cache.h"
#include "os/dw-locale.h"
#include "json/dw-object-view.h"

#include <glib/gi18n.h>

/* How many saved reports are worth reading. Daily ones lie among the weekly. */
#define MAX_WEEKLY_REPORTS 16
#define MAX_PREBUMP_REPORTS 200

/* The share of the progress bar that comes before the commands and requests. */
#define SESSIONS_SHARE 0.4

typedef struct
{
  DwIndex *index;
  DwContext *context;
  const DwCheckOptions *options;
  GCancellable *cancellable;
  GPtrArray *checks;
  GPtrArray *prebump_reports;
  JsonObject *report;
} Run;

static gboolean
is_selected (const DwAgent *agent, const DwCheckOptions *options)
{
  const DwJson *weekly = dw_json_get (agent->descriptor, "cadence.weekly");

  if (options->agents != NULL)
    return g_strv_contains (options->agents, agent->key);
  if (!agent->enabled || dw_json_bool (agent->descriptor, "legacy"))
    return FALSE;
  if (options->mode == DW_CHECK_DAILY)
    return dw_json_bool (agent->descriptor, "cadence.daily");
  return weekly == NULL || dw_json_bool (weekly, NULL);
}

char *
dw_check_describe_step (const DwAgent *agent, DwCheckStep step)
{
  if (step == DW_STEP_SESSIONS)
    return g_strdup_printf (_ ("Comparing the sessions of %s…"), agent->name);
  if (step == DW_STEP_VERSIONS)
    return g_strdup_printf (_ ("Finding the versions of %s…"), agent->name);
  return NULL;
}

static void
report_progress (const Run *run, const DwAgent *agent, DwCheckStep step, double fraction)
{
  DW_TRANSLATED_BLOCK;

  if (run->options->progress != NULL)
    run->options->progress (agent, step, fraction, run->options->data);
}

static gboolean
assess_sessions (Run *run, GError **error)
{
  GPtrArray *agents = run->context->agents;

  for (guint i = 0; i < agents->len; i++)
    {
      DwAgentCheck *check;

      if (!is_selected (agents->pdata[i], run->options))
        continue;
      if (g_cancellable_set_error_if_cancelled (run->cancellable, error))
        return FALSE;

      report_progress (run, agents->pdata[i], DW_STEP_SESSIONS, SESSIONS_SHARE * i / agents->len);
      check = dw_agent_check_new (run->index, agents->pdata[i], run->options->mode,
                                  run->cancellable, error);
      if (check == NULL)
        return FALSE;
      g_ptr_array_add (run->checks, check);
    }
  return TRUE;
}

static void
survey_progress_cb (const DwAgent *agent, double fraction, gpointer run)
{
  report_progress (run, agent, DW_STEP_VERSIONS, SESSIONS_SHARE + (1 - SESSIONS_SHARE) * fraction);
}

static void
run_surveys (Run *run)
{
  const DwConfig *config = run->context->config;
  g_autoptr (GPtrArray) version_checks = g_ptr_array_new ();
  const DwVersionCheckOptions options = {
    .skip_update = run->options->skip_update,
    .offline = run->options->offline || dw_json_bool (config->settings, "offline"),
    .timeout_seconds = run->options->timeout_seconds,
    .report_root = config->report_root,
    .report_folder =
        run->options->mode == DW_CHECK_WEEKLY ? dw_view_string (run->report, "report_dir") : NULL,
    .progress = survey_progress_cb,
    .data = run,
  };

  for (guint i = 0; i < run->checks->len; i++)
    g_ptr_array_add (version_checks, ((DwAgentCheck *) run->checks->pdata[i])->versions);
  dw_version_check_run (version_checks, &options, run->cancellable);
}

static void
recall_surveys (const Run *run)
{
  g_autoptr (GPtrArray) weekly =
      dw_saved_reports_load (run->context->config->report_root, "", MAX_WEEKLY_REPORTS);
  gint64 newest = DW_TIME_UNKNOWN;

  for (guint i = 0; i < run->checks->len; i++)
    {
      DwAgentCheck *check = run->checks->pdata[i];
      gint64 time = dw_version_check_use_cache (check->versions, weekly, run->prebump_reports);

      newest = MAX (newest, time);
    }
  dw_object_set_time (run->report, "checked_utc", newest);
}

static gboolean
fill_report (Run *run, GError **error)
{
  DW_UNTRANSLATED_BLOCK;
  JsonObject *results = json_object_get_object_member (run->report, "results");

  if (!assess_sessions (run, error))
    return FALSE;

  if (run->options->mode == DW_CHECK_LOCAL)
    recall_surveys (run);
  else
    run_surveys (run);

  for (guint i = 0; i < run->checks->len && !g_cancellable_is_cancelled (run->cancellable); i++)
    {
      DwAgentCheck *check = run->checks->pdata[i];

      json_object_set_object_member (
          results, check->agent->key,
          dw_agent_check_conclude (check, run->options, run->prebump_reports, run->cancellable));
      report_progress (run, check->agent, DW_STEP_DONE, 1);
    }

  json_object_set_string_member (run->report, "config", run->context->config->path);
  return !g_cancellable_set_error_if_cancelled (run->cancellable, error);
}

JsonObject *
dw_check_run (DwIndex *index, const DwCheckOptions *options, GCancellable *cancellable,
              GError **error)
{
  DwContext *context = dw_index_get_context (index);
  const char *root = context->config->report_root;
  const char *mode = options->mode == DW_CHECK_DAILY ? "daily" : "weekly";
  const char *suffix = options->folder_suffix != NULL ? options->folder_suffix : "";
  gboolean is_saved = options->mode != DW_CHECK_LOCAL;
  g_autoptr (JsonObject) report =
      is_saved ? dw_report_new (root, mode, suffix, error) : dw_report_new_unsaved (mode);
  g_autoptr (GPtrArray) checks =
      g_ptr_array_new_with_free_func ((GDestroyNotify) dw_agent_check_free);
  g_autoptr (GPtrArray) prebump_reports = dw_saved_reports_load (
      root, DW_PREBUMP_SUFFIX, options->mode == DW_CHECK_DAILY ? 0 : MAX_PREBUMP_REPORTS);
  Run run = { index, context, options, cancellable, checks, prebump_reports, report };

  if (report == NULL)
    return NULL;
  if (fill_report (&run, error) && (!is_saved || dw_report_save (report, error)))
    return g_steal_pointer (&report);

  dw_report_discard (report);
  return NULL;
}
