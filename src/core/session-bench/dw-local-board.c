/* Builds the board of this computer. */

#include "base/dw-text.h"
#include "base/dw-time.h"
#include "check/report/dw-report-store.h"
#include "session-bench/dw-board.h"
#include "session-bench/dw-size-probe.h"
#include "session-bench/dw-store-stats-private.h"

#include <glib/gi18n.h>

static const DwGateId cited_gates[] = { DW_GATE_T1, DW_GATE_T3, DW_GATE_O3, DW_GATE_O4 };

static void
cite (DwCell *cell, const DwCell *published)
{
  dw_cell_set (cell, published->state, "%s", published->message);
  cell->origin = DW_CELL_CITED;
  cell->date = g_strdup (published->date);
  cell->version = g_strdup (published->version);
  cell->link = g_strdup (published->link);
  for (guint i = 0; i < published->notes->len; i++)
    dw_cell_add_note (cell, "%s", (const char *) published->notes->pdata[i]);
}

/* The published verdict on T3 is about one value of the format version. */
static gboolean
has_cited_version (const DwStoreStats *stats)
{
  g_auto (GStrv) versions = dw_store_gates_dup_versions (stats);

  return g_strv_length (versions) == 1 &&
         g_strcmp0 (stats->agent->spec->bench->cited_version, versions[0]) == 0;
}

static void
add_citations (DwCard *card, const DwCard *published, const DwStoreStats *stats)
{
  for (gsize i = 0; i < G_N_ELEMENTS (cited_gates); i++)
    {
      DwGateId gate = cited_gates[i];

      if (published == NULL)
        dw_cell_set (&card->cells[gate], DW_CELL_NOT_RUN,
                     _ ("A store cannot show this, and Session-Bench does not cover the agent."));
      else if (gate == DW_GATE_T3 && !has_cited_version (stats))
        dw_cell_set (&card->cells[gate], DW_CELL_NOT_RUN,
                     _ ("A store cannot show this, and Session-Bench does not cover this format "
                        "version."));
      else
        cite (&card->cells[gate], &published->cells[gate]);
    }
}

static void
note_layouts (DwCell *cell, const DwStoreStats *stats)
{
  g_auto (GStrv) layouts = dw_text_dup_sorted_keys (stats->traits);
  g_autofree char *list = g_strjoinv (", ", layouts);

  if (g_strv_length (layouts) > 1)
    dw_cell_add_note (cell, _ ("This store has several layouts side by side: %s."), list);
}

static void
note_drift (DwCell *cell, const char *agent, const DwReportCache *reports)
{
  const DwSavedResult *saved = dw_report_cache_find_weekly (reports, agent);
  g_autofree char *day = NULL;

  if (saved == NULL || saved->n_findings == 0)
    return;

  day = dw_time_format_local (saved->report->time, "%F");
  dw_cell_add_note (cell,
                    ngettext ("Not scored: the format check of %s found %u change here.",
                              "Not scored: the format check of %s found %u changes here.",
                              saved->n_findings),
                    day, saved->n_findings);
}

static void
note_disagreements (DwCard *card, const DwCard *published)
{
  for (DwGateId gate = 0; published != NULL && gate < DW_N_GATES; gate++)
    {
      DwCell *cell = &card->cells[gate];
      DwCellState other = published->cells[gate].state;

      if (cell->state == DW_CELL_PASS && other == DW_CELL_FAIL)
        dw_cell_add_note (cell, _ ("On the published board, version %s fails."),
                          published->version);
      else if (cell->state == DW_CELL_FAIL && other == DW_CELL_PASS)
        dw_cell_add_note (cell, _ ("On the published board, version %s passes."),
                          published->version);
    }
}

static void
mark_as_probed (DwCell *cell, const DwJson *probe)
{
  g_free (cell->date);
  g_free (cell->version);
  cell->origin = DW_CELL_PROBED;
  cell->date = dw_time_format_local (dw_json_time (probe, "time"), "%F");
  cell->version = g_strdup (dw_json_string (probe, "version"));
}

static const char *
explain_failure (const DwJson *probe)
{
  if (dw_json_equals (probe, "failure_class", "cli_missing"))
    return _ ("The agent’s program is not installed.");
  if (dw_json_equals (probe, "failure_class", "auth_failed"))
    return _ ("The agent demanded a sign-in.");
  if (dw_json_equals (probe, "failure_class", "timeout"))
    return _ ("The agent ran out of time and was stopped.");
  return _ ("The size probe gave no session to measure.");
}

