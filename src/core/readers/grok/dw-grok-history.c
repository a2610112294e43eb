/* chat_history.jsonl has no times. Format 1 tells items by "type", and format 0 by "role". */
#include "readers/common/dw-openai.h"
#include "readers/common/dw-reader-util.h"
#include "readers/grok/dw-grok.h"

void
dw_grok_add_prompt (DwPass *pass, const char *text)
{
  static const char *const injected[] = { "fork-context", "resume-context", "user_info", NULL };
  g_autofree char *rest = dw_extract_untagged (text, injected);
  g_autofree char *query = dw_chat_dup_between (rest, "<user_query>", "</user_query>");

  if (query == NULL && dw_text_is_blank (rest))
    dw_pass_add (pass, DW_EVENT_CONTEXT, text);
  else
    dw_pass_add (pass, DW_EVENT_USER, query != NULL ? g_strstrip (query) : rest);
}

static void
read_images (DwPass *pass, const DwJson *parts)
{
  DW_JSON_FOREACH (part, parts)
    if (dw_json_equals (part, "type", "image"))
      dw_pass_add_image (pass, NULL, dw_json_get (part, "url"), NULL);
    else
      dw_chat_add_image (pass, part);
}

static void
read_user (DwPass *pass, const DwJson *item)
{
  const char *reason = dw_json_string (item, "synthetic_reason");
  g_autofree char *text = dw_chat_dup_text (dw_json_get (item, "content"));

  /* An interjection is typed while the agent works. */
  if (reason == NULL || g_str_equal (reason, "interjection"))
    dw_grok_add_prompt (pass, text);
  else
    dw_pass_add (pass, DW_EVENT_CONTEXT, text);
  read_images (pass, dw_json_get (item, "content"));
}

static void
read_assistant (DwPass *pass, const DwJson *item)
{
  dw_pass_set_model (pass, dw_json_string (item, "model_id"));
  dw_pass_add (pass, DW_EVENT_REASONING, dw_json_string (item, "reasoning_content"));
  dw_chat_add_content (pass, DW_EVENT_ASSISTANT, dw_json_get (item, "content"));
  dw_chat_add_calls (pass, dw_json_get (item, "tool_calls"));
  dw_pass_set_model (pass, NULL);
}

/* The server ran it, and keeps most of the result to itself. */
static void
read_backend_call (DwPass *pass, const DwJson *call)
{
  const DwJson *result = dw_chat_pick (call, "outputs", "action.sources", NULL);
  g_autofree char *output = dw_extract_output (result);
  DwEventId event =
      dw_pass_add_call (pass, dw_json_string (call, "id"), dw_json_string (call, "tool_type"),
                        dw_chat_pick (call, "action", "input", "code", NULL));

  dw_pass_set_result (pass, event, output, dw_json_equals (call, "status", "failed"));
}

static void
read_item (DwPass *pass, const DwJson *item)
{
  const DwJson *type = dw_chat_pick (item, "type", "role", NULL);

  if (dw_json_equals (type, NULL, "user"))
    read_user (pass, item);
  else if (dw_json_equals (type, NULL, "assistant"))
    read_assistant (pass, item);
  else if (dw_json_equals (type, NULL, "system"))
    dw_chat_add_content (pass, DW_EVENT_CONTEXT, dw_json_get (item, "content"));
  else if (dw_json_equals (type, NULL, "reasoning"))
    dw_chat_add_content (pass, DW_EVENT_REASONING, dw_json_get (item, "summary"));
  else if (dw_json_equals (type, NULL, "backend_tool_call"))
    read_backend_call (pass, dw_json_get (item, "kind"));
  else if (dw_json_equals (type, NULL, "tool_result") || dw_json_equals (type, NULL, "tool"))
    {
      dw_chat_set_result (pass, dw_json_string (item, "tool_call_id"),
                          dw_json_get (item, "content"), FALSE);
      read_images (pass, dw_json_get (item, "images"));
    }
}

void
dw_grok_read_history (DwPass *pass, DwRecordIter *iter, gint64 n_inherited)
{
  const DwJson *item;

  dw_pass_set_time (pass, DW_TIME_UNKNOWN);
  for (gint64 position = 0; (item = dw_record_iter_next (iter)) != NULL; position++)
    {
      dw_pass_set_inherited (pass, position < n_inherited);
      read_item (pass, item);
    }
}
