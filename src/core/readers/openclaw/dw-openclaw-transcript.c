/* The entries of OpenClaw's transcript. */
#include "model/dw-notice.h"
#include "pass/dw-reader.h"
#include "readers/common/dw-openai.h"
#include "readers/common/dw-reader-util.h"
#include "readers/openclaw/dw-openclaw-private.h"

#include <string.h>

/* OpenClaw stores its own notes to the model as the user's, and wraps what the user did type. */

#define TASK_OPENING "[Subagent Context]"
#define TASK_MARK "\n[Subagent Task]"
#define TASK_CLOSING "\n\nBegin. Execute the assigned task"
#define INTERNAL_OPENING "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>"
#define INTERNAL_CLOSING "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"

/* Ends the heading of a block of metadata. */
#define CONTEXT_MARK "⟦openclaw:ctx⟧"

static const char *
skip_space (const char *text)
{
  return text + strspn (text, " \t\r\n");
}

static gboolean
has_date_and_time (const char *text)
{
  return g_regex_match_simple ("\\d{4}-\\d\\d-\\d\\d[ T]\\d\\d:\\d\\d", text, 0, 0);
}

/* "[Wed 2026-02-18 11:21 GMT+1] ", "[Telegram Ada id:7] " or "[cron:ID name] ". */
static const char *
skip_envelope (const char *text)
{
  static const char *const channels[] = {
    "[cron:",  "[Discord ", "[Google Chat ", "[iMessage ", "[Matrix ",   "[Signal ",
    "[Slack ", "[Teams ",   "[Telegram ",    "[WebChat ",  "[WhatsApp ", NULL,
  };
  gsize length = strcspn (text, "]\n");
  g_autofree char *inside = *text == '[' && text[length] == ']' ? g_strndup (text, length) : NULL;

  /* A line of a pasted log starts with a date too, but not with a weekday. */
  if (inside != NULL && (dw_reader_starts_with (inside, channels) ||
                         (g_ascii_isalpha (inside[1]) && strcspn (inside, " ") == strlen ("[Wed") &&
                          has_date_and_time (inside))))
    return skip_space (text + length + 1);
  return text;
}

/* A heading, then fenced JSON or a paragraph. */
static const char *
skip_metadata (const char *text)
{
  gsize length = strcspn (text, "\r\n");
  const char *body = skip_space (text + length);
  gboolean is_fenced = g_str_has_prefix (body, "```json");
  const char *end = NULL;

  if (g_strstr_len (text, (gssize) length, CONTEXT_MARK) == NULL &&
      (!is_fenced || g_strstr_len (text, (gssize) length, "(untrusted") == NULL))
    return text;

  end = strstr (body, is_fenced ? "\n```" : "\n\n");
  if (end == NULL)
    return body + strlen (body);
  return skip_space (end + (is_fenced ? strlen ("\n```") : 0));
}

static const char *
skip_internal (const char *text)
{
  const char *end = NULL;

  if (!g_str_has_prefix (text, INTERNAL_OPENING))
    return text;

  end = strstr (text, INTERNAL_CLOSING);
  return end != NULL ? skip_space (end + strlen (INTERNAL_CLOSING)) : text + strlen (text);
}

static const char *
skip_wrappers (const char *text)
{
  const char *before = NULL;

  while (text != before)
    {
      before = text;
      text = skip_internal (skip_metadata (skip_envelope (text)));
    }
  return text;
}

static char *
dup_task (const char *text)
{
  const char *mark = strstr (text, TASK_MARK);
  const char *start = mark != NULL ? mark + strlen (TASK_MARK) : NULL;
  const char *end = NULL;

  if (start == NULL)
    return NULL;

  start = skip_space (start + (*start == ':'));
  end = g_strrstr (start, TASK_CLOSING);
  return end != NULL ? g_strndup (start, (gsize) (end - start)) : g_strdup (start);
}

static char *
dup_typed (const DwJson *message, const char *stored)
{
  static const char *const wakes[] = {
    "[OpenClaw cron wake]",
    "[OpenClaw exec completion]",
    "[OpenClaw heartbeat poll]",
    "[OpenClaw room event]",
    "[OpenClaw session event]",
    "Read HEARTBEAT.md if it exists",
    NULL,
  };
  static const char *const trailers[] = { "\nContext: " CONTEXT_MARK, "\n[message_id: " };
  const char *text = skip_wrappers (stored);
  char *typed = NULL;

  if (g_str_has_prefix (text, TASK_OPENING))
    return dup_task (text);
  if (dw_json_equals (message, "provenance.kind", "inter_session") ||
      dw_json_equals (message, "provenance.kind", "internal_system") ||
      dw_reader_starts_with (text, wakes))
    return NULL;

  typed = g_strdup (text);
  for (gsize i = 0; i < G_N_ELEMENTS (trailers); i++)
    {
      char *trailer = g_strrstr (typed, trailers[i]);

      if (trailer != NULL)
        {
          *trailer = '\0';
          g_strchomp (typed);
        }
    }
  return typed;
}

