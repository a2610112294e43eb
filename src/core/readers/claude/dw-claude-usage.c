/* Counts each response once, although every line of it repeats its usage. */
#include "readers/claude/dw-claude-private.h"

#include "readers/common/dw-anthropic.h"

#include <string.h>

/* An id of this length is taken to be random. Some relays give every response one short word. */
#define MIN_RANDOM_ID_LENGTH 20

static const DwTokenPaths response_paths = {
  DW_ANTHROPIC_TOKEN_PATHS,
  .usage = "message.usage",
  .cost = "costUSD",
  .has_global_keys = TRUE,
};

static const DwTokenPaths iteration_paths = {
  DW_ANTHROPIC_TOKEN_PATHS,
  .has_global_keys = TRUE,
};

static guint64
hash_member (const DwJson *record, const char *path)
{
  const char *text = dw_json_string (record, path);

  return text != NULL ? dw_hash (text, strlen (text), 0) : 0;
}

/* With no request id, lines are told apart by their order and the size of their prompt. Results of
 * tools can lie between the lines of one response, and only its last line has the final counts. */
static guint64
identify_by_order (DwClaudeResponse *last, const DwJson *record, gboolean is_random)
{
  DwTokens tokens = dw_token_paths_read (&response_paths, record);
  DwClaudeResponse line = {
    .id = hash_member (record, "message.id"),
    .uuid = hash_member (record, "uuid"),
    .prompt_size = dw_tokens_get_total (&tokens) - tokens.output,
    .has_stopped = dw_json_string (record, "message.stop_reason") != NULL,
    .has_ended_turn = dw_json_equals (record, "message.stop_reason", "end_turn"),
  };
  gboolean is_adjacent = last->uuid != 0 && hash_member (record, "parentUuid") == last->uuid;
  gboolean has_same_prompt = line.prompt_size == last->prompt_size && !last->has_ended_turn;

  if (line.id == last->id && (is_adjacent || has_same_prompt || (is_random && !last->has_stopped)))
    line.key = last->key;
  else
    line.key = dw_hash (&line.prompt_size, sizeof line.prompt_size,
                        is_random ? 0 : hash_member (record, "timestamp"));
  *last = line;
  return line.key;
}

/* The same for every line of a response and for its copies in other sessions. NULL with no id. */
static char *
dup_key (DwClaude *self, const DwJson *record)
{
  const char *id = dw_json_string (record, "message.id");
  const char *request = dw_json_string (record, "requestId");
  gboolean is_random = id != NULL && strlen (id) >= MIN_RANDOM_ID_LENGTH;

  if (id == NULL)
    return NULL;
  if (dw_text_is_blank (request))
    return g_strdup_printf ("%s %" G_GINT64_MODIFIER "x", id,
                            identify_by_order (&self->state.response, record, is_random));

  /* Anthropic's own ids are unique, also where a copy has another request id. */
  if (is_random && g_str_has_prefix (id, "msg_"))
    return g_strdup (id);
  return g_strconcat (id, " ", request, NULL);
}

/* The counts at the top of "usage" are those of the model that gave the reply. They leave out an
 * advisor, a compaction on the server, and a model that declined after it had begun to answer. */
static void
count_iterations (DwPass *pass, const char *key, const DwJson *message, const char *model)
{
  const DwJson *iterations = dw_json_get (message, "usage.iterations");
  gboolean has_fallback = FALSE;
  guint position = 0;

  DW_JSON_FOREACH (iteration, iterations)
    has_fallback |= dw_json_equals (iteration, "type", "fallback_message");

  DW_JSON_FOREACH (iteration, iterations)
    {
      const char *own_model = dw_json_string (iteration, "model");
      gboolean has_declined = has_fallback && dw_json_equals (iteration, "type", "message") &&
                              own_model != NULL && g_strcmp0 (own_model, model) != 0 &&
                              dw_json_int (iteration, "output_tokens") > 0;
      g_autofree char *own_key = NULL;

      position++;
      if (!has_declined && !dw_json_equals (iteration, "type", "advisor_message") &&
          !dw_json_equals (iteration, "type", "compaction"))
        continue;

      if (key != NULL)
        own_key = g_strdup_printf ("%s iteration %u", key, position);
      dw_pass_set_model (pass, own_model != NULL ? own_model : model);
      dw_pass_add_usage_from (pass, own_key, iteration, &iteration_paths);
      dw_pass_set_model (pass, model);
    }
}

void
dw_claude_count_usage (DwClaude *self, const DwJson *record)
{
  const DwJson *message = dw_json_member (record, "message");
  g_autofree char *key = dup_key (self, record);

  dw_pass_add_usage_from (self->pass, key, record, &response_paths);
  count_iterations (self->pass, key, message, dw_json_string (message, "model"));
}
