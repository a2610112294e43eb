#include "check/dw-check-messages.h"

#include "base/dw-text.h"
#include "os/dw-paths.h"

#include <glib/gi18n.h>

static G_GNUC_PRINTF (2, 3) void add (GStrvBuilder *sentences, const char *format, ...);

static void
add (GStrvBuilder *sentences, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_strv_builder_add (sentences, text);
}

static const char *
or_question_mark (const char *text)
{
  return text != NULL ? text : "?";
}

char *
dw_check_describe_step (const DwAgent *agent, DwCheckStep step)
{
  g_return_val_if_fail (agent != NULL, NULL);

  if (step == DW_STEP_SESSIONS)
    return g_strdup_printf (_ ("Comparing the sessions of %s…"), agent->name);
  if (step == DW_STEP_VERSIONS)
    return g_strdup_printf (_ ("Finding the versions of %s…"), agent->name);
  return NULL;
}

const char *
dw_unknown_reason_describe (DwUnknownReason reason, DwAudience audience)
{
  /* For the window, then for a terminal where that differs. */
  static const char *const sentences[][2] = {
    [DW_UNKNOWN_ABSENT] = { N_ ("Its command-line program is not installed.") },
    [DW_UNKNOWN_NOT_SAMPLED] = { N_ ("Nothing was compared.") },
    [DW_UNKNOWN_NO_SESSIONS] = {
      N_ ("It has no sessions on this computer. Use it for a task, then check again."),
    },
    [DW_UNKNOWN_NO_BASELINE] = { N_ ("Driftwood has no baseline to compare sessions with.") },
    [DW_UNKNOWN_OLDER_THAN_PROGRAM] = {
      N_ ("The sessions are older than the installed build."),
      N_ ("The sample is stale: its sessions are older than the installed build. Start a new one, "
          "then check again."),
    },
    [DW_UNKNOWN_NOT_RECENT] = {
      N_ ("Sessions match, but none is recent."),
      N_ ("The sample is stale: it has no recent session. Start a new one, then check again."),
    },
    [DW_UNKNOWN_THIN] = {
      N_ ("Sessions match, but show too little of the format."),
      N_ ("The sample is too thin. Use it for a task with tool calls, then check again."),
    },
    [DW_UNKNOWN_PROGRAM_NOT_SOUGHT] = {
      N_ ("Sessions match. Run the format check to find the agent’s program."),
    },
    [DW_UNKNOWN_NO_PROGRAM] = {
      N_ ("Sessions match, but the agent’s program was not found."),
      N_ ("Its command-line program is not installed."),
    },
    [DW_UNKNOWN_NO_VERSION] = {
      N_ ("Sessions match, but the installed version is unknown."),
      N_ ("Its command-line program did not give its version."),
    },
  };
  const char *english;

  g_return_val_if_fail (reason < G_N_ELEMENTS (sentences), NULL);

  english =
      sentences[reason][audience] != NULL ? sentences[reason][audience] : sentences[reason][0];
  return english != NULL ? _ (english) : NULL;
}

const char *
dw_agent_result_get_limits (const DwAgentResult *self)
{
  g_return_val_if_fail (self != NULL, NULL);
  return self->limits != NULL && *self->limits != '\0' ? _ (self->limits) : NULL;
}

GStrv
dw_agent_result_dup_successes (const DwAgentResult *self)
{
  g_autoptr (GStrvBuilder) sentences = g_strv_builder_new ();
  guint n_sessions;

  g_return_val_if_fail (self != NULL && self->decision.unknown_reason == DW_UNKNOWN_NONE, NULL);

  n_sessions = self->sample->n_sessions;
  if (n_sessions > 0)
    add (sentences,
         ngettext ("%s: the %u session that was sampled matches the known format.",
                   "%s: all %u sessions that were sampled match the known format.", n_sessions),
         self->name, n_sessions);
  if (self->decision.has_prebump_pass)
    add (sentences, _ ("The session that prebump had %s write matches the known format."),
         self->installed->version);
  if (self->decision.installed_is_newer)
    add (sentences, _ ("The verified version can be raised from %s to %s."), self->verified_version,
         self->installed->version);
  return g_strv_builder_end (sentences);
}

