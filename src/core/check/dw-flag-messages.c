#include "check/dw-flag-messages.h"

#include "base/dw-version.h"

#include <glib/gi18n.h>

const char *
dw_flag_get_label (DwFlag flag)
{
  static const char *const labels[] = {
    [DW_FLAG_LOSS] = N_ ("Losing content"),     [DW_FLAG_FAILURE] = N_ ("Check failed"),
    [DW_FLAG_STALE] = N_ ("Stale sample"),      [DW_FLAG_PREBUMP] = N_ ("Needs prebump"),
    [DW_FLAG_HARMLESS] = N_ ("Harmless drift"),
  };

  g_return_val_if_fail (flag < DW_N_FLAGS, NULL);
  return _ (labels[flag]);
}

char *
dw_flag_describe_count (DwFlag flag, guint n_agents)
{
  switch (flag)
    {
    case DW_FLAG_LOSS:
      /* Translators: this and the next four count agents. */
      return g_strdup_printf (ngettext ("%u losing content", "%u losing content", n_agents),
                              n_agents);
    case DW_FLAG_FAILURE:
      return g_strdup_printf (ngettext ("%u check failed", "%u checks failed", n_agents), n_agents);
    case DW_FLAG_STALE:
      return g_strdup_printf (ngettext ("%u stale", "%u stale", n_agents), n_agents);
    case DW_FLAG_PREBUMP:
      return g_strdup_printf (ngettext ("%u needs prebump", "%u need prebump", n_agents), n_agents);
    case DW_FLAG_HARMLESS:
      return g_strdup_printf (ngettext ("%u harmless", "%u harmless", n_agents), n_agents);
    case DW_N_FLAGS:
      break;
    }
  g_return_val_if_reached (NULL);
}

const char *
dw_check_report_get_all_clear (const DwCheckReport *self)
{
  gboolean has_evidence = FALSE;
  gboolean has_doubt = FALSE;

  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; i < self->results->len; i++)
    {
      const DwAgentResult *result = self->results->pdata[i];
      gboolean is_used = result->decision.has_evidence || result->n_encrypted_files > 0;

      has_evidence |= result->decision.has_evidence;
      has_doubt |= is_used && result->decision.unknown_reason != DW_UNKNOWN_NONE;
    }
  if (!has_evidence)
    return _ ("No sessions to check");
  return has_doubt ? _ ("Nothing needs attention") : _ ("All is well");
}

static const char *
get_unflagged_headline (const DwAgentResult *self)
{
  const DwDecision *decision = &self->decision;

  if (decision->health == DW_HEALTH_GOOD)
    return decision->verdict == DW_VERDICT_SUPPORTS_LATEST ? _ ("Up to date") : _ ("Readable");

  switch (decision->unknown_reason)
    {
    case DW_UNKNOWN_ABSENT:
      return _ ("Not installed");
    case DW_UNKNOWN_NO_SESSIONS:
      return self->n_encrypted_files > 0 ? _ ("Encrypted") : _ ("No sessions");
    case DW_UNKNOWN_NO_BASELINE:
      return _ ("No baseline");
    case DW_UNKNOWN_THIN:
      return _ ("Thin sample");
    default:
      return decision->stale_reason == DW_STALE_NO_PROGRAM &&
                     self->installed->search != DW_PROGRAM_NOT_SOUGHT
                 ? _ ("Program not found")
                 : _ ("Unknown");
    }
}

char *
dw_agent_result_dup_headline (const DwAgentResult *self)
{
  GString *text;

  g_return_val_if_fail (self != NULL, NULL);

  text = g_string_new (NULL);
  for (DwFlag flag = 0; flag < DW_N_FLAGS; flag++)
    if (dw_decision_has_flag (&self->decision, flag))
      g_string_append_printf (text, "%s%s", text->len > 0 ? " · " : "", dw_flag_get_label (flag));
  if (text->len == 0)
    g_string_append (text, get_unflagged_headline (self));
  return g_string_free (text, FALSE);
}

