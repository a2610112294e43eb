/* Attachments and system records. Most attachments are pieces of the program's own prompt, and a
 * few are lines that the person saw. */
#include "readers/claude/dw-claude-private.h"

#include "readers/common/dw-anthropic.h"
#include "readers/common/dw-injected.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

typedef struct
{
  const char *type;
  const char *path;
  gboolean is_error;
} ShownAttachment;

static const ShownAttachment hook_attachments[] = {
  { "async_hook_response", "response.systemMessage" },
  { "hook_blocking_error", "blockingError.blockingError", TRUE },
  { "hook_error_during_execution", "content", TRUE },
  { "hook_non_blocking_error", "stderr", TRUE },
  { "hook_stopped_continuation", "message" },
  { "hook_system_message", "content" },
};

static const ShownAttachment other_attachments[] = {
  { "audio_transcript", "transcript" },
  { "goal_status", "reason" },
};

static void
add_notice (DwClaude *self, const char *text, gboolean is_error)
{
  g_autofree char *plain = text != NULL ? dw_text_strip_controls (text) : NULL;

  if (is_error)
    dw_pass_add_error (self->pass, plain);
  else
    dw_pass_add (self->pass, DW_EVENT_NOTICE, plain);
}

void
dw_claude_add_hook_notice (DwClaude *self, const char *text, gboolean is_error)
{
  if (dw_text_is_blank (text) || strstr (self->hook_notices->str, text) != NULL)
    return;

  add_notice (self, text, is_error);
  if (self->hook_notices->len > DW_CLAUDE_MAX_HOOK_NOTICES)
    g_string_truncate (self->hook_notices, 0);
  g_string_append_printf (self->hook_notices, "%s\n", text);
}

static const ShownAttachment *
find_shown (const ShownAttachment *table, gsize length, const DwJson *attachment)
{
  const char *type = dw_json_string (attachment, "type");

  for (gsize i = 0; type != NULL && i < length; i++)
    if (g_str_equal (table[i].type, type))
      return &table[i];
  return NULL;
}

static void
read_queued (DwClaude *self, const DwJson *attachment)
{
  const DwJson *prompt = dw_json_member (attachment, "prompt");

  if (dw_claude_queue_deliver (self, prompt))
    dw_anthropic_add_media (self->pass, prompt);
  else
    dw_claude_read_input (self, prompt, attachment);
}

static void
read_mailbox (DwClaude *self, const DwJson *attachment)
{
  DW_JSON_FOREACH (message, dw_json_member (attachment, "messages"))
    dw_claude_add_message (self, dw_json_string (message, "from"),
                           dw_json_string (message, "text"));
}

void
dw_claude_read_attachment (DwClaude *self, const DwJson *record)
{
  const DwJson *attachment = dw_json_member (record, "attachment");
  const ShownAttachment *hook =
      find_shown (hook_attachments, G_N_ELEMENTS (hook_attachments), attachment);
  const ShownAttachment *other =
      find_shown (other_attachments, G_N_ELEMENTS (other_attachments), attachment);

  if (hook != NULL)
    dw_claude_add_hook_notice (self, dw_json_string (attachment, hook->path), hook->is_error);
  else if (other != NULL)
    add_notice (self, dw_json_string (attachment, other->path), other->is_error);
  else if (dw_json_equals (attachment, "type", "queued_command"))
    read_queued (self, attachment);
  else if (dw_json_equals (attachment, "type", "teammate_mailbox"))
    read_mailbox (self, attachment);
  else if (dw_json_equals (attachment, "content.type", "image"))
    dw_pass_add_image (self->pass, dw_json_string (attachment, "content.file.type"),
                       dw_json_get (attachment, "content.file.base64"),
                       dw_json_string (attachment, "displayPath"));
  else
    dw_injected_add (self->pass, dw_json_string (attachment, "displayPath"), -1);
}

static void
read_stop_hooks (DwClaude *self, const DwJson *record)
{
  DW_JSON_FOREACH (error, dw_json_member (record, "hookErrors"))
    dw_claude_add_hook_notice (self, dw_json_string (error, NULL), TRUE);
  if (dw_json_bool (record, "preventedContinuation"))
    dw_claude_add_hook_notice (self, dw_json_string (record, "stopReason"), FALSE);
}

void
dw_claude_read_system (DwClaude *self, const DwJson *record)
{
  const char *failure =
      dw_reader_pick_string (record, "error.formatted", "error.message",
                             "error.error.error.message", "error.error.message", NULL);
  const char *content = dw_json_string (record, "content");

  if (dw_json_equals (record, "subtype", "compact_boundary"))
    self->state.compaction = dw_pass_add (self->pass, DW_EVENT_COMPACTION, NULL);
  else if (dw_json_equals (record, "subtype", "stop_hook_summary"))
    read_stop_hooks (self, record);
  else if (dw_json_equals (record, "subtype", "local_command") && content != NULL &&
           content[0] == '<')
    dw_claude_read_text (self, content);
  else if (failure != NULL)
    dw_pass_add_error (self->pass, failure);
  else if (dw_json_bool (record, "isMeta"))
    dw_injected_add (self->pass, content, -1);
  else
    add_notice (self, content, FALSE);
}
