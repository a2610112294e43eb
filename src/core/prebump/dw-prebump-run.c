#include "prebump/dw-prebump-run.h"

#include "base/dw-text.h"
#include "base/dw-time.h"
#include "check/report/dw-report-json.h"
#include "check/sessions/dw-freshness.h"
#include "fingerprint/dw-diff.h"
#include "fingerprint/dw-sample.h"
#include "prebump/dw-escape-check.h"
#include "prebump/dw-failure.h"
#include "prebump/dw-readback.h"
#include "prebump/dw-stub.h"

#include <glib/gi18n.h>

typedef struct
{
  const DwContext *context;
  const DwAgent *agent;
  const DwPrebumpOptions *options;
  const char *folder;
  JsonObject *entry;
  JsonObject *evidence;
  GCancellable *cancellable;

  DwJson *script;
  DwInstalled *installed;
  JsonObject *binary;
  DwSandbox *sandbox;
  DwDriverRun *run;
  DwCapturedSession *captured;
} Trial;

static void
trial_clear (Trial *self)
{
  g_clear_pointer (&self->captured, dw_captured_session_free);
  g_clear_pointer (&self->run, dw_driver_run_free);
  g_clear_pointer (&self->sandbox, dw_sandbox_free);
  g_clear_pointer (&self->binary, json_object_unref);
  g_clear_pointer (&self->installed, dw_installed_free);
  g_free (self->script);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Trial, trial_clear)

static void
announce (const Trial *self, DwPrebumpStep step)
{
  if (self->options->on_step != NULL)
    self->options->on_step (self->agent, step, self->options->data);
}

static void
log_cb (const char *line, gpointer data)
{
  const Trial *self = data;
  g_autofree char *plain = dw_text_strip_controls (line);

  if (self->options->on_log != NULL && !dw_text_is_blank (plain))
    self->options->on_log (self->agent, plain, self->options->data);
}

static DwBaseline *
load_baseline (const DwContext *context, const DwAgent *agent, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (DwBaseline) baseline =
      dw_baseline_load (agent->key, context->config->data_folder, &cause);

  if (baseline != NULL && baseline->is_usable)
    return g_steal_pointer (&baseline);

  dw_failure_set (error, DW_FAILURE_CONFIG, "config_gate:%s: %s", agent->key,
                  cause != NULL ? cause->message : "no baseline");
  return NULL;
}

gboolean
dw_prebump_check_agent (const DwContext *context, const DwAgent *agent, gboolean live,
                        GError **error)
{
  g_autoptr (DwBaseline) baseline =
      dw_driver_check (agent, live, error) ? load_baseline (context, agent, error) : NULL;

  return baseline != NULL;
}

static gboolean
identify (Trial *self, GError **error)
{
  announce (self, DW_PREBUMP_STEP_IDENTIFY);
  self->installed = dw_installed_new_patiently (self->agent->descriptor, self->cancellable);
  if (self->installed->program == NULL)
    {
      g_autofree char *name = g_path_get_basename (
          self->installed->argv != NULL ? self->installed->argv[0] : self->agent->key);

      return dw_failure_set (error, DW_FAILURE_CLI_MISSING, "%s_not_found", name);
    }

  self->binary = dw_installed_describe_binary (self->installed, self->cancellable);
  return TRUE;
}

/* Programs update themselves, and then it is anyone's guess which build wrote the session. */
static void
identify_again (Trial *self)
{
  g_autoptr (DwInstalled) now =
      dw_installed_new_patiently (self->agent->descriptor, self->cancellable);
  g_autofree char *text = self->binary != NULL ? dw_object_to_text (self->binary) : NULL;
  g_autoptr (DwJson) before = text != NULL ? dw_json_parse (text, -1, NULL) : NULL;

  if (dw_installed_is_binary (now, before, self->cancellable))
    json_object_set_object_member (self->entry, "binary", json_object_ref (self->binary));
  else if (self->installed->version == NULL || now->version == NULL)
    json_object_set_string_member (
        self->entry, "message",
        N_ ("The program did not tell its version, so this run proves nothing about it."));
  else
    {
      json_object_set_boolean_member (self->entry, "binary_changed", TRUE);
      json_object_set_string_member (self->entry, "message",
                                     N_ ("The program changed during the run, so this run proves "
                                         "nothing about it. Run it again."));
    }
}

