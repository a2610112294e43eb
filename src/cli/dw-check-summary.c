#include "dw-check-summary.h"

#include "base/dw-text.h"
#include "check/dw-check.h"
#include "check/report/dw-report-json.h"
#include "check/report/dw-report-store.h"
#include "dw-output.h"
#include "json/dw-object-view.h"

#include <glib/gi18n.h>

#define SHOWN_FINDINGS 10

static const char *
get_text (JsonObject *object, const char *path, const char *fallback)
{
  const char *text = dw_view_string (object, path);

  return text != NULL ? text : fallback;
}

static void
print_code (const char *before, JsonObject *result, const char *path)
{
  dw_output (DW_STYLE_PLAIN, "%s%s", before, get_text (result, path, "unknown"));
}

static void
print_codes (const char *agent, JsonObject *result)
{
  JsonObject *freshness = dw_view_object (result, "evidence.sample_freshness");
  const char *reason = dw_view_string (freshness, "stale_reason");

  dw_output (DW_STYLE_PLAIN, "%s:", agent);
  print_code (" severity=", result, "severity");
  print_code (" verified=", result, "verified_version");
  print_code (" installed=", result, "installed.parsed_version");
  print_code (" upstream=", result, "upstream.parsed_version");
  print_code (" rec=", result, "recommendation");
  if (dw_view_bool (result, "upstream.reconciliation.sources_disagree"))
    {
      print_code (" latest_disagree=probe:", result, "upstream.reconciliation.probe_version");
      print_code ("/source:", result, "upstream.reconciliation.upstream_source_version");
      print_code ("/used:", result, "upstream.reconciliation.chosen_version");
    }
  print_code (" verdict=", result, "compatibility.verdict");
  print_code (" scope=", result, "compatibility.scope");
  if (freshness != NULL)
    dw_output (DW_STYLE_PLAIN, " stale=%s", dw_result_is_stale (result) ? "true" : "false");
  if (reason != NULL)
    dw_output (DW_STYLE_PLAIN, "(%s)", reason);
  dw_output (DW_STYLE_PLAIN, "\n");
}

static gboolean
is_due (JsonObject *result)
{
  return dw_view_bool (result, "present") && (dw_view_equals (result, "severity", "medium") ||
                                              dw_view_equals (result, "severity", "high"));
}

void
dw_summary_print_codes (JsonObject *report)
{
  JsonObject *results = dw_view_object (report, "results");
  g_autoptr (GList) agents = json_object_get_members (results);
  g_autofree char *path = dw_report_dup_path (report);
  gboolean is_daily = dw_view_equals (report, "mode", "daily");
  gboolean speaks = !is_daily;

  for (GList *agent = agents; agent != NULL; agent = agent->next)
    speaks |= is_due (json_object_get_object_member (results, agent->data));
  if (!speaks)
    return;

  dw_output (DW_STYLE_PLAIN, "%s\n", path);
  for (GList *agent = agents; agent != NULL; agent = agent->next)
    {
      JsonObject *result = json_object_get_object_member (results, agent->data);

      if (!is_daily ||
          (dw_view_bool (result, "present") && !dw_view_equals (result, "severity", "none")))
        print_codes (agent->data, result);
    }
}

static void
print_finding (JsonObject *finding)
{
  g_autofree char *description = dw_finding_json_describe (finding);
  g_autofree char *line = dw_text_to_line (description, 300);
  const char *file = dw_view_string (finding, "file");
  const char *version = dw_view_string (finding, "first_seen_version");
  guint n_sessions = (guint) dw_view_number (finding, "sessions");
  guint number = (guint) dw_view_number (finding, "line");

  if (dw_finding_json_is_breaking (finding))
    dw_output (DW_STYLE_BAD, "  %s", _ ("breaking"));
  else
    dw_output (DW_STYLE_WARNING, "  %s", _ ("additive"));
  dw_output (DW_STYLE_PLAIN, "  %s\n    ", line);

  dw_output (DW_STYLE_DIM, ngettext ("%u session", "%u sessions", n_sessions), n_sessions);
  if (version != NULL)
    dw_output (DW_STYLE_DIM, _ (", since %s"), version);
  if (file != NULL)
    dw_output (DW_STYLE_DIM, ", %s", file);
  if (file != NULL && number > 0)
    dw_output (DW_STYLE_DIM, ":%u", number);
  dw_output (DW_STYLE_PLAIN, "\n");
}

