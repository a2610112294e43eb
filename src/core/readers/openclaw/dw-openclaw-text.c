/* OpenClaw stores its own notes to the model as the user's, wraps what the user did type, and
 * stores replies with the marks by which the model steers their delivery. */
#include "readers/common/dw-injected.h"
#include "readers/common/dw-openai.h"
#include "readers/common/dw-reader-util.h"
#include "readers/openclaw/dw-openclaw-private.h"

#include <string.h>

#define TASK_OPENING "[Subagent Context]"
#define TASK_MARK "\n[Subagent Task]"
#define TASK_CLOSING "\n\nBegin. Execute the assigned task"
#define INTERNAL_OPENING "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>"
#define INTERNAL_CLOSING "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"
#define QUEUE_OPENING "[Queued messages while agent was busy]"
#define QUEUE_MARK "\n---\nQueued #"

/* Ends the heading of a block of metadata. */
#define CONTEXT_MARK "⟦openclaw:ctx⟧"

static const char *
skip_space (const char *text)
{
  return text + strspn (text, " \t\r\n");
}

static const char *
skip_line (const char *text)
{
  return skip_space (text + strcspn (text, "\n"));
}

/* What follows the first @mark, or NULL. */
static const char *
find_after (const char *text, const char *mark)
{
  const char *found = strstr (text, mark);

  return found != NULL ? skip_space (found + strlen (mark)) : NULL;
}

/* A channel or a weekday comes before the time. In a pasted log, nothing or a level does. */
static gboolean
is_envelope (const char *inside)
{
  static const char *const channels[] = {
    "cron:",   "Discord ", "Google Chat ", "iMessage ", "IRC ",     "LINE ",     "Matrix ", "QQ",
    "Signal ", "Slack ",   "Teams ",       "Telegram ", "WebChat ", "WhatsApp ", "Zalo ",   NULL,
  };

  return dw_reader_starts_with (inside, channels) ||
         g_regex_match_simple ("^[A-Z][a-z].* \\d{4}-\\d\\d-\\d\\d[ T]\\d\\d:\\d\\d", inside, 0, 0);
}

/* "[Wed 2026-02-18 11:21 GMT+1] ", "[Telegram Ada id:7] Ada: " or "[cron:ID name] ". */
static const char *
skip_envelope (const char *text)
{
  gsize length = strcspn (text, "]\n");
  g_autofree char *inside = NULL;
  g_autofree char *sender = NULL;
  const char *rest;

  if (*text != '[' || text[length] != ']')
    return text;

  inside = g_strndup (text + 1, length - 1);
  if (!is_envelope (inside))
    return text;

  rest = skip_space (text + length + 1);
  length = strcspn (rest, ":\n");
  sender = g_strdup_printf (" %.*s ", (int) MIN (length, strlen (inside)), rest);
  if (g_str_has_prefix (rest + length, ": ") && !g_str_has_prefix (inside, "cron:") &&
      strstr (inside, sender) != NULL)
    return skip_space (rest + length + 1);
  return rest;
}

/* A heading, then fenced JSON or a paragraph. */
static const char *
skip_metadata (const char *text)
{
  gsize length = strcspn (text, "\r\n");
  const char *body = skip_space (text + length);
  gboolean is_fenced = g_str_has_prefix (body, "```json");
  gboolean is_untrusted = g_strstr_len (text, (gssize) length, "(untrusted") != NULL &&
                          (is_fenced || g_str_has_prefix (text + length - 2, "):"));
  const char *end = NULL;

  if (!is_untrusted && g_strstr_len (text, (gssize) length, CONTEXT_MARK) == NULL)
    return text;

  end = find_after (body, is_fenced ? "\n```" : "\n\n");
  return end != NULL ? end : body + strlen (body);
}

