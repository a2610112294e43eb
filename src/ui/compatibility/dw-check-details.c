#include "compatibility/dw-check-details-private.h"

#include "common/dw-widget-util.h"
#include "common/dw-wording.h"

#include <glib/gi18n.h>

#define MAX_PATHS 3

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
say_installed (GString *text, const DwAgentResult *result)
{
  const DwInstalled *installed = result->installed;
  gboolean is_missing = installed->program == NULL && installed->search != DW_PROGRAM_NOT_SOUGHT;

  add_or (text, installed->version, is_missing ? _ ("Not found") : _ ("Unknown"));
}

static void
say_latest (GString *text, const DwAgentResult *result)
{
  const char *version = result->upstream->version;

  if (result->decision.latest_status == DW_LATEST_CACHED)
    add_line (text, _ ("%s, from an earlier check"), version);
  else if (result->decision.latest_status == DW_LATEST_FETCH_FAILED)
    add_or (text, version, _ ("Could not be fetched"));
  else
    add_or (text, version, _ ("Unknown"));
}

static void
say_sample (GString *text, const DwAgentResult *result)
{
  const char *writer = result->freshness->writer_version;
  guint count = result->sample->n_sessions;
  g_autofree char *moment = dw_wording_moment (result->sample->newest_time);

  if (count == 0)
    {
      add_line (text, "%s", _ ("No sessions"));
      return;
    }
  add_line (text, ngettext ("%'u session", "%'u sessions", count), count);
  if (moment != NULL)
    add_line (text, _ ("Newest: %s"), moment);
  if (writer != NULL)
    add_line (text, _ ("Written by %s"), writer);
}

static void
say_schema (GString *text, const DwAgentResult *result)
{
  const char *const outcomes[] = {
    [DW_ANSWER_UNKNOWN] = _ ("Not compared"),
    [DW_ANSWER_NO] = _ ("Differs from the baseline"),
    [DW_ANSWER_YES] = _ ("Matches the baseline"),
  };

  add_or (text, result->baseline_error, outcomes[result->decision.matches]);
  if (result->diff != NULL)
    add_line (text, _ ("%.0f of %.0f known shapes seen"), (double) result->diff->n_seen_buckets,
              (double) result->diff->n_common_buckets);
  if (dw_agent_result_has_accepted (result))
    add_line (text, "%s", _ ("With changes that you accepted"));
}

static void
say_layout (GString *text, const DwAgentResult *result)
{
  g_autoptr (GPtrArray) files = dw_layout_check_list_files (result->layout);

  if (dw_layout_check_has_failed (result->layout))
    add_line (text, "%s", _ ("Not as expected:"));
  else
    add_line (text, "%s",
              result->layout->state == DW_LAYOUT_OK ? _ ("As expected") : _ ("No sessions"));

  for (guint i = 0; i < MIN (files->len, MAX_PATHS); i++)
    {
      g_autofree char *path = dw_wording_path (files->pdata[i]);

      add_line (text, "%s", path);
    }
}

static void
say_probes (GString *text, const DwAgentResult *result)
{
  guint count = result->probes->len;

  for (guint i = 0; i < count; i++)
    {
      const DwProbeResult *probe = result->probes->pdata[i];

      if (!probe->ok)
        add_line (text, _ ("%s failed"), probe->label != NULL ? probe->label : "?");
    }
  if (count == 0)
    add_line (text, "%s", _ ("None"));
  else if (text->len == 0)
    add_line (text, ngettext ("%u passed", "%u passed", count), count);
}

static void
say_validation (GString *text, const DwAgentResult *result)
{
  if (result->decision.has_prebump_pass)
    add_line (text, "%s",
              result->prebump->is_live ? _ ("Passed with your account")
                                       : _ ("Passed with the stub model"));
  else if (result->prebump != NULL)
    add_line (text, "%s", _ ("Found changes"));
  else if (result->failed_prebump != NULL)
    add_line (text, "%s", _ ("Failed"));
  else
    add_line (text, "%s", _ ("None for this build"));
}

static void
say_repairs (GString *text, const DwAgentResult *result)
{
  g_auto (GStrv) repairs = dw_repairs_describe (result->repairs);

  for (GStrv repair = repairs; *repair != NULL; repair++)
    add_line (text, "%s", *repair);
}