static void
add_prompt (DwPass *pass, const DwJson *message)
{
  const DwJson *content = dw_json_member (message, "content");
  g_autofree char *stored = dw_reader_dup_text (content);
  g_autofree char *typed = dup_typed (message, stored);

  if (dw_pass_add (pass, DW_EVENT_USER, typed) == DW_EVENT_NONE)
    dw_pass_add (pass, DW_EVENT_CONTEXT, stored);
  dw_openai_add_images (pass, content);
}

/* Whether this message hands a subagent its task. */
static gboolean
is_task (const DwJson *message)
{
  g_autofree char *stored = dw_reader_dup_text (dw_json_member (message, "content"));

  return g_str_has_prefix (skip_envelope (stored), TASK_OPENING);
}

/* Entries */

void
dw_openclaw_transcript_init (DwOpenclawTranscript *self, DwPass *pass, DwOpenclawKeys keys)
{
  *self = (DwOpenclawTranscript){ pass, dw_pi_entries_new (pass), keys };
}

/* A reset starts the model's context afresh, but abandons nothing. */
static const char *
get_parent (DwOpenclawTranscript *self, const DwJson *entry)
{
  const DwJson *parent = dw_json_member (entry, "parentId");
  gboolean is_root = dw_json_string (parent, NULL) == NULL;

  if (dw_json_equals (entry, "type", "leaf"))
    return dw_json_string (entry, "targetId");

  self->was_reset |= dw_json_equals (entry, "type", "reset");
  if (parent == NULL || (is_root && self->was_reset))
    return dw_pi_entries_get_last_id (self->entries);
  return dw_json_string (parent, NULL);
}

static void
read_prompt (DwOpenclawTranscript *self, const DwJson *message)
{
  DwSession *session = dw_pass_get_session (self->pass);

  if (session->parent_id == NULL && self->keys.dup_parent_id != NULL && is_task (message))
    session->parent_id = self->keys.dup_parent_id (self->keys.data);
  add_prompt (self->pass, message);
}

static void
link_subagent (DwOpenclawTranscript *self, const DwJson *result)
{
  const char *key = dw_reader_pick_string (result, "details.childSessionKey",
                                           "details.result.details.childSessionKey", NULL);
  g_autofree char *id = key != NULL ? self->keys.dup_id (self->keys.data, key) : NULL;

  if (id != NULL)
    dw_pass_update (self->pass,
                    dw_pass_find_call (self->pass, dw_json_string (result, "toolCallId")),
                    DW_FIELD_SUBAGENT, id);
}

static void
decode (DwOpenclawTranscript *self, const DwJson *entry)
{
  const DwJson *message =
      dw_json_equals (entry, "type", "message") ? dw_json_member (entry, "message") : NULL;

  if (dw_json_equals (entry, "type", "reset"))
    dw_pass_add (self->pass, DW_EVENT_NOTICE, DW_NOTICE_CLEARED);
  else if (dw_json_equals (message, "role", "user"))
    read_prompt (self, message);
  else if (dw_json_equals (message, "model", "delivery-mirror") ||
           dw_json_equals (message, "model", "gateway-injected"))
    dw_openai_add_content (self->pass, DW_EVENT_NOTICE, dw_json_member (message, "content"));
  else
    dw_pi_entries_decode (self->entries, entry);

  if (dw_json_equals (message, "role", "toolResult"))
    link_subagent (self, message);
}

void
dw_openclaw_transcript_add (DwOpenclawTranscript *self, const DwJson *entry)
{
  const char *type = dw_json_string (entry, "type");
  DwEventId first = dw_pass_get_next_event (self->pass);
  gboolean is_aside = FALSE;

  if (type == NULL)
    return;

  /* An entry on the side does not move the tip, so what names it as parent follows the tip. */
  is_aside = dw_json_equals (entry, "appendMode", "side") && !g_str_equal (type, "leaf");
  if (is_aside)
    dw_pass_set_time (self->pass, dw_json_time (entry, "timestamp"));
  else if (!g_str_equal (type, "session"))
    dw_pi_entries_place (self->entries, entry, get_parent (self, entry));

  decode (self, entry);
  if (is_aside)
    dw_pass_mark (self->pass, first, dw_pass_get_next_event (self->pass), DW_EVENT_ABANDONED, TRUE);
}

void
dw_openclaw_transcript_finish (DwOpenclawTranscript *self)
{
  dw_pi_entries_finish (self->entries);
  g_clear_pointer (&self->entries, dw_pi_entries_free);
}
