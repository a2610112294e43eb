/* The current IDE: a folder a session, with a line an event. */
#include "readers/common/dw-openai.h"
#include "readers/common/dw-reader-util.h"
#include "readers/kiro/dw-kiro.h"

static void
read_prompt (DwPass *pass, const DwJson *payload)
{
  dw_chat_add_content (pass, DW_EVENT_USER, dw_json_get (payload, "content"));
  DW_JSON_FOREACH (image, dw_json_get (payload, "images"))
    if (image->type == DW_JSON_STRING)
      dw_pass_add_image (pass, NULL, image, NULL);
    else
      dw_pass_add_image (pass, dw_json_string (image, "mimeType"), dw_json_get (image, "data"),
                         NULL);
}

static void
read_result (DwPass *pass, const DwJson *payload)
{
  const DwJson *success = dw_chat_pick (payload, "success", NULL);
  g_autofree char *output = dw_extract_output (dw_json_get (payload, "content"));

  dw_pass_set_result (pass, dw_pass_find_call (pass, dw_json_string (payload, "toolCallId")),
                      output, success != NULL && !dw_json_bool (success, NULL));
}

static void
read_payload (DwPass *pass, const DwJson *payload)
{
  gboolean is_reasoning = dw_json_equals (payload, "operationType", "Reasoning");

  if (dw_json_equals (payload, "type", "user"))
    read_prompt (pass, payload);
  else if (dw_json_equals (payload, "type", "assistant"))
    dw_chat_add_content (pass, is_reasoning ? DW_EVENT_REASONING : DW_EVENT_ASSISTANT,
                         dw_json_get (payload, "content"));
  else if (dw_json_equals (payload, "type", "tool_call"))
    dw_pass_add_call (pass, dw_json_string (payload, "toolCallId"),
                      dw_json_string (payload, "toolName"),
                      dw_chat_pick (payload, "args", "arguments", "input", NULL));
  else if (dw_json_equals (payload, "type", "tool_result"))
    read_result (pass, payload);
}

void
dw_kiro_read_ide (DwPass *pass, const DwFile *file)
{
  DwSession *session = dw_pass_get_session (pass);
  g_autoptr (DwJson) meta = dw_record_iter_take_first (dw_pass_open (
      pass, dw_unit_find_file (dw_pass_get_unit (pass), "ide_meta"), DW_OPEN_DEFAULT));
  g_autoptr (DwRecordIter) iter = dw_pass_open (pass, file, DW_OPEN_DEFAULT);
  const DwJson *line;
  double credits = 0;

  session->id = dw_extract_name (file->path, -2);
  session->cwd = dw_extract_path (dw_json_element (dw_json_get (meta, "workspacePaths"), 0));
  dw_text_update (&session->id, dw_json_string (meta, "id"));
  dw_text_update (&session->title, dw_json_string (meta, "title"));
  dw_text_update (&session->model, dw_json_string (meta, "modelId"));

  while ((line = dw_record_iter_next (iter)) != NULL)
    {
      dw_pass_set_time (pass, dw_json_time (line, "timestamp"));
      read_payload (pass, dw_json_get (line, "payload"));
      credits += dw_kiro_sum_credits (dw_json_get (line, "payload.promptTurnSummaries"), "usage");
    }
  dw_kiro_add_credits (pass, credits);
}
