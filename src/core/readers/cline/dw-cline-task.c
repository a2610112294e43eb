/* The task store of version 3 of the editor extension. */
#include "readers/cline/dw-cline-private.h"
#include "readers/common/dw-openai.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

/* What a task sent to the model. Typed text, tool output and injected text all have the user's
 * role there. */

typedef struct
{
  DwPass *pass;
  char *heading; /* "[TOOL ...] Result:", if the output is still to come. */
} Conversation;

static char *
dup_typed (const char *text)
{
  static const char *const tags[][2] = {
    { "<task>", "</task>" },
    { "<feedback>", "</feedback>" },
    { "<answer>", "</answer>" },
    { "<user_message>", "</user_message>" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (tags); i++)
    {
      char *typed = dw_reader_dup_between (text, tags[i][0], tags[i][1]);

      if (typed != NULL)
        return g_strstrip (typed);
    }
  return NULL;
}

/* A call that the model wrote as XML is known by the heading of its result. */
static void
add_headed_result (Conversation *self, const char *output)
{
  g_autofree char *heading = g_steal_pointer (&self->heading);
  g_autofree char *name = g_strndup (heading, strcspn (heading, " "));

  dw_pass_answer_event (self->pass, dw_pass_add_call_text (self->pass, NULL, name, heading), output,
                        FALSE);
}

static void
add_user_text (Conversation *self, const char *text)
{
  static const char *const injected[] = {
    "<environment_details>",   "<hook_context",   "<explicit_instructions",
    "[ERROR] You did not use", "# task_progress", NULL,
  };
  static const char result[] = "] Result:";
  const char *end =
      *text == '[' ? g_strstr_len (text, (gssize) strcspn (text, "\n"), result) : NULL;
  gboolean is_injected = dw_reader_starts_with (text, injected);
  g_autofree char *typed = is_injected ? NULL : dup_typed (text);

  if (end != NULL)
    {
      g_free (self->heading);
      self->heading = g_strndup (text + 1, (gsize) (end - text - 1));
      text = end + strlen (result);
      text += strspn (text, " \n");
    }

  if (typed != NULL)
    {
      g_clear_pointer (&self->heading, g_free);
      dw_pass_add (self->pass, DW_EVENT_USER, typed);
    }
  else if (self->heading != NULL && !is_injected && *text != '\0')
    add_headed_result (self, text);
  else
    dw_pass_add (self->pass, DW_EVENT_CONTEXT, text);
}

static void
add_text (Conversation *self, const DwJson *message, const char *text)
{
  if (text != NULL && dw_json_equals (message, "role", "user"))
    add_user_text (self, text);
  else
    dw_pass_add (self->pass, DW_EVENT_ASSISTANT, text);
}

static void
add_block (Conversation *self, const DwJson *message, const DwJson *block)
{
  add_text (self, message, dw_json_string (block, "text"));
  dw_pass_add (self->pass, DW_EVENT_REASONING, dw_json_string (block, "thinking"));
  dw_openai_add_image (self->pass, block);

  if (dw_json_equals (block, "type", "tool_use"))
    dw_pass_add_call (self->pass, dw_json_string (block, "id"), dw_json_string (block, "name"),
                      dw_json_member (block, "input"));
  else if (dw_json_equals (block, "type", "tool_result"))
    dw_openai_add_result (self->pass, dw_json_string (block, "tool_use_id"),
                          dw_json_member (block, "content"), dw_json_bool (block, "is_error"));
}

static const DwTokenPaths message_paths = {
  .usage = "metrics.tokens",
  .input = "prompt",
  .output = "completion",
  .cache_read = "cached",
  .cost = "metrics.cost",
};

/* Reads the "api_conversation_history.json" of a task. */
static void
add_conversation (DwPass *pass, const DwJson *messages)
{
  Conversation self = { pass };

  DW_JSON_FOREACH (message, messages)
    {
      const DwJson *content = dw_json_member (message, "content");

      dw_pass_set_time (pass, dw_json_time (message, "ts"));
      dw_pass_set_model (pass, dw_json_string (message, "modelInfo.modelId"));
      add_text (&self, message, dw_json_string (content, NULL));
      DW_JSON_FOREACH (block, content)
        add_block (&self, message, block);
      dw_pass_add_usage_from (pass, NULL, message, &message_paths);
      g_clear_pointer (&self.heading, g_free);
    }
}

/* A task is read from what the extension displayed, which has times and exact usage. What it sent
 * to the model is the fallback where that file is lost. */

/* Ends the text of a command that needed approval. */
#define APPROVAL_MARK "REQ_APP"

typedef struct
{
  DwPass *pass;
  DwEventId call;  /* The latest, which any output belongs to. */
  GString *output; /* A command's output comes in pieces. */
} Task;

static void
flush_output (Task *self)
{
  if (self->output->len > 0)
    dw_pass_answer_event (self->pass, self->call, self->output->str, FALSE);
  g_string_truncate (self->output, 0);
}

static void
add_prompt (Task *self, const char *text, const DwJson *payload)
{
  dw_pass_add (self->pass, DW_EVENT_USER, text);
}

static void
add_reply (Task *self, const char *text, const DwJson *payload)
{
  dw_pass_add (self->pass, DW_EVENT_ASSISTANT, text);
}

static void
add_question (Task *self, const char *text, const DwJson *payload)
{
  const char *inner = dw_reader_pick_string (payload, "question", "response", NULL);

  dw_pass_add (self->pass, DW_EVENT_ASSISTANT, inner != NULL ? inner : text);
}

static void
add_reasoning (Task *self, const char *text, const DwJson *payload)
{
  dw_pass_add (self->pass, DW_EVENT_REASONING, text);
}

static void
add_command (Task *self, const char *text, const DwJson *payload)
{
  gsize mark = g_str_has_suffix (text, APPROVAL_MARK) ? strlen (APPROVAL_MARK) : 0;
  g_autofree char *command = g_strndup (text, strlen (text) - mark);

  flush_output (self);
  self->call = dw_pass_add_call_text (self->pass, NULL, "execute_command", command);
}

static void
add_output (Task *self, const char *text, const DwJson *payload)
{
  dw_reader_join (self->output, DW_READER_OWN_LINE, text);
}

static void
add_tool (Task *self, const char *text, const DwJson *payload)
{
  const char *name = dw_reader_pick_string (payload, "tool", "toolName", "type", NULL);
  const DwJson *arguments = dw_json_member (payload, "arguments");

  flush_output (self);
  self->call = dw_pass_add_call (self->pass, NULL, name, arguments != NULL ? arguments : payload);
  if (g_strcmp0 (name, "editedExistingFile") == 0 || g_strcmp0 (name, "newFileCreated") == 0)
    dw_pass_add_edited_file (self->pass, dw_json_string (payload, "path"));
}

static void
add_error (Task *self, const char *text, const DwJson *payload)
{
  dw_pass_add_error (self->pass, text);
}

static const DwTokenPaths request_paths = {
  .input = "tokensIn",
  .output = "tokensOut",
  .cache_read = "cacheReads",
  .cache_write = "cacheWrites",
  .cost = "cost",
};

static void
add_usage (Task *self, const char *text, const DwJson *payload)
{
  dw_pass_add_usage_from (self->pass, NULL, payload, &request_paths);
}

static void
add_displayed (Task *self, const DwJson *message, gboolean is_first)
{
  static const struct
  {
    const char *kind;
    void (*add) (Task *self, const char *text, const DwJson *payload);
  } decoders[] = {
    { "task", add_prompt },
    { "user_feedback", add_prompt },
    { "text", add_reply },
    { "completion_result", add_reply },
    { "followup", add_question },
    { "plan_mode_respond", add_question },
    { "reasoning", add_reasoning },
    { "command", add_command },
    { "command_output", add_output },
    { "tool", add_tool },
    { "use_mcp_server", add_tool },
    { "mcp_server_response", add_output },
    { "error", add_error },
    { "api_req_failed", add_error },
    { "api_req_started", add_usage },
    { "deleted_api_reqs", add_usage },
  };
  const char *kind = dw_reader_pick_string (message, "say", "ask", NULL);
  const char *text = dw_json_string (message, "text");
  g_autoptr (DwJson) payload = dw_reader_parse_embedded (text);

  /* Early builds wrote the task as ordinary text. */
  if (is_first && g_strcmp0 (kind, "text") == 0)
    kind = "task";

  dw_pass_set_time (self->pass, dw_json_time (message, "ts"));
  dw_pass_set_model (self->pass, dw_json_string (message, "modelInfo.modelId"));
  for (gsize i = 0; i < G_N_ELEMENTS (decoders); i++)
    if (text != NULL && g_strcmp0 (kind, decoders[i].kind) == 0)
      decoders[i].add (self, text, payload);
  DW_JSON_FOREACH (image, dw_json_member (message, "images"))
    dw_pass_add_image (self->pass, NULL, image, NULL);
}

static void
add_display (DwPass *pass, const DwJson *messages)
{
  g_autoptr (GString) output = g_string_new (NULL);
  Task self = { pass, DW_EVENT_NONE, output };

  DW_JSON_FOREACH (message, messages)
    add_displayed (&self, message, message == dw_json_first (messages));
  flush_output (&self);
}

static void
read_document (DwPass *pass, const char *layout, void (*add) (DwPass *pass, const DwJson *document))
{
  g_autoptr (DwRecordIter) iter =
      dw_pass_open (pass, dw_unit_find_file (dw_pass_get_unit (pass), layout), DW_OPEN_DEFAULT);

  add (pass, dw_record_iter_next (iter));
}

static void
add_metadata (DwPass *pass, const DwJson *metadata)
{
  DwSession *session = dw_pass_get_session (pass);

  DW_JSON_FOREACH (usage, dw_json_member (metadata, "model_usage"))
    dw_text_update (&session->model, dw_json_string (usage, "model_id"));
  DW_JSON_FOREACH (environment, dw_json_member (metadata, "environment_history"))
    dw_text_update (&session->writer_version, dw_json_string (environment, "cline_version"));
}

void
dw_cline_read_task (DwPass *pass)
{
  DwSession *session = dw_pass_get_session (pass);
  g_autoptr (DwJson) history = dw_record_iter_take_first (
      dw_pass_open_path (pass, "state/taskHistory.json", "task_history", DW_FORMAT_DOCUMENT,
                         DW_OPEN_QUIET | DW_OPEN_UNWATCHED));

  session->id = g_utf8_make_valid (dw_pass_get_unit (pass)->key, -1);
  DW_JSON_FOREACH (entry, history)
    if (dw_json_equals (entry, "id", session->id))
      {
        dw_text_update (&session->cwd, dw_json_string (entry, "cwdOnTaskInitialization"));
        dw_text_update (&session->model, dw_json_string (entry, "modelId"));
      }

  read_document (pass, "task_metadata", add_metadata);
  read_document (pass, "task_display", add_display);
  if (dw_pass_get_next_event (pass) == 0)
    read_document (pass, "task_conversation", add_conversation);
}
