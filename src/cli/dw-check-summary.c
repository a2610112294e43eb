/* A check's report as text. */
#include "dw-cmd-check.h"

#define SHOWN_FINDINGS 10

static void
print_code (const char *before, const char *code)
{
  dw_output (DW_STYLE_PLAIN, "%s%s", before, code != NULL ? code : "unknown");
}

static void
print_codes (const DwAgentResult *result)
{
  const DwDecision *decision = &result->decision;
  const DwReconciliation *reconciliation = result->upstream->reconciliation;

  dw_output (DW_STYLE_PLAIN, "%s:", result->agent);
  print_code (" severity=", dw_level_to_string (decision->severity));
  print_code (" verified=", result->verified_version);
  print_code (" installed=", result->installed->version);
  print_code (" upstream=", result->upstream->version);
  print_code (" rec=", dw_recommendation_to_string (decision->recommendation));
  if (reconciliation != NULL && reconciliation->sources_disagree)
    {
      print_code (" latest_disagree=probe:", reconciliation->probe_version);
      print_code ("/source:", reconciliation->source_version);
      print_code ("/used:", reconciliation->chosen_version);
    }
  print_code (" verdict=", dw_verdict_to_string (decision->verdict));
  print_code (" scope=", dw_scope_to_string (decision->scope));
  if (result->freshness != NULL)
    {
      DwStaleReason reason = dw_agent_result_get_deciding_freshness (result)->reason;

      print_code (" stale=", decision->is_stale ? "true" : "false");
      if (reason != DW_STALE_NONE)
        dw_output (DW_STYLE_PLAIN, "(%s)", dw_stale_reason_to_string (reason));
    }
  dw_output (DW_STYLE_PLAIN, "\n");
}

static gboolean
has_severity (const DwAgentResult *result, DwLevel at_least)
{
  return result->is_present && result->decision.severity >= at_least;
}

void
dw_summary_print_codes (const DwCheckReport *report)
{
  gboolean is_daily = report->mode == DW_CHECK_DAILY;
  gboolean is_due = !is_daily;

  for (guint i = 0; i < report->results->len; i++)
    is_due |= has_severity (report->results->pdata[i], DW_LEVEL_MEDIUM);
  if (!is_due)
    return;

  dw_output (DW_STYLE_PLAIN, "%s\n", report->header.path);
  for (guint i = 0; i < report->results->len; i++)
    if (!is_daily || has_severity (report->results->pdata[i], DW_LEVEL_LOW))
      print_codes (report->results->pdata[i]);
}

static void
print_finding (const DwFinding *finding)
{
  g_autofree char *description = dw_finding_describe (finding);
  g_autofree char *line = dw_text_to_line (description, 300);
  g_autofree char *lost = finding->lost.sessions > 0 ? dw_loss_describe (&finding->lost) : NULL;

  if (finding->impact == DW_IMPACT_BREAKING)
    dw_output (DW_STYLE_BAD, "  %s", _ ("breaking"));
  else
    dw_output (DW_STYLE_DIM, "  %s", _ ("additive"));
  dw_output (DW_STYLE_PLAIN, "  %s\n    ", line);

  if (lost != NULL)
    dw_output (DW_STYLE_PLAIN, _ ("loses %s"), lost);
  else
    dw_output (DW_STYLE_DIM, ngettext ("%u session", "%u sessions", finding->n_sessions),
               finding->n_sessions);
  if (finding->first_seen_version != NULL)
    dw_output (DW_STYLE_DIM, _ (", since %s"), finding->first_seen_version);
  if (finding->file != NULL)
    dw_output (DW_STYLE_DIM, ", %s", finding->file);
  if (finding->file != NULL && finding->line > 0)
    dw_output (DW_STYLE_DIM, ":%u", finding->line);
  dw_output (DW_STYLE_PLAIN, "\n");
}

void
dw_summary_print_findings (const GPtrArray *findings, guint limit)
{
  guint length = findings->len;

  for (guint i = 0; i < MIN (length, limit); i++)
    print_finding (findings->pdata[i]);
  if (length > limit)
    dw_output (DW_STYLE_DIM, ngettext ("  and %u more\n", "  and %u more\n", length - limit),
               length - limit);
}