static gboolean
make_sandbox (Trial *self, GError **error)
{
  g_autoptr (GError) cause = NULL;

  announce (self, DW_PREBUMP_STEP_SANDBOX);
  self->sandbox = dw_sandbox_new (self->folder, dw_json_get (self->script, "project"), &cause);
  return self->sandbox != NULL ||
         dw_failure_set (error, DW_FAILURE_CONFIG, "sandbox_create_failed: %s", cause->message);
}

static gboolean
write_log (Trial *self, const char *stream, const char *text, GError **error)
{
  g_autofree char *key = g_strconcat (stream, "_file", NULL);
  g_autofree char *path = g_strdup_printf ("%s/%s.%s.txt", self->folder, self->agent->key, stream);

  if (!dw_files_write_private (path, text, -1, error))
    return FALSE;

  json_object_set_string_member (self->entry, key, path);
  return TRUE;
}

static gboolean
record_run (Trial *self, GError **error)
{
  const DwDriverRun *run = self->run;
  JsonArray *warnings = json_object_get_array_member (self->evidence, "auth_warnings");

  for (guint i = 0; i < run->warnings->len; i++)
    json_array_add_string_element (warnings, run->warnings->pdata[i]);

  json_object_set_boolean_member (self->entry, "network_isolated", run->is_isolated);
  json_object_set_boolean_member (self->entry, "real_home", run->in_real_home);
  json_object_set_double_member (self->entry, "run_seconds",
                                 (double) (dw_time_now () - run->started_at) / 1000);
  return write_log (self, "stdout", run->process->out, error) &&
         write_log (self, "stderr", run->process->err, error);
}

/* A breach outranks the agent's own failure, and that outranks a missing session. */
static gboolean
run_agent (Trial *self, gboolean real_home, GError **error)
{
  const DwProgram *program = self->installed->program;
  const DwJson *script = self->options->live ? NULL : self->script;
  DwDriverOptions options = { program, script, real_home, self->options->timeout_seconds,
                              log_cb,  self };
  g_autoptr (DwEscapeCheck) guard =
      real_home ? NULL
                : dw_escape_check_new (self->agent, program, self->context->config->report_root);
  g_autoptr (GError) absence = NULL;
  const DwSession *session;

  announce (self, DW_PREBUMP_STEP_RUN);
  self->run = dw_driver_run (self->agent, self->sandbox, &options, self->cancellable, error);
  if (self->run == NULL || !record_run (self, error) ||
      g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;

  self->captured = dw_captured_session_find (self->agent, self->run, self->cancellable, &absence);
  session = dw_captured_session_get_session (self->captured);
  if ((guard != NULL &&
       !dw_escape_check_verify (guard, self->run, session != NULL ? session->id : NULL, error)) ||
      !dw_driver_run_check (self->run, self->agent, error))
    return FALSE;

  if (self->captured == NULL)
    g_propagate_error (error, g_steal_pointer (&absence));
  return self->captured != NULL &&
         dw_captured_session_check_contract (self->captured, self->run, error);
}

/* The stub's settings must never be written to the real home, so only a live run goes there. */
static gboolean
run_where_allowed (Trial *self, GError **error)
{
  gboolean may_go_home = self->options->live && self->options->allow_real_home;
  g_autoptr (GError) cause = NULL;

  if (may_go_home && dw_json_bool (dw_driver_get_settings (self->agent), "real_home_session"))
    return run_agent (self, TRUE, error);
  if (run_agent (self, FALSE, &cause))
    return TRUE;

  if (!may_go_home || !g_error_matches (cause, DW_FAILURE, DW_FAILURE_BREACH))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }

  log_cb (cause->message, self);
  dw_secrets_mask_files (self->run->secrets, self->sandbox->home);
  g_clear_pointer (&self->captured, dw_captured_session_free);
  g_clear_pointer (&self->run, dw_driver_run_free);
  return run_agent (self, TRUE, error);
}

