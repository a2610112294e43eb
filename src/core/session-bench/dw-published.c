/* Builds a board from Session-Bench's inputs. */
#include "session-bench/dw-board.h"

#include "base/dw-text.h"
#include "json/dw-bundle.h"

#include <glib/gi18n.h>

static const struct
{
  const char *code;
  const char *text;
} reasons[] = {
  { "auth_failed", N_ ("The agent could not sign in.") },
  { "headless_broken", N_ ("The agent’s headless mode did not work.") },
  { "no_comparable_size", N_ ("The size of its database was not measured in a comparable way.") },
  { "window_too_short", N_ ("The format was not watched for long enough.") },
};

G_GNUC_PRINTF (2, 3)
static gboolean
refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error,
                     g_error_new_valist (G_IO_ERROR, G_IO_ERROR_INVALID_DATA, format, arguments));
  va_end (arguments);
  return FALSE;
}

/* Null and absence give a negative @number. */
static gboolean
read_number (const DwJson *object, const char *path, double *number, GError **error)
{
  const DwJson *value = dw_json_get (object, path);

  *number = dw_json_is_number (value) ? dw_json_double (value, NULL) : -1;
  if (*number >= 0 || value == NULL || value->type == DW_JSON_NULL)
    return TRUE;
  return refuse (error, _ ("“%s” must be a number that is not negative"), path);
}

static gboolean
read_threshold (const DwJson *inputs, const char *path, double *number, GError **error)
{
  return read_number (inputs, path, number, error) &&
         (*number >= 0 || refuse (error, _ ("“%s” is missing"), path));
}

static gboolean
read_measurements (DwCard *card, const DwThresholds *limits, const DwJson *agent, GError **error)
{
  const DwJson *found = dw_json_get (agent, "measurements.fixed_dump_found");
  double probe;
  double share;
  double dump;

  if (!read_number (agent, "measurements.probe_bytes", &probe, error) ||
      !read_number (agent, "measurements.corpus_content_share", &share, error) ||
      !read_number (agent, "measurements.max_fixed_record_bytes", &dump, error))
    return FALSE;

  if (probe >= 0)
    dw_card_judge_probe (card, limits, probe);
  if (share >= 0)
    dw_card_judge_share (card, limits, share);
  if (dump >= 0 || (dw_json_is (found, DW_JSON_BOOL) && !dw_json_bool (found, NULL)))
    dw_card_judge_dump (card, limits, dump);
  return TRUE;
}

static gboolean
read_verdict (DwCard *card, const DwJson *verdict, GError **error)
{
  DwGateId gate = dw_gate_find (verdict->key);

  if (gate == DW_N_GATES)
    return refuse (error, _ ("there is no gate “%s”"), verdict->key);
  if (gate <= DW_GATE_S3)
    return refuse (error, _ ("%s is computed from a measurement, and takes no verdict"),
                   verdict->key);

  for (DwCellState state = DW_CELL_NOT_RUN; state <= DW_CELL_FAIL; state++)
    if (dw_json_equals (verdict, NULL, dw_cell_state_get_name (state)))
      {
        card->cells[gate].state = state;
        return TRUE;
      }
  return refuse (error, _ ("the verdict for %s must be pass, fail or not_run"), verdict->key);
}

static gboolean
read_checklist (DwCard *card, const DwJson *checklist, GError **error)
{
  DW_JSON_FOREACH (verdict, dw_json_is (checklist, DW_JSON_OBJECT) ? checklist : NULL)
    if (!read_verdict (card, verdict, error))
      return FALSE;

  for (DwGateId gate = DW_GATE_C1; gate < DW_N_GATES; gate++)
    {
      gboolean is_needed =
          gate == DW_GATE_T3 ? card->cells[DW_GATE_T2].state == DW_CELL_PASS : gate != DW_GATE_P2;

      if (is_needed && dw_json_member (checklist, dw_gates[gate].id) == NULL)
        return refuse (error, _ ("the verdict for %s is missing"), dw_gates[gate].id);
    }
  return TRUE;
}

static const char *
explain_not_run (const DwJson *agent, DwGateId gate)
{
  const char *code = dw_json_string (dw_json_get (agent, "not_run_reasons"), dw_gates[gate].id);

  for (gsize i = 0; i < G_N_ELEMENTS (reasons); i++)
    if (g_strcmp0 (code, reasons[i].code) == 0)
      return _ (reasons[i].text);
  return code != NULL ? code : _ ("The inputs have no result.");
}

static const char *
get_date_path (DwGateId gate)
{
  if (gate == DW_GATE_S1)
    return "dates.probe";
  if (gate == DW_GATE_O3)
    return "dates.docs_review";
  return gate == DW_GATE_T1 || gate == DW_GATE_O4 ? "data_date" : "dates.store_queries";
}