static char *
describe_harmless (const GPtrArray *findings)
{
  guint count = findings->len;

  for (guint i = 0; i < count; i++)
    if (((const DwFinding *) findings->pdata[i])->kind != DW_FINDING_UNKNOWN_KEY)
      return g_strdup_printf (
          ngettext ("%u change, nothing lost", "%u changes, nothing lost", count), count);
  return g_strdup_printf (
      ngettext ("%u new field, nothing lost", "%u new fields, nothing lost", count), count);
}

char *
dw_agent_result_dup_drift (const DwAgentResult *self)
{
  DwLoss loss;

  g_return_val_if_fail (self != NULL, NULL);

  if (self->decision.format_drift == DW_DRIFT_NONE)
    return NULL;
  if (self->decision.format_drift == DW_DRIFT_HARMLESS)
    return describe_harmless (self->findings);

  loss = dw_agent_result_get_loss (self);
  if (loss.sessions > 0)
    return dw_loss_describe (&loss);
  if (!dw_layout_check_has_failed (self->layout))
    return g_strdup (_ ("parts of sessions"));
  return g_strdup (self->layout->state == DW_LAYOUT_STORE_MOVED ? _ ("store moved")
                                                                : _ ("layout changed"));
}

/* The oldest build that is known to have written one of the changes, or NULL. */
static const char *
find_first_writer (const GPtrArray *findings)
{
  const char *first = NULL;

  for (guint i = 0; i < findings->len; i++)
    {
      const DwFinding *finding = findings->pdata[i];

      if (first == NULL || dw_version_is_newer (first, finding->first_seen_version))
        first = finding->first_seen_version;
    }
  return first;
}

char *
dw_agent_result_dup_versions (const DwAgentResult *self)
{
  const char *from = NULL;
  const char *to;

  g_return_val_if_fail (self != NULL, NULL);

  to = self->installed->version != NULL ? self->installed->version
                                        : find_first_writer (self->findings);
  if (self->decision.stale_sample && dw_version_is_newer (to, self->freshness->writer_version))
    from = self->freshness->writer_version;
  else if (self->decision.needs_prebump || self->decision.format_drift != DW_DRIFT_NONE)
    from = self->verified_version;
  return dw_version_is_newer (to, from) ? g_strdup_printf ("%s → %s", from, to) : g_strdup (to);
}

static G_GNUC_PRINTF (2, 3) void add_sentence (GString *text, const char *format, ...);

static void
add_sentence (GString *text, const char *format, ...)
{
  va_list arguments;

  if (text->len > 0)
    g_string_append_c (text, ' ');
  va_start (arguments, format);
  g_string_append_vprintf (text, format, arguments);
  va_end (arguments);
}

static void
explain_drift (GString *text, const DwAgentResult *self)
{
  const char *since = find_first_writer (self->findings);
  guint count = self->findings->len;

  if (dw_layout_check_has_failed (self->layout))
    add_sentence (text, "%s",
                  self->layout->state == DW_LAYOUT_STORE_MOVED
                      ? _ ("New sessions lie where Driftwood does not read them.")
                      : _ ("A session is out of place, or lacks a file that it needs."));

  if (count > 0 && since != NULL)
    add_sentence (text,
                  ngettext ("The format has %u change, first seen from %s.",
                            "The format has %u changes, first seen from %s.", count),
                  count, since);
  else if (count > 0)
    add_sentence (text, ngettext ("The format has %u change.", "The format has %u changes.", count),
                  count);
}

static void
explain_staleness (GString *text, const DwAgentResult *self)
{
  const DwFreshness *freshness = self->freshness;
  guint n_days = (guint) (freshness->window_seconds / (G_TIME_SPAN_DAY / G_TIME_SPAN_SECOND));

  if (dw_version_is_newer (self->installed->version, freshness->writer_version))
    add_sentence (text, _ ("The newest sessions are from %s, and say nothing about %s."),
                  freshness->writer_version, self->installed->version);
  else if (freshness->is_older_than_program == DW_ANSWER_YES)
    add_sentence (text, "%s", _ ("The sessions are older than the installed build."));
  else
    add_sentence (text,
                  ngettext ("The newest session is over %u day old.",
                            "The newest session is over %u days old.", n_days),
                  n_days);
}

