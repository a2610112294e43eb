/* What reaches a session from elsewhere: other agents' messages, and news of background tasks. */
#include "readers/claude/dw-claude-private.h"

#include "model/dw-notice.h"
#include "readers/common/dw-injected.h"
#include "readers/common/dw-reader-util.h"

#include <string.h>

static const char *const envelopes[] = {
  "teammate-message", "cross-session-message", "agent-message", "channel", NULL,
};

static const char *const notifications[] = {
  "task-notification",
  "bash-notification",
  "agent-notification",
  NULL,
};

void
dw_claude_add_message (DwClaude *self, const char *sender, const char *body)
{
  g_autoptr (DwJson) signal =
      body != NULL && body[0] == '{' ? dw_reader_parse_embedded (body) : NULL;
  g_autofree char *fields = signal != NULL ? dw_reader_dup_fields (signal) : NULL;
  g_autofree char *notice = NULL;

  if (dw_text_is_blank (body))
    return;

  if (dw_json_equals (signal, "type", "idle_notification") && !dw_json_member (signal, "summary"))
    {
      dw_injected_add (self->pass, fields, -1);
      return;
    }

  /* A teammate's first message is its task. */
  if (self->is_subagent && !self->state.has_prompt && signal == NULL)
    {
      dw_claude_add_prompt (self, body, TRUE);
      return;
    }

  notice = g_strdup_printf (DW_NOTICE_MESSAGE, sender != NULL ? sender : "?",
                            fields != NULL ? fields : body);
  dw_pass_add (self->pass, DW_EVENT_NOTICE, notice);
  dw_claude_offer_stand_in_title (self, signal == NULL ? body : NULL);
}

static gboolean
open_any (const char *text, const char *const *tags, DwElement *element)
{
  for (; *tags != NULL; tags++)
    if (dw_claude_opens_with (text, *tags, element))
      return TRUE;
  return FALSE;
}

static char *
dup_sender (const DwElement *envelope)
{
  static const char *const names[] = { "teammate_id", "from-name", "from", "user", "source" };
  char *sender = NULL;

  for (gsize i = 0; sender == NULL && i < G_N_ELEMENTS (names); i++)
    sender = dw_claude_element_dup_attribute (envelope, names[i]);
  return sender;
}

/* Returns what follows the last envelope, or NULL if @text opens with none. */
static const char *
read_envelopes (DwClaude *self, const char *text)
{
  const char *rest = NULL;
  DwElement envelope;

  for (; open_any (text, envelopes, &envelope); rest = text = envelope.end)
    {
      g_autofree char *sender = dup_sender (&envelope);
      g_autofree char *body = dw_claude_element_dup_text (&envelope);

      if (sender == NULL)
        break;
      dw_claude_add_message (self, sender, body);
    }
  return rest;
}

static const char *
read_notifications (DwClaude *self, const char *text)
{
  static const char *const parts[] = { "summary", "event", "result" };
  const char *rest = NULL;
  DwElement element;

  for (; open_any (text, notifications, &element); rest = text = element.end)
    {
      g_autofree char *inner = dw_claude_element_dup_raw (&element);
      g_autoptr (GString) notice = g_string_new (NULL);

      for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
        dw_claude_join_element (notice, "\n\n", inner, parts[i]);
      dw_pass_add (self->pass, DW_EVENT_NOTICE, notice->len > 0 ? notice->str : inner);
    }
  return rest;
}

static gboolean
is_from_agent (const DwJson *about)
{
  static const char *const kinds[] = { "peer", "coordinator", "channel", "observer", NULL };
  const char *kind = dw_json_string (about, "origin.kind");

  return dw_json_get (about, "origin.from") != NULL ||
         (kind != NULL && g_strv_contains (kinds, kind));
}

gboolean
dw_claude_read_message (DwClaude *self, const char *text, const DwJson *about)
{
  gboolean is_message = is_from_agent (about);
  gboolean is_news = dw_json_equals (about, "origin.kind", "task-notification") ||
                     dw_json_equals (about, "commandMode", "task-notification");
  const char *element = text;
  const char *rest;

  /* A few sentences for the model can stand before the element. */
  if ((is_message || is_news || g_str_has_prefix (text, "Another Claude session sent")) &&
      text[0] != '<' && strstr (text, "\n<") != NULL)
    element = strstr (text, "\n<");

  rest = read_envelopes (self, element);
  if (rest == NULL)
    rest = read_notifications (self, element);

  if (rest != NULL)
    dw_injected_add (self->pass, rest + strspn (rest, "\n"), -1);
  else if (is_message)
    {
      const char *sender = dw_reader_pick_string (about, "origin.name", "origin.from",
                                                  "origin.server", "origin.kind", NULL);
      const char *body = dw_json_string (about, "origin.body");
      g_autofree char *unframed = dw_claude_dup_unframed (text);

      dw_claude_add_message (self, sender, body != NULL ? body : unframed);
    }
  else if (is_news)
    dw_pass_add (self->pass, DW_EVENT_NOTICE, text);
  return rest != NULL || is_message || is_news;
}
