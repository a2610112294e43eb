#include "readers/grok/dw-grok-usage.h"

#include "readers/common/dw-openai.h"
#include "readers/grok/dw-grok.h"

#define TICKS_PER_DOLLAR 1e10

typedef struct
{
  const char *model; /* Interned, or NULL for all models together. */
  DwTokens tokens;
  double ticks; /* Negative if unknown. */
} Share;

struct DwGrokUsage
{
  DwPass *pass;
  GHashTable *spawned; /* By session id, the times at which this turn started subagents. */
  GArray *folded;      /* The shares of those that have ended. */
};

DwGrokUsage *
dw_grok_usage_new (DwPass *pass)
{
  DwGrokUsage *self = g_new0 (DwGrokUsage, 1);

  self->pass = pass;
  self->spawned = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->folded = g_array_new (FALSE, FALSE, sizeof (Share));
  return self;
}

void
dw_grok_usage_free (DwGrokUsage *self)
{
  g_hash_table_unref (self->spawned);
  g_array_unref (self->folded);
  g_free (self);
}

static double
get_ticks (const DwJson *usage)
{
  const DwJson *ticks = dw_json_get (usage, "costUsdTicks");

  return dw_json_is_number (ticks) ? dw_json_double (ticks, NULL) : -1;
}

static void
add_share (GArray *shares, const char *model, const DwJson *usage)
{
  Share share = {
    .model = g_intern_string (model),
    .tokens.input = dw_chat_get_count (usage, "inputTokens", NULL),
    .tokens.output = dw_chat_get_count (usage, "outputTokens", NULL),
    .tokens.cache_read = dw_chat_get_count (usage, "cachedReadTokens", NULL),
    .tokens.cache_write = dw_chat_get_count (usage, "cacheCreationTokens", NULL),
    .ticks = get_ticks (usage),
  };

  dw_chat_subtract_cache (&share.tokens);
  g_array_append_val (shares, share);
}

/* One for each model, unless that would lose the cost. */
static void
add_shares (GArray *shares, const DwJson *usage)
{
  const DwJson *by_model = dw_json_get (usage, "modelUsage");
  gboolean is_split = dw_json_is (by_model, DW_JSON_OBJECT) && by_model->length > 0;

  DW_JSON_FOREACH (part, by_model)
    is_split &= get_ticks (usage) < 0 || get_ticks (part) >= 0;

  if (!is_split)
    add_share (shares, NULL, usage);
  DW_JSON_FOREACH (part, is_split ? by_model : NULL)
    add_share (shares, part->key, part);
}

/* A subagent's log can begin with a copy of its parent's. */
static void
fold_child (DwGrokUsage *self, const char *child, gint64 spawned_at)
{
  g_autofree char *glob = g_strconcat ("sessions/*/", child, "/updates.jsonl", NULL);
  g_auto (GStrv) paths = dw_pass_find (self->pass, glob);
  DwPlace place = dw_pass_get_place (self->pass);
  g_autoptr (DwRecordIter) iter = dw_pass_open_path (
      self->pass, paths[0], "updates", DW_FORMAT_LINES, DW_OPEN_QUIET | DW_OPEN_UNWATCHED);
  const DwJson *line;

  while ((line = dw_record_iter_next (iter)) != NULL)
    {
      gint64 time;
      const DwJson *update = dw_grok_get_update (line, &time);

      if (dw_json_equals (update, "sessionUpdate", "turn_completed") && time >= spawned_at)
        add_shares (self->folded, dw_json_get (update, "usage"));
    }
  dw_pass_set_place (self->pass, place);
}

static gboolean
holds (const Share *whole, const Share *part)
{
  return (whole->model == NULL || part->model == NULL || whole->model == part->model) &&
         whole->tokens.input >= part->tokens.input && whole->tokens.output >= part->tokens.output &&
         whole->tokens.cache_read >= part->tokens.cache_read &&
         whole->tokens.cache_write >= part->tokens.cache_write;
}

static void
take_out (GArray *shares, const Share *part)
{
  for (guint i = 0; i < shares->len; i++)
    {
      Share *whole = &g_array_index (shares, Share, i);

      if (!holds (whole, part))
        continue;
      dw_tokens_add (&whole->tokens, &part->tokens, -1);
      whole->ticks -= MAX (part->ticks, 0);
      return;
    }
}

static void
end_turn (DwGrokUsage *self, const DwJson *usage)
{
  g_autoptr (GArray) shares = g_array_new (FALSE, FALSE, sizeof (Share));

  add_shares (shares, usage);
  for (guint i = 0; i < self->folded->len; i++)
    take_out (shares, &g_array_index (self->folded, Share, i));

  for (guint i = 0; i < shares->len; i++)
    {
      const Share *share = &g_array_index (shares, Share, i);

      if (share->model != NULL)
        dw_pass_set_model (self->pass, share->model);
      if (dw_tokens_get_total (&share->tokens) > 0)
        dw_pass_add_usage (self->pass, NULL, &share->tokens, share->ticks / TICKS_PER_DOLLAR);
    }
  g_array_set_size (self->folded, 0);
  g_hash_table_remove_all (self->spawned);
}

void
dw_grok_usage_read (DwGrokUsage *self, const DwJson *update, gint64 time)
{
  const char *child = dw_json_string (update, "child_session_id");
  const gint64 *spawned_at = child != NULL ? g_hash_table_lookup (self->spawned, child) : NULL;

  if (dw_json_equals (update, "sessionUpdate", "turn_completed"))
    end_turn (self, dw_json_get (update, "usage"));
  else if (child != NULL && dw_json_equals (update, "sessionUpdate", "subagent_spawned"))
    g_hash_table_insert (self->spawned, g_strdup (child), g_memdup2 (&time, sizeof time));
  else if (spawned_at != NULL && dw_json_equals (update, "sessionUpdate", "subagent_finished"))
    {
      fold_child (self, child, *spawned_at);
      g_hash_table_remove (self->spawned, child);
    }
}
