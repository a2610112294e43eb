/* What a task sent to the model. Typed text, tool output and injected text all have the user's
 * role there. */
#include "readers/cline/dw-cline.h"
#include "readers/common/dw-openai.h"

#include <string.h>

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
      char *typed = dw_chat_dup_between (text, tags[i][0], tags[i][1]);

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

  dw_pass_set_result (self->pass, dw_pass_add_call_text (self->pass, NULL, name, heading), output,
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
  gboolean is_injected = dw_chat_starts_with (text, injected);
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
  dw_chat_add_image (self->pass, block);

  if (dw_json_equals (block, "type", "tool_use"))
    dw_pass_add_call (self->pass, dw_json_string (block, "id"), dw_json_string (block, "name"),
                      dw_json_member (block, "input"));
  else if (dw_json_equals (block, "type", "tool_result"))
    dw_chat_set_result (self->pass, dw_json_string (block, "tool_use_id"),
                        dw_json_member (block, "content"), dw_json_bool (block, "is_error"));
}

void
dw_cline_add_conversation (DwPass *pass, const DwJson *messages)
{
  Conversation self = { pass };

  DW_JSON_FOREACH (message, messages)
    {
      const DwJson *content = dw_json_member (message, "content");
      DwTokens tokens = {
        .input = dw_chat_get_count (message, "metrics.tokens.prompt", NULL),
        .output = dw_chat_get_count (message, "metrics.tokens.completion", NULL),
        .cache_read = dw_chat_get_count (message, "metrics.tokens.cached", NULL),
      };

      dw_pass_set_time (pass, dw_json_time (message, "ts"));
      dw_pass_set_model (pass, dw_json_string (message, "modelInfo.modelId"));
      add_text (&self, message, dw_json_string (content, NULL));
      DW_JSON_FOREACH (block, content)
        add_block (&self, message, block);
      dw_chat_add_usage (pass, &tokens, dw_json_get (message, "metrics.cost"));
      g_clear_pointer (&self.heading, g_free);
    }
}