/* Blocks that are told by their opening, and reach to a mark. */
static const char *
skip_block (const char *text)
{
  static const char *const blocks[][2] = {
    { INTERNAL_OPENING, INTERNAL_CLOSING },
    { "[Chat messages since your last reply", "[Current message - respond to this]" },
    { "[Recent chat messages", "[Current message - respond to this]" },
    { "[Inter-session message]", "\n" },
    { "This content was routed by OpenClaw", "\n" },
    { "[media attached", "\n" },
    { "To send an image back, prefer", "\n" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (blocks); i++)
    if (g_str_has_prefix (text, blocks[i][0]))
      {
        const char *end = find_after (text, blocks[i][1]);

        return end != NULL ? end : text + strlen (text);
      }
  return text;
}

/* The set-up of a new workspace has no end mark. The prompt follows in its envelope. */
static const char *
skip_bootstrap (const char *text)
{
  const char *at = g_str_has_prefix (text, "[Bootstrap pending]") ? text : NULL;

  while (at != NULL && (at = strstr (at + 1, "\n\n[")) != NULL)
    if (skip_envelope (at + 2) != at + 2)
      return at + 2;
  return text;
}

/* Lines such as "System: [2026-02-18 11:21:07 GMT+1] Exec finished". */
static const char *
skip_events (const char *text)
{
  static const char *const first[] = { "System: [", "System (untrusted): [", NULL };
  static const char *const further[] = { "System:", "System (untrusted):", NULL };

  if (dw_reader_starts_with (text, first) && g_ascii_isdigit (strchr (text, '[')[1]))
    while (dw_reader_starts_with (text, further))
      text = skip_line (skip_space (text));
  return text;
}

static const char *
skip_wrappers (const char *text)
{
  const char *before = NULL;

  while (text != before)
    {
      before = text;
      text = skip_block (skip_metadata (skip_envelope (skip_events (skip_bootstrap (text)))));
    }
  return text;
}

static char *
dup_task (const char *text)
{
  const char *start = find_after (text, TASK_MARK);
  const char *end = NULL;

  if (start == NULL)
    return NULL;

  start = skip_space (start + (*start == ':'));
  end = g_strrstr (start, TASK_CLOSING);
  return end != NULL ? g_strndup (start, (gsize) (end - start)) : g_strdup (start);
}

static void
cut_at (char *text, const char *trailer)
{
  char *found = g_strrstr (text, trailer);

  if (found != NULL)
    {
      *found = '\0';
      g_strchomp (text);
    }
}

/* NULL if the program wrote all of @stored. */
static char *
dup_typed (const char *stored)
{
  static const char *const remarks[] = {
    "[Bootstrap pending]",
    "[OpenClaw ",
    "A new session was started via /new or /reset",
    "A scheduled reminder has been triggered.",
    "An async command you ran earlier",
    "Pre-compaction memory flush",
    "Read HEARTBEAT.md if it exists",
    "The previous assistant turn completed its tool calls but",
    "The previous assistant turn recorded reasoning but",
    NULL,
  };
  const char *text = skip_wrappers (stored);
  char *typed = NULL;

  if (g_str_has_prefix (text, TASK_OPENING))
    return dup_task (text);
  if (dw_reader_starts_with (text, remarks))
    return NULL;

  typed = g_strdup (text);
  cut_at (typed, "\nContext: " CONTEXT_MARK);
  cut_at (typed, "\n[message_id: ");
  cut_at (typed, "\n\nThe previous attempt did not produce a user-visible answer.");
  if (g_str_has_prefix (stored, "[cron:"))
    cut_at (typed, "\nCurrent time: ");
  return typed;
}

/* What a subagent or another session sent, or NULL. Older builds do not mark the sender. */
static char *
dup_letter (const DwJson *message, const char *stored)
{
  static const char *const reports[] = { "A subagent task \"", "A background task \"", NULL };
  const char *text = skip_wrappers (stored);
  char *letter = NULL;

  if (dw_reader_starts_with (text, reports) && strstr (text, "\n\nFindings:\n") != NULL)
    {
      letter = g_strdup (text);
      cut_at (letter, "\n\nStats: runtime ");
      return letter;
    }
  if (!dw_json_equals (message, "provenance.kind", "inter_session") ||
      g_str_has_prefix (text, TASK_OPENING))
    return NULL;

  letter = dw_reader_dup_between (stored, "<<<BEGIN_UNTRUSTED_CHILD_RESULT>>>\n",
                                  "\n<<<END_UNTRUSTED_CHILD_RESULT>>>");
  if (letter == NULL)
    letter = dw_reader_dup_between (stored, "<prompt-data>\n", "\n</prompt-data>");
  return letter != NULL || *text == '\0' ? letter : g_strdup (text);
}

static void
add_text (DwPass *pass, const char *stored)
{
  g_autofree char *typed = dup_typed (stored);

  if (dw_text_is_blank (typed))
    dw_pass_add (pass, DW_EVENT_CONTEXT, stored);
  else
    {
      dw_injected_add (pass, stored, skip_events (stored) - stored);
      dw_pass_add (pass, DW_EVENT_USER, typed);
    }
}

/* Messages that came while the agent worked are stored as one. */
static void
add_queue (DwPass *pass, const char *stored)
{
  g_auto (GStrv) items = g_strsplit (stored, QUEUE_MARK, -1);

  for (char **item = items + 1; *item != NULL; item++)
    add_text (pass, skip_line (g_strchomp (*item)));
}

void
dw_openclaw_add_input (DwPass *pass, const DwJson *message)
{
  const DwJson *content = dw_json_member (message, "content");
  g_autofree char *stored = dw_reader_dup_text (content);
  g_autofree char *letter = dup_letter (message, stored);

  if (letter != NULL)
    dw_pass_add (pass, DW_EVENT_NOTICE, letter);
  else if (dw_json_equals (message, "provenance.kind", "internal_system") &&
           !dw_openclaw_is_task (message))
    dw_pass_add (pass, DW_EVENT_CONTEXT, stored);
  else if (g_str_has_prefix (skip_wrappers (stored), QUEUE_OPENING) &&
           strstr (stored, QUEUE_MARK) != NULL)
    add_queue (pass, stored);
  else
    add_text (pass, stored);
  dw_openai_add_images (pass, content);
}

gboolean
dw_openclaw_is_task (const DwJson *message)
{
  g_autofree char *stored = dw_reader_dup_text (dw_json_member (message, "content"));

  return g_str_has_prefix (skip_wrappers (stored), TASK_OPENING);
}

/* "[[reply_to_current]]", "[[reply_to:ID]]" or "[[audio_as_voice]]". */
static gboolean
is_directive (const char *text)
{
  return (g_str_has_prefix (text, "[[reply_to") || g_str_has_prefix (text, "[[audio_as_voice")) &&
         g_str_has_prefix (text + strcspn (text, "]\n"), "]]");
}

void
dw_openclaw_add_reply (DwPass *pass, const char *text)
{
  const char *rest = skip_space (text);
  const char *thought_end = g_str_has_prefix (rest, "<think>") ? strstr (rest, "</think>") : NULL;
  g_autofree char *reply = NULL;
  char *last;

  if (g_str_equal (text, "[assistant turn failed before producing content]"))
    {
      dw_pass_add (pass, DW_EVENT_CONTEXT, text);
      return;
    }

  if (thought_end != NULL)
    {
      g_autofree char *thought = NULL;

      rest += strlen ("<think>");
      thought = g_strndup (rest, (gsize) (thought_end - rest));
      dw_pass_add (pass, DW_EVENT_REASONING, g_strstrip (thought));
      text = rest = skip_space (thought_end + strlen ("</think>"));
    }
  if (g_str_has_prefix (rest, "<final>"))
    text = rest = skip_space (rest + strlen ("<final>"));
  while (is_directive (rest))
    text = rest = find_after (rest, "]]");

  reply = g_strdup (text);
  last = g_strrstr (reply, "</final>");
  if (last != NULL && *skip_space (last + strlen ("</final>")) == '\0')
    cut_at (reply, "</final>");
  last = g_strrstr (reply, "[[");
  if (last != NULL && is_directive (last) && *find_after (last, "]]") == '\0')
    cut_at (reply, "[[");
  dw_pass_add (pass, DW_EVENT_ASSISTANT, reply);
}