static void
say_blockers (GString *text, const DwAgentResult *result)
{
  g_auto (GStrv) blockers = dw_agent_result_dup_blockers (result);

  for (GStrv blocker = blockers; *blocker != NULL; blocker++)
    add_line (text, "%s", *blocker);
  if (text->len == 0)
    add_line (text, "%s", _ ("None"));
}

static void
say_action (GString *text, const DwAgentResult *result)
{
  g_autofree char *next_step = dw_agent_result_dup_advice (result, DW_AUDIENCE_WINDOW);

  add_line (text, "%s", next_step);
}

static void
say_codes (GString *text, const DwAgentResult *result)
{
  const DwDecision *decision = &result->decision;
  g_auto (GStrv) blockers = dw_decision_dup_blocker_codes (decision);

  add_line (text, "verdict: %s", dw_verdict_to_string (decision->verdict));
  add_line (text, "scope: %s", dw_scope_to_string (decision->scope));
  add_line (text, "next_action_code: %s", dw_next_action_to_string (decision->next_action));
  add_line (text, "severity: %s", dw_level_to_string (decision->severity));
  add_line (text, "recommendation: %s", dw_recommendation_to_string (decision->recommendation));
  for (GStrv blocker = blockers; *blocker != NULL; blocker++)
    add_line (text, "blocker: %s", *blocker);
}

static void
say_limits (GString *text, const DwAgentResult *result)
{
  add_or (text, dw_agent_result_get_limits (result), "");
}

static const struct
{
  const char *title;
  void (*say) (GString *text, const DwAgentResult *result);
} rows[] = {
  { N_ ("Installed"), say_installed },   { N_ ("Latest"), say_latest },
  { N_ ("Sample"), say_sample },         { N_ ("Schema"), say_schema },
  { N_ ("Layout"), say_layout },         { N_ ("Probes"), say_probes },
  { N_ ("Validation"), say_validation }, { N_ ("Repairs"), say_repairs },
  { N_ ("Blockers"), say_blockers },     { N_ ("Next step"), say_action },
  { N_ ("Limits"), say_limits },         { N_ ("Codes"), say_codes },
};

#define CODES_ROW ((int) G_N_ELEMENTS (rows) - 1)

GtkWidget *
dw_check_details_new (void)
{
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 10, NULL);
  GtkWidget *codes = gtk_expander_new (_ (rows[CODES_ROW].title));

  for (int row = 0; row < CODES_ROW; row++)
    {
      GtkWidget *title = g_object_new (GTK_TYPE_LABEL, "label", _ (rows[row].title), "xalign", 0.0,
                                       "yalign", 0.0, NULL);
      GtkWidget *value = dw_ui_new_paragraph ("", NULL);

      gtk_widget_add_css_class (title, "dim-label");
      gtk_widget_set_hexpand (value, TRUE);
      gtk_grid_attach (grid, title, 0, row, 1, 1);
      gtk_grid_attach (grid, value, 1, row, 1, 1);
    }

  gtk_expander_set_child (GTK_EXPANDER (codes), dw_ui_new_paragraph ("", "monospace"));
  gtk_label_set_selectable (GTK_LABEL (gtk_expander_get_child (GTK_EXPANDER (codes))), TRUE);
  gtk_grid_attach (grid, codes, 0, CODES_ROW, 2, 1);
  gtk_widget_add_css_class (GTK_WIDGET (grid), "small");
  return GTK_WIDGET (grid);
}

void
dw_check_details_set_result (GtkWidget *grid, const DwAgentResult *result)
{
  for (int row = 0; row <= CODES_ROW; row++)
    {
      GtkWidget *value = gtk_grid_get_child_at (GTK_GRID (grid), 1, row);
      g_autoptr (GString) text = g_string_new (NULL);

      if (row == CODES_ROW)
        value = gtk_expander_get_child (GTK_EXPANDER (value));
      rows[row].say (text, result);
      dw_ui_set_label (GTK_LABEL (value), text->str);
      gtk_widget_set_visible (gtk_grid_get_child_at (GTK_GRID (grid), 0, row), text->len > 0);
    }
}
