/* Hermes stores only totals. A session's row has those of the conversation. Since schema 20,
 * "session_model_usage" splits them by model, and its rows with a task, such as a compression or a
 * title, come on top. */
#include "readers/hermes/dw-hermes-private.h"

/* A row is stamped a moment before or after its reply is. */
#define CLOCK_SLACK (G_GINT64_CONSTANT (60) * 1000)

typedef struct
{
  const char *model; /* Interned. */
  DwTokens tokens;
  double cost;
  gint64 first_seen;
  gint64 last_seen;
} Total;

static const DwTokenPaths token_paths = {
  .input = "input_tokens",
  .output = "output_tokens",
  .cache_read = "cache_read_tokens",
  .cache_write = "cache_write_tokens",
};

static double
get_cost (const DwJson *row)
{
  const DwJson *cost = dw_json_member (row, "actual_cost_usd");

  if (dw_json_double (cost, NULL) <= 0 && !dw_json_equals (row, "cost_status", "unknown"))
    cost = dw_json_member (row, "estimated_cost_usd");
  return dw_json_is_number (cost) ? dw_json_double (cost, NULL) : DW_COST_UNKNOWN;
}

static Total
read_total (const DwJson *row)
{
  Total total = {
    .model = g_intern_string (dw_json_string (row, "model")),
    .tokens = dw_token_paths_read (&token_paths, row),
    .cost = get_cost (row),
    .first_seen = dw_json_time (row, "first_seen"),
    .last_seen = dw_json_time (row, "last_seen"),
  };

  /* Several calls at one instant are no record of when they were made. */
  if (total.first_seen == total.last_seen && dw_json_int (row, "api_call_count") > 1)
    total.first_seen = total.last_seen = DW_TIME_UNKNOWN;
  return total;
}

static void
add_total (DwPass *pass, const Total *total)
{
  gboolean is_dated = total->last_seen != DW_TIME_UNKNOWN;

  if (dw_tokens_get_total (&total->tokens) == 0 && total->cost <= 0)
    return;

  dw_pass_set_time (pass, total->last_seen);
  dw_pass_set_model (pass, total->model);
  dw_pass_add_total_usage (pass, NULL, &total->tokens, total->cost,
                           is_dated ? total->first_seen - CLOCK_SLACK : DW_TIME_UNKNOWN,
                           is_dated ? total->last_seen + CLOCK_SLACK : DW_TIME_UNKNOWN);
}

/* What the session's counters have beyond @parts, as after an upgrade. It has no cost yet. */
static Total
get_remainder (Total whole, GArray *parts)
{
  DwTokens *tokens = &whole.tokens;

  for (guint i = 0; i < parts->len; i++)
    dw_tokens_add (tokens, &g_array_index (parts, Total, i).tokens, -1);
  *tokens = (DwTokens){ MAX (tokens->input, 0), MAX (tokens->output, 0),
                        MAX (tokens->cache_read, 0), MAX (tokens->cache_write, 0) };
  whole.cost = DW_COST_UNKNOWN;
  return whole;
}

/* Shares what @cost has beyond that of @parts among those that have none, by their tokens. They
 * would otherwise be estimated as well. */
static void
share_cost (GArray *parts, double cost)
{
  static const double rounding_error = 1e-9;
  gint64 n_tokens = 0;

  for (guint i = 0; i < parts->len; i++)
    {
      const Total *part = &g_array_index (parts, Total, i);

      if (part->cost > 0)
        cost -= part->cost;
      else
        n_tokens += dw_tokens_get_total (&part->tokens);
    }

  for (guint i = 0; cost > rounding_error && n_tokens > 0 && i < parts->len; i++)
    {
      Total *part = &g_array_index (parts, Total, i);

      if (part->cost <= 0)
        part->cost = cost * ((double) dw_tokens_get_total (&part->tokens) / (double) n_tokens);
    }
}

void
dw_hermes_count_usage (DwPass *pass, const DwFile *file, const DwJson *session)
{
  g_autoptr (DwRecordIter) rows =
      dw_pass_open_table (pass, file, "session_model_usage", DW_OPEN_DEFAULT);
  g_autoptr (GArray) parts = g_array_new (FALSE, FALSE, sizeof (Total));
  Total whole = read_total (session);
  Total remainder;
  const DwJson *row;

  while ((row = dw_record_iter_next (rows)) != NULL)
    {
      Total total = read_total (row);

      if (dw_text_is_blank (dw_json_string (row, "task")))
        g_array_append_val (parts, total);
      else
        add_total (pass, &total);
    }

  remainder = parts->len > 0 ? get_remainder (whole, parts) : whole;
  g_array_append_val (parts, remainder);
  share_cost (parts, whole.cost);
  for (guint i = 0; i < parts->len; i++)
    add_total (pass, &g_array_index (parts, Total, i));
}