/* Adds a sentence for each fault, and to @files the file that it is about. */
static void
add_layout_failures (GStrvBuilder *sentences, GPtrArray *files, const DwLayoutCheck *layout)
{
  for (guint i = 0; layout->omissions != NULL && i < layout->omissions->len; i++)
    {
      const DwOmission *omission = layout->omissions->pdata[i];
      g_autofree char *text = dw_omission_dup_text (omission);

      g_strv_builder_add (sentences, text);
      g_ptr_array_add (files, omission->path);
    }
  for (GStrv file = layout->moved_files; *file != NULL; file++)
    {
      add (sentences, _ ("This session fits no known layout: %s"), *file);
      g_ptr_array_add (files, *file);
    }

  if (layout->file != NULL && layout->matched_pattern == NULL)
    {
      add (sentences, _ ("This session fits no expected path: %s"), layout->file);
      g_ptr_array_add (files, layout->file);
    }

  for (guint i = 0; layout->companions != NULL && i < layout->companions->len; i++)
    {
      const DwCompanion *companion = layout->companions->pdata[i];

      if (companion->state == DW_COMPANION_OK)
        continue;
      add (sentences, _ ("A companion file is unsound (%s): %s"),
           dw_companion_state_to_string (companion->state), or_question_mark (companion->resolved));
      if (companion->resolved != NULL)
        g_ptr_array_add (files, companion->resolved);
    }
}

GPtrArray *
dw_layout_check_list_files (const DwLayoutCheck *self)
{
  g_autoptr (GStrvBuilder) sentences = g_strv_builder_new ();
  GPtrArray *files;

  g_return_val_if_fail (self != NULL, NULL);

  files = g_ptr_array_new ();
  add_layout_failures (sentences, files, self);
  return files;
}

GStrv
dw_agent_result_dup_failures (const DwAgentResult *self)
{
  g_autoptr (GStrvBuilder) sentences = g_strv_builder_new ();
  g_autoptr (GPtrArray) files = g_ptr_array_new ();

  g_return_val_if_fail (self != NULL, NULL);

  if (self->layout != NULL)
    add_layout_failures (sentences, files, self->layout);

  for (guint i = 0;
       dw_layout_check_is_incomplete (self->layout) && i < self->layout->unreadable->len; i++)
    {
      g_autofree char *text = dw_omission_dup_text (self->layout->unreadable->pdata[i]);

      g_strv_builder_add (sentences, text);
    }

  for (guint i = 0; i < self->probes->len; i++)
    {
      const DwProbeResult *probe = self->probes->pdata[i];

      if (!probe->ok)
        add (sentences, _ ("The probe “%s” failed"), or_question_mark (probe->label));
    }

  for (guint i = 0; self->upstream->has_failed && i < self->upstream->errors->len; i++)
    {
      const DwSourceError *error = self->upstream->errors->pdata[i];

      add (sentences, _ ("A version source failed: %s"),
           error->detail != NULL ? error->detail : or_question_mark (error->code));
    }
  return g_strv_builder_end (sentences);
}

static const char *
describe_stale_blocker (DwStaleReason reason)
{
  if (reason == DW_STALE_NO_PROGRAM)
    return _ ("The agent’s program was not found.");
  return reason == DW_STALE_OLDER_THAN_PROGRAM ? _ ("The sessions are older than the build.")
                                               : _ ("No session is recent.");
}

static const char *
describe_prebump_blocker (DwFailure failure)
{
  if (failure == DW_FAILURE_AUTH)
    return _ ("The last validation could not sign in.");
  if (failure == DW_FAILURE_CLI_MISSING)
    return _ ("The last validation found no program.");
  return failure == DW_FAILURE_TIMEOUT ? _ ("The last validation timed out.")
                                       : _ ("The last validation failed.");
}