static void
describe_cells (DwCard *card, const DwBoard *board, const DwJson *inputs, const DwJson *agent)
{
  const char *since = dw_json_string (agent, "observed_since");

  for (DwGateId gate = 0; gate < DW_N_GATES; gate++)
    {
      DwCell *cell = &card->cells[gate];

      cell->origin = board->kind == DW_BOARD_PUBLISHED ? DW_CELL_PUBLISHED : DW_CELL_NO_ORIGIN;
      cell->date = g_strdup (dw_json_string (inputs, get_date_path (gate)));
      cell->version = g_strdup (card->version);
      if (cell->state == DW_CELL_NOT_RUN)
        dw_text_fill (&cell->message, explain_not_run (agent, gate));
      else if (board->kind == DW_BOARD_PUBLISHED)
        dw_text_fill (&cell->message, _ ("Judged by the benchmark’s authors."));
      else
        dw_text_fill (&cell->message, _ ("The inputs give this verdict."));

      if (since != NULL && (gate == DW_GATE_T1 || gate == DW_GATE_O4))
        dw_cell_add_note (cell, _ ("Watched from %s to %s."), since, board->date);
    }
  card->cells[DW_GATE_O3].link = g_strdup (dw_json_string (agent, "format_docs"));
}

static gboolean
read_agent (DwBoard *board, const DwJson *inputs, const DwJson *agent, GError **error)
{
  const char *id = dw_json_string (agent, "id");
  const char *name = dw_json_string (agent, "name");
  DwCard *card;

  if (dw_text_is_blank (id))
    return refuse (error, _ ("an agent has no “id”"));
  if (dw_board_find (board, id) != NULL)
    return refuse (error, _ ("“%s” is listed twice"), id);

  card = dw_card_new (id, name != NULL ? name : id);
  card->version = g_strdup (dw_json_string (agent, "version"));
  card->format = g_strdup (dw_json_string (agent, "format"));
  g_ptr_array_add (board->cards, card);

  if (!read_measurements (card, &board->thresholds, agent, error) ||
      !read_checklist (card, dw_json_get (agent, "checklist"), error))
    {
      g_prefix_error (error, "%s: ", id);
      return FALSE;
    }

  describe_cells (card, board, inputs, agent);
  return TRUE;
}

static gboolean
read_header (DwBoard *board, const DwJson *inputs, GError **error)
{
  DwThresholds *limits = &board->thresholds;

  board->version = g_strdup (dw_json_string (inputs, "bench_version"));
  board->date = g_strdup (dw_json_string (inputs, "data_date"));
  board->source = g_strdup (dw_json_string (inputs, "source"));
  board->credit = g_strdup (dw_json_string (inputs, "credit"));
  if (!dw_json_is (dw_json_get (inputs, "agents"), DW_JSON_ARRAY))
    return refuse (error, _ ("“%s” is missing"), "agents");
  if (board->version == NULL || board->date == NULL)
    return refuse (error, _ ("“%s” is missing"),
                   board->version == NULL ? "bench_version" : "data_date");

  /* Later versions add gates, and a board without them would pass for theirs. */
  DW_JSON_FOREACH (gate, dw_json_get (inputs, "gates"))
    if (dw_json_string (gate, "id") != NULL &&
        dw_gate_find (dw_json_string (gate, "id")) == DW_N_GATES)
      return refuse (error, _ ("there is no gate “%s”"), dw_json_string (gate, "id"));

  return read_threshold (inputs, "thresholds.S1_max_probe_bytes", &limits->max_probe_bytes,
                         error) &&
         read_threshold (inputs, "thresholds.S2_min_content_share_pct", &limits->min_content_share,
                         error) &&
         read_threshold (inputs, "thresholds.S3_max_fixed_record_bytes",
                         &limits->max_fixed_record_bytes, error);
}

static DwBoard *
evaluate (DwBoardKind kind, const DwJson *inputs, GError **error)
{
  g_autoptr (DwBoard) board = dw_board_new (kind);

  if (!read_header (board, inputs, error))
    return NULL;

  DW_JSON_FOREACH (agent, dw_json_get (inputs, "agents"))
    if (!read_agent (board, inputs, agent, error))
      return NULL;

  dw_board_rank (board);
  return g_steal_pointer (&board);
}

DwBoard *
dw_published_board_new (void)
{
  g_autoptr (DwJson) inputs = dw_bundle_load ("bench/published.json");
  g_autoptr (GError) error = NULL;
  DwBoard *board = evaluate (DW_BOARD_PUBLISHED, inputs, &error);

  g_assert_no_error (error);
  return board;
}

DwBoard *
dw_published_board_load (const char *path, GError **error)
{
  g_autoptr (DwJson) inputs = dw_json_load (path, error);
  g_autofree char *name = g_filename_display_name (path);
  DwBoard *board = inputs != NULL ? evaluate (DW_BOARD_CUSTOM, inputs, error) : NULL;

  if (board == NULL && inputs != NULL)
    g_prefix_error (error, "%s: ", name);
  return board;
}
