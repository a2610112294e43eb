#include "readers/hermes/dw-hermes-messages.h"

#include "readers/common/dw-openai.h"

#include <string.h>

gint64
dw_hermes_get_time (const DwJson *object, const char *key)
{
  const char *text = dw_json_string (object, key);

  return text != NULL ? dw_time_parse_local (text) : dw_json_time (object, key);
}

static const char *
find_after (const char *text, const char *mark)
{
  const char *found = strstr (text, mark);

  return found != NULL ? found + strlen (mark) : NULL;
}

static const char *
skip_line (const char *text)
{
  text += strcspn (text, "\n");
  return text + strspn (text, "\r\n");
}

static void
add_span (DwPass *pass, DwEventKind kind, const char *start, const char *end)
{
  g_autofree char *text = end != NULL ? g_strndup (start, (gsize) (end - start)) : g_strdup (start);

  dw_pass_add (pass, kind, g_strstrip (text));
}

/* A summary may have either role, and real text of that role before or after it. */
static gboolean
add_summary (DwPass *pass, DwEventKind kind, const char *text)
{
  static const char *const openings[] = { "[CONTEXT COMPACTION", "[CONTEXT SUMMARY]:", NULL };
  const char *end =
      g_str_has_prefix (text, "[PRIOR CONTEXT") ? strstr (text, "[END OF PRIOR CONTEXT") : NULL;

  if (end != NULL)
    {
      add_span (pass, kind, MIN (strchr (text, ']') != NULL ? strchr (text, ']') + 1 : end, end),
                end);
      text = skip_line (end);
    }
  else if (!dw_chat_starts_with (text, openings))
    return FALSE;

  end = strstr (text, "--- END OF CONTEXT SUMMARY");
  add_span (pass, DW_EVENT_COMPACTION, text, end);
  if (end != NULL)
    add_span (pass, kind, skip_line (end), NULL);
  return TRUE;
}

static void
add_user_text (DwPass *pass, const char *text)
{
  static const char *const skills[] = { "[IMPORTANT: The user has invoked the ",
                                        "[SYSTEM: The user has invoked the ", NULL };
  static const char *const injected[] = { "[IMPORTANT: Background process ", "[ASYNC DELEGATION ",
                                          NULL };
  const char *typed = find_after (text, "\n\n[New message]\n");

  if (dw_chat_starts_with (text, injected))
    dw_pass_add (pass, DW_EVENT_CONTEXT, text);
  else if (dw_chat_starts_with (text, skills))
    {
      typed = find_after (text, "alongside the skill invocation: ");
      dw_pass_add (pass, DW_EVENT_CONTEXT, text);
      if (typed != NULL)
        add_span (pass, DW_EVENT_USER, typed, strstr (typed, "\n\n[Runtime note:"));
    }
  else
    dw_pass_add (pass, DW_EVENT_USER, typed != NULL ? typed : text);
}

static void
add_reply (DwPass *pass, const DwJson *message, const char *text)
{
  const char *reasoning = dw_json_string (message, "reasoning");

  if (dw_text_is_blank (reasoning))
    reasoning = dw_json_string (message, "reasoning_content");
  dw_pass_add (pass, DW_EVENT_REASONING, reasoning);

  if (dw_text_is_blank (text))
    {
      DW_JSON_FOREACH (item, dw_json_member (message, "codex_message_items"))
        dw_chat_add_content (pass, DW_EVENT_ASSISTANT, dw_json_member (item, "content"));
    }
  else if (!add_summary (pass, DW_EVENT_ASSISTANT, text))
    dw_pass_add (pass, DW_EVENT_ASSISTANT, text);

  dw_chat_add_calls (pass, dw_json_member (message, "tool_calls"));
}

static void
add_result (DwPass *pass, const DwJson *message, const char *text)
{
  g_autoptr (DwJson) result = dw_chat_parse_embedded (text);
  const DwJson *error = dw_chat_pick (result, "error", NULL);
  const DwJson *success = dw_json_member (result, "success");
  const char *output = dw_json_string (result, "output");
  g_autofree char *joined = NULL;
  DwEventId call = dw_chat_ensure_call (pass, dw_json_string (message, "tool_call_id"),
                                        dw_json_string (message, "tool_name"));

  if (output != NULL)
    joined = *output != '\0' ? g_strjoin ("\n", output, dw_json_string (error, NULL), NULL)
                             : dw_chat_dup_text (error);
  else if (dw_json_is (result, DW_JSON_OBJECT))
    joined = dw_chat_dup_fields (result);

  dw_pass_set_result (pass, call, joined != NULL ? joined : text,
                      (error != NULL && !dw_json_equals (error, NULL, "")) ||
                          dw_json_int (result, "exit_code") != 0 ||
                          (dw_json_is (success, DW_JSON_BOOL) && !dw_json_bool (success, NULL)) ||
                          dw_json_equals (message, "effect_disposition", "denied"));
}

void
dw_hermes_add_message (DwPass *pass, const DwJson *message, const DwJson *content)
{
  g_autofree char *text = dw_chat_dup_text (content);
  gboolean is_hidden = dw_json_equals (message, "display_kind", "hidden");

  dw_pass_set_time (pass, dw_hermes_get_time (message, "timestamp"));
  if (dw_json_equals (message, "role", "assistant"))
    add_reply (pass, message, text);
  else if (dw_json_equals (message, "role", "tool"))
    add_result (pass, message, text);
  else if (!dw_json_equals (message, "role", "user"))
    return;
  else if (!add_summary (pass, DW_EVENT_USER, text))
    {
      if (is_hidden)
        dw_pass_add (pass, DW_EVENT_CONTEXT, text);
      else
        add_user_text (pass, text);
    }
  dw_chat_add_images (pass, content);
}