void
dw_summary_print_findings (JsonArray *findings, guint limit)
{
  guint length = dw_view_length (findings);

  for (guint i = 0; i < MIN (length, limit); i++)
    print_finding (json_array_get_object_element (findings, i));
  if (length > limit)
    dw_output (DW_STYLE_DIM, ngettext ("  and %u more\n", "  and %u more\n", length - limit),
               length - limit);
}

static void
list_layout_failures (GPtrArray *failures, JsonObject *contract)
{
  JsonArray *strays = dw_view_array (contract, "stray_files");
  JsonArray *companions = dw_view_array (contract, "required_companion_files");

  for (guint i = 0; i < dw_view_length (strays); i++)
    g_ptr_array_add (failures, g_strdup_printf (_ ("This session fits no known layout: %s"),
                                                json_array_get_string_element (strays, i)));

  if (dw_view_string (contract, "file") != NULL &&
      dw_view_string (contract, "matched_pattern") == NULL)
    g_ptr_array_add (failures, g_strdup_printf (_ ("This session fits no expected path: %s"),
                                                dw_view_string (contract, "file")));

  for (guint i = 0; i < dw_view_length (companions); i++)
    {
      JsonObject *companion = json_array_get_object_element (companions, i);

      if (!dw_view_bool (companion, "ok"))
        g_ptr_array_add (failures, g_strdup_printf (_ ("A companion file is unsound (%s): %s"),
                                                    get_text (companion, "error", "?"),
                                                    get_text (companion, "resolved", "?")));
    }
}

GStrv
dw_summary_list_failures (JsonObject *result)
{
  GPtrArray *failures = g_ptr_array_new ();
  JsonArray *probes = dw_view_array (result, "weekly.probes");
  JsonArray *errors = dw_view_array (result, "upstream.errors");

  list_layout_failures (failures, dw_view_object (result, "weekly.discovery_path_contract"));

  for (guint i = 0; i < dw_view_length (probes); i++)
    {
      JsonObject *probe = json_array_get_object_element (probes, i);

      if (!dw_view_bool (probe, "ok"))
        g_ptr_array_add (failures, g_strdup_printf (_ ("The probe “%s” failed"),
                                                    get_text (probe, "label", "?")));
    }

  for (guint i = 0; dw_view_bool (result, "risk.monitoring_failed") && i < dw_view_length (errors);
       i++)
    {
      JsonObject *error = json_array_get_object_element (errors, i);
      const char *cause = get_text (error, "detail", get_text (error, "error", "?"));

      g_ptr_array_add (failures, g_strdup_printf (_ ("A version source failed: %s"), cause));
    }

  g_ptr_array_add (failures, NULL);
  return (GStrv) g_ptr_array_free (failures, FALSE);
}

static const char *
describe_unknown (JsonObject *result)
{
  if (dw_view_string (result, "weekly.local_schema.error") != NULL &&
      !dw_view_bool (result, "evidence.fresh_evidence_available"))
    return _ ("Unknown: no sessions");
  if (!dw_view_bool (result, "evidence.schema_matches_baseline"))
    return _ ("Unknown: no baseline");
  if (dw_result_is_stale (result))
    return _ ("Unknown: stale sample");
  if (dw_view_equals (result, "compatibility.verdict", "blocked_thin_sample"))
    return _ ("Unknown: thin sample");
  return _ ("Unknown: sessions match, but no installed build speaks for them");
}

