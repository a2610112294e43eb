#include "prebump/dw-prebump.h"

#include "check/report/dw-report-store.h"
#include "check/versions/dw-installed.h"
#include "os/dw-locale.h"
#include "prebump/dw-driver.h"
#include "prebump/dw-prebump-run.h"

#include <glib/gi18n.h>

gboolean
dw_prebump_can_run (const DwAgent *agent, gboolean live)
{
  return dw_json_is (dw_json_get (dw_driver_get (agent), live ? "live" : "stub"), DW_JSON_OBJECT);
}

const char *
dw_prebump_step_get_label (DwPrebumpStep step)
{
  static const char *const labels[] = {
    [DW_PREBUMP_STEP_IDENTIFY] = N_ ("Identifying the installed build"),
    [DW_PREBUMP_STEP_SANDBOX] = N_ ("Making a sandbox"),
    [DW_PREBUMP_STEP_RUN] = N_ ("Running the agent"),
    [DW_PREBUMP_STEP_COMPARE] = N_ ("Comparing its session with the baseline"),
    [DW_PREBUMP_STEP_DONE] = N_ ("Done"),
  };
  DW_TRANSLATED_BLOCK;

  return _ (labels[step]);
}

/* An agent that the user has set up is tried even if that must fail, so that they hear of it. */
static gboolean
is_default (const DwContext *context, const DwAgent *agent, gboolean live)
{
  const DwJson *own =
      dw_json_member (dw_json_get (context->config->settings, "agents"), agent->key);
  g_autoptr (DwInstalled) installed = NULL;

  if (!agent->enabled || dw_driver_get_settings (agent) == NULL ||
      dw_json_bool (agent->descriptor, "legacy"))
    return FALSE;
  if (dw_json_get (own, "prebump") != NULL)
    return TRUE;

  installed = dw_installed_new (agent->descriptor, TRUE, NULL);
  return installed->program != NULL && dw_prebump_can_run (agent, live);
}

static GPtrArray *
select_agents (const DwContext *context, const DwPrebumpOptions *options, GError **error)
{
  g_autoptr (GPtrArray) agents = g_ptr_array_new ();

  for (guint i = 0; options->agents == NULL && i < context->agents->len; i++)
    if (is_default (context, context->agents->pdata[i], options->live))
      g_ptr_array_add (agents, context->agents->pdata[i]);

  for (const char *const *name = options->agents; name != NULL && *name != NULL; name++)
    {
      const DwAgent *agent = dw_context_find_agent (context, *name);

      if (agent == NULL || dw_driver_get_settings (agent) == NULL)
        {
          g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                       agent == NULL ? _ ("There is no agent called “%s”.")
                                     : _ ("Prebump has no driver for “%s”."),
                       *name);
          return NULL;
        }
      if (!g_ptr_array_find (agents, agent, NULL))
        g_ptr_array_add (agents, (gpointer) agent);
    }
  return g_steal_pointer (&agents);
}

/* A run that was killed outright may have left copies of credentials. */
static void
remove_orphans (const DwContext *context)
{
  g_autoptr (GDir) listing = g_dir_open (context->config->report_root, 0, NULL);
  const char *name;

  while (listing != NULL && (name = g_dir_read_name (listing)) != NULL)
    for (guint i = 0; g_str_has_suffix (name, DW_PREBUMP_SUFFIX) && i < context->agents->len; i++)
      {
        const DwAgent *agent = context->agents->pdata[i];
        g_autofree char *folder =
            g_build_filename (context->config->report_root, name, agent->key, NULL);

        dw_sandbox_remove_orphan (folder);
      }
}

/* A fault in any agent's settings stops them all before they start. */
static gboolean
pass_gate (DwPrebump *self, const GPtrArray *agents, JsonObject *results)
{
  DW_UNTRANSLATED_BLOCK;
  for (guint i = 0; i < agents->len; i++)
    {
      const DwAgent *agent = agents->pdata[i];
      g_autoptr (GError) error = NULL;

      if (!dw_driver_check_contract (agent, &error))
        self->status =
            dw_prebump_refuse_agent (agent, error, dw_object_add_object (results, agent->key));
    }
  return self->status == DW_PREBUMP_MATCHED;
}

static DwPrebumpStatus
run_agent (const DwContext *context, const DwAgent *agent, const DwPrebumpOptions *options,
           JsonObject *report, GCancellable *cancellable)
{
  DW_UNTRANSLATED_BLOCK;
  JsonObject *entry =
      dw_object_add_object (json_object_get_object_member (report, "results"), agent->key);
  g_autofree char *folder =
      g_build_filename (json_object_get_string_member (report, "report_dir"), agent->key, NULL);
  g_autoptr (GError) error = NULL;

  if (!dw_prebump_check_agent (context, agent, options->live, &error))
    return dw_prebump_refuse_agent (agent, error, entry);
  return dw_prebump_run_agent (context, agent, options, folder, entry, cancellable);
}

DwPrebump *
dw_prebump_run (const DwContext *context, const DwPrebumpOptions *options,
                GCancellable *cancellable, GError **error)
{
  g_autoptr (DwPrebump) self = g_new0 (DwPrebump, 1);
  g_autoptr (GPtrArray) agents = select_agents (context, options, error);
  gboolean may_run;

  if (agents == NULL)
    return NULL;
  if (agents->len == 0)
    return g_steal_pointer (&self);

  remove_orphans (context);
  self->report = dw_report_new (context->config->report_root, "prebump", DW_PREBUMP_SUFFIX, error);
  if (self->report == NULL)
    return NULL;

  may_run = pass_gate (self, agents, json_object_get_object_member (self->report, "results"));
  for (guint i = 0; may_run && i < agents->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      DwPrebumpStatus status =
          run_agent (context, agents->pdata[i], options, self->report, cancellable);

      self->status = MAX (self->status, status);
    }

  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !dw_report_save (self->report, error))
    {
      dw_report_discard (self->report);
      return NULL;
    }

  self->path = dw_report_dup_path (self->report);
  return g_steal_pointer (&self);
}

void
dw_prebump_free (DwPrebump *self)
{
  g_free (self->path);
  g_clear_pointer (&self->report, json_object_unref);
  g_free (self);
}
