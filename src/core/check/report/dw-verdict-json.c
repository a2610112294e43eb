/* A verdict as report.json has it. These sentences are part of the report, so not translated. */
#include "check/dw-verdict.h"

/* "AGENT" stands for the agent's key. */
static const struct
{
  const char *code;
  const char *sentence;
} actions[] = {
  { "fix_monitoring", "Repair the version source, probe or store layout that failed, then check "
                      "again." },
  { "triage_drift", "Review the findings. Accept harmless ones with `driftwood baseline --agent "
                    "AGENT --emit`, and report the others with `driftwood steward AGENT`." },
  { "run_prebump", "The sessions are older than this build. Run `driftwood prebump --agent AGENT` "
                   "to have it write a new one." },
  { "record_richer_session", "The sample shows too little of the format. Use the agent for a task "
                             "with tool calls, then check again." },
  { "record_fresh_session", "Nothing shows what the new build writes. Start a session with it, "
                            "then check again." },
  { "fix_latest_source", "The latest version is unknown. Check again when online, or set a source "
                         "under agents.AGENT.upstream in the config." },
  { "prebump_before_latest_claim", "To show that the latest release is readable, install it, run "
                                   "`driftwood prebump --agent AGENT`, and check while online." },
  { "prebump_before_bump", "A newer release exists. Install it, then run `driftwood prebump "
                           "--agent AGENT` before relying on it." },
  { "collect_evidence", "No recent session could be compared with a baseline. Start one with the "
                        "installed build, then check again." },
  { "restore_auth", "Sign in to the agent again, then repeat `driftwood prebump --agent AGENT "
                    "--live`." },
  { "run_weekly", "Run `driftwood check` to compare sessions with the baseline." },
};

static char *
dup_action (const DwVerdict *self, const DwVerdictInput *facts, const char *agent)
{
  GString *sentence = g_string_new (self->next_action);

  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    if (g_str_equal (actions[i].code, self->next_action))
      g_string_assign (sentence, actions[i].sentence);

  if (!facts->has_driver && g_strrstr (self->next_action, "prebump") != NULL)
    g_string_assign (sentence, "Prebump has no driver for this agent. Start a session with its "
                               "latest release, then check again.");

  g_string_replace (sentence, "AGENT", agent, 0);
  return g_string_free (sentence, FALSE);
}

void
dw_object_set_answer (JsonObject *object, const char *key, DwAnswer answer)
{
  if (answer == DW_ANSWER_UNKNOWN)
    json_object_set_null_member (object, key);
  else
    json_object_set_boolean_member (object, key, answer == DW_ANSWER_YES);
}

static void
add_compatibility (const DwVerdict *self, const DwVerdictInput *facts, JsonObject *json)
{
  json_object_set_string_member (json, "verdict", self->verdict);
  json_object_set_string_member (json, "scope", self->scope);
  json_object_set_string_member (json, "confidence", self->confidence);
  json_object_set_string_member (json, "next_action_code", self->next_action);
  dw_object_set_strv (json, "blockers", self->blockers);
  json_object_set_string_member (json, "latest_status", self->latest_status);
  json_object_set_string_member (json, "evidence_source", self->evidence_source);
  json_object_set_string_member (json, "verified_version", facts->verified);
  json_object_set_string_member (json, "installed_version", facts->installed);
  json_object_set_string_member (json, "latest_available_version", facts->latest);
  dw_object_set_answer (json, "supports_installed", self->supports_installed);
  dw_object_set_answer (json, "supports_latest", self->supports_latest);
  json_object_set_boolean_member (json, "fresh_schema_evidence", self->is_fresh);
}

void
dw_verdict_add_to_json (const DwVerdict *self, const DwVerdictInput *facts,
                        const DwJson *descriptor, const char *agent, JsonObject *failure,
                        JsonObject *result)
{
  const char *name = dw_json_string (descriptor, "name");
  JsonObject *json = dw_object_add_object (result, "compatibility");
  JsonObject *diff = dw_object_add_object (result, "diff");
  g_autofree char *action = dup_action (self, facts, agent);
  g_autofree char *question = g_strdup_printf (
      "Can Driftwood read what the newest build of %s writes?", name != NULL ? name : agent);

  add_compatibility (self, facts, json);
  json_object_set_string_member (json, "question", question);
  json_object_set_string_member (json, "next_action", action);
  if (!facts->is_daily)
    {
      json_object_set_boolean_member (json, "latest_real_session_evidence", self->has_prebump_pass);
      json_object_set_boolean_member (json, "real_session_driver_configured", facts->has_driver);
      json_object_set_object_member (json, "latest_real_session_failure",
                                     failure != NULL ? json_object_ref (failure) : NULL);
    }

  json_object_set_boolean_member (diff, "installed_newer_than_verified", self->installed_is_newer);
  json_object_set_boolean_member (diff, "upstream_newer_than_verified", self->latest_is_newer);
  json_object_set_string_member (result, "severity", self->severity);
  json_object_set_string_member (result, "recommendation", self->recommendation);
}
