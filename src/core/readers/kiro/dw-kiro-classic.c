/* The classic CLI: a whole conversation in one row. A member is a conversation's id or, in the
 * older table, which has one conversation a folder, that folder. */
#include "readers/common/dw-decode.h"
#include "readers/common/dw-openai.h"
#include "readers/kiro/dw-kiro.h"

static void
read_image (DwPass *pass, const DwJson *image)
{
  const char *format = dw_json_string (image, "format");
  g_autofree char *subtype = format != NULL ? g_ascii_strdown (format, -1) : NULL;
  g_autofree char *media_type = subtype != NULL ? g_strconcat ("image/", subtype, NULL) : NULL;
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  g_autofree char *base64 = NULL;

  DW_JSON_FOREACH (number, dw_json_get (image, "source.Bytes"))
    g_byte_array_append (bytes, &(guint8){ (guint8) dw_json_int (number, NULL) }, 1);
  if (bytes->len > 0)
    base64 = g_base64_encode (bytes->data, bytes->len);
  dw_decode_add_image (pass, media_type, base64, NULL);
}

static void
read_user (DwPass *pass, const DwJson *user)
{
  const DwJson *results = dw_chat_pick (user, "content.ToolUseResults.tool_use_results",
                                        "content.CancelledToolUses.tool_use_results", NULL);

  DW_JSON_FOREACH (result, results)
    dw_kiro_set_result (pass, dw_json_string (result, "tool_use_id"),
                        dw_json_string (result, "status"), dw_json_get (result, "content"));

  dw_pass_add (pass, DW_EVENT_CONTEXT, dw_json_string (user, "additional_context"));
  dw_pass_add (pass, DW_EVENT_USER, dw_json_string (user, "content.Prompt.prompt"));

  /* Either what was typed in place of an approval, or Kiro's own words: nothing tells which. */
  dw_pass_add (pass, DW_EVENT_NOTICE, dw_json_string (user, "content.CancelledToolUses.prompt"));
  DW_JSON_FOREACH (image, dw_json_get (user, "images"))
    read_image (pass, image);
  dw_text_fill (&dw_pass_get_session (pass)->cwd,
                dw_json_string (user, "env_context.env_state.current_working_directory"));
}

static void
read_exchange (DwPass *pass, const DwJson *entry)
{
  const DwJson *answer = dw_chat_pick (entry, "assistant.Response", "assistant.ToolUse", NULL);
  const DwJson *sent =
      dw_chat_pick (entry, "user.timestamp", "request_metadata.request_start_timestamp_ms", NULL);
  const DwJson *answered =
      dw_chat_pick (entry, "request_metadata.stream_end_timestamp_ms", "assistant.timestamp", NULL);

  dw_pass_set_model (pass, dw_json_string (entry, "request_metadata.model_id"));
  dw_pass_set_time (pass, dw_json_time (sent, NULL));
  read_user (pass, dw_json_get (entry, "user"));

  dw_pass_set_time (pass, dw_json_time (answered, NULL));
  dw_pass_add (pass, DW_EVENT_ASSISTANT, dw_json_string (answer, "content"));
  DW_JSON_FOREACH (call, dw_json_get (answer, "tool_uses"))
    dw_pass_add_call (pass, dw_json_string (call, "id"), dw_json_string (call, "name"),
                      dw_json_get (call, "args"));
}

void
dw_kiro_read_classic (DwPass *pass, const DwFile *file)
{
  const char *member = dw_pass_get_unit (pass)->member;
  DwSession *session = dw_pass_get_session (pass);
  g_autoptr (DwRecordIter) newer =
      dw_pass_open_table (pass, file, "conversations_v2", DW_OPEN_DEFAULT);
  g_autoptr (DwRecordIter) older = NULL;
  const DwJson *row = dw_record_iter_next (newer);
  const DwJson *summary;

  if (row == NULL)
    {
      older = dw_pass_open_table (pass, file, "conversations", DW_OPEN_DEFAULT);
      row = dw_record_iter_next (older);
    }

  dw_text_update (&session->id,
                  older != NULL ? dw_json_string (row, "value.conversation_id") : member);
  dw_text_update (&session->cwd, dw_json_string (row, "key"));
  dw_text_update (
      &session->model,
      dw_json_string (dw_chat_pick (row, "value.model_info.model_id", "value.model", NULL), NULL));
  session->started_at = dw_json_time (row, "created_at");
  session->updated_at = dw_json_time (row, "updated_at");

  /* The history that a summary stands for is gone. */
  summary = dw_chat_pick (row, "value.latest_summary", NULL);
  if (summary != NULL)
    dw_pass_add (
        pass, DW_EVENT_COMPACTION,
        dw_json_string (summary->type == DW_JSON_ARRAY ? dw_json_first (summary) : summary, NULL));
  DW_JSON_FOREACH (entry, dw_json_get (row, "value.history"))
    read_exchange (pass, entry);
}
