#include "readers/common/dw-openai.h"
#include "readers/devin/dw-devin.h"

static void
add_usage (DwPass *pass, const DwJson *step)
{
  const DwJson *metrics = dw_chat_pick (step, "metrics", "metadata.metrics", NULL);
  DwTokens tokens = {
    .input = dw_chat_get_count (metrics, "prompt_tokens", "input_tokens", NULL),
    .output = dw_chat_get_count (metrics, "completion_tokens", "output_tokens", NULL),
    .cache_read = dw_chat_get_count (metrics, "cached_tokens", "cache_read_tokens", NULL),
    .cache_write = dw_chat_get_count (metrics, "cache_creation_tokens", NULL),
  };

  if (dw_json_member (metrics, "prompt_tokens") != NULL)
    dw_chat_subtract_cache (&tokens);
  dw_chat_add_usage (pass, &tokens, NULL);
}

static void
add_reply (DwPass *pass, const DwJson *step)
{
  dw_pass_add (pass, DW_EVENT_REASONING, dw_json_string (step, "reasoning_content"));
  dw_chat_add_content (pass, DW_EVENT_ASSISTANT, dw_json_member (step, "message"));
  DW_JSON_FOREACH (call, dw_json_member (step, "tool_calls"))
    dw_pass_add_call (pass, dw_json_string (call, "tool_call_id"),
                      dw_json_string (call, "function_name"), dw_json_member (call, "arguments"));
  add_usage (pass, step);
}

static void
add_step (DwPass *pass, const DwJson *step)
{
  const DwJson *typed = dw_json_get (step, "metadata.is_user_input");
  const char *model = dw_chat_pick_string (step, "model_name", "metadata.generation_model", NULL);

  dw_pass_set_time (
      pass, dw_json_time (dw_chat_pick (step, "timestamp", "metadata.created_at", NULL), NULL));
  dw_pass_set_model (pass, model);
  dw_text_update (&dw_pass_get_session (pass)->model, model);

  if (dw_json_equals (step, "source", "agent"))
    add_reply (pass, step);
  else if (dw_json_equals (step, "source", "user"))
    dw_chat_add_content (
        pass, typed == NULL || dw_json_bool (typed, NULL) ? DW_EVENT_USER : DW_EVENT_CONTEXT,
        dw_json_member (step, "message"));

  DW_JSON_FOREACH (result, dw_json_get (step, "observation.results"))
    dw_chat_set_result (pass, dw_json_string (result, "source_call_id"),
                        dw_json_member (result, "content"), FALSE);
}

void
dw_devin_read_export (DwPass *pass, const DwFile *file)
{
  g_autoptr (DwRecordIter) iter = dw_pass_open (pass, file, DW_OPEN_DEFAULT);
  const DwJson *root = dw_record_iter_next (iter);
  DwSession *session = dw_pass_get_session (pass);

  dw_text_update (&session->id, dw_json_string (root, "session_id"));
  dw_text_fill (&session->id, dw_pass_get_unit (pass)->key);
  dw_text_update (&session->model, dw_json_string (root, "agent.model_name"));
  dw_text_update (&session->writer_version, dw_json_string (root, "agent.version"));
  DW_JSON_FOREACH (step, dw_json_member (root, "steps"))
    add_step (pass, step);
}
