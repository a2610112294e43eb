#include "compatibility/dw-check-details.h"

#include "base/dw-time.h"
#include "common/dw-widget-util.h"
#include "common/dw-wording.h"
#include "compatibility/dw-standing.h"
#include "json/dw-object-view.h"

#include <glib/gi18n.h>

#define MAX_PATHS 3

typedef struct
{
  const char *code;
  const char *words;
} Phrase;

static const Phrase blockers[] = {
  { "cli_binary_unresolved", N_ ("The agent’s program was not found.") },
  { "latest_source_degraded", N_ ("The latest version is from an earlier check.") },
  { "latest_source_failed", N_ ("The version source gave a bad answer.") },
  { "no_real_session_driver_configured", N_ ("Driftwood cannot run this agent.") },
  { "probe_or_discovery_failed", N_ ("A probe or the store layout failed.") },
  { "real_session_auth_failed", N_ ("The last validation could not sign in.") },
  { "real_session_cli_missing", N_ ("The last validation found no program.") },
  { "real_session_timeout", N_ ("The last validation timed out.") },
  { "real_session_", N_ ("The last validation failed.") },
  { "sample_coverage_too_thin", N_ ("The sessions show too little.") },
  { "sample_older_than_cli", N_ ("The sessions are older than the build.") },
  { "sample_older_than_window", N_ ("No session is recent.") },
  { "schema_baseline_not_checked", N_ ("Nothing was compared.") },
  { "schema_unknowns_detected", N_ ("The format has changed.") },
  { "unknown_", N_ ("The latest version is unknown.") },
  { NULL },
};

static const Phrase actions[] = {
  { "collect_evidence", N_ ("Start a session with the installed build.") },
  { "fix_latest_source", N_ ("Run the format check while online.") },
  { "fix_monitoring", N_ ("Repair what failed, or report it, then check again.") },
  { "none", N_ ("Nothing to do.") },
  { "prebump_before_bump", N_ ("A newer release exists. Validate it once you have installed it.") },
  { "prebump_before_latest_claim", N_ ("Validate with the latest release installed.") },
  { "record_fresh_session", N_ ("Start a session with the new build.") },
  { "record_richer_session", N_ ("Give the agent a task that uses tools.") },
  { "restore_auth", N_ ("Sign in to the agent, then validate again.") },
  { "run_prebump", N_ ("Validate, or start a session with the installed build.") },
  { "triage_drift", N_ ("Accept the changes if they are harmless, or report them.") },
  { NULL },
};

/* The first whose code starts @code. One without words is shown as it is. */
static const char *
translate (const Phrase *phrases, const char *code)
{
  for (; code != NULL && phrases->code != NULL; phrases++)
    if (g_str_has_prefix (code, phrases->code))
      return _ (phrases->words);
  return code;
}

static G_GNUC_PRINTF (2, 3) void add_line (GString *text, const char *format, ...);

static void
add_line (GString *text, const char *format, ...)
{
  va_list arguments;

  if (text->len > 0)
    g_string_append_c (text, '\n');
  va_start (arguments, format);
  g_string_append_vprintf (text, format, arguments);
  va_end (arguments);
}

static void
add_or (GString *text, const char *value, const char *otherwise)
{
  add_line (text, "%s", value != NULL ? value : otherwise);
}

static void
say_verified (GString *text, JsonObject *result)
{
  add_or (text, dw_view_string (result, "verified_version"), _ ("None"));
}

static void
say_installed (GString *text, JsonObject *result)
{
  gboolean is_found = dw_view_string (result, "evidence.sample_freshness.cli_binary_path") != NULL;

  add_or (text, dw_view_string (result, "installed.parsed_version"),
          is_found ? _ ("Unknown") : _ ("Not found"));
}

static void
say_latest (GString *text, JsonObject *result)
{
  const char *version = dw_view_string (result, "compatibility.latest_available_version");

  if (dw_view_equals (result, "compatibility.latest_status", "cached_latest"))
    add_line (text, _ ("%s, from an earlier check"), version);
  else if (dw_view_equals (result, "compatibility.latest_status", "unknown_fetch_failed"))
    add_or (text, version, _ ("Could not be fetched"));
  else
    add_or (text, version, _ ("Unknown"));
}