static void
judge_size (DwCard *card, const DwThresholds *thresholds, const DwJson *probe)
{
  DwCell *cell = &card->cells[DW_GATE_S1];
  g_autofree char *cold = dw_card_format_bytes (dw_json_double (probe, "cold_start_bytes"));
  g_autofree char *sidecars = dw_card_format_bytes (dw_json_double (probe, "sidecar_bytes"));

  mark_as_probed (cell, probe);
  if (!dw_json_is_number (dw_json_get (probe, "bytes")))
    {
      dw_cell_set (cell, DW_CELL_NOT_RUN, "%s", explain_failure (probe));
      if (dw_json_string (probe, "error") != NULL)
        dw_cell_add_note (cell, "%s", dw_json_string (probe, "error"));
      if (dw_json_string (probe, "output") != NULL)
        dw_cell_add_note (cell, _ ("Its output ended: %s"), dw_json_string (probe, "output"));
      return;
    }

  dw_card_judge_probe (card, thresholds, dw_json_double (probe, "bytes"));
  if (dw_json_int (probe, "cold_start_bytes") > 0)
    dw_cell_add_note (cell,
                      _ ("That is the database’s mean growth over five runs. The run that created "
                         "it left %s, which is not scored."),
                      cold);
  if (dw_json_int (probe, "sidecar_bytes") > 0)
    dw_cell_add_note (cell, _ ("Files beside the transcript took %s, which is not scored."),
                      sidecars);
  dw_cell_add_note (cell, _ ("With a real model, instructions and plugins, it tends to be more."));
}

/* A store shows only how a file ended up, and the probe how it got there. */
static void
confirm_appending (DwCell *cell, const DwJson *probe)
{
  if (cell->state != DW_CELL_PASS)
    return;

  if (dw_json_equals (probe, "growth", "appended"))
    dw_cell_add_note (cell, _ ("The size probe saw the file grow, and no earlier byte change."));
  else if (dw_json_equals (probe, "growth", "rewritten"))
    {
      dw_cell_set (cell, DW_CELL_FAIL,
                   _ ("The agent rewrote earlier bytes of the file as it ran."));
      mark_as_probed (cell, probe);
      cell->value = cell->total = -1;
    }
}

static void
add_probe (DwCard *card, const DwAgent *agent, const DwThresholds *thresholds, const DwJson *probe)
{
  DwCell *cell = &card->cells[DW_GATE_S1];

  if (!dw_size_probe_can_run (agent))
    dw_cell_set (cell, DW_CELL_NOT_RUN, _ ("Driftwood cannot point this agent at the stub model."));
  else if (probe == NULL)
    dw_cell_set (cell, DW_CELL_NOT_RUN, _ ("The size probe has not been run."));
  else
    {
      judge_size (card, thresholds, probe);
      confirm_appending (&card->cells[DW_GATE_O2], probe);
    }
}

static DwCard *
card_new (const DwStoreStats *stats)
{
  DwCard *card = dw_card_new (stats->agent->key, stats->agent->name);

  card->n_sessions = stats->n_sessions;
  card->n_sampled = stats->sample->len;
  DW_STORE_STATS_FOREACH (sampled, stats)
    dw_text_fill (&card->version, sampled->session_stats->session->writer_version);
  return card;
}

DwBoard *
dw_local_board_new (DwIndex *index, DwBenchProgressFunc func, gpointer data,
                    GCancellable *cancellable, GError **error)
{
  const DwContext *context = dw_index_get_context (index);
  g_autoptr (DwBoard) self = dw_board_new (DW_BOARD_LOCAL);
  g_autoptr (DwBoard) published = dw_published_board_new ();
  g_autoptr (DwReportCache) reports = dw_report_cache_load (context->config);

  self->version = g_strdup (published->version);
  self->source = g_strdup (published->source);
  self->credit = g_strdup (published->credit);
  self->date = dw_time_format_local (dw_time_now (), "%F");
  self->thresholds = published->thresholds;

  for (guint i = 0; i < context->agents->len; i++)
    {
      const DwAgent *agent = context->agents->pdata[i];
      const DwCard *cited = dw_board_find (published, agent->key);
      g_autoptr (DwJson) probe = dw_size_probe_load (context->config, agent);
      g_autoptr (DwStoreStats) stats = NULL;
      DwCard *card;

      if (!agent->enabled)
        continue;
      if (func != NULL)
        func (agent, data);

      stats = dw_store_stats_new (index, agent, cancellable, error);
      if (stats == NULL)
        return NULL;
      if (stats->n_sessions == 0 && dw_json_get (probe, "version") == NULL)
        continue;

      card = card_new (stats);
      g_ptr_array_add (self->cards, card);
      dw_store_gates_judge (card, stats, &self->thresholds, self->date);
      add_probe (card, agent, &self->thresholds, probe);
      add_citations (card, cited, stats);
      note_disagreements (card, cited);
      note_drift (&card->cells[DW_GATE_T1], agent->key, reports);
      note_layouts (&card->cells[DW_GATE_O4], stats);
    }

  dw_board_rank (self);
  return g_steal_pointer (&self);
}
