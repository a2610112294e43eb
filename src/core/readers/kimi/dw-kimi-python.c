/* The Python CLI kept "sessions/MD5/ID/" with the model's context and, later, a log of the whole
 * session. The first builds had only "sessions/MD5/ID.jsonl", which is the context. */
#include "readers/common/dw-openai.h"
#include "readers/common/dw-reader-util.h"
#include "readers/kimi/dw-kimi-private.h"

#include <string.h>

static const DwTokenPaths token_paths = {
  .usage = "token_usage",
  .input = "input_other",
  .output = "output",
  .cache_read = "input_cache_read",
  .cache_write = "input_cache_creation",
};

static void
add_result (DwPass *pass, const DwJson *payload)
{
  const DwJson *value = dw_json_member (payload, "return_value");
  const DwJson *output = dw_json_member (value, "output");

  if (output == NULL || dw_json_equals (output, NULL, ""))
    output = dw_json_member (value, "message");
  dw_kimi_add_result (pass, dw_json_string (payload, "tool_call_id"), output,
                      dw_json_bool (value, "is_error"));
}

static void
add_log_record (DwPass *pass, const DwJson *record)
{
  const DwJson *type = dw_json_get (record, "message.type");
  const DwJson *payload = dw_json_get (record, "message.payload");

  dw_pass_set_time (pass, dw_json_time (record, "timestamp"));
  if (dw_json_equals (type, NULL, "TurnBegin") || dw_json_equals (type, NULL, "SteerInput"))
    dw_kimi_add_content (pass, DW_EVENT_USER, dw_json_member (payload, "user_input"));
  else if (dw_json_equals (type, NULL, "ContentPart"))
    dw_kimi_add_content (pass, DW_EVENT_ASSISTANT, payload);
  else if (dw_json_equals (type, NULL, "ToolCall"))
    dw_openai_add_call (pass, payload);
  else if (dw_json_equals (type, NULL, "ToolResult"))
    add_result (pass, payload);
  else if (dw_json_equals (type, NULL, "StatusUpdate"))
    dw_pass_add_usage_from (pass, dw_json_string (payload, "message_id"), payload, &token_paths);
  else if (dw_json_equals (type, NULL, "CompactionEnd"))
    dw_pass_add (pass, DW_EVENT_COMPACTION, NULL);
}

static void
add_context_record (DwPass *pass, const DwJson *message)
{
  static const char *const injected[] = { "<system>", "<system-reminder>", NULL };
  const DwJson *content = dw_json_member (message, "content");
  g_autofree char *text = dw_reader_dup_text (content);

  if (dw_json_equals (message, "role", "user"))
    dw_kimi_add_content (
        pass, dw_reader_starts_with (text, injected) ? DW_EVENT_CONTEXT : DW_EVENT_USER, content);
  else if (dw_json_equals (message, "role", "tool"))
    dw_kimi_add_result (pass, dw_json_string (message, "tool_call_id"), content,
                        g_str_has_prefix (text, "<system>ERROR"));
  else if (dw_json_equals (message, "role", "assistant"))
    {
      dw_kimi_add_content (pass, DW_EVENT_ASSISTANT, content);
      dw_openai_add_calls (pass, dw_json_member (message, "tool_calls"));
    }
}

static void
read_lines (DwPass *pass, const char *layout, void (*add) (DwPass *pass, const DwJson *record))
{
  g_autoptr (DwRecordIter) iter =
      dw_pass_open (pass, dw_unit_find_file (dw_pass_get_unit (pass), layout), DW_OPEN_DEFAULT);
  const DwJson *record = NULL;

  while ((record = dw_record_iter_next (iter)) != NULL)
    add (pass, record);
}

static void
read_title (DwPass *pass, const char *name, const char *key)
{
  g_autofree char *path = g_build_filename ("sessions", dw_pass_get_unit (pass)->key, name, NULL);
  g_autoptr (DwJson) about = dw_record_iter_take_first (
      dw_pass_open_path (pass, path, "python_state", DW_FORMAT_DOCUMENT, DW_OPEN_DEFAULT));

  if (!dw_json_equals (about, key, "Untitled"))
    dw_text_fill (&dw_pass_get_session (pass)->title, dw_json_string (about, key));
}

/* The folder is named by the hash of a path that "kimi.json" lists. */
static void
read_cwd (DwPass *pass)
{
  g_autoptr (DwJson) index = dw_record_iter_take_first (dw_pass_open_path (
      pass, "kimi.json", "python_index", DW_FORMAT_DOCUMENT, DW_OPEN_QUIET | DW_OPEN_UNWATCHED));

  DW_JSON_FOREACH (entry, dw_json_member (index, "work_dirs"))
    {
      const char *path = dw_json_string (entry, "path");
      g_autofree char *hash =
          path != NULL ? g_compute_checksum_for_string (G_CHECKSUM_MD5, path, -1) : NULL;

      if (hash != NULL && strstr (dw_pass_get_unit (pass)->key, hash) != NULL)
        dw_text_update (&dw_pass_get_session (pass)->cwd, path);
    }
}

void
dw_kimi_read_python (DwPass *pass)
{
  const DwUnit *unit = dw_pass_get_unit (pass);
  DwSession *session = dw_pass_get_session (pass);

  session->id = g_filename_display_basename (unit->key);
  read_cwd (pass);
  read_title (pass, "state.json", "custom_title");
  read_title (pass, "metadata.json", "title");

  read_lines (pass, "python_log", add_log_record);
  if (dw_pass_get_next_event (pass) == 0)
    {
      dw_pass_set_time (pass, DW_TIME_UNKNOWN);
      read_lines (pass, "python_context", add_context_record);
    }
}