static void
add_status (DwTable *table, JsonObject *result)
{
  DwHealth health = dw_result_get_health (result);

  if (dw_result_has_failed_contract (result))
    dw_table_add (table, DW_STYLE_BAD, "%s", _ ("The store’s layout changed"));
  else if (health == DW_HEALTH_BREAKING)
    dw_table_add (table, DW_STYLE_BAD, "%s", _ ("Format drift: data is lost"));
  else if (health == DW_HEALTH_BROKEN)
    dw_table_add (table, DW_STYLE_BAD, "%s", _ ("A probe or version source failed"));
  else if (health == DW_HEALTH_ADDITIVE)
    dw_table_add (table, DW_STYLE_WARNING, "%s", _ ("Format drift: still readable"));
  else if (health == DW_HEALTH_UNKNOWN)
    dw_table_add (table, DW_STYLE_PLAIN, "%s", describe_unknown (result));
  else if (dw_view_bool (result, "compatibility.supports_latest"))
    dw_table_add (table, DW_STYLE_GOOD, "%s", _ ("The latest release is readable"));
  else
    dw_table_add (table, DW_STYLE_GOOD, "%s", _ ("Recent sessions match"));
}

static void
print_details (const DwAgent *agent, JsonObject *result)
{
  g_autoptr (JsonArray) findings = dw_result_ref_findings (result);
  g_auto (GStrv) failures = dw_summary_list_failures (result);

  dw_output (DW_STYLE_BOLD, "\n%s\n", agent->name);
  for (GStrv failure = failures; *failure != NULL; failure++)
    dw_output (DW_STYLE_PLAIN, "  %s\n", *failure);
  dw_summary_print_findings (findings, SHOWN_FINDINGS);
  dw_output (DW_STYLE_ACCENT, "  %s\n", get_text (result, "compatibility.next_action", ""));
}

static JsonObject *
get_present_result (JsonObject *report, const DwAgent *agent)
{
  JsonObject *result = dw_view_object (dw_view_object (report, "results"), agent->key);

  return dw_view_bool (result, "present") ? result : NULL;
}

static void
print_table (JsonObject *report, GPtrArray *agents)
{
  const char *const headings[] = { _ ("Agent"), _ ("Verified"), _ ("Installed"), _ ("Latest"), "" };
  g_autoptr (DwTable) table = dw_table_new ("lllll");
  guint n_rows = 0;

  for (guint i = 0; i < G_N_ELEMENTS (headings); i++)
    dw_table_add (table, DW_STYLE_DIM, "%s", headings[i]);

  for (guint i = 0; i < agents->len; i++)
    {
      const DwAgent *agent = agents->pdata[i];
      JsonObject *result = get_present_result (report, agent);

      if (result == NULL)
        continue;
      n_rows++;
      dw_table_add (table, DW_STYLE_BOLD, "%s", agent->name);
      dw_table_add (table, DW_STYLE_PLAIN, "%s", get_text (result, "verified_version", "-"));
      dw_table_add (table, DW_STYLE_PLAIN, "%s",
                    get_text (result, "installed.parsed_version", "-"));
      dw_table_add (table, DW_STYLE_PLAIN, "%s", get_text (result, "upstream.parsed_version", "-"));
      add_status (table, result);
    }

  if (n_rows > 0)
    dw_table_print (table);
  else
    dw_output (DW_STYLE_PLAIN, "%s\n", _ ("No agent is installed here, and none has sessions."));
}

void
dw_summary_print_words (JsonObject *report, const DwContext *context)
{
  g_autofree char *path = dw_report_dup_path (report);

  print_table (report, context->agents);
  for (guint i = 0; i < context->agents->len; i++)
    {
      JsonObject *result = get_present_result (report, context->agents->pdata[i]);

      if (result != NULL && dw_result_needs_attention (result))
        print_details (context->agents->pdata[i], result);
    }
  dw_output (DW_STYLE_DIM, "\n%s\n", path);
}