/* Where the headline is "No sessions", only the limits add anything. */
static const char *
explain_unflagged (const DwAgentResult *self)
{
  const DwDecision *decision = &self->decision;

  if (decision->unknown_reason == DW_UNKNOWN_NO_SESSIONS)
    return dw_agent_result_get_limits (self);
  if (decision->health != DW_HEALTH_GOOD)
    return dw_unknown_reason_describe (decision->unknown_reason, DW_AUDIENCE_WINDOW);
  if (decision->verdict == DW_VERDICT_SUPPORTS_LATEST)
    return _ ("The latest release was validated.");
  return self->upstream->version == NULL ? _ ("The latest release is unknown.")
                                         : _ ("The latest release is not validated.");
}

char *
dw_agent_result_dup_explanation (const DwAgentResult *self)
{
  GString *text;

  g_return_val_if_fail (self != NULL, NULL);

  text = g_string_new (NULL);
  explain_drift (text, self);
  if (dw_layout_check_is_incomplete (self->layout))
    add_sentence (text, "%s", _ ("Some of its history cannot be read, and was not checked."));
  else if (self->decision.check_failed)
    add_sentence (text, "%s",
                  self->upstream->has_failed
                      ? _ ("The source of the latest version gave a bad answer.")
                      : _ ("A usage probe failed."));
  if (self->decision.stale_sample)
    explain_staleness (text, self);
  if (self->decision.needs_prebump)
    add_sentence (text, "%s",
                  _ ("The installed build is newer than the verified one, and not validated."));
  if (text->len == 0 && explain_unflagged (self) != NULL)
    add_sentence (text, "%s", explain_unflagged (self));

  if (self->n_encrypted_files > 0 && self->decision.has_evidence)
    add_sentence (text,
                  ngettext ("%u encrypted file cannot be read.",
                            "%u encrypted files cannot be read.", self->n_encrypted_files),
                  self->n_encrypted_files);
  return g_string_free (text, text->len == 0);
}

/* For a stale sample or an untested build, where nothing is lost. */
static char *
advise_fresh_evidence (const DwAgentResult *self, DwAudience audience)
{
  gboolean is_window = audience == DW_AUDIENCE_WINDOW;

  if (self->prebump_diff != NULL && is_window)
    return g_strdup (_ ("The validation found only harmless changes. Accept them, and it counts."));
  if (self->prebump_diff != NULL)
    return g_strdup_printf (_ ("Prebump found only harmless changes. Accept them with `driftwood "
                               "baseline --agent %s --emit`, and its run counts."),
                            self->agent);
  if (!self->has_driver)
    return g_strdup (_ ("Start a session with the installed build."));
  if (is_window)
    return g_strdup (_ ("Validate it, to have the installed build write a fresh session."));
  return g_strdup_printf (_ ("Run `driftwood prebump --agent %s`."), self->agent);
}

char *
dw_agent_result_dup_advice (const DwAgentResult *self, DwAudience audience)
{
  const DwDecision *decision;

  g_return_val_if_fail (self != NULL, NULL);

  decision = &self->decision;
  if (decision->format_drift == DW_DRIFT_LOSSY || decision->check_failed ||
      decision->next_action == DW_ACTION_RESTORE_AUTH)
    return dw_agent_result_dup_next_step (self, audience);
  if (decision->stale_sample || decision->needs_prebump)
    return advise_fresh_evidence (self, audience);
  if (decision->format_drift == DW_DRIFT_NONE)
    return dw_agent_result_dup_next_step (self, audience);
  if (audience == DW_AUDIENCE_WINDOW)
    return g_strdup (_ ("Nothing to do. Accept the changes to stop listing them."));
  return g_strdup_printf (
      _ ("Nothing to do. `driftwood baseline --agent %s --emit` stops listing the changes."),
      self->agent);
}