static gboolean
keep_session (Trial *self, GError **error)
{
  g_autofree char *folder = g_build_filename (self->folder, "session", NULL);
  DwCapturedSession *copy;

  if (self->run->in_real_home)
    return TRUE;

  copy = dw_captured_session_keep (self->captured, self->run, folder, self->cancellable, error);
  if (copy == NULL)
    return FALSE;

  dw_captured_session_free (self->captured);
  self->captured = copy;
  return TRUE;
}

static void
read_back (Trial *self, JsonObject *diff)
{
  JsonObject *readback = dw_readback_new (self->captured, self->run, self->script);
  JsonArray *findings = json_object_get_array_member (readback, "findings");

  for (guint i = 0; i < json_array_get_length (findings); i++)
    dw_diff_json_add_finding (diff, json_object_ref (json_array_get_object_element (findings, i)));
  json_object_set_object_member (self->evidence, "readback", readback);
}

static gboolean
compare (Trial *self, gboolean *matches, GError **error)
{
  const DwJson *rules = dw_json_get (self->agent->descriptor, "fingerprint");
  g_autoptr (DwBaseline) baseline = load_baseline (self->context, self->agent, error);
  g_autoptr (DwSample) sample = dw_sample_new (rules);
  DwOrigin origin = { .changed_at = dw_time_now () };
  const DwSession *session;
  JsonObject *diff;

  announce (self, DW_PREBUMP_STEP_COMPARE);
  if (baseline == NULL || !keep_session (self, error))
    return FALSE;

  session = dw_captured_session_get_session (self->captured);
  origin.session_id = session != NULL ? session->id : NULL;
  origin.writer_version = self->installed->version;
  origin.is_document =
      dw_unit_get_main (self->captured->unit)->layout->format == DW_FORMAT_DOCUMENT;
  dw_sample_add (sample, self->captured->fingerprint, &origin);
  diff = dw_diff_json_new (rules, dw_sample_get_shapes (sample), baseline, 0);
  if (self->run->uses_stub)
    read_back (self, diff);

  *matches = dw_diff_json_matches (diff);
  json_object_set_object_member (self->evidence, "schema_diff", diff);
  json_object_set_object_member (self->evidence, "fingerprint", dw_sample_to_json (sample));
  json_object_set_boolean_member (self->evidence, "fresh_session_matches_baseline", *matches);
  json_object_set_boolean_member (self->evidence, "schema_matches_baseline", *matches);
  json_object_set_boolean_member (self->evidence, "fresh_evidence_available", *matches);
  json_object_set_string_member (self->entry, "session_path", self->captured->path);
  json_object_set_boolean_member (self->entry, "ok", TRUE);
  return TRUE;
}

/* A launcher may fall back on an older build in an empty home, which the session then names. */
static void
record_freshness (Trial *self, gboolean has_session)
{
  const DwSession *session = has_session ? dw_captured_session_get_session (self->captured) : NULL;
  DwFreshnessInput input = {
    .sample_time = has_session ? dw_time_now () : DW_TIME_UNKNOWN,
    .writer_version = session != NULL ? session->writer_version : NULL,
    .force_fresh = self->options->force_fresh,
  };
  JsonObject *freshness = dw_freshness_new (self->agent->descriptor, self->installed, &input);

  if (json_object_get_boolean_member (freshness, "is_stale"))
    json_object_set_string_member (
        self->entry, "message",
        N_ ("An older build than the installed one wrote the session, so "
            "this run proves nothing about it."));
  json_object_set_object_member (self->evidence, "sample_freshness", freshness);
}