GStrv
dw_agent_result_dup_blockers (const DwAgentResult *self)
{
  g_autoptr (GStrvBuilder) sentences = g_strv_builder_new ();
  const struct
  {
    DwBlockers blocker;
    const char *sentence;
  } rows[] = {
    { DW_BLOCKER_SOURCE_FAILED, _ ("The version source gave a bad answer.") },
    { DW_BLOCKER_SOURCE_DEGRADED, _ ("The latest version is from an earlier check.") },
    { DW_BLOCKER_PROBE_OR_LAYOUT, _ ("A probe or the store layout failed.") },
    { DW_BLOCKER_DRIFT, _ ("The format has changed.") },
    { DW_BLOCKER_NOT_COMPARED, _ ("Nothing was compared.") },
    { DW_BLOCKER_STALE, describe_stale_blocker (self->decision.stale_reason) },
    { DW_BLOCKER_THIN, _ ("The sessions show too little.") },
    { DW_BLOCKER_LATEST_UNKNOWN, _ ("The latest version is unknown.") },
    { DW_BLOCKER_NO_DRIVER, _ ("Driftwood cannot run this agent.") },
    { DW_BLOCKER_PREBUMP_FAILED, describe_prebump_blocker (self->decision.failure) },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    if (self->decision.blockers & rows[i].blocker)
      g_strv_builder_add (sentences, rows[i].sentence);
  return g_strv_builder_end (sentences);
}

static const char *
advise_in_window (const DwAgentResult *self)
{
  static const char *const sentences[] = {
    [DW_ACTION_NONE] = N_ ("Nothing to do."),
    [DW_ACTION_FIX_MONITORING] = N_ ("Repair what failed, or report it, then check again."),
    [DW_ACTION_TRIAGE_DRIFT] = N_ ("Accept the changes if they are harmless, or report them."),
    [DW_ACTION_RUN_PREBUMP] = N_ ("Validate, or start a session with the installed build."),
    [DW_ACTION_RECORD_RICHER_SESSION] = N_ ("Give the agent a task that uses tools."),
    [DW_ACTION_RECORD_FRESH_SESSION] = N_ ("Start a session with the new build."),
    [DW_ACTION_FIX_LATEST_SOURCE] = N_ ("Run the format check while online."),
    [DW_ACTION_PREBUMP_LATEST] = N_ ("Validate with the latest release installed."),
    [DW_ACTION_PREBUMP_BEFORE_UPDATE] =
        N_ ("A newer release exists. Validate it once you have installed it."),
    [DW_ACTION_COLLECT_EVIDENCE] = N_ ("Start a session with the installed build."),
    [DW_ACTION_RESTORE_AUTH] = N_ ("Sign in to the agent, then validate again."),
    [DW_ACTION_RUN_WEEKLY] = N_ ("Run the format check while online."),
  };
  DwNextAction action = self->decision.next_action;

  if (dw_next_action_is_prebump (action) && !self->has_driver)
    return _ ("Start a session with the latest release.");
  if (dw_agent_result_can_repair (self))
    return _ ("Driftwood can repair this. Please report the changes too.");
  if (action == DW_ACTION_TRIAGE_DRIFT && dw_finding_array_has_breaking (self->findings))
    return _ ("Report the changes: Driftwood needs an update to read them.");
  if (action == DW_ACTION_FIX_LATEST_SOURCE &&
      self->decision.latest_status == DW_LATEST_NOT_CONFIGURED)
    return _ ("Set a source of versions in the config file.");
  return _ (sentences[action]);
}

static char *
advise_on_terminal (const DwAgentResult *self)
{
  const char *key = self->agent;

  if (dw_agent_result_can_repair (self))
    return g_strdup_printf (_ ("See what `driftwood repair --agent %s` brings back, and report the "
                               "changes with `driftwood steward %s`."),
                            key, key);
  if (dw_next_action_is_prebump (self->decision.next_action) && !self->has_driver)
    return g_strdup (_ ("Prebump has no driver for this agent. Start a session with its latest "
                        "release, then check again."));

  switch (self->decision.next_action)
    {
    case DW_ACTION_NONE:
      break;
    case DW_ACTION_FIX_MONITORING:
      return g_strdup (
          _ ("Repair the version source, probe or store layout that failed, then check again."));
    case DW_ACTION_TRIAGE_DRIFT:
      return g_strdup_printf (_ ("Review the findings. Accept harmless ones with `driftwood "
                                 "baseline --agent %s --emit`, and report the others with "
                                 "`driftwood steward %s`."),
                              key, key);
    case DW_ACTION_RUN_PREBUMP:
      return g_strdup_printf (_ ("The sessions are older than this build. Run `driftwood prebump "
                                 "--agent %s` to have it write a new one."),
                              key);
    case DW_ACTION_RECORD_RICHER_SESSION:
      return g_strdup (_ ("The sample shows too little of the format. Use the agent for a task "
                          "with tool calls, then check again."));
    case DW_ACTION_RECORD_FRESH_SESSION:
      return g_strdup (_ ("Nothing shows what the new build writes. Start a session with it, then "
                          "check again."));
    case DW_ACTION_FIX_LATEST_SOURCE:
      return g_strdup_printf (_ ("The latest version is unknown. Check again when online, or set a "
                                 "source under agents.%s.upstream in the config."),
                              key);
    case DW_ACTION_PREBUMP_LATEST:
      return g_strdup_printf (_ ("To show that the latest release is readable, install it, run "
                                 "`driftwood prebump --agent %s`, and check while online."),
                              key);
    case DW_ACTION_PREBUMP_BEFORE_UPDATE:
      return g_strdup_printf (_ ("A newer release exists. Install it, then run `driftwood prebump "
                                 "--agent %s` before relying on it."),
                              key);
    case DW_ACTION_COLLECT_EVIDENCE:
      return g_strdup (_ ("No recent session could be compared with a baseline. Start one with the "
                          "installed build, then check again."));
    case DW_ACTION_RESTORE_AUTH:
      return g_strdup_printf (
          _ ("Sign in to the agent again, then repeat `driftwood prebump --agent %s --live`."),
          key);
    case DW_ACTION_RUN_WEEKLY:
      return g_strdup (_ ("Run `driftwood check` to compare sessions with the baseline."));
    }
  return g_strdup (_ ("Nothing to do."));
}

char *
dw_agent_result_dup_next_step (const DwAgentResult *self, DwAudience audience)
{
  g_return_val_if_fail (self != NULL, NULL);
  return audience == DW_AUDIENCE_WINDOW ? g_strdup (advise_in_window (self))
                                        : advise_on_terminal (self);
}

/* Names the kind of the events where they are all of one. */
static char *
describe_events (const DwLoss *loss)
{
  gulong count = (gulong) loss->events;
  g_autofree char *number = g_strdup_printf ("%'lu", count);

  if (loss->kinds[DW_YIELD_PROMPTS] == count)
    return g_strdup_printf (ngettext ("%s prompt", "%s prompts", count), number);
  if (loss->kinds[DW_YIELD_REPLIES] == count)
    return g_strdup_printf (ngettext ("%s reply", "%s replies", count), number);
  if (loss->kinds[DW_YIELD_CALLS] == count)
    return g_strdup_printf (ngettext ("%s tool call", "%s tool calls", count), number);
  if (loss->kinds[DW_YIELD_RESULTS] == count)
    return g_strdup_printf (ngettext ("%s tool result", "%s tool results", count), number);
  return g_strdup_printf (ngettext ("%s event", "%s events", count), number);
}

static char *
describe_tokens (const DwLoss *loss)
{
  gulong count = (gulong) MIN (loss->tokens, G_MAXULONG);
  g_autofree char *number = g_strdup_printf ("%'" G_GUINT64_FORMAT, loss->tokens);

  return g_strdup_printf (loss->is_estimate ? ngettext ("about %s token", "about %s tokens", count)
                                            : ngettext ("%s token", "%s tokens", count),
                          number);
}

char *
dw_loss_describe (const DwLoss *loss)
{
  guint n_sessions = (guint) loss->sessions;
  g_autofree char *events = loss->events > 0 ? describe_events (loss) : NULL;
  g_autofree char *tokens = loss->tokens > 0 ? describe_tokens (loss) : NULL;

  if (events != NULL && tokens != NULL)
    return g_strdup_printf (
        /* Translators: as in "30 replies and 1,200 tokens in 4 sessions". */
        ngettext ("%s and %s in %u session", "%s and %s in %u sessions", n_sessions), events,
        tokens, n_sessions);
  if (events != NULL || tokens != NULL)
    return g_strdup_printf (ngettext ("%s in %u session", "%s in %u sessions", n_sessions),
                            events != NULL ? events : tokens, n_sessions);
  return g_strdup_printf (ngettext ("details of %u session", "details of %u sessions", n_sessions),
                          n_sessions);
}

char *
dw_mapping_describe (const DwMapping *mapping)
{
  if (mapping->kind == DW_MAPPING_KEY)
    return g_strdup_printf (_ ("Read the field “%s” as “%s”"), mapping->from, mapping->to);
  if (mapping->kind == DW_MAPPING_KIND)
    return g_strdup_printf (_ ("Read the value “%s” of “%s” as “%s”"), mapping->from, mapping->key,
                            mapping->to);
  return g_strdup_printf (_ ("Convert the field “%s” from %s to %s"), mapping->key, mapping->from,
                          mapping->to);
}

char *
dw_new_root_describe (const DwNewRoot *root)
{
  g_autofree char *short_path = dw_path_abbreviate_home (root->path, NULL);

  return g_strdup_printf (_ ("Look for sessions in %s too"), short_path);
}

GStrv
dw_repairs_describe (const DwRepairs *repairs)
{
  GPtrArray *phrases = g_ptr_array_new ();

  for (guint i = 0; i < repairs->mappings->len; i++)
    g_ptr_array_add (phrases, dw_mapping_describe (repairs->mappings->pdata[i]));
  for (guint i = 0; i < repairs->roots->len; i++)
    g_ptr_array_add (phrases, dw_new_root_describe (repairs->roots->pdata[i]));
  g_ptr_array_add (phrases, NULL);
  return (GStrv) g_ptr_array_free (phrases, FALSE);
}

static char *
describe_shortfall (const DwFinding *finding)
{
  if (g_strcmp0 (finding->key, dw_yield_kind_to_string (DW_YIELD_REPLIES)) == 0)
    return g_strdup (_ ("The newest sessions have prompts, but no replies"));
  if (g_strcmp0 (finding->key, dw_yield_kind_to_string (DW_YIELD_RESULTS)) == 0)
    return g_strdup (_ ("The newest sessions have tool calls, but no results"));
  if (dw_text_is_blank (finding->observed))
    return g_strdup_printf (_ ("The newest sessions lack the token count “%s”"),
                            or_question_mark (finding->key));
  return g_strdup_printf (_ ("The newest sessions lack the token count “%s” that %s used to have"),
                          or_question_mark (finding->key), finding->observed);
}

char *
dw_finding_describe (const DwFinding *finding)
{
  const char *bucket = or_question_mark (finding->bucket);
  const char *key = or_question_mark (finding->key);
  const char *observed = or_question_mark (finding->observed);
  g_autofree char *expected = finding->expected != NULL && finding->expected[0] != NULL
                                  ? g_strjoinv (" | ", finding->expected)
                                  : g_strdup ("?");

  switch (finding->kind)
    {
    case DW_FINDING_UNKNOWN_TYPE:
      return g_strdup_printf (_ ("New kind of record or section “%s”"), bucket);
    case DW_FINDING_UNKNOWN_KEY:
      return g_strdup_printf (_ ("New field “%s” in %s"), key, bucket);
    case DW_FINDING_UNKNOWN_VALUE:
      return g_strdup_printf (_ ("New value “%s” of “%s” in %s"), observed, key, bucket);
    case DW_FINDING_TYPE_CHANGED:
      return g_strdup_printf (_ ("Field “%s” in %s changed from %s to %s"), key, bucket, expected,
                              observed);
    case DW_FINDING_FORMAT_VERSION_CHANGED:
      return g_strdup_printf (_ ("The format version in %s changed from %s to %s"), bucket,
                              expected, observed);
    case DW_FINDING_REQUIRED_KEY_MISSING:
      if (finding->condition == NULL)
        return g_strdup_printf (_ ("Required field “%s” is gone from %s"), key, bucket);
      return g_strdup_printf (_ ("Required field “%s” is gone from %s with %s"), key, bucket,
                              finding->condition);
    case DW_FINDING_YIELD_DROPPED:
      return describe_shortfall (finding);
    case DW_FINDING_UNPARSEABLE:
      return g_strdup_printf (_ ("Data in “%s” can no longer be parsed"), bucket);
    case DW_FINDING_READBACK_MISMATCH:
      return g_strdup_printf (_ ("A new session did not read back as it was served: %s"), key);
    case DW_N_FINDING_KINDS:
      break;
    }
  g_return_val_if_reached (NULL);
}

const char *
dw_prebump_result_get_message (const DwPrebumpResult *self)
{
  static const char *const failures[] = {
    [DW_FAILURE_DRIVER] = N_ ("The agent did not finish a session. Its log may say why."),
    [DW_FAILURE_AUTH] = N_ ("The agent could not sign in. Set its key variable or sign in again; a "
                            "login that cannot be copied needs --allow-real-home."),
    [DW_FAILURE_TIMEOUT] = N_ ("The agent ran out of time and was stopped."),
    [DW_FAILURE_CLI_MISSING] = N_ ("The agent’s program is not installed."),
    [DW_FAILURE_DISCOVERY] =
        N_ ("The agent did not save its session where and how Driftwood expects."),
    [DW_FAILURE_CONFIG] = N_ ("The agent was not started."),
    [DW_FAILURE_BREACH] =
        N_ ("The agent’s real folder changed during the run, so the run does not count."),
  };

  g_return_val_if_fail (self != NULL, NULL);

  if (self->failure != DW_FAILURE_NONE)
    return _ (failures[self->failure]);
  if (self->candidate != NULL ? dw_finding_array_has_breaking (self->diff->findings)
                              : !dw_diff_matches (self->diff))
    return _ ("The new session is not what Driftwood expects.");
  if (self->binary_changed)
    return _ ("The program changed during the run, so this run proves nothing about it. Run it "
              "again.");
  if (self->binary == NULL)
    return _ ("The program did not tell its version, so this run proves nothing about it.");
  if (self->freshness->is_stale)
    return _ ("An older build than the installed one wrote the session, so this run proves nothing "
              "about it.");
  return NULL;
}
