#include "readers/copilot/dw-copilot-private.h"

#include "readers/common/dw-reader-util.h"

#include <string.h>

#define INDEX_PATH "session-store.db"

typedef struct
{
  DwJson *event;
  gint64 total;
} Shutdown;

struct DwCopilotUsage
{
  DwPass *pass;
  const char *subagent;
  GArray *shutdowns; /* The last Shutdown of each run of rising totals. */
  gboolean has_records;
  DwTokens last_record;

  /* An older build may have begun the session. Its part ends where the first run with usage
   * records starts. */
  gboolean has_replies;
  gboolean has_older_part;
  gint64 older_until;
};

static void
clear_shutdown (gpointer data)
{
  g_free (((Shutdown *) data)->event);
}

DwCopilotUsage *
dw_copilot_usage_new (DwPass *pass, const char *subagent)
{
  DwCopilotUsage *self = g_new0 (DwCopilotUsage, 1);

  self->pass = pass;
  self->subagent = subagent;
  self->shutdowns = g_array_new (FALSE, FALSE, sizeof (Shutdown));
  g_array_set_clear_func (self->shutdowns, clear_shutdown);
  return self;
}

static const DwTokenPaths token_paths = {
  .input = "inputTokens|input_tokens",
  .output = "outputTokens|output_tokens",
  .cache_read = "cacheReadTokens|cache_read_tokens",
  .cache_write = "cacheWriteTokens|cache_write_tokens",
  .input_has_cache = TRUE,
  .has_global_keys = TRUE,
};

/* A fork repeats its source's events, so they are counted under a key that the copy shares. */
static void
count_event (DwCopilotUsage *self, const DwJson *event, const char *model, const DwJson *usage)
{
  DwTokens tokens = dw_token_paths_read (&token_paths, usage);
  const char *id = dw_json_string (event, "id");
  gint64 time = dw_json_time (event, "timestamp");
  g_autofree char *key = NULL;

  if (dw_tokens_get_total (&tokens) == 0)
    return;

  dw_pass_set_time (self->pass, time);
  dw_pass_set_model (self->pass, model);
  if (id != NULL)
    key = g_strdup_printf ("%s %" G_GINT64_FORMAT " %s", id, time, model != NULL ? model : "");
  dw_pass_add_global_usage (self->pass, key, &tokens, DW_COST_UNKNOWN);
}

/* Totals accumulate across resumes. One that falls shows a build that counted from zero again. */
static void
note_shutdown (DwCopilotUsage *self, const DwJson *event)
{
  Shutdown shutdown = { 0 };
  DwTokens sum = { 0 };
  guint n_runs = self->shutdowns->len;

  DW_JSON_FOREACH (model, dw_json_get (event, "data.modelMetrics"))
    {
      DwTokens tokens = dw_token_paths_read (&token_paths, dw_json_member (model, "usage"));

      dw_tokens_add (&sum, &tokens, 1);
    }
  shutdown.total = dw_tokens_get_total (&sum);
  if (shutdown.total == 0)
    return;

  if (n_runs > 0 && g_array_index (self->shutdowns, Shutdown, n_runs - 1).total <= shutdown.total)
    g_array_remove_index (self->shutdowns, n_runs - 1);
  shutdown.event = dw_json_copy (event);
  g_array_append_val (self->shutdowns, shutdown);
}

static void
count_compaction (DwCopilotUsage *self, const DwJson *event)
{
  const DwJson *usage = dw_json_get (event, "data.compactionTokensUsed");
  DwTokens tokens = dw_token_paths_read (&token_paths, usage);

  if (memcmp (&tokens, &self->last_record, sizeof tokens) != 0)
    count_event (self, event, dw_json_string (usage, "model"), usage);
}

void
dw_copilot_usage_add_event (DwCopilotUsage *self, const DwJson *event, gboolean is_own)
{
  const char *type = dw_json_string (event, "type");

  if (g_strcmp0 (type, "session.usage_record") == 0)
    {
      const DwJson *usage = dw_json_get (event, "data.usage");

      self->has_records = TRUE;
      self->last_record = dw_token_paths_read (&token_paths, usage);
      if (is_own)
        count_event (self, event, dw_json_string (usage, "model"), usage);
    }
  else if (is_own && g_strcmp0 (type, "session.compaction_complete") == 0)
    count_compaction (self, event);
  else if (self->has_records)
    return;
  else if (is_own && g_strcmp0 (type, "assistant.message") == 0)
    self->has_replies = TRUE;
  else if (is_own && g_strcmp0 (type, "session.shutdown") == 0)
    note_shutdown (self, event);
  else if (g_strcmp0 (type, "session.resume") == 0)
    {
      self->has_older_part = self->has_replies;
      self->older_until = dw_json_time (event, "timestamp");
    }
}

/* FALSE if the index knows nothing of this session. */
static gboolean
count_index_rows (DwCopilotUsage *self)
{
  const DwAgent *agent = dw_pass_get_unit (self->pass)->agent;
  char path[] = INDEX_PATH;
  DwFile file = { .layout = dw_agent_match_layout (agent, path, NULL), .path = path };
  g_autoptr (DwRecordIter) rows = NULL;
  const DwJson *row = NULL;
  gboolean is_known = FALSE;

  if (file.layout == NULL)
    return FALSE;

  rows = dw_pass_open_table (self->pass, &file, "assistant_usage_events",
                             DW_OPEN_QUIET | DW_OPEN_UNWATCHED);
  while ((row = dw_record_iter_next (rows)) != NULL)
    {
      const DwJson *owner = dw_reader_pick (row, "agent_id", "parent_tool_call_id", NULL);
      gint64 time = dw_json_time (row, "created_at");

      if (self->has_records && time >= self->older_until)
        continue;

      is_known = TRUE;
      if (g_strcmp0 (dw_json_string (owner, NULL), self->subagent) != 0)
        continue;

      dw_pass_set_time (self->pass, time);
      dw_pass_set_model (self->pass, dw_json_string (row, "model"));
      dw_pass_add_usage_from (self->pass, NULL, row, &token_paths);
    }
  return is_known;
}

/* These totals include the subagents, whose own counts then stay unknown. */
static void
count_shutdowns (DwCopilotUsage *self)
{
  for (guint i = 0; i < self->shutdowns->len; i++)
    {
      const DwJson *event = g_array_index (self->shutdowns, Shutdown, i).event;

      DW_JSON_FOREACH (model, dw_json_get (event, "data.modelMetrics"))
        count_event (self, event, model->key, dw_json_member (model, "usage"));
    }
}

void
dw_copilot_usage_finish (DwCopilotUsage *self)
{
  if ((!self->has_records || self->has_older_part) && !count_index_rows (self))
    count_shutdowns (self);

  g_array_unref (self->shutdowns);
  g_free (self);
}