static void
clean_up (Trial *self, gboolean has_failed)
{
  g_autoptr (GError) error = NULL;
  gboolean is_kept = (self->options->keep_sandbox || (has_failed && self->run != NULL)) &&
                     !g_cancellable_is_cancelled (self->cancellable);

  if (self->sandbox == NULL)
    return;

  if (!is_kept && dw_sandbox_remove (self->sandbox, &error))
    return;

  if (error != NULL)
    log_cb (error->message, self);
  if (self->run != NULL)
    dw_secrets_mask_files (self->run->secrets, self->sandbox->home);
  json_object_set_string_member (self->entry, "sandbox", self->sandbox->home);
}

static void
begin_entry (const DwAgent *agent, JsonObject *entry)
{
  json_object_set_string_member (entry, "agent", agent->key);
  json_object_set_string_member (entry, "driver",
                                 dw_json_string (dw_driver_get_settings (agent), "driver"));
  json_object_set_boolean_member (entry, "ok", FALSE);
  dw_object_add_object (entry, "evidence");
}

static DwPrebumpStatus
record_failure (const GError *error, JsonObject *entry)
{
  g_autofree char *code =
      g_strconcat (error->domain == DW_FAILURE ? "" : "driver_exception: ", error->message, NULL);

  json_object_set_string_member (entry, "error", code);
  json_object_set_string_member (entry, "failure_class", dw_failure_get_class (error));
  json_object_set_string_member (entry, "message", dw_failure_explain (error));
  if (!dw_failure_is_refusal (error))
    return DW_PREBUMP_DRIVER_FAILED;

  json_object_set_string_member (entry, "fatal", "config");
  return DW_PREBUMP_REFUSED;
}

DwPrebumpStatus
dw_prebump_refuse_agent (const DwAgent *agent, const GError *error, JsonObject *entry)
{
  begin_entry (agent, entry);
  return record_failure (error, entry);
}

static void
fill_with_defaults (Trial *self)
{
  static const char *const of_entry[] = { "binary",       "error",       "failure_class",
                                          "session_path", "stderr_file", "stdout_file" };
  static const char *const of_evidence[] = { "fresh_session_matches_baseline", "schema_diff",
                                             "schema_matches_baseline" };
  const char *source = self->options->live ? "live" : "stub";

  begin_entry (self->agent, self->entry);
  self->evidence = json_object_get_object_member (self->entry, "evidence");
  for (gsize i = 0; i < G_N_ELEMENTS (of_entry); i++)
    json_object_set_null_member (self->entry, of_entry[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (of_evidence); i++)
    json_object_set_null_member (self->evidence, of_evidence[i]);

  json_object_set_string_member (self->entry, "model_source", source);
  json_object_set_string_member (self->evidence, "model_source", source);
  json_object_set_boolean_member (self->evidence, "fresh_evidence_available", FALSE);
  dw_object_add_array (self->evidence, "auth_warnings");
}

DwPrebumpStatus
dw_prebump_run_agent (const DwContext *context, const DwAgent *agent,
                      const DwPrebumpOptions *options, const char *folder, JsonObject *entry,
                      GCancellable *cancellable)
{
  g_auto (Trial) self = { context, agent, options, folder, entry, .cancellable = cancellable };
  g_autoptr (GError) error = NULL;
  gboolean matches = FALSE;
  gboolean is_judged;

  self.script = dw_stub_load_script ();
  fill_with_defaults (&self);
  is_judged = identify (&self, &error) && make_sandbox (&self, &error) &&
              run_where_allowed (&self, &error) && compare (&self, &matches, &error);
  clean_up (&self, !is_judged);
  record_freshness (&self, is_judged);
  if (is_judged)
    identify_again (&self);
  announce (&self, DW_PREBUMP_STEP_DONE);

  if (!is_judged)
    return record_failure (error, entry);
  if (!matches)
    json_object_set_string_member (entry, "message",
                                   N_ ("The new session is not what Driftwood expects."));
  return matches ? DW_PREBUMP_MATCHED : DW_PREBUMP_MISMATCHED;
}
