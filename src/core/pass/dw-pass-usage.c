/* Keeps one record of usage for each response. */
#include "pass/dw-pass-private.h"

#include <string.h>

/* No response comes near these, and sums of them cannot overflow. */
#define MAX_TOKENS (G_GINT64_CONSTANT (1) << 40)
#define MAX_COST 1e9

static DwTokens
bounded (const DwTokens *tokens)
{
  if (tokens == NULL)
    return (DwTokens){ 0 };
  return (DwTokens){ CLAMP (tokens->input, 0, MAX_TOKENS), CLAMP (tokens->output, 0, MAX_TOKENS),
                     CLAMP (tokens->cache_read, 0, MAX_TOKENS),
                     CLAMP (tokens->cache_write, 0, MAX_TOKENS) };
}

static void
add_usage (DwPass *self, const char *key, gboolean is_global, const DwTokens *tokens, double cost)
{
  GArray *all = self->reading->usage;
  const char *agent = self->unit->agent->key;
  DwUsage usage = {
    .key = key != NULL ? dw_hash (key, strlen (key), dw_hash (agent, strlen (agent), 0))
                       : ++self->n_unkeyed,
    .is_global = is_global && key != NULL,
    .time = self->time,
    .model = self->model,
    .tokens = bounded (tokens),
    .cost = cost >= 0 && cost < MAX_COST ? cost : DW_COST_UNKNOWN,
  };
  gpointer position;

  if (self->is_inherited)
    return;

  if (g_hash_table_lookup_extended (self->usage_positions, &usage.key, NULL, &position))
    {
      DwUsage *earlier = &g_array_index (all, DwUsage, GPOINTER_TO_UINT (position));

      if (usage.tokens.output >= earlier->tokens.output)
        *earlier = usage;
      return;
    }

  g_hash_table_insert (self->usage_positions, g_memdup2 (&usage.key, sizeof usage.key),
                       GUINT_TO_POINTER (all->len));
  g_array_append_val (all, usage);
}

void
dw_pass_add_usage (DwPass *self, const char *key, const DwTokens *tokens, double cost)
{
  add_usage (self, key, FALSE, tokens, cost);
}

void
dw_pass_add_global_usage (DwPass *self, const char *key, const DwTokens *tokens, double cost)
{
  add_usage (self, key, TRUE, tokens, cost);
}

void
dw_pass_sum_usage (DwPass *self)
{
  DwSession *session = self->reading->session;

  for (guint i = 0; i < self->reading->usage->len; i++)
    dw_session_count_usage (session, &g_array_index (self->reading->usage, DwUsage, i), 1);
}