static void
print_details (const DwAgentResult *result)
{
  g_auto (GStrv) failures = dw_agent_result_dup_failures (result);
  g_autofree char *explanation = dw_agent_result_dup_explanation (result);
  g_autofree char *advice = dw_agent_result_dup_advice (result, DW_AUDIENCE_TERMINAL);

  dw_output (DW_STYLE_BOLD, "\n%s\n", result->name);
  if (explanation != NULL)
    dw_output (DW_STYLE_PLAIN, "  %s\n", explanation);
  for (GStrv failure = failures; *failure != NULL; failure++)
    dw_output (DW_STYLE_PLAIN, "  %s\n", *failure);
  dw_summary_print_findings (result->findings, SHOWN_FINDINGS);
  dw_output (DW_STYLE_ACCENT, "  %s\n", advice);
}

static gboolean
is_flagged (const DwAgentResult *result)
{
  return result->decision.needs_attention || result->decision.format_drift != DW_DRIFT_NONE;
}

static DwStyle
get_style (const DwDecision *decision)
{
  if (decision->format_drift == DW_DRIFT_LOSSY || decision->check_failed)
    return DW_STYLE_BAD;
  if (decision->needs_attention)
    return DW_STYLE_WARNING;
  return decision->health == DW_HEALTH_GOOD ? DW_STYLE_GOOD : DW_STYLE_PLAIN;
}

/* A flagged agent is explained below the table. */
static void
add_row (DwTable *table, const DwAgentResult *result)
{
  const char *const versions[] = { result->verified_version, result->installed->version,
                                   result->upstream->version };
  g_autofree char *headline = dw_agent_result_dup_headline (result);
  g_autofree char *remark = is_flagged (result) ? dw_agent_result_dup_drift (result)
                                                : dw_agent_result_dup_explanation (result);

  dw_table_add (table, DW_STYLE_BOLD, "%s", result->name);
  for (gsize i = 0; i < G_N_ELEMENTS (versions); i++)
    dw_table_add (table, DW_STYLE_PLAIN, "%s", versions[i] != NULL ? versions[i] : "-");
  dw_table_add (table, get_style (&result->decision), "%s", headline);
  dw_table_add (table, DW_STYLE_DIM, "%s", remark != NULL ? remark : "");
}

static void
print_table (const DwCheckReport *report)
{
  const char *const headings[] = { _ ("Agent"), _ ("Verified"), _ ("Installed"), _ ("Latest"), "",
                                   "" };
  g_autoptr (DwTable) table = dw_table_new ("llllll");
  gboolean is_empty = TRUE;

  for (guint i = 0; i < G_N_ELEMENTS (headings); i++)
    dw_table_add (table, DW_STYLE_DIM, "%s", headings[i]);

  for (guint i = 0; i < report->results->len; i++)
    {
      const DwAgentResult *result = report->results->pdata[i];

      if (result->is_present)
        add_row (table, result);
      is_empty &= !result->is_present;
    }

  if (is_empty)
    dw_output (DW_STYLE_PLAIN, "%s\n", _ ("No agent is installed here, and none has sessions."));
  else
    dw_table_print (table);
}

static void
print_flag_counts (const DwCheckReport *report)
{
  g_autoptr (GString) line = g_string_new (NULL);

  for (DwFlag flag = 0; flag < DW_FLAG_HARMLESS; flag++)
    {
      guint count = dw_check_report_count_flag (report, flag);
      g_autofree char *part = dw_flag_describe_count (flag, count);

      if (count > 0)
        g_string_append_printf (line, "%s%s", line->len > 0 ? " · " : "", part);
    }
  dw_output (DW_STYLE_BOLD, "%s\n\n",
             line->len > 0 ? line->str : dw_check_report_get_all_clear (report));
}

void
dw_summary_print_words (const DwCheckReport *report)
{
  print_flag_counts (report);
  print_table (report);
  for (guint i = 0; i < report->results->len; i++)
    if (is_flagged (report->results->pdata[i]))
      print_details (report->results->pdata[i]);
  dw_output (DW_STYLE_DIM, "\n%s\n", report->header.path);
}
