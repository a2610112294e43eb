#include "compatibility/dw-standing.h"

#include "base/dw-version.h"
#include "json/dw-object-view.h"

#include <glib/gi18n.h>

static void
say (DwStanding *self, const char *headline, const char *summary)
{
  self->headline = headline;
  self->summary = g_strdup (summary);
}

static gboolean
has_blocker (JsonObject *result, const char *code)
{
  return dw_view_contains (result, "compatibility.blockers", code);
}

static const char *
find_first_version (JsonArray *findings)
{
  const char *first = NULL;

  for (guint i = 0; i < json_array_get_length (findings); i++)
    {
      const char *version =
          dw_view_string (json_array_get_object_element (findings, i), "first_seen_version");

      if (first == NULL || dw_version_is_newer (first, version))
        first = version;
    }
  return first;
}

static void
describe_drift (DwStanding *self, JsonObject *result)
{
  g_autoptr (JsonArray) findings = dw_result_ref_findings (result);
  guint count = json_array_get_length (findings);
  const char *version = find_first_version (findings);
  g_autofree char *changes =
      version != NULL
          ? g_strdup_printf (ngettext ("%u change since %s.", "%u changes since %s.", count), count,
                             version)
          : g_strdup_printf (ngettext ("%u change.", "%u changes.", count), count);

  self->names_drift = TRUE;
  self->headline = _ ("Format drift");
  self->summary =
      g_strjoin (" ", changes,
                 dw_result_has_breaking_findings (result) ? _ ("Parts of sessions may be missing.")
                                                          : _ ("Sessions are still readable."),
                 NULL);
}

static void
describe_breaking (DwStanding *self, JsonObject *result)
{
  if (dw_view_equals (result, "weekly.discovery_path_contract.error", "store_moved"))
    say (self, _ ("Store moved"), _ ("New sessions lie where Driftwood does not read them."));
  else if (dw_result_has_failed_contract (result))
    say (self, _ ("Layout changed"),
         _ ("A session is out of place, or lacks a file that it needs."));
  else
    describe_drift (self, result);
}

static const char *
explain_unknown (JsonObject *result)
{
  const char *reason = dw_view_string (result, "evidence.sample_freshness.stale_reason");

  if (has_blocker (result, "schema_baseline_not_checked"))
    return _ ("Driftwood has no baseline to compare sessions with.");
  if (g_strcmp0 (reason, "sample_older_than_cli") == 0)
    return _ ("The sessions are older than the installed build.");
  if (dw_result_is_stale (result))
    return _ ("Sessions match, but none is recent.");
  if (has_blocker (result, "sample_coverage_too_thin"))
    return _ ("Sessions match, but show too little of the format.");
  if (g_strcmp0 (reason, "cli_binary_unresolved") == 0)
    return _ ("Sessions match, but the agent’s program was not found.");
  return _ ("Sessions match, but a newer release is untested.");
}

static void
describe_good (DwStanding *self, JsonObject *result)
{
  if (dw_view_equals (result, "compatibility.verdict", "supports_latest"))
    say (self, _ ("Up to date"), _ ("The latest release was validated."));
  else if (dw_view_string (result, "compatibility.latest_available_version") == NULL)
    say (self, _ ("Readable"), _ ("The latest release is unknown."));
  else
    say (self, _ ("Readable"), _ ("The latest release is not validated."));
}

const char *
dw_standing_get_limits (JsonObject *result)
{
  const char *limits = dw_view_string (result, "limits");

  return limits != NULL && *limits != '\0' ? _ (limits) : NULL;
}

static void
add_encrypted (DwStanding *self, guint count)
{
  g_autofree char *before = self->summary;
  g_autofree char *sentence = g_strdup_printf (
      ngettext ("%u encrypted file cannot be read.", "%u encrypted files cannot be read.", count),
      count);

  self->summary = g_strjoin (" ", before, sentence, NULL);
}

gboolean
dw_standing_has_evidence (JsonObject *result)
{
  return dw_view_string (result, "evidence.sample_freshness.sample_mtime_utc") != NULL;
}

void
dw_standing_init (DwStanding *self, JsonObject *result)
{
  static const DwStanding looks[] = {
    [DW_HEALTH_BREAKING] = { "dialog-error-symbolic", "error" },
    [DW_HEALTH_BROKEN] = { "dialog-warning-symbolic", "error" },
    [DW_HEALTH_ADDITIVE] = { "dialog-warning-symbolic", "warning" },
    [DW_HEALTH_UNKNOWN] = { "dialog-question-symbolic", "dim-label" },
    [DW_HEALTH_GOOD] = { "object-select-symbolic", "success" },
    [DW_HEALTH_ABSENT] = { "dialog-question-symbolic", "dim-label" },
  };
  DwHealth health = dw_result_get_health (result);
  guint n_encrypted = (guint) dw_view_number (result, "encrypted_files");

  *self = looks[health];
  if (health == DW_HEALTH_BREAKING)
    describe_breaking (self, result);
  else if (health == DW_HEALTH_BROKEN)
    say (self, _ ("Check failed"),
         has_blocker (result, "latest_source_failed")
             ? _ ("The source of the latest version gave a bad answer.")
             : _ ("A usage probe failed."));
  else if (health == DW_HEALTH_ADDITIVE)
    describe_drift (self, result);
  else if (health == DW_HEALTH_GOOD)
    describe_good (self, result);
  else if (!dw_standing_has_evidence (result))
    say (self, n_encrypted > 0 ? _ ("Encrypted") : _ ("No sessions"),
         dw_standing_get_limits (result));
  else
    say (self, _ ("Unknown"), explain_unknown (result));

  if (n_encrypted > 0 && dw_standing_has_evidence (result))
    add_encrypted (self, n_encrypted);
}

void
dw_standing_clear (DwStanding *self)
{
  g_clear_pointer (&self->summary, g_free);
}