static void
say_sample (GString *text, JsonObject *result)
{
  const char *time = dw_view_string (result, "weekly.local_schema.mtime_utc");
  const char *writer = dw_view_string (result, "evidence.sample_freshness.writer_version");
  guint count = (guint) dw_view_number (result, "weekly.local_schema.sampled_sessions");
  g_autofree char *moment = time != NULL ? dw_wording_moment (dw_time_parse (time)) : NULL;

  if (moment == NULL)
    {
      add_line (text, "%s", _ ("No sessions"));
      return;
    }
  add_line (text, ngettext ("%'u session", "%'u sessions", count), count);
  add_line (text, _ ("Newest: %s"), moment);
  if (writer != NULL)
    add_line (text, _ ("Written by %s"), writer);
}

static void
say_schema (GString *text, JsonObject *result)
{
  JsonObject *diff = dw_view_object (result, "evidence.schema_diff");
  JsonObject *own = dw_view_object (result, "weekly.schema_diff");

  add_or (text, dw_view_string (result, "weekly.baseline_error"),
          diff == NULL                   ? _ ("Not compared")
          : dw_result_has_drift (result) ? _ ("Differs from the baseline")
                                         : _ ("Matches the baseline"));
  if (own != NULL)
    add_line (text, _ ("%.0f of %.0f known shapes seen"),
              dw_view_number (own, "observed_baseline_type_count"),
              dw_view_number (own, "baseline_type_count"));
  if (dw_view_bool (result, "accepted_changes"))
    add_line (text, "%s", _ ("With changes that you accepted"));
}

static void
add_path (GString *text, const char *path)
{
  g_autofree char *shown = path != NULL ? dw_wording_path (path) : NULL;

  if (shown != NULL)
    add_line (text, "%s", shown);
}

static void
say_layout (GString *text, JsonObject *result)
{
  JsonObject *contract = dw_view_object (result, "weekly.discovery_path_contract");
  JsonArray *strays = dw_view_array (contract, "stray_files");
  JsonArray *companions = dw_view_array (contract, "required_companion_files");

  if (!dw_result_has_failed_contract (result))
    {
      add_line (text, "%s", dw_view_bool (contract, "ok") ? _ ("As expected") : _ ("No sessions"));
      return;
    }

  add_line (text, "%s", _ ("Not as expected:"));
  for (guint i = 0; i < MIN (dw_view_length (strays), MAX_PATHS); i++)
    add_path (text, json_array_get_string_element (strays, i));
  for (guint i = 0; i < MIN (dw_view_length (companions), MAX_PATHS); i++)
    if (!dw_view_bool (json_array_get_object_element (companions, i), "ok"))
      add_path (text, dw_view_string (json_array_get_object_element (companions, i), "resolved"));
  if (strays == NULL && dw_view_string (contract, "matched_pattern") == NULL)
    add_path (text, dw_view_string (contract, "file"));
}

static void
say_probes (GString *text, JsonObject *result)
{
  JsonArray *probes = dw_view_array (result, "weekly.probes");
  guint count = dw_view_length (probes);

  for (guint i = 0; i < count; i++)
    {
      JsonObject *probe = json_array_get_object_element (probes, i);

      if (!dw_view_bool (probe, "ok"))
        add_line (text, _ ("%s failed"), dw_view_string (probe, "label"));
    }
  if (count == 0)
    add_line (text, "%s", _ ("None"));
  else if (text->len == 0)
    add_line (text, ngettext ("%u passed", "%u passed", count), count);
}

static void
say_validation (GString *text, JsonObject *result)
{
  JsonObject *pass = dw_view_object (result, "evidence.prebump_evidence");

  if (dw_view_equals (pass, "model_source", "live"))
    add_line (text, "%s", _ ("Passed with your account"));
  else if (pass != NULL)
    add_line (text, "%s", _ ("Passed with the stub model"));
  else if (dw_view_object (result, "evidence.prebump_mismatch") != NULL)
    add_line (text, "%s", _ ("Found changes"));
  else if (dw_view_object (result, "evidence.failed_prebump_evidence") != NULL)
    add_line (text, "%s", _ ("Failed"));
  else
    add_line (text, "%s", _ ("None for this build"));
}

static void
say_blockers (GString *text, JsonObject *result)
{
  JsonArray *codes = dw_view_array (result, "compatibility.blockers");

  for (guint i = 0; i < dw_view_length (codes); i++)
    add_line (text, "%s", translate (blockers, json_array_get_string_element (codes, i)));
  if (text->len == 0)
    add_line (text, "%s", _ ("None"));
}

