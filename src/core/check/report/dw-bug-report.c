/* The text of an issue about one agent's result. */
#include "base/dw-text.h"
#include "check/dw-check.h"
#include "check/report/dw-report-json.h"
#include "check/sessions/dw-layout-check.h"
#include "fingerprint/dw-redact.h"
#include "json/dw-object-view.h"

#include <glib/gi18n.h>

#define MAX_REPORTED_FINDINGS 50

static void
append_version (GString *text, const char *label, JsonObject *result, const char *path)
{
  const char *version = dw_view_string (result, path);

  g_string_append_printf (text, "- %s: %s\n", label, version != NULL ? version : "unknown");
}

/* Names come from sessions, so they stand in a code span that they cannot close. */
static void
append_name (GString *text, const DwBaseline *baseline, const char *before, const char *name)
{
  g_autofree char *line = name != NULL ? dw_text_to_line (name, 400) : NULL;

  if (line != NULL && (dw_redact_find_private (name, baseline) != NULL ||
                       dw_redact_find_private (line, baseline) != NULL))
    g_string_append_printf (text, "%s(withheld, as it looks private)", before);
  else if (line != NULL)
    g_string_append_printf (text, "%s`%s`", before, g_strdelimit (line, "`", '\''));
}

static void
append_finding (GString *text, const DwBaseline *baseline, JsonObject *finding)
{
  const char *kind = dw_view_string (finding, "kind");
  JsonArray *expected = dw_view_array (finding, "expected");
  gboolean has_shapes = g_strcmp0 (kind, "readback_mismatch") != 0;

  g_string_append_printf (text, "- **%s**",
                          dw_finding_json_is_breaking (finding) ? "breaking" : "additive");
  append_name (text, baseline, " ", kind);
  append_name (text, baseline, " in ", dw_view_string (finding, "bucket"));
  append_name (text, baseline, ", key ", dw_view_string (finding, "key"));
  append_name (text, baseline, ", where ", dw_view_string (finding, "condition"));
  append_name (text, baseline, ", now ", has_shapes ? dw_view_string (finding, "observed") : NULL);
  for (guint i = 0; has_shapes && i < dw_view_length (expected); i++)
    append_name (text, baseline, i == 0 ? ", known: " : " ",
                 json_array_get_string_element (expected, i));
  append_name (text, baseline, ", since ", dw_view_string (finding, "first_seen_version"));
  g_string_append_printf (text, " (sessions: %.0f)\n", dw_view_number (finding, "sessions"));
}

static void
append_changes (GString *text, const DwBaseline *baseline, JsonObject *result)
{
  g_autoptr (JsonArray) findings = dw_result_ref_findings (result);
  JsonObject *contract = dw_view_object (result, "weekly.discovery_path_contract");
  guint n_findings = json_array_get_length (findings);

  g_string_append (text, "\n## Changes\n\n");
  if (dw_view_equals (contract, "error", "store_moved"))
    g_string_append (text,
                     "- **breaking** The store has moved: new sessions fit no known layout.\n");
  else if (dw_layout_check_has_failed (contract))
    g_string_append (text, "- **breaking** A session is not where it is expected, or lacks a file "
                           "that belongs beside it.\n");
  else if (n_findings == 0)
    g_string_append (text, "None was found.\n");

  for (guint i = 0; i < MIN (n_findings, MAX_REPORTED_FINDINGS); i++)
    append_finding (text, baseline, json_array_get_object_element (findings, i));
  if (n_findings > MAX_REPORTED_FINDINGS)
    g_string_append_printf (text, "- and %u more\n", n_findings - MAX_REPORTED_FINDINGS);
}

/* It is for the maintainers, and so is not translated. */
char *
dw_result_dup_bug_report (JsonObject *result, const DwAgent *agent, GError **error)
{
  g_autoptr (DwBaseline) baseline = dw_baseline_load (agent->key, NULL, NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  const char *private;

  g_string_append_printf (text, "# %s: session format drift\n\n- Driftwood: " DW_VERSION "\n",
                          agent->name);
  append_version (text, "Verified version", result, "verified_version");
  append_version (text, "Installed version", result, "installed.parsed_version");
  append_version (text, "Latest version", result, "upstream.parsed_version");
  append_version (text, "Newest writer", result, "evidence.sample_freshness.writer_version");
  append_version (text, "Verdict", result, "compatibility.verdict");
  g_string_append_printf (text, "- Sessions sampled: %.0f\n",
                          dw_view_number (result, "weekly.local_schema.sampled_sessions"));
  append_changes (text, baseline, result);

  private = dw_redact_find_private (text->str, baseline);
  if (private == NULL)
    return g_string_free (g_steal_pointer (&text), FALSE);

  /* Translators: %s is a phrase such as "an email address". */
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
               _ ("The bug report was withheld, because it holds what looks like %s"), private);
  return NULL;
}
