/* What the messages on a chain say. */
#include "readers/common/dw-openai.h"
#include "readers/devin/dw-devin.h"

typedef struct
{
  DwPass *pass;
  DwSession *session;
  GHashTable *message_ids;
  GHashTable *open_calls; /* The ids of calls that no message has answered. */
  gboolean expects_brief; /* A subagent's task is not marked as the user's input. */
} Chain;

const DwJson *
dw_devin_get_extension (const DwJson *message, const char *name)
{
  return dw_json_member (dw_json_get (message, "metadata.extensions"), name);
}

static void
add_prompt (Chain *self, const DwJson *message)
{
  gboolean is_typed = dw_json_bool (message, "metadata.is_user_input") || self->expects_brief;

  dw_chat_add_content (self->pass, is_typed ? DW_EVENT_USER : DW_EVENT_CONTEXT,
                       dw_json_member (message, "content"));
  self->expects_brief = FALSE;
}

/* A fork copies its source's messages with their ids. */
static void
add_usage (Chain *self, const DwJson *message)
{
  const DwJson *metrics = dw_json_get (message, "metadata.metrics");
  const char *id = dw_json_string (message, "message_id");
  g_autofree char *key =
      id != NULL ? g_strconcat (id, " ", dw_json_string (message, "metadata.created_at"), NULL)
                 : NULL;
  DwTokens tokens = {
    .input = dw_chat_get_count (metrics, "input_tokens", NULL),
    .output = dw_chat_get_count (metrics, "output_tokens", NULL),
    .cache_read = dw_chat_get_count (metrics, "cache_read_tokens", NULL),
    .cache_write = dw_chat_get_count (metrics, "cache_creation_tokens", NULL),
  };

  if (dw_tokens_get_total (&tokens) > 0)
    dw_pass_add_global_usage (self->pass, key, &tokens, DW_COST_UNKNOWN);
}

static void
add_reply (Chain *self, const DwJson *message, gboolean is_summary)
{
  const char *model = dw_json_string (message, "metadata.generation_model");

  dw_pass_set_model (self->pass, model);
  if (!is_summary)
    dw_text_update (&self->session->model, model);

  dw_pass_add (self->pass, DW_EVENT_REASONING, dw_json_string (message, "thinking.thinking"));
  dw_chat_add_content (self->pass, is_summary ? DW_EVENT_COMPACTION : DW_EVENT_ASSISTANT,
                       dw_json_member (message, "content"));
  DW_JSON_FOREACH (call, dw_json_member (message, "tool_calls"))
    {
      dw_chat_add_call (self->pass, call);
      if (dw_json_string (call, "id") != NULL)
        g_hash_table_add (self->open_calls, g_strdup (dw_json_string (call, "id")));
    }
  add_usage (self, message);
}

/* "success" can be true beside an exit code that is not zero. */
static gboolean
has_failed (const DwJson *message)
{
  const DwJson *success =
      dw_json_member (dw_devin_get_extension (message, "chisel/tool_result_meta"), "success");
  const DwJson *failure = dw_devin_get_extension (message, "chisel/tool_failure");

  return (dw_json_is (success, DW_JSON_BOOL) && !dw_json_bool (success, NULL)) ||
         (failure != NULL && failure->type != DW_JSON_NULL) ||
         dw_json_int (dw_devin_get_extension (message, "chisel/terminal_output"),
                      "exit.exit_code") != 0;
}

static void
add_result (Chain *self, const DwJson *message)
{
  const char *id = dw_json_string (message, "tool_call_id");
  DwEventId call = dw_chat_set_result (self->pass, id, dw_json_member (message, "content"),
                                       has_failed (message));

  dw_pass_update (self->pass, call, DW_FIELD_SUBAGENT,
                  dw_json_string (dw_devin_get_extension (message, "subagent/agent_id"), NULL));
  if (id != NULL)
    g_hash_table_remove (self->open_calls, id);
}

static void
add_node (Chain *self, const DwJson *node)
{
  const DwJson *message = dw_json_member (node, "chat_message");
  const char *id = dw_json_string (message, "message_id");
  gint64 time = dw_json_time (message, "metadata.created_at");

  if (id != NULL && !g_hash_table_add (self->message_ids, g_strdup (id)))
    return;

  /* The row's own time is that of the session's latest save. */
  dw_pass_set_time (self->pass, time);
  dw_pass_set_model (self->pass, NULL);

  if (dw_json_equals (message, "role", "user"))
    add_prompt (self, message);
  else if (dw_json_equals (message, "role", "assistant"))
    add_reply (self, message, dw_chat_pick (node, "metadata.summarized_from", NULL) != NULL);
  else if (dw_json_equals (message, "role", "tool"))
    add_result (self, message);

  DW_JSON_FOREACH (image, dw_json_member (message, "images"))
    dw_pass_add_image (self->pass, dw_json_string (image, "mime_type"),
                       dw_json_member (image, "base64_data"),
                       dw_json_string (image, "source_path"));
}

/* No message answers a call that the person rejected. */
static void
add_rejections (Chain *self, const char *session)
{
  g_autoptr (DwRecordIter) rows = dw_pass_open_query (
      self->pass, dw_unit_get_main (dw_pass_get_unit (self->pass)), "tool_call_state",
      "SELECT tool_call_id, tool_call_update_json FROM tool_call_state "
      "WHERE session_id = ?1",
      session, DW_OPEN_QUIET);
  const DwJson *row = NULL;

  while ((row = dw_record_iter_next (rows)) != NULL)
    {
      const char *id = dw_json_string (row, "tool_call_id");
      const DwJson *update = dw_json_member (row, "tool_call_update_json");

      if (id != NULL && g_hash_table_contains (self->open_calls, id) &&
          dw_json_equals (update, "status", "failed"))
        dw_pass_set_result (
            self->pass, dw_pass_find_call (self->pass, id),
            dw_json_string (dw_json_first (dw_json_member (update, "content")), "content.text"),
            TRUE);
    }
}

void
dw_devin_read_chain (DwPass *pass, const char *session, gint64 tip)
{
  g_autoptr (GArray) nodes = dw_devin_walk (pass, session, tip);
  g_autoptr (GHashTable) ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) calls = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  DwSession *about = dw_pass_get_session (pass);
  Chain self = { pass, about, ids, calls, about->parent_id != NULL };

  for (guint i = 0; i < nodes->len; i++)
    {
      g_autoptr (DwRecordIter) row = dw_devin_open_node (
          pass, session, g_array_index (nodes, gint64, i), "*", DW_OPEN_DEFAULT);

      add_node (&self, dw_record_iter_next (row));
    }
  if (g_hash_table_size (calls) > 0)
    add_rejections (&self, session);
}