static void
say_action (GString *text, JsonObject *result)
{
  const char *code = dw_view_string (result, "compatibility.next_action_code");

  if (code != NULL && strstr (code, "prebump") != NULL &&
      !dw_view_bool (result, "compatibility.real_session_driver_configured"))
    add_line (text, "%s", _ ("Start a session with the latest release."));
  else if (g_strcmp0 (code, "triage_drift") == 0 && dw_result_has_breaking_findings (result))
    add_line (text, "%s", _ ("Report the changes: Driftwood needs an update to read them."));
  else if (g_strcmp0 (code, "fix_latest_source") == 0 &&
           dw_view_equals (result, "compatibility.latest_status", "unknown_not_configured"))
    add_line (text, "%s", _ ("Set a source of versions in the config file."));
  else
    add_or (text, translate (actions, code), "");
}

static void
say_codes (GString *text, JsonObject *result)
{
  static const char *const paths[] = {
    "compatibility.verdict", "compatibility.scope", "compatibility.next_action_code", "severity",
    "recommendation",
  };
  JsonArray *codes = dw_view_array (result, "compatibility.blockers");

  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      const char *dot = strchr (paths[i], '.');

      add_line (text, "%s: %s", dot != NULL ? dot + 1 : paths[i],
                dw_view_string (result, paths[i]));
    }
  for (guint i = 0; i < dw_view_length (codes); i++)
    add_line (text, "blocker: %s", json_array_get_string_element (codes, i));
}

/* With no sessions, the card's summary has said this. */
static void
say_limits (GString *text, JsonObject *result)
{
  if (dw_standing_has_evidence (result))
    add_or (text, dw_standing_get_limits (result), "");
}

static const struct
{
  const char *title;
  void (*say) (GString *text, JsonObject *result);
} layers[] = {
  { N_ ("Verified"), say_verified }, { N_ ("Installed"), say_installed },
  { N_ ("Latest"), say_latest },     { N_ ("Sample"), say_sample },
  { N_ ("Schema"), say_schema },     { N_ ("Layout"), say_layout },
  { N_ ("Probes"), say_probes },     { N_ ("Validation"), say_validation },
  { N_ ("Blockers"), say_blockers }, { N_ ("Next step"), say_action },
  { N_ ("Limits"), say_limits },     { N_ ("Codes"), say_codes },
};

#define CODES_ROW ((int) G_N_ELEMENTS (layers) - 1)

GtkWidget *
dw_check_details_new (void)
{
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 10, NULL);
  GtkWidget *codes = gtk_expander_new (_ (layers[CODES_ROW].title));

  for (int row = 0; row < CODES_ROW; row++)
    {
      GtkWidget *title = g_object_new (GTK_TYPE_LABEL, "label", _ (layers[row].title), "xalign",
                                       0.0, "yalign", 0.0, NULL);
      GtkWidget *value = dw_ui_new_paragraph ("", NULL);

      gtk_widget_add_css_class (title, "dim-label");
      gtk_widget_set_hexpand (value, TRUE);
      gtk_grid_attach (grid, title, 0, row, 1, 1);
      gtk_grid_attach (grid, value, 1, row, 1, 1);
    }

  gtk_expander_set_child (GTK_EXPANDER (codes), dw_ui_new_paragraph ("", "monospace"));
  gtk_label_set_selectable (GTK_LABEL (gtk_expander_get_child (GTK_EXPANDER (codes))), TRUE);
  gtk_grid_attach (grid, codes, 0, CODES_ROW, 2, 1);
  gtk_widget_set_css_classes (GTK_WIDGET (grid),
                              (const char *[]){ "card-section", "layers", "small", NULL });
  return GTK_WIDGET (grid);
}

void
dw_check_details_set_result (GtkWidget *grid, JsonObject *result)
{
  for (int row = 0; row <= CODES_ROW; row++)
    {
      GtkWidget *value = gtk_grid_get_child_at (GTK_GRID (grid), 1, row);
      g_autoptr (GString) text = g_string_new (NULL);

      if (row == CODES_ROW)
        value = gtk_expander_get_child (GTK_EXPANDER (value));
      layers[row].say (text, result);
      dw_ui_set_label (GTK_LABEL (value), text->str);
      gtk_widget_set_visible (gtk_grid_get_child_at (GTK_GRID (grid), 0, row), text->len > 0);
    }
}
