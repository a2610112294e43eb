/* One run of the background job. Its state file has:
 *
 *   ran_at, failure   the last run;
 *   checked_at        when the programs were last asked for their versions;
 *   programs          the stamp that each agent's program had then;
 *   told              a key for each thing that the user was notified of.
 */
#include "service/dw-service-private.h"

#include "check/dw-flag-messages.h"
#include "os/dw-desktop.h"
#include "json/dw-json-builder.h"

#include <glib/gi18n.h>

typedef struct
{
  DwService *service;
  GCancellable *cancellable;
  DwJson *before; /* The state file, or NULL. */
  gint64 checked_at;
  JsonObject *programs;
  JsonArray *told;
  guint n_notified;
} Job;

char *
dw_background_dup_state_path (const DwConfig *config)
{
  return g_build_filename (config->state_folder, "background.json", NULL);
}

/* A launcher can outlast an upgrade, so once a day the versions are asked for anyway. */
static gboolean
needs_versions (const Job *self, const DwCheckReport *report)
{
  const DwJson *before = dw_json_member (self->before, "programs");

  for (guint i = 0; i < report->results->len; i++)
    {
      const DwAgentResult *result = report->results->pdata[i];

      if (g_strcmp0 (result->installed->stamp,
                     dw_json_string (dw_json_member (before, result->agent), NULL)) != 0)
        return TRUE;
    }
  return ABS (dw_time_now () - self->checked_at) >= DW_TIME_DAY;
}

static DwCheckReport *
check (Job *self, GError **error)
{
  const DwCheckOptions local = { .mode = DW_CHECK_LOCAL };
  const DwCheckOptions full = { .mode = DW_CHECK_WEEKLY, .offline = TRUE };
  DwCheckReport *report = dw_service_check (self->service, &local, self->cancellable, error);

  if (report != NULL && needs_versions (self, report))
    {
      dw_check_report_unref (report);
      report = dw_service_check (self->service, &full, self->cancellable, error);
      self->checked_at = report != NULL ? dw_time_now () : self->checked_at;
    }

  for (guint i = 0; report != NULL && i < report->results->len; i++)
    {
      const DwAgentResult *result = report->results->pdata[i];

      if (result->installed->stamp != NULL)
        json_object_set_string_member (self->programs, result->agent, result->installed->stamp);
    }
  return report;
}

/* Takes @cause, and adds its key to @news unless the user was told of it. */
static void
add_if_new (const Job *self, GPtrArray *news, const DwAgentResult *result, char *cause)
{
  g_autofree char *owned = cause;
  g_autofree char *key = g_strconcat (result->agent, " ", owned, NULL);

  if (!dw_json_contains (self->before, "told", key))
    g_ptr_array_add (news, g_steal_pointer (&key));
}

/* A loss is known by its causes, so that it is not news again each time it grows. */
static void
add_losses (const Job *self, GPtrArray *news, const DwAgentResult *result)
{
  if (dw_layout_check_has_failed (result->layout))
    add_if_new (self, news, result,
                g_strdup (result->layout->state == DW_LAYOUT_STORE_MOVED ? "moved" : "layout"));

  for (guint i = 0; i < result->findings->len; i++)
    {
      const DwFinding *finding = result->findings->pdata[i];

      if (finding->impact == DW_IMPACT_BREAKING)
        add_if_new (self, news, result,
                    g_strjoin (" ", dw_finding_kind_to_string (finding->kind), finding->bucket,
                               finding->key, NULL));
    }
}

static gboolean
notify (Job *self, const DwAgentResult *result, GError **error)
{
  g_autoptr (GPtrArray) news = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *title = NULL;
  g_autofree char *body = NULL;
  gboolean has_new_loss;

  add_losses (self, news, result);
  has_new_loss = news->len > 0;
  if (result->decision.needs_prebump)
    add_if_new (self, news, result, g_strconcat ("build ", result->installed->version, NULL));
  if (news->len == 0)
    return TRUE;

  if (has_new_loss)
    {
      g_autofree char *drift = dw_agent_result_dup_drift (result);

      title = g_strdup_printf (_ ("Driftwood cannot read all that %s writes"), result->name);
      body = g_strdup_printf (_ ("Losing content: %s. Open Driftwood to see what changed."), drift);
    }
  else
    {
      /* Translators: an agent, then its version. */
      title =
          g_strdup_printf (_ ("%s %s needs validation"), result->name, result->installed->version);
      body =
          g_strdup_printf (_ ("It is newer than the verified build, %s. Validate it in Driftwood."),
                           result->verified_version);
    }

  /* What did not arrive is sent again by the next run. */
  if (!dw_desktop_notify (title, body, self->cancellable, error))
    {
      g_prefix_error (error, _ ("Cannot show the notification “%s”: "), title);
      return FALSE;
    }

  for (guint i = 0; i < news->len; i++)
    dw_array_ensure_string (self->told, news->pdata[i]);
  self->n_notified++;
  return TRUE;
}

/* A copy that cannot be made fails the run, but only after the check. */
static gboolean
work (Job *self, GError **error)
{
  g_autoptr (DwRefresh) refresh = dw_service_refresh (
      self->service, &(DwRefreshOptions){ .leisure = G_MAXINT64 }, self->cancellable, error);
  g_autoptr (DwCheckReport) report = refresh != NULL ? check (self, error) : NULL;

  if (report == NULL)
    return FALSE;

  for (guint i = 0; i < report->results->len; i++)
    if (!notify (self, report->results->pdata[i], error))
      return FALSE;

  if (refresh->library_error == NULL)
    return TRUE;
  g_propagate_error (error, g_error_copy (refresh->library_error));
  return FALSE;
}

gboolean
dw_service_run_background (DwService *self, guint *n_notified, GCancellable *cancellable,
                           GError **error)
{
  g_autoptr (JsonObject) state = json_object_new ();
  g_autoptr (GError) failure = NULL;
  g_autoptr (DwJson) before = NULL;
  g_autofree char *path = NULL;
  g_autofree char *text = NULL;
  Job job = { self, cancellable };

  g_return_val_if_fail (self != NULL && n_notified != NULL, FALSE);

  if (!dw_background_check_context (self->context, error))
    return FALSE;

  path = dw_background_dup_state_path (self->context->config);
  job.before = before = dw_json_load (path, NULL);
  job.checked_at = dw_json_time (before, "checked_at");
  job.programs = dw_object_add_object (state, "programs");
  job.told = dw_object_add_array (state, "told");
  DW_JSON_FOREACH (key, dw_json_member (before, "told"))
    if (key->type == DW_JSON_STRING)
      json_array_add_string_element (job.told, key->string);

  if (!work (&job, &failure))
    json_object_set_string_member (state, "failure", failure->message);
  *n_notified = job.n_notified;

  dw_object_set_time (state, "ran_at", dw_time_now ());
  dw_object_set_time (state, "checked_at", job.checked_at);
  text = dw_object_to_text (state);
  if (dw_files_write_private (path, text, -1, failure == NULL ? &failure : NULL) && failure == NULL)
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

gint64
dw_service_get_last_background_run (DwService *self, char **failure)
{
  g_autofree char *path = NULL;
  g_autoptr (DwJson) state = NULL;

  g_return_val_if_fail (self != NULL && failure != NULL, DW_TIME_UNKNOWN);

  path = dw_background_dup_state_path (self->context->config);
  state = dw_json_load (path, NULL);
  *failure = g_strdup (dw_json_string (state, "failure"));
  return dw_json_time (state, "ran_at");
}
